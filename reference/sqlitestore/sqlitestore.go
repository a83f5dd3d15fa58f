// Package sqlitestore keeps a fetcher's state in a folder, which any number of
// processes on one machine can share.
package sqlitestore

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/nodionbot/conformance/reference/internal/state/store"
)

type sqliteStore struct {
	*store.LogWriter
	folder             *folder
	state, log, values database
	isNew              bool

	stopSweeping context.CancelFunc
	sweeper      sync.WaitGroup
}

// Open returns the state in dir, for the Store field of reference.Config. It
// creates one if there is none, and refuses one that has lost a file or that a later
// release wrote. dir must be on a local disk. Close the state after the fetchers that use it.
func Open(dir string) (*store.Handle, error) { return open(dir, true) }

// OpenExisting is Open, but fails where that would create a state. A server should use
// it, since a new state in a mistyped folder blocks nothing.
func OpenExisting(dir string) (*store.Handle, error) { return open(dir, false) }

// IsBlank reports whether dir is a folder with nothing in it, but for what a file system, a
// checkout or another process that is just creating a state may have put there.
func IsBlank(dir string) bool {
	entries, err := os.ReadDir(dir)
	return err == nil && !slices.ContainsFunc(entries, func(e os.DirEntry) bool {
		isOwn := func(l layout) bool { return strings.HasPrefix(e.Name(), l.name) }
		return !slices.ContainsFunc(layouts[:], isOwn) && !strings.HasPrefix(e.Name(), sealName) &&
			!slices.Contains([]string{"lost+found", ".DS_Store", ".gitkeep", ".keep"}, e.Name())
	})
}

func open(dir string, mayCreate bool) (*store.Handle, error) {
	path, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	f, isNew, err := openFolder(path, mayCreate)
	if err != nil {
		return nil, fmt.Errorf("opening the state in %s: %w", dir, err)
	}
	return store.Wrap(newStore(f, isNew)), nil
}

func newStore(f *folder, isNew bool) *sqliteStore {
	s := &sqliteStore{folder: f, isNew: isNew, state: database{f, stateFile}, log: database{f, logFile}, values: database{f, valuesFile}}
	s.LogWriter = store.NewLogWriter(s.writeLog)
	ctx, cancel := context.WithCancel(context.Background())
	s.stopSweeping = cancel
	s.sweeper.Go(func() { s.sweep(ctx) })
	return s
}

func (s *sqliteStore) Close() error {
	s.stopSweeping()
	s.sweeper.Wait()
	return errors.Join(s.LogWriter.Close(), s.folder.close())
}
