package process

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/nodionbot/conformance/spec/internal/drive/throwaway"
)

const ownProgram = "/proc/self/exe"

// A link is the harness's end of the socket to a supervisor.
type link struct {
	cmd    *exec.Cmd
	socket *os.File
	// ended is closed when the supervisor is gone, and err is then its cause.
	ended chan struct{}
	err   error

	sending sync.Mutex
	mu      sync.Mutex
	lastID  int
	// waiting holds a channel for the replies to each open request.
	waiting map[int]chan reply
}

// plainLink is the one supervisor of all programs that have the machine's clock and
// network. It finds even those that leave their process group, and ends with the harness.
var plainLink = sync.OnceValues(func() (*link, error) { return newLink(Options{}, nil) })

func spawnPlainly(c Command, files [3]*os.File) (pid int, wait func() error, err error) {
	l, err := plainLink()
	if err != nil {
		return spawnDirectly(c, files) // as where /proc is not mounted
	}
	return l.spawn(c, files)
}

func newLink(options Options, observe func(Observations)) (*link, error) {
	encoded, err := json.Marshal(options)
	if err != nil {
		return nil, err
	}
	ends, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	theirs, ready := os.NewFile(uintptr(ends[1]), "harness"), make(chan reply, 1)
	l := &link{socket: os.NewFile(uintptr(ends[0]), "supervisor"), ended: make(chan struct{}), waiting: map[int]chan reply{0: ready}}
	l.cmd = &exec.Cmd{Path: ownProgram, Args: []string{supervisorName, string(encoded)}, ExtraFiles: []*os.File{theirs}, SysProcAttr: options.attributes()}
	err = l.cmd.Start()
	_ = theirs.Close()
	if err != nil {
		_ = l.socket.Close()
		if l.cmd.SysProcAttr.Cloneflags != 0 {
			err = fmt.Errorf("making a namespace: %w", errors.Unwrap(err))
		}
		return nil, err
	}
	go l.listen(observe)
	if _, ok := <-ready; !ok {
		return nil, l.err
	}
	return l, nil
}

// attributes give a supervisor the namespaces that it needs, and the rights in them.
// Its own process group keeps it alive when the harness's is killed.
func (o Options) attributes() *syscall.SysProcAttr {
	attr := &syscall.SysProcAttr{Setpgid: true}
	if o.Network == nil && o.Files.Method != throwaway.Overlay {
		return attr
	}
	// Avoid a user namespace if possible: in one, root loses its rights to other users' files.
	if attr.Cloneflags = unix.CLONE_NEWNS; o.Network == nil && mayMount() {
		return attr
	}
	attr.Cloneflags |= unix.CLONE_NEWUSER
	attr.UidMappings = []syscall.SysProcIDMap{{ContainerID: os.Geteuid(), HostID: os.Geteuid(), Size: 1}}
	attr.GidMappings = []syscall.SysProcIDMap{{ContainerID: os.Getegid(), HostID: os.Getegid(), Size: 1}}
	attr.AmbientCaps = []uintptr{unix.CAP_SYS_ADMIN, unix.CAP_NET_ADMIN, unix.CAP_NET_BIND_SERVICE, unix.CAP_SYS_PTRACE, unix.CAP_DAC_OVERRIDE}
	return attr
}

func mayMount() bool {
	var sets [2]unix.CapUserData
	err := unix.Capget(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &sets[0])
	return err == nil && sets[0].Effective&(1<<unix.CAP_SYS_ADMIN) != 0
}

// listen hands out the supervisor's replies until it ends.
func (l *link) listen(observe func(Observations)) {
	var r reply
	for replies := json.NewDecoder(l.socket); r.Failure == ""; {
		if r = (reply{}); replies.Decode(&r) != nil {
			break
		}
		if r.Observed != nil {
			observe(*r.Observed)
		} else if r.Failure == "" {
			l.deliver(r)
		}
	}
	if exit := l.cmd.Wait(); r.Failure != "" {
		l.err = errors.New(r.Failure)
	} else {
		l.err = fmt.Errorf("the supervisor of the target's programs ended: %w", cmp.Or(exit, os.ErrClosed))
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	close(l.ended)
	for _, replies := range l.waiting {
		close(replies)
	}
	l.waiting = nil
}

func (l *link) deliver(r reply) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.waiting[r.ID] <- r
	if r.PID == 0 {
		delete(l.waiting, r.ID)
	}
}

// ask sends a request. The channel is closed if the supervisor ends.
func (l *link) ask(r request, files ...*os.File) <-chan reply {
	replies := make(chan reply, 2)
	l.mu.Lock()
	if l.lastID++; l.waiting == nil {
		close(replies)
	} else {
		r.ID, l.waiting[l.lastID] = l.lastID, replies
	}
	l.mu.Unlock()
	l.sending.Lock()
	defer l.sending.Unlock()
	if r.send(l.socket, files...) != nil {
		l.hangUp()
	}
	return replies
}

func (l *link) spawn(c Command, files [3]*os.File) (pid int, wait func() error, err error) {
	dir, err := filepath.Abs(c.Dir)
	if err != nil {
		return 0, nil, err
	}
	replies := l.ask(request{Path: c.Path, Dir: dir, Address: c.Address, Args: convert[[]byte](c.Args), Env: convert[[]byte](c.Environ())}, files[:]...)
	started, ok := <-replies
	switch {
	case !ok:
		return 0, nil, l.err
	case started.Error != "":
		return 0, nil, errors.New(started.Error)
	}
	return started.PID, func() error {
		switch end, ok := <-replies; {
		case !ok:
			return l.err
		case end.Status.Signaled():
			return fmt.Errorf("signal: %s", end.Status.Signal())
		case end.Status.ExitStatus() != 0:
			return ExitError(end.Status.ExitStatus())
		}
		return nil
	}, nil
}

func (l *link) atRest() <-chan reply { return l.ask(request{}) }

func (l *link) failure() error {
	select {
	case <-l.ended:
		return l.err
	default:
		return nil
	}
}

func (l *link) pid() int { return l.cmd.Process.Pid }

func (l *link) hangUp() { _ = unix.Shutdown(int(l.socket.Fd()), unix.SHUT_WR) } // it fails once the supervisor is gone

func (l *link) close() {
	l.hangUp()
	<-l.ended
	_ = l.socket.Close()
}
