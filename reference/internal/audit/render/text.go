package render

import (
	"cmp"
	"fmt"
	"io"
	"text/tabwriter"

	"github.com/nodionbot/conformance/reference/internal/audit"
	"github.com/nodionbot/conformance/reference/internal/terminal"
)

// Text writes r for a terminal, without its diff.
func Text(w io.Writer, r *audit.Report) error {
	out := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	say := func(format string, values ...any) {
		for i, v := range values {
			values[i] = terminal.Line(fmt.Sprint(v))
		}
		fmt.Fprintf(out, format+"\n", values...)
	}

	say("Audit of %s", r.Subject)
	for _, f := range facts(r) {
		say("  %s\t%s", f.Name, f.Value)
	}
	say("\nAccess to %s", r.Path)
	say("  TOKEN\tVENDOR\tPURPOSE\tACCESS\tGROUP\tDECIDED BY")
	for _, v := range r.Crawlers {
		say("  %s\t%s\t%s\t%s\t%s\t%s", v.Token, v.Vendor, v.Purpose, access(v), cmp.Or(v.Group, "-"), reason(r, v))
	}
	say("\nAbout these crawlers")
	for _, v := range r.Crawlers {
		if v.Note != "" {
			say("  %s\t%s", v.Token, v.Note)
		}
	}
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
	say("\n%s", verdict(r))
	return out.Flush()
}
