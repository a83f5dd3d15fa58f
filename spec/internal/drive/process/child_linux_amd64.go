package process

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"strconv"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/nodionbot/conformance/spec/internal/drive/mockclock"
	"github.com/nodionbot/conformance/spec/internal/drive/privatenet"
	"github.com/nodionbot/conformance/spec/internal/drive/throwaway"
)

// The harness is one static binary, so its helper processes are itself, started again under these names.
const (
	supervisorName = "conformance-supervisor"
	probeName      = "conformance-probe"
)

// init takes those roles before the rest of the harness is set up, which would slow every start.
func init() {
	switch os.Args[0] {
	case supervisorName:
		runSupervisor()
	case probeName:
		runProbe()
	}
}

// A child is the supervisor, as it sees itself.
type child struct {
	options Options
	socket  *os.File
	// tracer is nil without a clock.
	tracer *mockclock.Tracer

	// children is locked while a child is started or, without a tracer, reaped.
	children sync.Mutex
	// ends holds, for each running program, the function that reports its end.
	ends map[int]func(unix.WaitStatus)
}

// runSupervisor serves requests from the socket on file descriptor 3. End of file there means that
// the harness is gone.
func runSupervisor() {
	const socketFD = 3
	runtime.LockOSThread() // namespaces, Landlock and tracing belong to a thread
	unix.CloseOnExec(socketFD)
	// Ignore SIGTERM and SIGINT: the harness gets them too, and decides when the programs end.
	signal.Notify(make(chan os.Signal, 1), unix.SIGTERM, unix.SIGINT)
	c := &child{socket: os.NewFile(socketFD, "harness"), ends: map[int]func(unix.WaitStatus){}}
	if err := c.setUp(); err != nil {
		c.giveUp(err)
	}
	c.say(reply{})
	if c.tracer != nil {
		c.giveUp(c.tracer.Run(socketFD, c.serveRequest))
	}
	deaths := make(chan os.Signal, 1)
	signal.Notify(deaths, unix.SIGCHLD)
	go c.reap(deaths)
	for {
		if err := c.serveRequest(); err != nil {
			c.giveUp(err)
		}
	}
}

func (c *child) setUp() (err error) {
	// Become a subreaper, so that orphaned descendants become this process's children and can be killed.
	if err := cmp.Or(json.Unmarshal([]byte(os.Args[1]), &c.options), unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)); err != nil {
		return err
	}
	o := c.options
	if o.Files.Method == throwaway.Overlay {
		err = o.Files.EnterOverlay()
	}
	if err == nil && o.Network != nil {
		err = privatenet.Enter(*o.Network, c.giveUp)
	}
	if err == nil && o.hasClock() {
		err = c.makeTracer()
	}
	if err == nil && o.Files.Method == throwaway.Landlock {
		err = o.Files.EnterLandlock()
	}
	if err == nil && (o.Network != nil || o.Files.Method == throwaway.Overlay) {
		err = unix.Prctl(unix.PR_CAP_AMBIENT, unix.PR_CAP_AMBIENT_CLEAR_ALL, 0, 0, 0) // a program gets no more rights than its user
	}
	return err
}

func (c *child) makeTracer() error {
	dial, err := mockclock.OpenDial(c.options.dialFile())
	if err != nil {
		return err
	}
	told := false
	c.tracer, err = mockclock.NewTracer(dial, mockclock.Options{
		Ended:          c.ended,
		PrivateNetwork: c.options.Network != nil,
		Outsider:       func(peer string) { c.say(reply{Observed: &Observations{Outsiders: []string{peer}}}) },
		Traps: c.options.Files.Traps(func(path string, lasts bool) {
			if !lasts {
				dial.Wrote.Store(true)
			} else if !told {
				told = true
				c.say(reply{Observed: &Observations{LastingFile: path}})
			}
		}),
	})
	return err
}

func (c *child) say(r reply) {
	_ = json.NewEncoder(c.socket).Encode(r) // if the harness is gone, its requests end too
}

func (c *child) serveRequest() error {
	r, fds, err := receive(c.socket)
	if err != nil {
		return err
	}
	if r.Path == "" {
		c.tracer.AtRest(func() { c.say(reply{ID: r.ID}) })
		return nil
	}
	var files []uintptr
	for _, fd := range fds {
		defer unix.Close(fd)
		files = append(files, uintptr(fd))
	}
	c.children.Lock()
	defer c.children.Unlock()
	pid, err := syscall.ForkExec(r.Path, convert[string](r.Args), &syscall.ProcAttr{
		Dir: r.Dir, Env: convert[string](r.Env), Files: files, Sys: &syscall.SysProcAttr{Setpgid: true, Ptrace: c.tracer != nil},
	})
	switch {
	case c.tracer != nil && errors.Is(err, unix.EPERM):
		return fmt.Errorf("ptrace: %w", err)
	case err != nil:
		c.say(reply{ID: r.ID, Error: fmt.Sprintf("%s: %v", r.Path, err)})
		return nil
	}
	return c.adopt(r, pid)
}

// adopt puts a new program under the clock, and passes on its port.
func (c *child) adopt(r request, pid int) error {
	running, end := context.WithCancel(context.Background())
	c.ends[pid] = func(status unix.WaitStatus) {
		end()
		c.say(reply{ID: r.ID, Status: &status})
	}
	if c.tracer != nil {
		if err := c.tracer.Attach(pid); err != nil {
			return fmt.Errorf("%s cannot run under the mock clock: %w", filepath.Base(r.Path), err)
		}
	}
	c.say(reply{ID: r.ID, PID: pid})
	if c.options.Network == nil || r.Address == "" {
		return nil
	}
	return privatenet.Publish(running, r.Address, c.giveUp)
}

func (c *child) ended(pid int, status unix.WaitStatus) {
	if report := c.ends[pid]; report != nil {
		delete(c.ends, pid)
		report(status)
	}
}

// reap collects the children that end, where no tracer does.
func (c *child) reap(deaths <-chan os.Signal) {
	for range deaths {
		c.children.Lock()
		for {
			var status unix.WaitStatus
			pid, _ := unix.Wait4(-1, &status, unix.WNOHANG, nil) // it fails when there are no children
			if pid <= 0 {
				break
			}
			c.ended(pid, status)
		}
		c.children.Unlock()
	}
}

// giveUp tells the harness why, if that is still there, kills every descendant, and ends the supervisor.
func (c *child) giveUp(cause error) {
	c.say(reply{Failure: cause.Error()})
	c.children.Lock()
	// The children of those that die become the supervisor's own, and are found in the next round.
	for giveUpAt := time.Now().Add(grace); ; {
		pid, err := unix.Wait4(-1, nil, unix.WALL|unix.WNOHANG, nil)
		if err != nil || time.Now().After(giveUpAt) { // one of another user cannot be killed
			syscall.Exit(0) // os.Exit sleeps for a second under the race detector
		}
		if pid == 0 {
			killChildren()
			time.Sleep(time.Millisecond)
		}
	}
}

func killChildren() {
	own := fmt.Appendf(nil, "\nPPid:\t%d\n", os.Getpid())
	entries, _ := os.ReadDir("/proc") // it is there, since the supervisor was started from it
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			if status, _ := os.ReadFile("/proc/" + entry.Name() + "/status"); bytes.Contains(status, own) {
				_ = unix.Kill(pid, unix.SIGKILL) // it may have ended
			}
		}
	}
}
