// Package cli is the nodionbot command line.
package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/nodionbot/conformance/reference/internal/terminal"
)

// Exit codes that all commands share.
const (
	exitOK          = 0
	exitNo          = 1 // the command ran, and its answer is no
	exitError       = 2 // bad usage, or the command could not do its job
	exitInterrupted = 130
)

// errAnswerNo ends a command with exitNo. The command has already said why.
var errAnswerNo = errors.New("the answer is no")

// Main runs the command that args name, until it ends or the process is
// interrupted, and returns the exit code.
func Main(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// A second signal gets the default handling, so a slow shutdown can be cut short.
	context.AfterFunc(ctx, stop)
	return run(ctx, args, stdin, stdout, stderr)
}

func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := newRootCommand()
	root.SetArgs(append([]string{}, args...)) // cobra reads os.Args when given nil
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)

	started := false
	root.PersistentPreRun = func(*cobra.Command, []string) { started = true }
	cmd, err := root.ExecuteContextC(ctx)
	switch _, lostEntries := errors.AsType[closeError](err); {
	case err == nil:
		return exitOK
	case lostEntries: // must be told, however the command ended
	case ctx.Err() != nil:
		return exitInterrupted
	case errors.Is(err, errAnswerNo):
		return exitNo
	}
	fmt.Fprintln(stderr, "nodionbot:", terminal.Text(err.Error()))
	if !started {
		fmt.Fprintf(stderr, "Run '%s --help' for usage.\n", cmd.CommandPath())
	}
	return exitError
}

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "nodionbot",
		Short: "Fetch web pages as NodionBot, keeping its promises to site owners",
		Example: `  nodionbot fetch https://example.com/
  nodionbot serve --listen 127.0.0.1:8080`,
		Version:       buildVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddCommand(
		newFetchCommand(),
		newServeCommand(),
		newMCPCommand(),
		newAdapterCommand(),
		newBlockCommand(),
		newLogCommand(),
		newStateCommand(),
		newKeyCommand(),
		newAuditCommand(),
		newVerifyCommand(),
	)
	completeNoFiles(root)
	return root
}

// completeNoFiles keeps the shell from offering file names to the commands that take none.
func completeNoFiles(cmd *cobra.Command) {
	if !cmd.HasSubCommands() && !strings.Contains(cmd.Use, "FILE") {
		cmd.ValidArgsFunction = cobra.NoFileCompletions
	}
	for _, sub := range cmd.Commands() {
		completeNoFiles(sub)
	}
}

// version is set in release builds, with
// -ldflags "-X github.com/nodionbot/conformance/reference/cli.version=v1.2.3".
var version string

func buildVersion() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

// printJSON writes v as one line that is safe on a terminal.
func printJSON(out io.Writer, v any) error {
	line, err := json.Marshal(v)
	if err == nil {
		_, err = fmt.Fprintln(out, terminal.JSON(line))
	}
	return err
}
