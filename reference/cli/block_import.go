package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/nodionbot/conformance/reference/internal/blocklist"
	"github.com/nodionbot/conformance/reference/internal/store"
)

func newBlockImportCommand(state *stateFlags) *cobra.Command {
	var (
		note   string
		dryRun bool
	)
	cmd := &cobra.Command{
		Use:   "import FILE",
		Short: "Block every domain in a list, or none if a line is faulty",
		Long: `Block every domain in a list, or none if a line is faulty.

The list has one domain, *.domain or URL on each line, with # comments. It may
also be a hosts file, or a CSV table whose domains stand in the first column or
under the heading "domain". The FILE - is standard input.`,
		Example: `  nodionbot block import domains.csv --dry-run
  nodionbot block import domains.csv --note "from the old gateway"`,
		Args: exactlyOne("file"),
		RunE: func(cmd *cobra.Command, args []string) error {
			domains, err := readDomains(cmd, args[0])
			if err != nil {
				return fmt.Errorf("nothing was imported:\n%w", err)
			}
			if dryRun {
				for _, domain := range domains {
					fmt.Fprintln(cmd.OutOrStdout(), domain)
				}
				return nil
			}
			return state.manage(cmd, func(s store.Store) error { return importBlocks(cmd, s, domains, note) })
		},
	}
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "print the list's domains, and block none")
	registerNote(cmd, &note)
	return cmd
}

func readDomains(cmd *cobra.Command, path string) ([]string, error) {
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
func importBlocks(cmd *cobra.Command, s store.Blocks, domains []string, note string) error {
	existing, err := s.ListBlocks(cmd.Context())
	if err != nil {
		return err
	}
	listed := make(map[string]bool, len(existing))
	for _, block := range existing {
		listed[block.Domain] = true
	}
	var blocks []store.Block
	added := blockTime()
	for _, domain := range domains {
		if !listed[domain] {
			blocks = append(blocks, store.Block{Domain: domain, Added: added, Note: note})
		}
	}
	if err := s.PutBlocks(cmd.Context(), blocks); err != nil {
		return err
	}
	_, err = fmt.Fprintf(cmd.OutOrStdout(), "Imported: %d new, %d blocked already.\n", len(blocks), len(domains)-len(blocks))
	return err
}
