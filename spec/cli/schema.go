package cli

import (
	"github.com/spf13/cobra"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/drive/config"
	"github.com/nodionbot/conformance/spec/policy"
)

func newSchemaCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "schema [scenario|policy|config]",
		Short: "Print the JSON Schema of scenario, policy or config files, for editors",
		Example: `  conformance schema > cases.schema.json
  conformance schema policy > policy.schema.json`,
		ValidArgs: []string{"scenario", "policy", "config"},
		Args:      cobra.MatchAll(cobra.MaximumNArgs(1), cobra.OnlyValidArgs),
		RunE: func(cmd *cobra.Command, args []string) error {
			schema := scenario.Schema
			switch append(args, "")[0] {
			case "policy":
				schema = policy.Schema()
			case "config":
				schema = config.Schema(fileFlags(cmd.Root()))
			}
			_, err := cmd.OutOrStdout().Write(schema)
			return err
		},
	}
}
