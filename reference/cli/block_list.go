package cli

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/nodionbot/conformance/reference/internal/state/store"
	"github.com/nodionbot/conformance/reference/internal/terminal"
)

func newBlockListCommand(state *stateFlags) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "list",
		Short: "Print the blocks, in a form that import reads",
		Example: `  nodionbot block list
  nodionbot block list --json`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return state.manage(cmd, func(s store.Store) error {
				blocks, err := s.ListBlocks(cmd.Context())
				if err != nil {
					return err
				}
				out := bufio.NewWriter(cmd.OutOrStdout())
				return cmp.Or(printBlocks(out, blocks, asJSON), out.Flush())
			})
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object a line")
	return cmd
}

func printBlocks(out io.Writer, blocks []store.Block, asJSON bool) error {
	if asJSON {
		for _, block := range blocks {
			if err := printJSON(out, block); err != nil {
				return err
			}
		}
		return nil
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, block := range blocks {
		fmt.Fprintf(table, "%s\t# %s\n", block.Domain, describeBlock(block))
	}
	return table.Flush()
}

func describeBlock(block store.Block) string {
	text := "added " + block.Added.Format(time.RFC3339)
	if block.Proof != "" {
		text += "; " + block.ProofText()
	}
	if block.Note != "" {
		text += "; " + block.Note
	}
	return terminal.Line(text)
}
