package cli

import (
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/nodionbot/conformance/reference/internal/owner/ownership"
	"github.com/nodionbot/conformance/reference/internal/state/blocklist"
	"github.com/nodionbot/conformance/reference/internal/state/store"
	"github.com/nodionbot/conformance/reference/internal/terminal"
)

func newBlockTokenCommand(state *stateFlags) *cobra.Command {
	return &cobra.Command{
		Use:     "token DOMAIN",
		Short:   "Print the DNS record by which an owner proves control of a domain",
		Example: `  nodionbot block token example.com`,
		Args:    exactlyOne("domain"),
		RunE: func(cmd *cobra.Command, args []string) error {
			domain, err := blocklist.ParseBlockable(args[0])
			if err != nil {
				return err
			}
			return state.change(cmd, func(s store.Store, report io.Writer) error {
				token, err := ownership.Issue(cmd.Context(), s, domain)
				if err != nil {
					return err
				}
				_, err = fmt.Fprintf(report,
					"Ask the owner to publish this DNS record:\n\n  %s. IN TXT %q\n\nThen, before %s, run: nodionbot block verify %s\n",
					ownership.RecordName(domain), token.Value, token.Expires.Format(time.RFC3339), domain)
				return err
			})
		},
	}
}

func newBlockVerifyCommand(state *stateFlags) *cobra.Command {
	var (
		dns  resolverFlag
		note string
	)
	cmd := &cobra.Command{
		Use:   "verify DOMAIN",
		Short: "Block a domain if its token is in DNS; exits 1 if it is not",
		Long: `Block a domain if its token is in DNS. The exit code is 1 if it is not, and 2 if DNS
gave no answer. While your resolver remembers that there was no record, ask the
domain's own server with --resolver.`,
		Example: `  nodionbot block verify example.com
  nodionbot block verify example.com --resolver 127.0.0.1:5353`,
		Args: exactlyOne("domain"),
		RunE: func(cmd *cobra.Command, args []string) error {
			domain, err := blocklist.ParseBlockable(args[0])
			if err != nil {
				return err
			}
			ctx := cmd.Context()
			return state.change(cmd, func(s store.Store, report io.Writer) error {
				token, err := s.LoadToken(ctx, domain)
				if err != nil {
					return err
				}
				if token.Value == "" {
					return fmt.Errorf("%s has no token, or it has expired: run nodionbot block token %[1]s", domain)
				}
				if err := ownership.CheckDNS(ctx, dns.resolver(), domain, token); err != nil {
					return explainUnproven(cmd, err)
				}
				block := store.Block{Domain: domain, Proof: store.ProofDNS, Evidence: ownership.RecordName(domain), Note: note}
				if err := addBlocks(ctx, report, s, []store.Block{block}); err != nil {
					return err
				}
				// A record that is left in DNS must not prove a later request.
				return s.RemoveToken(ctx, domain)
			})
		},
	}
	dns.register(cmd)
	registerNote(cmd, &note)
	return cmd
}

// explainUnproven turns a failed proof into the answer no. Other errors stay errors.
func explainUnproven(cmd *cobra.Command, err error) error {
	if !errors.Is(err, ownership.ErrNotProven) {
		return err
	}
	cmd.PrintErrln("Nothing was blocked:", terminal.Line(err.Error()))
	return errAnswerNo
}
