package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/nodionbot/conformance/spec/internal/drive/target"
)

// startFlags name the command that serves an adapter or a service.
type startFlags struct {
	Command string
	timeout time.Duration
	// running is set once the command is the harness's to run.
	running interface {
		Explain(context.Context, error) error
	}
}

func (f *startFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.Command, "start", "", "a shell `COMMAND` that serves the adapter or the service in the foreground; it is stopped afterwards")
	cmd.Flags().DurationVar(&f.timeout, "start-timeout", time.Minute, "how long --start may take until the target answers")
}

// Explain adds to an error what became of the command, and its last output.
func (f *startFlags) Explain(ctx context.Context, err error) error {
	if f.running == nil {
		return err
	}
	return f.running.Explain(ctx, err)
}

// serveAdapter starts the adapter, and returns the function that starts it anew.
func (f *startFlags) serveAdapter(ctx context.Context, script target.Script, launcher *target.Launcher, adapter *target.Adapter, later *cleanups) (restart func(context.Context) error, err error) {
	server := &target.AdapterServer{Script: script, Timeout: f.timeout, Launcher: launcher}
	f.running = server
	later.add(server.Stop)
	return func(ctx context.Context) error {
		server.Stop()
		return server.Start(ctx, adapter)
	}, server.Start(ctx, adapter)
}
