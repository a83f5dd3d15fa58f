package sqlitestore

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/nodionbot/conformance/reference/internal/state/store"
)

// Recover puts the state in dir back into service, whatever it has lost. It
// renames files that are damaged, and calls refill, which may be nil. A state that
// was lost or new stays refused to everyone else until refill has succeeded.
func Recover(dir string, refill func(*store.Handle) error) error {
	f, err := openForRecovery(dir)
	if err != nil {
		return fmt.Errorf("recovering the state in %s: %w", dir, err)
	}
	s := newStore(f, false)
	if refill != nil {
		err = refill(store.Wrap(s))
	}
	if err := errors.Join(err, s.Close()); err != nil {
		return err
	}
	if _, err := writeSeal(f.dir, time.Now()); err != nil {
		return err
	}
	_ = os.Remove(filepath.Join(f.dir, lossName)) // the note names the old seal, so it no longer counts even if this fails
	return nil
}

func openForRecovery(dir string) (*folder, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	s, _ := readSeal(dir)
	if s.Version > formatVersion {
		return nil, &store.NewerFormatError{Found: s.Version, Known: formatVersion}
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	var broken []int
	for i, l := range layouts {
		if i == valuesFile && !holdsData(filepath.Join(dir, l.name)) {
			continue // it stays empty until its first use
		}
		err := examine(dir, l)
		if _, lost := errors.AsType[*store.LostError](err); lost || isDamage(err) {
			broken = append(broken, i)
		} else if err != nil {
			return nil, err
		}
	}
	for _, i := range broken {
		if i != valuesFile { // its loss breaks no promise
			err = noteLoss(dir, s, store.Unfinished)
		}
		if err := errors.Join(err, setAside(filepath.Join(dir, layouts[i].name))); err != nil {
			return nil, err
		}
	}
	open, err := openEach(dir, [len(layouts)]bool{})
	if err != nil {
		return nil, err
	}
	f := &folder{dir: dir, recovering: true}
	f.open.Store(open)
	return f, nil
}

func examine(dir string, l layout) error {
	f, err := openFile(dir, l, true)
	if err != nil {
		return err
	}
	if err = f.prepare(); err == nil {
		err = f.quickCheck(context.Background())
	}
	return errors.Join(err, f.close())
}

// setAside keeps what is left of a file, for whoever wants to salvage it. The side
// files go with it, or SQLite would apply them to its successor.
func setAside(path string) error {
	aside := path + ".lost-" + time.Now().UTC().Format("20060102T150405.000")
	for _, suffix := range []string{"", "-wal", "-shm"} {
		if err := os.Rename(path+suffix, aside+suffix); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}
