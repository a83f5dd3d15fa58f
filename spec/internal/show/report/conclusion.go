package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/nodionbot/conformance/spec/internal/judge/outcome"
)

// Title is the verdict as a heading.
func (r *Report) Title() string {
	return map[outcome.Verdict]string{outcome.Pass: "Passed", outcome.Fail: "Failed", outcome.NoVerdict: "No verdict"}[r.Verdict]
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
	return fmt.Sprintf("%s: %s (%.1f s); %s", subject, strings.Join(counts, ", "), r.Seconds, r.RuleCounts())
}

// RuleCounts says what became of the chosen rules.
func (r *Report) RuleCounts() string {
	broken := fmt.Sprint(r.Summary.RulesBroken, " broken")
	var known, soft int
	for _, judged := range r.Rules {
		if judged.Known {
			known++
		} else if judged.Status == outcome.Warned {
			soft++
		}
	}
	var parts []string
	for _, t := range []Tally{{"known", known}, {"with only a warning", soft}} {
		if t.Count > 0 {
			parts = append(parts, fmt.Sprint(t.Count, " ", t.Label))
		}
	}
	if parts != nil {
		broken += " (" + strings.Join(parts, ", ") + ")"
	}
	return fmt.Sprintf("%s held, %s, %d not judged", Plural(r.Summary.RulesHeld, "rule"), broken, len(r.NotJudged))
}

// LabelWords gives each label as NAME=VALUE, sorted.
func (r *Report) LabelWords() (words []string) {
	for _, name := range slices.Sorted(maps.Keys(r.Labels)) {
		words = append(words, name+"="+r.Labels[name])
	}
	return words
}
