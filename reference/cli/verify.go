package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/netip"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/nodionbot/conformance/reference/internal/owner/verify"
	"github.com/nodionbot/conformance/reference/internal/terminal"
)

type verifyCommand struct {
	resolver    resolverFlag
	crawlers    crawlersFlag
	vendor      string
	ranges      []string
	accessLog   nonEmpty
	timeout     time.Duration
	noDNS, json bool

	directory *verify.Directory
	// claimed is what --vendor names.
	claimed verify.Claim
}

func newVerifyCommand() *cobra.Command {
	var c verifyCommand
	cmd := &cobra.Command{
		Use:   "verify [flags] [IP...]",
		Short: "Tell whether a visitor really is the crawler that it claims to be",
		Long: `Tell whether a visitor really is the crawler that it claims to be.

An address is verified if its reverse name lies under the vendor's domain and
resolves back to it, or if it lies in the ranges that you give with --ranges.
It is fake only on evidence that covers the bot that it claims to be, in a log or
by --vendor. Anything else gives "unknown": a DNS error, or the address of a
proxy or a CDN in place of the visitor's.

DNS covers Apple, Bingbot, CCBot on IPv4, and Google's crawlers but for some of its agents,
such as Google-Agent. A name confirms Amazonbot or PetalBot, but its absence proves nothing.
A reverse name that poses as a crawler's is fake.

A list of ranges is JSON of up to 4 MiB, or a web page that shows it as code, as Amazon's do:

  {"prefixes": [{"ipv4Prefix": "192.0.2.0/24"}, {"ipv6Prefix": "2001:db8::/32"}]}

One bot's list covers no other, and is recognised by its published file name. If you have
renamed it, name the bot: --ranges GPTBot=list.json. For a vendor that publishes no list, yours
is taken to cover all its bots. A download uses HTTPS_PROXY. Addresses that any customer of a
cloud can use verify nobody: googleusercontent.com, Google's user-triggered-fetchers.json, or
a cloud's whole list.

An address is taken for a proxy's if it is private or reserved, or belongs to Cloudflare, Fastly,
CloudFront, Azure Front Door, Google Cloud's load balancers or, by DNS, Akamai. So is one whose
requests name another in X-Forwarded-For, if most of the log's requests do.

A log may hold 100,000 claims. The other clients of Google, Bing and Apple are checked too.
Claude Code is skipped, since it runs on its user's machine.

--json prints address, verdict, vendor, method and detail, and for a log bot and requests.

The exit code is 0 if all were verified, 1 if any is fake, and otherwise 2.`,
		Example: `  nodionbot verify 17.58.101.179 66.249.66.1
  nodionbot verify --vendor google 66.249.66.1
  nodionbot verify --access-log /var/log/nginx/access.log
  nodionbot verify --no-dns --ranges apple=applebot.json 17.58.101.179
  nodionbot verify --ranges apple=https://search.developer.apple.com/applebot.json 17.58.101.179`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 && c.accessLog == "" {
				return errors.New("give at least one IP address, or --access-log")
			}
			return nil
		},
		RunE: c.run,
	}
	c.resolver.register(cmd)
	c.crawlers.register(cmd)
	flags := cmd.Flags()
	flags.StringVar(&c.vendor, "vendor", "", "accept only the vendor or bot `NAME`, such as google or GPTBot; in a log, check only its claims")
	flags.StringArrayVar(&c.ranges, "ranges", nil, "trust the published list of ranges of a vendor or bot, as `NAME=FILE` or NAME=URL (repeatable)")
	flags.Var(&c.accessLog, "access-log", "check each bot claimed in the access log `FILE` (- for standard input)")
	flags.DurationVar(&c.timeout, "timeout", 10*time.Second, "time limit of the look-ups for one address")
	flags.BoolVar(&c.noDNS, "no-dns", false, "go by --ranges alone")
	flags.BoolVar(&c.json, "json", false, "print one JSON finding a line")
	return cmd
}

