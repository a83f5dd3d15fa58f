package cli

import (
	"github.com/spf13/cobra"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/policy"
)

func newSchemaCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "schema [scenario|policy]",
		Short: "Print the JSON Schema of scenario files or of policy files, for editors",
		Example: `  conformance schema > cases.schema.json
  conformance schema policy > policy.schema.json`,
		ValidArgs: []string{"scenario", "policy"},
		Args:      cobra.MatchAll(cobra.MaximumNArgs(1), cobra.OnlyValidArgs),
		RunE: func(cmd *cobra.Command, args []string) error {
			schema := scenario.Schema
			if len(args) == 1 && args[0] == "policy" {
				schema = policy.Schema()
			}
			_, err := cmd.OutOrStdout().Write(schema)
			return err
		},
	}
}
