package cli

import (
	"github.com/spf13/cobra"

	"github.com/nodionbot/conformance/reference/internal/fetch"
	"github.com/nodionbot/conformance/reference/internal/service/mcpserver"
)

func newMCPCommand() *cobra.Command {
	var (
		bot  botFlags
		call callFlags
	)
	cmd := &cobra.Command{
		Use:   "mcp",
		Short: "Offer the tool web_fetch to an MCP client",
		Long: `Offer the tool web_fetch to an MCP client, over standard input and output.

The client starts this command, which runs until the client closes its input.
--content and --links set the defaults of the tool's arguments of those names.
--allowed-domains and --blocked-domains bind every call: its arguments can only narrow them.

The tool gives 20,000 characters at a time, or up to 100,000 if asked. Each part says where
the next begins, and whether the page has changed since the part before. Across replicas, that
needs the argument sha256, which each part asks the model to pass on. An argument that is null
counts as left out, and a number may be in quotes. A message may have 1 MiB.

For a remote client, "nodionbot serve" offers the same tool at /mcp.`,
		Example: `  In a client's settings:
  {"mcpServers": {"nodionbot": {"command": "nodionbot", "args": ["mcp", "--content", "main"]}}}`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			var defaults fetch.Options
			if err := call.apply(&defaults); err != nil {
				return err
			}
			return bot.use(cmd, func(config fetch.Config) error {
				return mcpserver.Run(cmd.Context(), config, defaults, buildVersion(), cmd.InOrStdin(), cmd.OutOrStdout())
			})
		},
	}
	bot.register(cmd)
	call.register(cmd)
	return cmd
}
