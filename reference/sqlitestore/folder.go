package sqlitestore

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nodionbot/conformance/reference/internal/state/store"
)

// A folder holds the open databases. It refuses their use once a file has been deleted or
// replaced, and opens the new files after an operator has restored or accepted them.
type folder struct {
	dir string
	// recovering lets Recover use a state whose loss is noted. The note still keeps other processes out.
	recovering bool
	open       atomic.Pointer[openFiles]
	// noted says that the last review found a note of a loss.
	noted atomic.Bool

	mu     sync.Mutex
	seal   seal
	closed bool
}

type openFiles struct{ files [len(layouts)]*file }

// openAll opens or creates the files in order, and writes the seal last. So a seal, or a log with data, proves
// that state.db existed, even to a process that starts midway.
func openAll(dir string) (*openFiles, seal, error) {
	s, sealed := readSeal(dir)
	if s.Version > formatVersion {
		return nil, s, &store.NewerFormatError{Found: s.Version, Known: formatVersion}
	}
	open, err := openEach(dir, [len(layouts)]bool{
		stateFile: sealed || holdsData(filepath.Join(dir, layouts[logFile].name)),
		logFile:   sealed,
	})
	if err == nil && !sealed {
		s, _ = writeSeal(dir, time.Time{}) // a folder that cannot be written can still be read
	}
	return open, s, err
}

func openEach(dir string, mustHoldData [len(layouts)]bool) (*openFiles, error) {
	var open openFiles
	for i, l := range layouts {
		var err error
		open.files[i], err = openFile(dir, l, mustHoldData[i])
		if err == nil && i != valuesFile { // most commands use no value
			err = open.files[i].prepare()
		}
		if err != nil {
			return nil, errors.Join(err, open.close())
		}
	}
	return &open, nil
}

func (o *openFiles) checkSameFile() error {
	return cmp.Or(o.files[stateFile].checkSameFile(), o.files[logFile].checkSameFile())
}

func (o *openFiles) close() (err error) {
	for _, f := range o.files {
		if f != nil {
			err = errors.Join(err, f.close())
		}
	}
	return err
}

func (f *folder) current() (*openFiles, error) {
	if open := f.open.Load(); !f.noted.Load() && open.checkSameFile() == nil {
		return open, nil
	}
	return f.review()
}

// review is the slow path of current. It also reads the note of a loss that another process
// has left, and reopens the files if an operator has accepted them since.
func (f *folder) review() (*openFiles, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	open := f.open.Load()
	if f.recovering || f.closed {
		return open, open.checkSameFile()
	}
	present, _ := readSeal(f.dir)
	err := notedLoss(f.dir)
	if f.noted.Store(err != nil); err != nil {
		return nil, err
	}
	err = open.checkSameFile()
	if present.Accepted.After(f.seal.Accepted) && cmp.Or(err, open.files[valuesFile].checkSameFile()) != nil {
		return f.reopen()
	}
	if lost, ok := errors.AsType[*store.LostError](err); ok {
		_ = noteLoss(f.dir, present, lost.Cause) // the folder itself may have gone
	} else if err == nil {
		f.seal = present
	}
	return open, err
}

func (f *folder) reopen() (*openFiles, error) {
	open, s, err := openAll(f.dir)
	if err != nil {
		return nil, err
	}
	f.seal = s
	_ = f.open.Swap(open).close() // what they held is lost already
	return open, nil
}

// close closes the files. It first checks them once more, so that a loss which no call has noticed is recorded.
func (f *folder) close() error {
	_, _ = f.current()
	f.mu.Lock()
	defer f.mu.Unlock()
	f.closed = true
	return f.open.Load().close()
}

// openFolder also reports whether the state is new.
func openFolder(dir string, mayCreate bool) (f *folder, isNew bool, err error) {
	if err := notedLoss(dir); err != nil {
		return nil, false, err
	}
	isNew = isUnused(dir)
	if isNew && !mayCreate {
		return nil, false, store.ErrNoState
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, false, err
	}
	open, s, err := openAll(dir)
	if err != nil {
		return nil, false, err
	}
	f = &folder{dir: dir, seal: s}
	f.open.Store(open)
	return f, isNew, nil
}

func isUnused(dir string) bool {
	_, sealed := readSeal(dir)
	return !sealed && !holdsData(filepath.Join(dir, layouts[stateFile].name)) && !holdsData(filepath.Join(dir, layouts[logFile].name))
}
