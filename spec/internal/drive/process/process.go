// Package process runs a target's program so that none of it outlives the
// harness, and keeps the end of its output for error messages.
package process

import (
	"errors"
	"os/exec"
	"time"
)

// grace is how long a program has to end before it is killed, and how long its
// children may keep its output open after it.
const grace = 2 * time.Second

// A Process is a running program with all that it starts. When the program ends,
// the rest is killed.
type Process struct {
	cmd    *exec.Cmd
	output tail
	done   chan struct{}
	err    error
}

// Start runs cmd in a process group of its own. A Stdout or Stderr that is nil
// goes to [Process.Output]. The caller must not call cmd.Wait.
func Start(cmd *exec.Cmd) (*Process, error) {
	p := &Process{cmd: cmd, done: make(chan struct{})}
	if cmd.Stdout == nil {
		cmd.Stdout = &p.output
	}
	if cmd.Stderr == nil {
		cmd.Stderr = &p.output
	}
	cmd.WaitDelay = grace
	isolate(cmd)
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	go func() {
		defer close(p.done)
		if err := cmd.Wait(); !errors.Is(err, exec.ErrWaitDelay) {
			p.err = err
		}
		sweep(cmd.Process)
	}()
	return p, nil
}

// Done is closed when the program has ended and its output has been copied.
func (p *Process) Done() <-chan struct{} { return p.done }

// Wait waits for Done. Its error is nil for exit status 0.
func (p *Process) Wait() error {
	<-p.done
	return p.err
}

// Output gives the last lines written so far. They are untrusted text.
func (p *Process) Output() string { return p.output.String() }

// Stop asks the whole group to end, kills it if it does not, and waits for Done.
func (p *Process) Stop() {
	select {
	case <-p.done:
		return
	default:
		terminate(p.cmd.Process)
	}
	select {
	case <-p.done:
	case <-time.After(grace):
		sweep(p.cmd.Process)
		_ = p.cmd.Process.Kill() // in case it left its group
		<-p.done
	}
}
