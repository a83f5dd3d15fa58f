// Package process runs a target's programs so that none of them outlives the
// harness, and keeps the end of their output for error messages.
package process

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"time"
)

const (
	// grace is how long a program has to end before it is killed, and how long its children may keep
	// its output open after it. It is measured on the program's clock, which under --clock hardly
	// moves while the program works.
	grace = 2 * time.Second
	// longestGrace bounds that in real time.
	longestGrace = 10 * time.Second
)

// An ExitError is the exit status, other than 0, of a program that ended by itself.
type ExitError int

func (e ExitError) Error() string { return fmt.Sprint("exit status ", int(e)) }

// A Command is a program to run. Of Cmd, it uses Path, Args, Env, Dir and, on Windows, SysProcAttr.
type Command struct {
	*exec.Cmd
	// Input is the standard input, or nil for none.
	Input *os.File
	// Output and Errors take the two streams. One that is nil goes to [Process.Output].
	Output, Errors io.Writer
	// Address is the HOST:PORT at which it will listen, if any. From a private network, that is passed on to the outside.
	Address string
}

// A Process is a running program with all that it starts. When the program ends,
// the rest of its process group is killed.
type Process struct {
	pid int
	// now reads the program's clock.
	now    func() time.Time
	output tail
	done   chan struct{}
	err    error
}

// A spawner starts a command in a process group of its own, with its three
// standard files. The function that it returns waits for the program's end.
type spawner func(c Command, files [3]*os.File) (pid int, wait func() error, err error)

func start(c Command, spawn spawner, now func() time.Time) (*Process, error) {
	p := &Process{now: now, done: make(chan struct{})}
	var streams streams
	files, err := streams.open(c, &p.output)
	var wait func() error
	if err == nil {
		p.pid, wait, err = spawn(c, files)
	}
	closeAll(streams.theirs)
	if err != nil {
		return nil, err
	}
	go func() {
		defer close(p.done)
		p.err = wait()
		copied := make(chan struct{})
		go func() {
			streams.copying.Wait()
			close(copied)
		}()
		p.withinGrace(copied)
		sweep(p.pid)
		closeAll(streams.ours)
		<-copied
	}()
	return p, nil
}

// withinGrace waits for a channel to be closed, and reports whether that came in time.
func (p *Process) withinGrace(closed <-chan struct{}) bool {
	for end, latest := p.now().Add(grace), time.Now().Add(longestGrace); p.now().Before(end) && time.Now().Before(latest); {
		select {
		case <-closed:
			return true
		case <-time.After(grace / 20):
		}
	}
	return false
}

// streams are the pipes through which a program's output is copied.
type streams struct {
	ours, theirs []*os.File
	copying      sync.WaitGroup
}

func (s *streams) open(c Command, rest io.Writer) (files [3]*os.File, err error) {
	if files[0] = c.Input; c.Input == nil {
		if files[0], err = os.Open(os.DevNull); err != nil {
			return files, err
		}
		s.theirs = append(s.theirs, files[0])
	}
	if files[1], err = s.to(cmp.Or(c.Output, rest)); err != nil || c.Output == nil && c.Errors == nil {
		files[2] = files[1] // one pipe keeps the order of the lines
		return files, err
	}
	files[2], err = s.to(cmp.Or(c.Errors, rest))
	return files, err
}

func (s *streams) to(w io.Writer) (*os.File, error) {
	if file, ok := w.(*os.File); ok {
		return file, nil
	}
	ours, theirs, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	s.ours, s.theirs = append(s.ours, ours), append(s.theirs, theirs)
	s.copying.Go(func() {
		defer ours.Close()
		_, _ = io.Copy(w, ours) // a writer that has had enough tells its owner
	})
	return theirs, nil
}

func closeAll(files []*os.File) {
	for _, file := range files {
		_ = file.Close()
	}
}

// spawnDirectly makes the program a child of the harness, where there is no supervisor.
func spawnDirectly(c Command, files [3]*os.File) (pid int, wait func() error, err error) {
	c.Stdin, c.Stdout, c.Stderr = files[0], files[1], files[2]
	isolate(c.Cmd)
	if err := c.Start(); err != nil {
		return 0, nil, err
	}
	dismiss, err := watch(c.Process.Pid)
	if err != nil {
		_, _ = c.Process.Kill(), c.Wait()
		return 0, nil, err
	}
	return c.Process.Pid, func() error {
		defer dismiss()
		err := c.Wait()
		if err != nil && c.ProcessState != nil && c.ProcessState.Exited() {
			return ExitError(c.ProcessState.ExitCode())
		}
		return err
	}, nil
}

// Done is closed when the program has ended and its output has been copied.
func (p *Process) Done() <-chan struct{} { return p.done }

// Wait waits for Done. Its error is nil for exit status 0, and an [ExitError] for
// any other. All other errors mean that the program was killed, or its supervisor failed.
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
		terminate(p.pid)
	}
	if !p.withinGrace(p.done) {
		sweep(p.pid)
		if leader, err := os.FindProcess(p.pid); err == nil { // in case it left its group
			_, _ = leader.Kill(), leader.Release()
		}
		<-p.done
	}
}
