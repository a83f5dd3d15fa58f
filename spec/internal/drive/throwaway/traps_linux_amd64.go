package throwaway

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/nodionbot/conformance/spec/internal/drive/seccomp"
)

// A pathCall is a system call, with the indexes of its arguments for [seccomp.Call.Path].
type pathCall struct {
	seccomp.Rule
	descriptor, path int
}

const none, writing = seccomp.None, unix.O_WRONLY | unix.O_RDWR | unix.O_CREAT

// opening calls open a file for writing. The others make or remove an entry of a folder, and follow no link in its place.
var (
	opening = []pathCall{
		{seccomp.Rule{Call: unix.SYS_OPEN, Unless: seccomp.Lacks(1, writing)}, none, 0},
		{seccomp.Rule{Call: unix.SYS_OPENAT, Unless: seccomp.Lacks(2, writing)}, 0, 1},
		{seccomp.Rule{Call: unix.SYS_CREAT}, none, 0},
	}
	making   = slices.Concat(calls(none, 0, unix.SYS_MKDIR), calls(0, 1, unix.SYS_MKDIRAT))
	moving   = slices.Concat(calls(none, 1, unix.SYS_RENAME), calls(2, 3, unix.SYS_RENAMEAT, unix.SYS_RENAMEAT2))
	removing = slices.Concat(calls(none, 0, unix.SYS_UNLINK, unix.SYS_RMDIR), calls(0, 1, unix.SYS_UNLINKAT))
)

// altering calls change a file's mode, owner, times or attributes.
var altering = slices.Concat(
	calls(none, 0, unix.SYS_CHMOD, unix.SYS_CHOWN, unix.SYS_LCHOWN, unix.SYS_UTIME, unix.SYS_UTIMES,
		unix.SYS_SETXATTR, unix.SYS_LSETXATTR, unix.SYS_REMOVEXATTR, unix.SYS_LREMOVEXATTR),
	calls(0, none, unix.SYS_FCHMOD, unix.SYS_FCHOWN, unix.SYS_FSETXATTR, unix.SYS_FREMOVEXATTR),
	calls(0, 1, unix.SYS_FCHMODAT, unix.SYS_FCHMODAT2, unix.SYS_FCHOWNAT, unix.SYS_FUTIMESAT, unix.SYS_UTIMENSAT,
		unix.SYS_SETXATTRAT, unix.SYS_REMOVEXATTRAT),
)

func calls(descriptor, path int, numbers ...uint32) (all []pathCall) {
	for _, number := range numbers {
		all = append(all, pathCall{seccomp.Rule{Call: number}, descriptor, path})
	}
	return all
}

// Traps returns the system calls that a tracer must watch. wrote is called for each file that is opened for
// writing outside the harness's folder, with whether that change lasts.
//
// A program that Landlock refuses might break a rule that it otherwise keeps. So its removals and changes of
// attributes are skipped but seem to succeed, and a write that would be refused ends the trace.
func (c Config) Traps(wrote func(path string, lasts bool)) []seccomp.Trap {
	// What has no path, such as a pipe or a file in a missing folder, is left to the kernel.
	unstored := append(notStored(), c.Folder)
	stored := func(path string) bool { return path != "" && !within(path, unstored...) }
	refused := func(path string) bool { return c.Method == Landlock && stored(path) && !within(path, c.Writable...) }
	write := func(path string) error {
		if refused(path) && mayWrite(path) {
			return refusal(path)
		}
		return nil
	}
	all := traps(opening, resolve, func(path string) (bool, error) {
		if stored(path) && !refused(path) {
			wrote(path, within(path, c.Writable...))
		}
		return false, write(path)
	})
	if c.Method != Landlock {
		return all
	}
	pretend := func(path string) (bool, error) { return refused(path) && exists(path), nil }
	return slices.Concat(all, traps(altering, resolve, pretend), traps(removing, resolveFolder, pretend),
		traps(moving, resolveFolder, func(path string) (bool, error) { return false, write(path) }),
		traps(making, resolveFolder, func(path string) (bool, error) {
			if exists(path) {
				return false, nil
			}
			return false, write(path)
		}))
}

func traps(calls []pathCall, resolve func(string) string, handle func(path string) (skip bool, err error)) (all []seccomp.Trap) {
	for _, call := range calls {
		all = append(all, seccomp.Trap{Rule: call.Rule, Handle: func(made seccomp.Call) (bool, error) {
			path, err := made.Path(call.descriptor, call.path)
			if err != nil {
				return false, err
			}
			return handle(resolve(asSeenBy(made.Thread, path)))
		}})
	}
	return all
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// asSeenBy rewrites a path such as /proc/self/... or /dev/stdout to what it means for the given thread.
func asSeenBy(thread int, path string) string {
	for _, own := range [][2]string{{"/proc/self/", "/"}, {"/proc/thread-self/", "/"}, {"/dev/fd/", "/fd/"}, {"/dev/stdout", "/fd/1"}, {"/dev/stderr", "/fd/2"}} {
		if rest, found := strings.CutPrefix(path, own[0]); found {
			return fmt.Sprint("/proc/", thread, own[1], rest)
		}
	}
	return path
}

// mayWrite reports whether the user could write to a file, or make it, without Landlock.
func mayWrite(path string) bool {
	if !exists(path) {
		path = filepath.Dir(path)
	}
	return unix.Access(path, unix.W_OK) == nil
}

func refusal(path string) error {
	return fmt.Errorf("the program writes to %s, and without a mount namespace that change cannot be kept from lasting.\n"+
		"Let it write to {state}, $HOME or $TMPDIR, or add --writable %s, where it may then prune all files as old", path, filepath.Dir(path))
}
