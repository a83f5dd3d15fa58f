package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/nodionbot/conformance/spec/internal/drive/process"
	"github.com/nodionbot/conformance/spec/internal/drive/target"
)

const (
	clockRemedy = `It needs Linux on amd64, and the right to trace its own children: kernel.yama.ptrace_scope below 2,
no debugger or strace around the harness, and in a container --cap-add SYS_PTRACE.
Or leave the flag out, and give the fetcher an adapter that has "clock".`
	throwawayRemedy = `To the program every file looks years old, and it might delete them. Keeping them safe needs
user namespaces on Linux 5.12, or Landlock on Linux 6.2. On a machine that is thrown away, such as a container, add --writable /.`
	interceptRemedy = `It needs Linux 5.6 or later on amd64, with user namespaces: user.max_user_namespaces above 0,
on Ubuntu "sysctl kernel.apparmor_restrict_unprivileged_userns=0", and in Docker
"--security-opt seccomp=unconfined --security-opt apparmor=unconfined".
Or leave the flag out, and pass {proxy} and {ca_file} to the program's own options.`
)

// launchFlags change the clock and the network of a program that the harness starts.
type launchFlags struct {
	clock, intercept bool
	writable         []string
}

func (f *launchFlags) register(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.clock, "clock", false, "move the clock of the program that the harness starts, so that time windows are judged; no change to a file outside {state} lasts (Linux)")
	cmd.Flags().BoolVar(&f.intercept, "intercept", false, "run that program in a private network, in which every name leads to the fake web (Linux)")
	cmd.Flags().StringArrayVar(&f.writable, "writable", nil, "let changes in `DIR` last under --clock, to which every file in it looks years old; may be repeated")
	_ = cmd.MarkFlagDirname("writable")
}

// validate checks the flags against the command that the harness will start, which may be empty.
func (f *launchFlags) validate(command string) error {
	const needsCommand = " works on a program that the harness starts: give its command with --exec, --mcp or --start"
	switch {
	case f.clock && command == "":
		return errors.New("--clock" + needsCommand)
	case f.intercept && command == "":
		return errors.New("--intercept" + needsCommand)
	}
	return nil
}

// launcher makes sure that the machine allows what is asked.
func (f *launchFlags) launcher(ctx context.Context) (l *target.Launcher, err error) {
	l = &target.Launcher{Clock: f.clock, Intercept: f.intercept}
	if f.intercept {
		if err := process.CheckNetwork(ctx); err != nil {
			return nil, fmt.Errorf("--intercept cannot make a private network here: %w\n%s", err, interceptRemedy)
		}
	}
	if !f.clock {
		return l, nil
	}
	for _, dir := range f.writable {
		if dir, err = realFolder(dir); err != nil {
			return nil, fmt.Errorf("--writable: %w", err)
		}
		l.Writable = append(l.Writable, dir)
	}
	if err := process.CheckClock(ctx); err != nil {
		return nil, fmt.Errorf("--clock cannot move a program's clock here: %w\n%s", err, clockRemedy)
	}
	if slices.Contains(l.Writable, "/") {
		return l, nil
	}
	if l.Throwaway, err = process.FindThrowaway(ctx); err != nil {
		return nil, fmt.Errorf("--clock cannot keep a program from changing your files here: %w\n%s", err, throwawayRemedy)
	}
	return l, nil
}

// realFolder gives the absolute path of a folder, without links.
func realFolder(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return "", cmp.Or(err, fmt.Errorf("%s is not a folder", path))
	}
	return filepath.EvalSymlinks(path)
}