func (c *verifyCommand) run(cmd *cobra.Command, args []string) error {
	crawlers, err := c.crawlers.list()
	if err != nil {
		return err
	}
	c.directory = verify.NewDirectory(crawlers)
	if c.vendor != "" {
		if c.claimed, err = c.directory.ParseClaim(c.vendor); err != nil {
			return fmt.Errorf("--vendor: %w", err)
		}
	}
	claims, err := c.claims(cmd, args)
	if err != nil {
		return err
	}
	verifier, err := c.verifier(cmd.Context())
	if err != nil {
		return err
	}
	findings, err := verifier.Check(cmd.Context(), claims)
	if err != nil {
		return err
	}
	if err := c.print(cmd.OutOrStdout(), findings); err != nil {
		return err
	}

	count := map[verify.Verdict]int{}
	for _, r := range findings {
		count[r.Verdict]++
	}
	switch {
	case count[verify.Fake] > 0:
		return errAnswerNo
	case count[verify.Unknown] > 0:
		return fmt.Errorf("no verdict on %d of %d", count[verify.Unknown], len(findings))
	case len(findings) == 0:
		fmt.Fprintln(cmd.ErrOrStderr(), "No request in the log claims to be from such a bot.")
	}
	return nil
}

func (c *verifyCommand) claims(cmd *cobra.Command, args []string) (claims []verify.Claim, err error) {
	for _, arg := range args {
		addr, err := netip.ParseAddr(strings.Trim(arg, "[], \r"))
		if err != nil {
			return nil, fmt.Errorf("%q is not an IPv4 or IPv6 address", arg)
		}
		claims = append(claims, verify.Claim{Addr: addr, Vendor: c.claimed.Vendor, Bot: c.claimed.Bot})
	}
	if c.accessLog == "" {
		return claims, nil
	}
	log, err := openInput(cmd, string(c.accessLog))
	if err != nil {
		return nil, fmt.Errorf("--access-log: %w", err)
	}
	defer log.Close()
	logged, remarks, err := c.directory.ReadClaims(cmd.Context(), log)
	if err != nil {
		return nil, fmt.Errorf("--access-log: %w", err)
	}
	for _, remark := range remarks {
		fmt.Fprintln(cmd.ErrOrStderr(), "--access-log:", remark)
	}
	for _, claim := range logged {
		if c.vendor == "" || claim.Vendor == c.claimed.Vendor && (c.claimed.Bot == "" || claim.Bot == c.claimed.Bot) {
			claims = append(claims, claim)
		}
	}
	return claims, nil
}

func (c *verifyCommand) verifier(ctx context.Context) (*verify.Verifier, error) {
	v := &verify.Verifier{Directory: c.directory, Timeout: c.timeout}
	switch {
	case c.timeout <= 0:
		return nil, errors.New("--timeout must be above zero, as in 10s")
	case !c.noDNS:
		v.Resolver = c.resolver.resolver()
	case len(c.ranges) == 0:
		return nil, errors.New("--no-dns leaves nothing to go by: give --ranges")
	}
	for _, value := range c.ranges {
		name, source, named := strings.Cut(value, "=")
		if !named || strings.Contains(name, "/") {
			name, source = c.vendor, value
		}
		if name == "" {
			return nil, fmt.Errorf("--ranges: a list does not say whose it is: write it as apple=%s, or give --vendor", source)
		}
		owner, err := c.directory.ParseClaim(name)
		if err != nil {
			return nil, fmt.Errorf("--ranges: %w", err)
		}
		ranges, err := verify.LoadRanges(ctx, source)
		if err != nil {
			return nil, fmt.Errorf("--ranges %s: %w", source, err)
		}
		v.Ranges = append(v.Ranges, verify.Ranges{Owner: owner, Source: source, Prefixes: ranges})
	}
	return v, nil
}

func (c *verifyCommand) print(w io.Writer, findings []verify.Finding) error {
	out := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, r := range findings {
		if c.json {
			if err := printJSON(out, r); err != nil {
				return err
			}
			continue
		}
		who := cmp.Or(r.Vendor, "-")
		if r.Requests > 0 {
			who = fmt.Sprintf("%s (%d)", r.Bot, r.Requests)
		}
		addr := "-"
		if r.Addr.IsValid() {
			addr = r.Addr.String()
		}
		fmt.Fprintf(out, "%s\t%s\t%s\t%s\n", addr, r.Verdict, terminal.Line(who), terminal.Line(r.Detail))
	}
	return out.Flush()
}
