package report

import (
	"cmp"
	"fmt"
	"strings"
)

// Title is the verdict as a heading.
func (v Verdict) Title() string {
	return map[Verdict]string{Pass: "Passed", Fail: "Failed", NoVerdict: "No verdict"}[v]
}

// String gives the name and the version, cut to a length that fits a heading.
func (t Target) String() string {
	return strings.TrimSpace(fmt.Sprintf("%.80s %.40s", cmp.Or(t.Name, "the target"), t.Version))
}

// Conclusion sums the run up in one line.
func (r *Report) Conclusion() string {
	subject := r.Target.String()
	if r.Profile != "" {
		subject += ", " + r.Promises()
	}
	if r.Strict {
		subject += ", strict"
	}
	counts := []string{cmp.Or(r.Summary.Words(), "no case judged")}
	for _, t := range []Tally{{"of them hung", r.Summary.Hung}, {"not played", r.Summary.Unplayed}, {"not chosen", r.Summary.Unchosen}, {"known but now passing", len(r.Fixed)}} {
		if t.Count > 0 {
			counts = append(counts, fmt.Sprint(t.Count, " ", t.Label))
		}
	}
	return fmt.Sprintf("%s: %s (%.1f s)", subject, strings.Join(counts, ", "), r.Seconds)
}
