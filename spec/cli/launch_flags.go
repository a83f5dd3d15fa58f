package cli

import (
	"context"
	"errors"
	"fmt"
	"regexp"

	"github.com/spf13/cobra"

	"github.com/nodionbot/conformance/spec/internal/drive/process"
)

const (
	clockRemedy = `It needs Linux on amd64, and the right to trace its own children: kernel.yama.ptrace_scope below 2,
no debugger or strace around the harness, and in a container --cap-add SYS_PTRACE.
Or leave the flag out, and give the fetcher an adapter that has "clock".`
	interceptRemedy = `It needs Linux 5.6 or later on amd64, with user namespaces: user.max_user_namespaces above 0,
on Ubuntu "sysctl kernel.apparmor_restrict_unprivileged_userns=0", and in Docker
"--security-opt seccomp=unconfined --security-opt apparmor=unconfined".
Or leave the flag out, and pass {proxy} and {ca_file} to the program's own options.`
)

// launchFlags change the clock and the network of a program that the harness starts.
type launchFlags struct{ clock, intercept bool }

func (f *launchFlags) register(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.clock, "clock", false, "move the clock of the program that the harness starts, so that time windows are judged; it sees 2030 and later, so build it first (Linux)")
	cmd.Flags().BoolVar(&f.intercept, "intercept", false, "run that program in a private network, in which every name leads to the fake web (Linux)")
}

var runsGo = regexp.MustCompile(`(^|[^\w.-])go +(run|build|install|test|tool)\b`)

// validate checks the flags against the command that the harness will start, which may be empty.
func (f *launchFlags) validate(command string) error {
	const needsCommand = " works on a program that the harness starts: give its command with --exec, --mcp or --start"
	switch {
	case f.clock && command == "":
		return errors.New("--clock" + needsCommand)
	case f.intercept && command == "":
		return errors.New("--intercept" + needsCommand)
	case f.clock && runsGo.MatchString(command):
		return errors.New("under --clock, go would take its whole build cache for years old, and delete it; build the program first, and name the binary")
	}
	return nil
}

// check makes sure that the machine allows what is asked.
func (f *launchFlags) check(ctx context.Context) error {
	if f.clock {
		if err := process.CheckClock(ctx); err != nil {
			return fmt.Errorf("--clock cannot move a program's clock here: %w\n%s", err, clockRemedy)
		}
	}
	if f.intercept {
		if err := process.CheckNetwork(ctx); err != nil {
			return fmt.Errorf("--intercept cannot make a private network here: %w\n%s", err, interceptRemedy)
		}
	}
	return nil
}
