package target

import (
	"context"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"time"

	"github.com/nodionbot/conformance/spec/internal/drive/process"
	"github.com/nodionbot/conformance/spec/protocol"
)

// A ClockKeeper is a target whose programs may run on clocks that the harness
// made. Such a clock also moves by itself, and never goes back.
type ClockKeeper interface {
	// ClockAt gives the clock of the programs that use a proxy URL, or nil.
	ClockAt(proxy string) (ProgramClock, error)
}

// A ProgramClock is the time that a target's programs see.
type ProgramClock interface {
	Now() time.Time
	// Reached reports whether a program under this clock has connected to the fake web.
	Reached() bool
}

// clockSlack is what is lost when the harness follows a program's clock in whole seconds.
const clockSlack = time.Second

// dawn is a program's time until its first case, which begins a few days later.
var dawn = time.Date(2030, time.January, 1, 0, 0, 0, 0, time.UTC)

// A stage is what the programs on one fake web have in common, from case to case.
type stage struct {
	dir   string
	made  time.Time
	clock *process.Clock
	// intercepted says that they are in a private network, and so never connect to the proxy themselves.
	intercepted bool
	proxy       url.URL
	// states holds the paths of their {state} folders.
	states sync.Map
}

func newStage(withClock, intercepted bool) (s *stage, err error) {
	s = &stage{made: time.Now(), intercepted: intercepted}
	if s.dir, err = os.MkdirTemp("", "conformance-"); err != nil || !withClock {
		return s, err
	}
	if s.clock, err = process.NewClock(dawn); err != nil {
		_ = os.Remove(s.dir)
	}
	return s, err
}

func (s *stage) remove() {
	if s.clock != nil {
		s.clock.Remove()
	}
	_ = os.RemoveAll(s.dir)
}

func (s *stage) proxyFile() string { return filepath.Join(s.dir, "proxy") }

// leadTo names the fake web's proxy, once that is known.
func (s *stage) leadTo(proxy string) error {
	u, err := url.Parse(proxy)
	if err != nil || proxy == "" || s.proxy.Host != "" {
		return err
	}
	s.proxy = *u
	return os.WriteFile(s.proxyFile(), []byte(u.Host), 0o600)
}

func (s *stage) Now() time.Time { return s.clock.Now() }

func (s *stage) Reached() bool {
	port, _ := strconv.ParseUint(s.proxy.Port(), 10, 16)
	return s.intercepted || s.clock.ConnectedTo(uint16(port))
}

func (s *stage) setClock(ctx context.Context, now time.Time) error {
	s.stampFiles()
	return s.clock.Set(ctx, now)
}

// stampFiles gives the mock time to the files that were just written in {state}.
// The kernel gave them the real one, and a cache may go by a file's age.
func (s *stage) stampFiles() {
	earliest := s.made.Add(-time.Second) // the kernel's stamps are coarse
	for dir := range s.states.Range {
		// A file may vanish at any moment, and then needs no stamp.
		_ = filepath.WalkDir(dir.(string), func(path string, entry fs.DirEntry, err error) error {
			if err == nil && (entry.IsDir() || entry.Type().IsRegular()) {
				if info, err := entry.Info(); err == nil && info.ModTime().After(earliest) && info.ModTime().Before(time.Now()) {
					_ = os.Chtimes(path, time.Time{}, s.Now())
				}
			}
			return nil
		})
	}
}

// A clocked instance is one whose clock the harness moves from outside.
type clocked struct {
	Instance
	stage *stage
}

func (c clocked) SetClock(ctx context.Context, now time.Time) error {
	return c.stage.setClock(ctx, now)
}

func (c clocked) Fetch(ctx context.Context, request protocol.FetchRequest) (Reply, error) {
	defer c.stage.stampFiles()
	return c.Instance.Fetch(ctx, request)
}
