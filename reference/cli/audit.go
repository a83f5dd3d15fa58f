package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/nodionbot/conformance/internal/outfile"
	"github.com/nodionbot/conformance/reference/internal/fetch/weburl"
	"github.com/nodionbot/conformance/reference/internal/owner/audit"
	"github.com/nodionbot/conformance/reference/internal/owner/audit/render"
	"github.com/nodionbot/conformance/reference/internal/owner/audit/want"
	"github.com/nodionbot/conformance/reference/internal/owner/crawler"
	"github.com/nodionbot/conformance/reference/internal/state/store"
	"github.com/nodionbot/conformance/reference/internal/terminal"
	"github.com/nodionbot/conformance/spec/protocol"
)

type auditCommand struct {
	network                     networkFlags
	state                       stateFlags
	crawlers                    crawlersFlag
	options                     audit.Options
	want, accessLog, html, path nonEmpty
	subdomains                  []string
	json, all, listCrawlers     bool
}

func newAuditCommand() *cobra.Command {
	var c auditCommand
	cmd := &cobra.Command{
		Use:   "audit [flags] URL|FILE",
		Short: "Check what a site says to AI crawlers",
		Long: `Check what a site says to AI crawlers, and find the usual mistakes.

A FILE is a local robots.txt (- for standard input), and causes no request. For a URL, the
audit asks as NodionBot for robots.txt, the page and /.well-known/tdmrep.json, and for each
--subdomain's robots.txt and home page. It obeys robots.txt and the blocklist, and writes to the
request log. It reads robots.txt anew, and leaves alone the copy that fetch and serve go by.

A License line of RSL is known, and needs a whole URL.

--access-log judges each request by today's rules and by the name that it claims. Where the
log names hosts, only the audited one counts; with a FILE, name it as --path https://example.com/.
Without user agents, clients that read robots.txt are held to the group of *. log-blocked
is only a warning for one request or under a tenth of them, and leaves out scanners' paths such as /.env.

With --want or --fix, standard output holds only the diff, and the report goes to
standard error. The diff opens no path to any crawler unless --want asks for it; the
report lists whose access changes, and what is left for you to mend.

The exit code is 0 if the audit passed, 1 if it found an error, and 2 if it could not run.`,
		Example: `  nodionbot audit https://example.com/blog/
  nodionbot audit --subdomain shop --html audit.html https://example.com/
  nodionbot audit --access-log /var/log/nginx/access.log https://example.com/
  nodionbot audit --want search=yes,training=no,user=yes robots.txt | patch robots.txt`,
		Args: func(cmd *cobra.Command, args []string) error {
			if c.listCrawlers {
				return demand(cobra.NoArgs, "--list-crawlers takes no URL or file")(cmd, args)
			}
			return exactlyOne("URL or robots.txt file")(cmd, args)
		},
		RunE: c.run,
	}
	c.network.register(cmd)
	c.state.register(cmd)
	c.crawlers.register(cmd)
	flags := cmd.Flags()
	flags.BoolVar(&c.json, "json", false, "print the report as JSON")
	flags.BoolVar(&c.all, "all", false, "give every crawler a row in the table")
	flags.BoolVar(&c.listCrawlers, "list-crawlers", false, "print the built-in crawlers, for --crawlers to pin")
	flags.BoolVar(&c.options.Fix, "fix", false, "print the diff that mends misspelt keys, names and paths, and repeats the private paths in named groups")
	flags.Var(&c.html, "html", "also write the report to `FILE`, as one offline page")
	flags.Var(&c.want, "want", "print the diff that gives robots.txt this `POLICY`: search, training and user, each =yes or =no")
	flags.Var(&c.accessLog, "access-log", "compare the rules with the access log `FILE` (- for standard input)")
	flags.Var(&c.path, "path", "for a local file, give the verdicts for `PATH` (default /)")
	flags.StringSliceVar(&c.subdomains, "subdomain", nil, "compare with the robots.txt of `NAME`: a label such as shop, a host or a URL (repeatable)")
	flags.StringSliceVar(&c.options.Ignore, "ignore", nil, "leave out the findings with this `ID` (repeatable)")
	flags.BoolVar(&c.options.Strict, "strict", false, "fail for a warning too")
	cmd.MarkFlagsMutuallyExclusive("list-crawlers", "crawlers")
	return cmd
}

// readOptions checks the flags that say how to judge.
func (c *auditCommand) readOptions() (err error) {
	for _, id := range c.options.Ignore {
		if ids := audit.FindingIDs(); !slices.Contains(ids, id) {
			return fmt.Errorf("--ignore: %q is none of %s", id, strings.Join(ids, ", "))
		}
	}
	if c.want != "" {
		if c.options.Want, err = want.ParsePolicy(string(c.want)); err != nil {
			return fmt.Errorf("--want: %w", err)
		}
	}
	c.options.Crawlers, err = c.crawlers.list()
	return err
}

// checkHTMLPath refuses a file that the command reads, be it through standard input or as a part of the state.
func (c *auditCommand) checkHTMLPath(cmd *cobra.Command, subject string) error {
	inputs := append([]string{subject, string(c.accessLog), string(c.network.caFile)}, c.crawlers.paths...)
	if stdin, ok := cmd.InOrStdin().(*os.File); ok && slices.Contains(inputs, "-") {
		inputs = append(inputs, stdin.Name())
	}
	// A local file is audited even where no state can be found.
	if dir, _, _ := c.state.location(); dir != "" {
		if err := c.state.checkNotOwnFile(string(c.html)); err != nil {
			return err
		}
	}
	return outfile.Check(string(c.html), inputs...)
}

