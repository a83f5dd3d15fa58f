package render

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/nodionbot/conformance/reference/internal/owner/audit"
	"github.com/nodionbot/conformance/reference/internal/terminal"
)

const (
	// maxRows is about a screen. A longer table keeps the rows of the major crawlers, and names the others below.
	maxRows    = 25
	namesWidth = 80
)

type printer struct{ *tabwriter.Writer }

func (p printer) say(format string, values ...any) {
	for i, v := range values {
		values[i] = terminal.Line(fmt.Sprint(v))
	}
	fmt.Fprintf(p, format+"\n", values...)
}

func (p printer) access(r *audit.Report, allRows bool) {
	var rows, others []audit.Verdict
	for _, v := range r.Crawlers {
		if allRows || v.Major || len(r.Crawlers) <= maxRows {
			rows = append(rows, v)
		} else {
			others = append(others, v)
		}
	}
	p.say("\nAccess to %s", r.Path)
	p.say("  TOKEN\tVENDOR\tPURPOSE\tACCESS\tGROUP\tDECIDED BY")
	for _, v := range rows {
		p.say("  %s\t%s\t%s\t%s\t%s\t%s", v.Token, v.Vendor, v.Purpose, access(v), cmp.Or(v.Group, "-"), reason(r, v))
	}
	if len(others) > 0 {
		p.say("\nThe other %s (--all gives each a row)", audit.Plural(len(others), "crawler"))
	}
	for _, s := range sides(others) {
		p.names(s.Allowed)
		p.names(s.Forbidden)
	}
	p.say("\nAbout these crawlers")
	for _, v := range rows {
		if v.Note != "" {
			p.say("  %s\t%s", v.Token, v.Note)
		}
	}
}

// names lists crawlers of one purpose and one verdict. Each line says both, for grep.
func (p printer) names(verdicts []audit.Verdict) {
	names := ""
	for i, v := range verdicts {
		names += v.Token
		if i+1 < len(verdicts) && len(names)+len(verdicts[i+1].Token) < namesWidth {
			names += ", "
			continue
		}
		p.say("  %s\t%s\t%s", v.Purpose, access(v), names)
		names = ""
	}
}

// change says what the diff does, and what it leaves to the owner.
func (p printer) change(r *audit.Report) {
	if r.Diff != "" && len(r.Changes) == 0 {
		p.say("\nThe diff changes no crawler's access.")
	}
	for _, c := range r.Changes {
		p.say("\nThe diff changes the access of %s", strings.Join(who(c), ", "))
		if len(c.Opened) > 0 {
			p.say("  opens paths such as %s", strings.Join(c.Opened, " "))
		}
		if len(c.Closed) > 0 {
			p.say("  closes paths such as %s", strings.Join(c.Closed, " "))
		}
	}
	for _, w := range r.Withheld {
		p.say("\nThe diff leaves this mend to you, because %s:", w.Reason)
		for _, e := range w.Edits {
			p.say("    %s", edit(e))
		}
	}
	if len(r.Remaining) > 0 {
		p.say("\nThe finished file still has:")
	}
	for _, f := range r.Remaining {
		p.say("  %s [%s] %s", f.Level, f.ID, f.Message)
	}
}

// TextOptions add to the text.
type TextOptions struct {
	// AllRows gives every crawler a row.
	AllRows bool
	// Change explains the diff, for a caller that prints it.
	Change bool
}

// Text writes r for a terminal, without its diff.
func Text(w io.Writer, r *audit.Report, options TextOptions) error {
	out := printer{tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)}
	say := out.say

	say("Audit of %s", r.Subject)
	for _, f := range facts(r) {
		say("  %s\t%s", f.Name, f.Value)
	}
	out.access(r, options.AllRows)
	if len(r.Signals) > 0 {
		say("\nSignals")
		for _, s := range r.Signals {
			say("  %s\t%s", line(s.Line), binding(s))
		}
	}
	if r.Log != nil && len(r.Log.Visitors) > 0 {
		say("\nVisits\n  CRAWLER\tREQUESTS\tALLOWED BUT BLOCKED\tFORBIDDEN")
		for _, v := range r.Log.Visitors {
			say("  %s\t%s\t%s\t%s", v.Token, v.Requests, v.Blocked.Count, v.Forbidden.Count)
		}
	}
	for _, f := range r.Findings {
		say("\n%s [%s] %s", f.Level, f.ID, f.Message)
		for _, l := range f.Lines {
			say("    %s", line(l))
		}
		say("  %s", f.Advice)
	}
	if len(r.Ignored) > 0 {
		say("\n--ignore left out %s.", audit.Plural(len(r.Ignored), "finding"))
	}
	if options.Change {
		out.change(r)
	}
	say("\n%s", verdict(r))
	return out.Flush()
}
