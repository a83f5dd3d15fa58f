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
		Short: "Make, check, back up and restore the state",
		Example: `  nodionbot state init --state /srv/nodionbot
  nodionbot state check
  nodionbot state backup monday.jsonl
  nodionbot state restore monday.jsonl --redis redis://127.0.0.1:6379`,
		// Without these two, cobra would answer a mistyped subcommand with exit code 0.
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	state.register(cmd)
	cmd.AddCommand(newInitCommand(state), newStateCheckCommand(state), newBackupCommand(state), newRestoreCommand(state), newAcceptLossCommand(state))
	return cmd
}

func newInitCommand(state *stateFlags) *cobra.Command {
	return &cobra.Command{
		Use:   "init",
		Short: "Make a new state, unless there is one",
		Long: `Make a new state, unless there is one.

A new state blocks nothing. So other commands make one only in an empty folder or
the default one, and a server that other hosts can reach makes none. Run this once:
before each start, it would hide that a volume or a Redis was wiped.`,
		Example: `  nodionbot state init --state /srv/nodionbot
  nodionbot state init --redis redis://redis.internal`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			state.makeAnywhere = true
			return state.use(cmd.Context(), func(s store.Store) error {
				report := "There is a state in %s already.\n"
				if s.Location().New {
					report = "Made a new state in %s.\n"
				}
				_, err := fmt.Fprintf(cmd.OutOrStdout(), report, terminal.Line(s.Location().Name))
				return err
			})
		},
	}
}

func newStateCheckCommand(state *stateFlags) *cobra.Command {
	return &cobra.Command{
		Use:     "check",
		Short:   "Name the store, count its blocks, and check that it is whole and safe",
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
