package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/nodionbot/conformance/reference/internal/state/store"
	"github.com/nodionbot/conformance/reference/internal/terminal"
)

func newStateCommand() *cobra.Command {
	state := new(stateFlags)
	cmd := &cobra.Command{
		Use:   "state",
		Short: "Check, back up and restore the state",
		Example: `  nodionbot state check
  nodionbot state backup monday.jsonl
  nodionbot state restore monday.jsonl --redis redis://127.0.0.1:6379`,
		// Without these two, cobra would answer a mistyped subcommand with exit code 0.
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	state.register(cmd)
	cmd.AddCommand(newStateCheckCommand(state), newBackupCommand(state), newRestoreCommand(state), newAcceptLossCommand(state))
	return cmd
}

func newStateCheckCommand(state *stateFlags) *cobra.Command {
	return &cobra.Command{
		Use:     "check",
		Short:   "Name the store, count its blocks, and warn of settings that can lose data",
		Example: `  nodionbot state check --state /srv/nodionbot`,
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return checkState(cmd, state) },
	}
}

func checkState(cmd *cobra.Command, state *stateFlags) error {
	state.mustExist = true
	return state.use(cmd.Context(), func(s store.Store) error {
		status, err := s.Describe(cmd.Context())
		if err != nil {
			return err
		}
		fmt.Fprintf(cmd.OutOrStdout(), "%s; blocks: %d\n", terminal.Line(s.Location().Name), status.Blocks)
		for _, warning := range status.Warnings {
			cmd.PrintErrln("Warning:", terminal.Line(warning))
		}
		return s.Ping(cmd.Context())
	})
}

func newAcceptLossCommand(state *stateFlags) *cobra.Command {
	return &cobra.Command{
		Use:   "accept-loss",
		Short: "Go on with what is left of a state that has lost data",
		Long: `Go on with what is left of a state that has lost data.

Running servers fetch again at once, also from domains whose blocks were lost.
If you have a backup, use restore instead.`,
		Example: `  nodionbot state accept-loss --state /srv/nodionbot`,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := state.recover(cmd.Context(), nil); err != nil {
				return err
			}
			return checkState(cmd, state)
		},
	}
}
