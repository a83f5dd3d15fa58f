package outfile

import (
	"bufio"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Replace gives a file the content that write produces, all at once: if anything fails, the
// file stays as it was. It keeps the file's mode, and a link to it. What cannot be replaced, such as a pipe, is written to.
func Replace(path string, write func(io.Writer) error) error {
	if stream := standardStream(path); stream != nil {
		return write(stream)
	}
	if !isReplaceable(path) {
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o666)
		if err != nil {
			return err
		}
		return errors.Join(write(file), file.Close())
	}
	draft, destination, err := createBeside(path)
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	if info, absent := os.Stat(path); absent == nil {
		err = draft.Chmod(info.Mode().Perm())
	}
	buffer := bufio.NewWriter(draft)
	if err = errors.Join(err, write(buffer), buffer.Flush(), draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), destination)
}

// Writable gives the error that [Replace] would, without touching the file.
func Writable(path string) error {
	if !isReplaceable(path) {
		return nil
	}
	draft, _, err := createBeside(path)
	if err != nil {
		return err
	}
	return errors.Join(draft.Close(), os.Remove(draft.Name()))
}

// Empty replaces a regular file with an empty one, so that no earlier result is left if the
// command dies. It refuses to if path is one of the other files.
func Empty(path string, others ...string) error {
	if err := errors.Join(Check(path, others...), Writable(path)); err != nil {
		return err
	}
	if !isReplaceable(path) {
		return nil
	}
	return Replace(path, func(io.Writer) error { return nil })
}

// isReplaceable is false for a device, a pipe, a link that leads nowhere, and a file that this process prints to.
func isReplaceable(path string) bool {
	info, err := os.Stat(path)
	if err != nil {
		_, err := os.Lstat(path)
		return err != nil
	}
	return (info.Mode().IsRegular() || info.IsDir()) && standardStream(path) == nil
}

// standardStream gives standard output or standard error, if path is a name for it.
func standardStream(path string) *os.File {
	named, _ := os.Stat(path)
	for _, stream := range []*os.File{os.Stdout, os.Stderr} {
		if open, err := stream.Stat(); err == nil && os.SameFile(named, open) {
			return stream
		}
	}
	return nil
}

// createBeside creates a temporary file in the same folder as destination, which is path with its
// links resolved.
func createBeside(path string) (draft *os.File, destination string, err error) {
	if existing, err := os.OpenFile(path, os.O_WRONLY, 0); err == nil {
		existing.Close()
	} else if !errors.Is(err, fs.ErrNotExist) { // a rename would get round a file that is read-only
		return nil, "", err
	}
	if destination, err = filepath.EvalSymlinks(path); err != nil {
		destination = path
	}
	draft, err = os.OpenFile(filepath.Join(filepath.Dir(destination), ".draft-"+rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		cause.Path = path
	}
	return draft, destination, err
}
