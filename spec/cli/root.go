// Package cli is the conformance command line.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/nodionbot/conformance/spec/internal/drive/target"
	"github.com/nodionbot/conformance/spec/internal/secret"
	"github.com/nodionbot/conformance/spec/internal/show/report"
)

const (
	exitConforms  = 0
	exitBroken    = 1
	exitNoVerdict = 2
)

// errBroken ends a command with exitBroken. The command has already said why.
var errBroken = errors.New("the target broke a rule")

// version is set in release builds, with -ldflags -X.
var version string

// An Adapter serves a fetcher by the adapter protocol.
type Adapter interface {
	http.Handler
	Close()
}

// A program is what the commands know of the process that runs them.
type program struct {
	// name is how the user called it.
	name, version string
	// newReference makes the adapter to judge when no target is named.
	newReference func(version string) Adapter
	// secrets are masked in all that is printed of a target.
	secrets *secret.Set
}

// Main runs a command line, with the program's name first, and returns the exit
// code. newReference makes the adapter to judge when no target is named. Main
// uses Ginkgo's global state, so it must not be called from a Ginkgo suite.
func Main(args []string, stdout, stderr io.Writer, newReference func(version string) Adapter) int {
	endings := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		endings = append(endings, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), endings...)
	defer stop()

	p := program{name: args[0], version: version, newReference: newReference, secrets: &secret.Set{}}
	if info, ok := debug.ReadBuildInfo(); ok && p.version == "" {
		p.version = info.Main.Version
	}
	root := newRootCommand(p)
	root.SetArgs(args[1:])
	root.SetOut(stdout)
	root.SetErr(stderr)
	started := false
	root.PersistentPreRun = func(cmd *cobra.Command, _ []string) {
		started = true
		if cmd.Flags().Lookup("start") == nil { // it has no target to stop first
			signal.Reset(endings...)
		}
	}

	cmd, err := root.ExecuteContextC(ctx)
	switch {
	case err == nil:
		return exitConforms
	case errors.Is(err, errBroken):
		return exitBroken
	}
	p.complain(stderr, err)
	if !started {
		fmt.Fprintf(stderr, "Run '%s --help' for usage.\n", cmd.CommandPath())
	}
	return exitNoVerdict
}

func (p program) complain(stderr io.Writer, err error) {
	fmt.Fprintln(stderr, "conformance:", report.PlainLines(p.secrets.Mask(err.Error())))
	fmt.Fprint(stderr, report.TargetLog(p.secrets.Mask(target.LogOf(err))))
}

func newRootCommand(p program) *cobra.Command {
	root := &cobra.Command{
		Use:   "conformance",
		Short: "Judge a web fetcher against NodionBot's promises to site owners",
		Example: `  conformance run --strict
  conformance run --target http://127.0.0.1:8080`,
		Version:       p.version,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddCommand(
		newInitCommand(),
		newRunCommand(p),
		newExploreCommand(p),
		newListCommand(),
		newExplainCommand(),
		newPageCommand(),
		newCompareCommand(),
		newSchemaCommand(),
		newDoctorCommand(p),
		newCACommand(),
	)
	return root
}