func (c *auditCommand) run(cmd *cobra.Command, args []string) (err error) {
	if c.listCrawlers {
		_, err = io.WriteString(cmd.OutOrStdout(), crawler.BuiltInJSON)
		return err
	}
	if err := c.readOptions(); err != nil {
		return err
	}
	if err := c.checkHTMLPath(cmd, args[0]); err != nil {
		return fmt.Errorf("--html: %w", err)
	}
	if c.accessLog != "" {
		if c.accessLog == "-" && args[0] == "-" {
			return errors.New("standard input can hold the log or robots.txt, not both")
		}
		log, err := openInput(cmd, string(c.accessLog))
		if err != nil {
			return fmt.Errorf("--access-log: %w", err)
		}
		defer log.Close()
		c.options.AccessLog = log
	}

	var report *audit.Report
	if strings.Contains(args[0], "://") {
		report, err = c.auditSite(cmd.Context(), args[0])
	} else {
		report, err = c.auditFile(cmd, args[0])
	}
	if err != nil {
		return err
	}
	// The file first: a reader such as head ends the process while it prints.
	if err := errors.Join(c.writeHTML(report), c.print(cmd, report)); err != nil || report.Passed {
		return err
	}
	return errAnswerNo
}

func (c *auditCommand) auditFile(cmd *cobra.Command, path string) (*audit.Report, error) {
	if len(c.subdomains) > 0 {
		return nil, errors.New("--subdomain goes with a URL, not with a file")
	}
	host, target, err := splitPath(string(c.path))
	if err != nil {
		return nil, fmt.Errorf("--path: %w", err)
	}
	c.options.Host = host
	file, err := openInput(cmd, path)
	if errors.Is(err, os.ErrNotExist) {
		return nil, fmt.Errorf("there is no file %s, and a URL starts with http:// or https://", path)
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	if path == "-" {
		path = "robots.txt"
	}
	return audit.File(cmd.Context(), filepath.Base(path), file, target, c.options)
}

// splitPath returns the path and query that a crawler would send for a path, or for a whole URL, which has a host too.
func splitPath(text string) (host, target string, err error) {
	isURL := !strings.HasPrefix(text, "/") && strings.Contains(text, "://")
	if !isURL {
		text = "http://localhost/" + strings.TrimPrefix(text, "/")
	}
	url, err := weburl.Parse(text)
	if err != nil {
		return "", "", err
	}
	if isURL {
		host = url.Host()
	}
	return host, url.Target(), nil
}

func (c *auditCommand) auditSite(ctx context.Context, rawURL string) (report *audit.Report, err error) {
	if c.path != "" {
		return nil, errors.New("--path goes with a file: for a site, put the path in the URL")
	}
	url, err := weburl.Parse(rawURL)
	if err != nil {
		return nil, err
	}
	others := make([]weburl.URL, len(c.subdomains))
	for i, name := range c.subdomains {
		if others[i], err = subdomainURL(url, name); err != nil {
			return nil, fmt.Errorf("--subdomain %s: %w", name, err)
		}
	}
	config, err := c.network.config()
	if err != nil {
		return nil, err
	}
	err = c.state.use(ctx, func(s store.Store) (err error) {
		config.Store = s
		report, err = audit.Site(ctx, config, url, others, c.options)
		return err
	})
	if refusal, ok := errors.AsType[*audit.NotAskedError](err); ok && refusal.Reason == protocol.AddressBlocked {
		return nil, fmt.Errorf("%w; --allow-private lifts this guard", err)
	}
	return report, err
}

func subdomainURL(site weburl.URL, name string) (weburl.URL, error) {
	if !strings.Contains(name, ".") {
		name += "." + strings.TrimPrefix(site.Std().Host, "www.")
	}
	if !strings.Contains(name, "://") {
		name = "//" + name
	}
	return site.Resolve(name)
}

func (c *auditCommand) print(cmd *cobra.Command, report *audit.Report) error {
	out := cmd.OutOrStdout()
	switch {
	case c.json:
		text, err := json.MarshalIndent(report, "", "  ")
		if err == nil {
			_, err = fmt.Fprintln(out, terminal.JSON(text))
		}
		return err
	case c.want == "" && !c.options.Fix:
		return render.Text(out, report, render.TextOptions{AllRows: c.all})
	}
	if err := render.Text(cmd.ErrOrStderr(), report, render.TextOptions{AllRows: c.all, Change: true}); err != nil {
		return err
	}
	// patch needs the site's own bytes, which must not reach a terminal.
	diff := report.Diff
	if file, ok := out.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		diff = terminal.Text(diff)
	}
	_, err := io.WriteString(out, diff)
	return err
}

func (c *auditCommand) writeHTML(report *audit.Report) error {
	if c.html == "" {
		return nil
	}
	if err := outfile.Replace(string(c.html), func(w io.Writer) error { return render.HTML(w, report) }); err != nil {
		return fmt.Errorf("--html: %w", err)
	}
	return nil
}
