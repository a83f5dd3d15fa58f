package seccomp

import (
	"bytes"
	"fmt"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// A Trap is a system call at which a traced thread stops, and what the tracer then does.
type Trap struct {
	Rule
	// Handle reports whether the call is to be skipped, and seem to succeed. Its error ends the trace.
	Handle func(Call) (skip bool, err error)
}

// A Call is the system call of a stopped thread. Only its tracer can use the methods.
type Call struct {
	Thread    int
	Arguments [6]uint64
}

// None stands for an argument that a call does not have.
const None = -1

// Path gives the file that two arguments name, as in openat: a folder's descriptor
// and a path. Either index may be [None]. Links within the path are not resolved.
func (c Call) Path(descriptor, path int) (string, error) {
	name := ""
	if path != None && c.Arguments[path] != 0 {
		var err error
		if name, err = c.text(uintptr(c.Arguments[path])); err != nil || filepath.IsAbs(name) {
			return name, err
		}
	}
	if descriptor == None || int32(c.Arguments[descriptor]) == unix.AT_FDCWD {
		return fmt.Sprintf("/proc/%d/cwd/%s", c.Thread, name), nil
	}
	if name != "" {
		name = "/" + name
	}
	return fmt.Sprintf("/proc/%d/fd/%d%s", c.Thread, int32(c.Arguments[descriptor]), name), nil
}

func (c Call) text(address uintptr) (string, error) {
	const word = 8
	var text []byte
	for len(text) < unix.PathMax {
		part := make([]byte, word-address%word) // the next word may lie on a page that is not mapped
		if _, err := unix.PtracePeekData(c.Thread, address, part); err != nil {
			return "", err
		}
		before, _, ends := bytes.Cut(part, []byte{0})
		if text, address = append(text, before...), address+uintptr(len(part)); ends {
			break
		}
	}
	return string(text), nil
}
