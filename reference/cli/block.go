package cli

import (
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/nodionbot/conformance/reference/internal/owner/ownership"
	"github.com/nodionbot/conformance/reference/internal/state/blocklist"
	"github.com/nodionbot/conformance/reference/internal/state/store"
)

func newBlockCommand() *cobra.Command {
	state := new(stateFlags)
	cmd := &cobra.Command{
		Use:   "block",
		Short: "Manage the domains whose owners want no requests",
		Long: `Manage the domains whose owners want no requests.

A blocked domain and its subdomains get no request at all, not even for
robots.txt. A change reaches all that run on the same state within five seconds.`,
		Example: `  nodionbot block add example.com --email owner@example.com
  nodionbot block token example.org     # then, once the owner has published it:
  nodionbot block verify example.org
  nodionbot block import domains.csv
  nodionbot block list --redis redis://127.0.0.1:6379`,
		// Without these two, cobra would answer a mistyped subcommand with exit code 0.
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	state.register(cmd)
	cmd.AddCommand(
		newBlockAddCommand(state),
		newBlockRemoveCommand(state),
		newBlockListCommand(state),
		newBlockImportCommand(state),
		newBlockTokenCommand(state),
		newBlockVerifyCommand(state),
	)
	return cmd
}

func newBlockAddCommand(state *stateFlags) *cobra.Command {
	var sender, note string
	cmd := &cobra.Command{
		Use:   "add DOMAIN...",
		Short: "Block domains and their subdomains",
		Long: `Block domains and their subdomains.

A DOMAIN is a name in Unicode or punycode, *.example.com, a URL or an IP address. A public
suffix such as co.uk is refused. Adding a domain again keeps all its notes and proofs.

--email takes an address at the domain or at a parent of it. The command sees no mail, so check
the DMARC result yourself. An address at a mail provider proves nothing about the provider.`,
		Example: `  nodionbot block add example.com example.org --note "ticket 4711"
  nodionbot block add example.com --email owner@example.com`,
		Args: atLeastOne("domain"),
		RunE: func(cmd *cobra.Command, args []string) error {
			domains, err := parseEach(args, blocklist.ParseBlockable)
			if err != nil {
				return err
			}
			blocks := make([]store.Block, len(domains))
			for i, domain := range domains {
				blocks[i] = store.Block{Domain: domain, Note: note}
				if cmd.Flags().Changed("email") {
					blocks[i].Proof = store.ProofEmail
					if blocks[i].Evidence, err = ownership.CheckSender(sender, domain); err != nil {
						return explainUnproven(cmd, err)
					}
				}
			}
			return state.change(cmd, func(s store.Store, report io.Writer) error { return addBlocks(cmd.Context(), report, s, blocks) })
		},
	}
	cmd.Flags().StringVar(&sender, "email", "", "record that the request came from `ADDRESS`, which must be in the domain")
	registerNote(cmd, &note)
	return cmd
}

func registerNote(cmd *cobra.Command, note *string) {
	cmd.Flags().StringVar(note, "note", "", "keep `TEXT` with the block, such as a ticket number")
}

func parseEach(args []string, parse func(string) (string, error)) ([]string, error) {
	domains := make([]string, len(args))
	for i, arg := range args {
		var err error
		if domains[i], err = parse(arg); err != nil {
			return nil, err
		}
	}
	return domains, nil
}

// addBlocks stores blocks, each merged with any that its domain has already.
func addBlocks(ctx context.Context, report io.Writer, s store.Blocks, blocks []store.Block) error {
	var text strings.Builder
	err := s.UpdateBlocks(ctx, store.Domains(blocks), func(listed []store.Block) (merged []store.Block) {
		text.Reset()
		present := store.ByDomain(listed)
		for _, block := range blocks {
			block.Added = blockTime()
			if old, ok := present[block.Domain]; ok {
				block = old.Merge(block)
				fmt.Fprintf(&text, "%s is blocked already: %s\n", block.Domain, describeBlock(block))
			} else {
				fmt.Fprintf(&text, "Blocked %s and its subdomains.\n", block.Domain)
			}
			if parent, ok := strings.CutPrefix(block.Domain, "www."); ok {
				fmt.Fprintf(&text, "This does not cover %s itself.\n", parent)
			}
			merged = append(merged, block)
		}
		return merged
	})
	if err == nil {
		_, err = io.WriteString(report, text.String())
	}
	return err
}

func blockTime() time.Time { return time.Now().UTC().Truncate(time.Second) }

func newBlockRemoveCommand(state *stateFlags) *cobra.Command {
	return &cobra.Command{
		Use:     "remove DOMAIN...",
		Short:   "Lift blocks; exits 1 if a domain was not listed",
		Example: `  nodionbot block remove example.com`,
		Args:    atLeastOne("domain"),
		RunE: func(cmd *cobra.Command, args []string) error {
			domains, err := parseEach(args, blocklist.ParseHost)
			if err != nil {
				return err
			}
			return state.change(cmd, func(s store.Store, report io.Writer) error {
				return removeBlocks(cmd.Context(), report, s, domains)
			})
		},
	}
}

func removeBlocks(ctx context.Context, out io.Writer, s store.Blocks, domains []string) (answer error) {
	for _, domain := range domains {
		listed, err := s.RemoveBlock(ctx, domain)
		if err != nil {
			return err
		}
		if listed {
			fmt.Fprintf(out, "Removed %s.\n", domain)
		} else {
			fmt.Fprintf(out, "%s is not on the list.\n", domain)
			answer = errAnswerNo
		}
	}
	for _, domain := range domains {
		parents, err := s.FindBlocks(ctx, blocklist.Covering(domain))
		if err != nil {
			return err
		}
		if len(parents) > 0 {
			fmt.Fprintf(out, "%s stays blocked, as part of %s.\n", domain, parents[0].Domain)
		}
	}
	return answer
}
