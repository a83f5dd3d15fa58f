package cli

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // --zone must work on Windows and in an empty container

	"github.com/spf13/cobra"

	"github.com/nodionbot/conformance/reference/internal/owner/enquiry"
	"github.com/nodionbot/conformance/reference/internal/state/store"
	"github.com/nodionbot/conformance/reference/internal/terminal"
)

const logRetentionDays = int(store.LogRetention / (24 * time.Hour))

type logCommand struct {
	state                  stateFlags
	at, since, until, zone string
	requestID              nonEmpty
	within                 time.Duration
	asJSON                 bool
}

func newLogCommand() *cobra.Command {
	var c logCommand
	cmd := &cobra.Command{
		Use:   "log [URL | HOST | /PATH]",
		Short: "Find a request, and the rule that decided it",
		Long: fmt.Sprintf(`Find a request, and the rule that decided it.

The log holds each request that was sent or refused, robots.txt reads and redirect
hops included, for %d days. It holds no page content. A HOST covers its subdomains.

A URL without a scheme or a query matches any.

A TIME is ISO 8601, a time or a whole line from a server's log, the date of an HTTP or
e-mail header, a whole day, a Unix time, or a duration such as 2h or 7d before now.
The exit code is 1 if nothing matches.`, logRetentionDays),
		Example: `  nodionbot log https://example.com/page --at '31/Mar/2026:14:05:09 +0200'
  nodionbot log example.com --at '2026-03-31 14:05' --zone Europe/Warsaw
  nodionbot log example.com --since 2h --json`,
		Args: demand(cobra.MaximumNArgs(1), "give one URL, host or path, and put a time that has spaces in quotes"),
		RunE: c.run,
	}
	flags := cmd.Flags()
	flags.StringVar(&c.at, "at", "", "search around `TIME`")
	flags.DurationVar(&c.within, "within", 5*time.Minute, "how far to search on each side of --at")
	flags.StringVar(&c.since, "since", "", "search from `TIME`")
	flags.StringVar(&c.until, "until", "", "search up to `TIME`")
	flags.StringVar(&c.zone, "zone", "", "the `ZONE` of a time that gives none, such as Europe/Warsaw (default UTC)")
	flags.Var(&c.requestID, "request-id", "find only the requests of the call that gave this `ID`")
	flags.BoolVar(&c.asJSON, "json", false, "print one JSON object a line")
	cmd.MarkFlagsMutuallyExclusive("at", "since")
	cmd.MarkFlagsMutuallyExclusive("at", "until")
	c.state.register(cmd)
	return cmd
}

func (c *logCommand) run(cmd *cobra.Command, args []string) error {
	query, err := c.period(cmd)
	if err != nil {
		return err
	}
	var subject enquiry.Subject
	if len(args) > 0 {
		if subject, err = enquiry.ParseSubject(args[0]); err != nil {
			return err
		}
		query.Domain, query.Path = subject.Domain, subject.Path
	}
	return c.state.manage(cmd, func(s store.Store) error {
		out := bufio.NewWriter(cmd.OutOrStdout())
		found := 0
		for entry, err := range s.SearchLog(cmd.Context(), query) {
			if err != nil {
				return errors.Join(err, out.Flush())
			}
			if !subject.Matches(entry) || c.requestID != "" && entry.RequestID != string(c.requestID) {
				continue
			}
			found++
			if err := c.print(out, entry); err != nil {
				return err
			}
		}
		if found == 0 {
			explainNoMatch(cmd, s, query)
			return errAnswerNo
		}
		return out.Flush()
	})
}

// period returns the times to search, by default all that the log holds.
func (c *logCommand) period(cmd *cobra.Command) (store.Query, error) {
	if cmd.Flags().Changed("within") && !cmd.Flags().Changed("at") {
		return store.Query{}, errors.New("--within goes with --at; for the last hour, give --since 1h")
	}
	zone, err := time.LoadLocation(c.zone)
	if err != nil {
		return store.Query{}, fmt.Errorf("--zone: %w: give a name such as Europe/Warsaw", err)
	}
	now := time.Now()
	// Another machine's clock may be ahead of this one.
	query := store.Query{From: now.Add(-store.LogRetention), To: store.EndOfTime}
	for _, flag := range []struct {
		name, text string
		apply      func(enquiry.Period)
	}{
		{"at", c.at, func(p enquiry.Period) { query.From, query.To = p.First.Add(-c.within), p.Last.Add(c.within) }},
		{"since", c.since, func(p enquiry.Period) { query.From = p.First }},
		{"until", c.until, func(p enquiry.Period) { query.To = p.Last }},
	} {
		if !cmd.Flags().Changed(flag.name) {
			continue
		}
		period, err := enquiry.ParseTime(flag.text, now, zone)
		if err != nil {
			return query, fmt.Errorf("--%s: %w", flag.name, err)
		}
		if period.ZoneAssumed && c.zone == "" {
			cmd.PrintErrf("--%s gives no time zone, so it is read as UTC; --zone sets another.\n", flag.name)
		}
		flag.apply(period)
	}
	return query, nil
}

func explainNoMatch(cmd *cobra.Command, log store.Log, query store.Query) {
	end := "on"
	if !query.To.Equal(store.EndOfTime) {
		end = "to " + query.To.UTC().Format(time.RFC3339)
	}
	cmd.PrintErrf("No request matches from %s %s.\n", query.From.UTC().Format(time.RFC3339), end)
	switch {
	case time.Since(query.To) > store.LogRetention:
		cmd.PrintErrf("The log keeps only the last %d days.\n", logRetentionDays)
	case query.To.Before(query.From):
		cmd.PrintErrln("That period ends before it starts.")
	case query.Domain != "" && query.Path != "" && !cmd.Flags().Changed("request-id"):
		query.Path = ""
		for _, err := range log.SearchLog(cmd.Context(), query) {
			if err == nil {
				cmd.PrintErrf("Other URLs of %s have entries then: search for the host alone.\n", query.Domain)
			}
			break
		}
	}
}

func (c *logCommand) print(out io.Writer, e store.Entry) error {
	if c.asJSON {
		return printJSON(out, e)
	}
	answer := "not sent"
	if e.Status != 0 {
		answer = strconv.Itoa(e.Status)
	} else if e.Sent {
		answer = "no answer"
	}
	decision := strings.TrimSpace(e.Outcome + " " + e.Reason)
	if e.Rule != "" {
		decision += " [" + e.Rule + "]"
	}
	lines := []string{fmt.Sprintf("%s  %-6s  %-9s  %s  %s",
		e.Time.Format("2006-01-02T15:04:05.000Z07:00"), e.Kind, answer, cmp.Or(e.URL, "-"), decision)}
	if e.Detail != "" {
		lines = append(lines, "    "+e.Detail)
	}
	if e.Via != "" {
		lines = append(lines, "    via "+e.Via)
	}
	if e.RequestID != "" {
		lines = append(lines, "    request id "+e.RequestID)
	}
	for _, line := range lines {
		if _, err := fmt.Fprintln(out, terminal.Line(line)); err != nil {
			return err
		}
	}
	return nil
}
