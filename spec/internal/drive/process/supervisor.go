package process

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/nodionbot/conformance/spec/internal/drive/mockclock"
	"github.com/nodionbot/conformance/spec/internal/drive/privatenet"
	"github.com/nodionbot/conformance/spec/internal/drive/throwaway"
)

// Options put programs under a clock, or in a network, other than the machine's.
type Options struct {
	// Clock is the time at which their clock starts; zero means the real one.
	Clock time.Time
	// Files says which of their changes last. A clock needs its Folder.
	Files   throwaway.Config
	Network *privatenet.Config
}

func (o Options) hasClock() bool { return !o.Clock.IsZero() }

func (o Options) dialFile() string { return filepath.Join(o.Files.Folder, "clock") }

// NewFolder makes a temporary folder for [Options], and gives its absolute path without links.
func NewFolder() (string, error) {
	temp, err := filepath.Abs(os.TempDir())
	if err == nil {
		temp, err = filepath.EvalSymlinks(temp)
	}
	if err != nil {
		return "", err
	}
	return os.MkdirTemp(temp, "conformance-")
}

// A Supervisor is a process that stands between the harness and its programs. They
// share its clock, network and view of the files, and end when it or the harness does.
// It is safe for concurrent use.
type Supervisor struct {
	// Dial is nil without a clock. It moves when it is set, and by itself while the programs sleep.
	*mockclock.Dial
	options Options
	// env is added to each program's.
	env  []string
	link *link

	mu   sync.Mutex
	seen Observations
}

// Observations are the things outside the mock clock that a supervisor saw its programs use.
type Observations struct {
	// Outsiders are the addresses of programs that they connected to, and that run in real time.
	Outsiders []string
	// LastingFile is the first file that they wrote in a writable folder, if any.
	LastingFile string
}

// NewSupervisor starts one. The caller must call Close.
func NewSupervisor(options Options) (s *Supervisor, err error) {
	s = &Supervisor{options: options}
	if options.hasClock() {
		if s.Dial, err = mockclock.NewDial(options.dialFile(), options.Clock); err != nil {
			return nil, err
		}
		if s.env, err = options.Files.Environment(); err != nil {
			return nil, err
		}
	}
	if s.link, err = newLink(options, s.observe); err != nil {
		return nil, err
	}
	return s, nil
}

// Start runs a command. A nil Supervisor runs it with the machine's own clock and network.
func (s *Supervisor) Start(c Command) (*Process, error) {
	if c.Err != nil {
		return nil, c.Err
	}
	if s == nil {
		return start(c, spawnPlainly, time.Now)
	}
	c.Env = append(c.Environ(), s.env...)
	if s.Dial == nil {
		return start(c, s.link.spawn, time.Now)
	}
	return start(c, s.link.spawn, s.Now)
}

// Err gives the cause if the supervisor has failed. All that its programs did since is void.
func (s *Supervisor) Err() error {
	if s == nil {
		return nil
	}
	return s.link.failure()
}

// Close kills the programs that are left, and ends the supervisor.
func (s *Supervisor) Close() { s.link.close() }

func (s *Supervisor) observe(more Observations) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.seen.Outsiders, s.seen.LastingFile = append(s.seen.Outsiders, more.Outsiders...), cmp.Or(s.seen.LastingFile, more.LastingFile)
}

// Observed gives what the supervisor has seen so far.
func (s *Supervisor) Observed() Observations {
	s.mu.Lock()
	defer s.mu.Unlock()
	return Observations{Outsiders: slices.Clone(s.seen.Outsiders), LastingFile: s.seen.LastingFile}
}

// Layers gives the folder in which the harness finds the files that the programs
// have changed under [throwaway.Overlay].
func (s *Supervisor) Layers() string {
	return filepath.Join("/proc", strconv.Itoa(s.link.pid()), "root", s.options.Files.Layers(), "upper")
}

const (
	// stride bounds one jump. libuv counts the time that a wait took in 32 bits of
	// milliseconds, so Node.js hangs after a jump of over 24.8 days.
	stride = 20 * 24 * time.Hour
	// restWithin bounds the wait for a program that never rests.
	restWithin = 3 * time.Second
)

// lastDay is shortly before nanoseconds since 1970 overflow 64 bits.
var lastDay = time.Date(2250, time.January, 1, 0, 0, 0, 0, time.UTC)

// SetClock moves the clock, unless it is past that time, and lets the programs do what fell due.
func (s *Supervisor) SetClock(ctx context.Context, to time.Time) error {
	if to.After(lastDay) {
		return fmt.Errorf("the cases have moved the program's clock beyond the year %d; play fewer in one run", lastDay.Year())
	}
	// Wait first: a program that has read the time, and is about to sleep until a deadline, would
	// oversleep by the jump.
	s.awaitRest(ctx)
	for s.Now().Before(to) && ctx.Err() == nil {
		if next := s.Now().Add(stride); next.Before(to) {
			s.Advance(next)
		} else {
			s.Advance(to)
		}
		s.awaitRest(ctx)
	}
	return cmp.Or(context.Cause(ctx), s.Err())
}

// awaitRest waits, for a few seconds at most, until all threads of the programs sleep.
func (s *Supervisor) awaitRest(ctx context.Context) {
	select {
	case <-s.link.atRest():
	case <-time.After(restWithin):
	case <-ctx.Done():
	}
}
