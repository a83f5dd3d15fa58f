package cli

import (
	"bufio"
	"cmp"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/nodionbot/conformance/reference/internal/state/blocklist"
	"github.com/nodionbot/conformance/reference/internal/state/store"
)

// importBatch is the most blocks in one transaction, during which other writers wait.
const importBatch = 250_000

func newBlockImportCommand(state *stateFlags) *cobra.Command {
	var (
		note   string
		dryRun bool
	)
	cmd := &cobra.Command{
		Use:   "import FILE",
		Short: "Block every domain in a list, or none if a line has a mistake",
		Long: `Block every domain in a list, or none if a line has a mistake.

The list has one domain, *.domain or URL on each line, with # comments. It may
also be a hosts file, or a CSV table whose domains stand in the first column or
under the heading "domain". Blocks from "block list --json" keep their dates,
proofs and notes. The FILE - is standard input.`,
		Example: `  nodionbot block import domains.csv --dry-run
  nodionbot block import domains.csv --note "from the old gateway"`,
		Args: exactlyOne("file"),
		RunE: func(cmd *cobra.Command, args []string) error {
			blocks, err := readBlocks(cmd, args[0])
			if err != nil {
				return fmt.Errorf("nothing was imported:\n%w", err)
			}
			if dryRun {
				out := bufio.NewWriter(cmd.OutOrStdout())
				for _, block := range blocks {
					fmt.Fprintln(out, block.Domain)
				}
				return out.Flush()
			}
			return state.manage(cmd, func(s store.Store) error { return importBlocks(cmd, s, blocks, note) })
		},
	}
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "print the list's domains, and block none")
	registerNote(cmd, &note)
	return cmd
}

func readBlocks(cmd *cobra.Command, path string) ([]store.Block, error) {
	file, err := openInput(cmd, path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if path == "-" {
		path = "stdin"
	}
	return blocklist.ReadFile(path, file)
}

// importBlocks leaves the domains that are listed already as they are, with their proof.
func importBlocks(cmd *cobra.Command, s store.Blocks, blocks []store.Block, note string) error {
	existing, err := s.ListBlocks(cmd.Context())
	if err != nil {
		return err
	}
	listed := make(map[string]bool, len(existing))
	for _, block := range existing {
		listed[block.Domain] = true
	}
	named, added := len(blocks), blockTime()
	blocks = slices.DeleteFunc(blocks, func(b store.Block) bool { return listed[b.Domain] })
	for i := range blocks {
		blocks[i].Added, blocks[i].Note = cmp.Or(blocks[i].Added, added), cmp.Or(blocks[i].Note, note)
	}
	stored := 0
	for batch := range slices.Chunk(blocks, importBatch) {
		if err := s.PutBlocks(cmd.Context(), batch); err != nil {
			return fmt.Errorf("%d of %d new domains were imported, and running this again adds the rest: %w", stored, len(blocks), err)
		}
		stored += len(batch)
	}
	_, err = fmt.Fprintf(cmd.OutOrStdout(), "Imported: %d new, %d blocked already.\n", len(blocks), named-len(blocks))
	return err
}
