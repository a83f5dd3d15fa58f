package cli

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/nodionbot/conformance/reference/internal/state/blocklist"
	"github.com/nodionbot/conformance/reference/internal/state/store"
)

// importBatch is the most blocks in one transaction, during which other writers wait.
const importBatch = 25_000

func newBlockImportCommand(state *stateFlags) *cobra.Command {
	var (
		note   string
		dryRun bool
	)
	cmd := &cobra.Command{
		Use:   "import FILE",
		Short: "Block every domain in a list, or none if a line has a mistake",
		Long: `Block every domain in a list, or none if a line has a mistake.

The list may hold 10 million domains, in UTF-8 or in UTF-16 with a BOM. Its forms are:

  - one domain, *.domain or URL on each line, with # comments;
  - a hosts file (0.0.0.0 example.com), or Adblock's domain rules (||example.com^);
  - the output of "block list --json", whose dates, proofs and notes are kept;
  - a table with commas, semicolons or tabs. The column headed "domain" is read, or else the
    only one headed "host", "site", "website" or "url", or with no heading the first.
    A title above the heading is passed over.

Domains that are blocked already stay as they are, so if the store fails midway, import
again. The FILE - is standard input.`,
		Example: `  nodionbot block import domains.csv --dry-run
  nodionbot block import domains.csv --note "from the old gateway"`,
		Args: exactlyOne("file"),
		RunE: func(cmd *cobra.Command, args []string) error {
			list, err := readList(cmd, args[0])
			if err != nil {
				return fmt.Errorf("nothing was imported:\n%w", err)
			}
			if dryRun {
				out := bufio.NewWriter(cmd.OutOrStdout())
				for _, domain := range list.Domains {
					fmt.Fprintln(out, domain)
				}
				return out.Flush()
			}
			return state.change(cmd, func(s store.Store, report io.Writer) error { return importBlocks(cmd.Context(), report, s, list, note) })
		},
	}
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "print the list's domains, and block none")
	registerNote(cmd, &note)
	return cmd
}

func readList(cmd *cobra.Command, path string) (blocklist.File, error) {
	file, err := openInput(cmd, path)
	if err != nil {
		return blocklist.File{}, err
	}
	defer file.Close()
	if path == "-" {
		path = "stdin"
	}
	return blocklist.ReadFile(path, file)
}

// importBlocks leaves the domains that are listed already as they are, with their proof.
func importBlocks(ctx context.Context, report io.Writer, s store.Blocks, list blocklist.File, note string) error {
	added, stored := blockTime(), 0
	var fresh []store.Block
	for batch := range slices.Chunk(list.Domains, importBatch) {
		err := s.UpdateBlocks(ctx, batch, func(listed []store.Block) []store.Block {
			fresh = fresh[:0]
			present := store.ByDomain(listed)
			for _, domain := range batch {
				if _, ok := present[domain]; !ok {
					block := list.Details[domain]
					block.Domain, block.Added, block.Note = domain, cmp.Or(block.Added, added), cmp.Or(block.Note, note)
					fresh = append(fresh, block)
				}
			}
			return fresh
		})
		if err != nil {
			return fmt.Errorf("%d new domains were imported, and running this again adds the rest: %w", stored, err)
		}
		stored += len(fresh)
	}
	_, err := fmt.Fprintf(report, "Imported: %d new, %d blocked already.\n", stored, len(list.Domains)-stored)
	return err
}
