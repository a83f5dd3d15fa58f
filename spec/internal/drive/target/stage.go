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

	"github.com/nodionbot/conformance/spec/internal/drive/privatenet"
	"github.com/nodionbot/conformance/spec/internal/drive/process"
	"github.com/nodionbot/conformance/spec/internal/drive/throwaway"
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

// dawn is the time at which a program's clock starts. Its first case begins a few days later.
var dawn = time.Date(2030, time.January, 1, 0, 0, 0, 0, time.UTC)

// A stage is what the programs on one fake web have in common, from case to case:
// a folder, and a supervisor with their clock and network.
type stage struct {
	*process.Supervisor
	dir  string
	made time.Time
	// intercepted says that they are in a private network, and so never connect to the proxy themselves.
	intercepted bool

	mu    sync.Mutex
	proxy url.URL
}

func newStage(l *Launcher) (s *stage, err error) {
	s = &stage{made: time.Now(), intercepted: l.Intercept}
	if s.dir, err = process.NewFolder(); err != nil {
		return nil, err
	}
	var options process.Options
	if l.Clock {
		options.Clock, options.Files = dawn, throwaway.Config{Method: l.Throwaway, Folder: s.dir, Writable: l.Writable}
	}
	if l.Intercept {
		options.Network = &privatenet.Config{ProxyFile: s.proxyFile(), Folder: s.dir}
		options.Network.Files, err = s.trustFiles(l.CAPEM)
	}
	if err == nil {
		s.Supervisor, err = process.NewSupervisor(options)
	}
	if err != nil {
		_ = os.RemoveAll(s.dir)
		return nil, err
	}
	return s, nil
}

func (s *stage) remove() {
	s.Close()
	_ = os.RemoveAll(s.dir) // a file that cannot be removed is no reason to lose a verdict
}

func (s *stage) proxyFile() string { return filepath.Join(s.dir, "proxy") }

// leadTo names the fake web's proxy, once that is known.
func (s *stage) leadTo(proxy string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	u, err := url.Parse(proxy)
	if err != nil || proxy == "" || s.proxy.Host != "" {
		return err
	}
	s.proxy = *u
	return os.WriteFile(s.proxyFile(), []byte(u.Host), 0o600)
}

func (s *stage) Reached() bool {
	port, _ := strconv.ParseUint(s.proxy.Port(), 10, 16)
	return s.intercepted || s.ConnectedTo(uint16(port))
}

func (s *stage) setClock(ctx context.Context, now time.Time) error {
	s.stampFiles()
	return s.SetClock(ctx, now)
}

// stampFiles sets the modification time of the files that the programs have just written to the mock time,
// except in writable folders. The kernel gave them the real time, and a cache may go by a file's age.
func (s *stage) stampFiles() {
	if s.Dial == nil {
		return
	}
	s.stampBelow(s.dir)
	if s.Wrote.Swap(false) {
		s.stampBelow(s.Layers())
	}
}

func (s *stage) stampBelow(dir string) {
	earliest := s.made.Add(-time.Second) // the kernel's stamps are coarse
	// A file may vanish at any moment, and then needs no stamp.
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && (entry.IsDir() || entry.Type().IsRegular()) {
			if info, err := entry.Info(); err == nil && info.ModTime().After(earliest) && info.ModTime().Before(time.Now()) {
				_ = os.Chtimes(path, time.Time{}, s.Now())
			}
		}
		return nil
	})
}
