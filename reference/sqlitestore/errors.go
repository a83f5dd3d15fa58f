package sqlitestore

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// watch passes err on with its cause, and remembers it if it shows damage.
func (f *file) watch(err error) error {
	if isDamage(err) {
		damage := fmt.Errorf("%s is damaged: %w", f.name, err)
		f.damage.CompareAndSwap(nil, &damage)
	}
	return f.withCause(err)
}

// withCause replaces SQLite's "disk I/O error", which hides the system's reason, by
// what the system says to a write in the same folder, if that fails too.
func (f *file) withCause(err error) error {
	if !hasCode(err, sqlite3.SQLITE_IOERR) && !hasCode(err, sqlite3.SQLITE_FULL) && !hasCode(err, sqlite3.SQLITE_CANTOPEN) {
		return err
	}
	failure, failed := errors.AsType[*fs.PathError](tryWriting(filepath.Dir(f.path)))
	switch {
	case !failed:
		return err
	case errors.Is(failure, syscall.ENOSPC):
		return fmt.Errorf("the disk is full: %w", failure.Err)
	}
	return fmt.Errorf("the state's folder cannot be written: %w", failure.Err)
}

func tryWriting(dir string) error {
	const probeBytes = 256 << 10 // more than SQLite adds to a file in one step
	probe, err := os.CreateTemp(dir, layouts[stateFile].name+"-probe-*")
	if err != nil {
		return err
	}
	defer os.Remove(probe.Name())
	_, err = probe.Write(make([]byte, probeBytes))
	return cmp.Or(err, probe.Close())
}

var errFailsCheck = errors.New("it fails SQLite's quick_check")

func isDamage(err error) bool {
	return hasCode(err, sqlite3.SQLITE_CORRUPT) || hasCode(err, sqlite3.SQLITE_NOTADB) || errors.Is(err, errFailsCheck)
}

func hasCode(err error, primary int) bool {
	const primaryCode = 0xff
	failure, ok := errors.AsType[*sqlite.Error](err)
	return ok && failure.Code()&primaryCode == primary
}
