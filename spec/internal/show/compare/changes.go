package compare

import (
	"slices"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/judge/outcome"
	"github.com/nodionbot/conformance/spec/internal/show/report"
)

// Changes sorts the cases that differ between two reports. No case is in two lists.
type Changes struct {
	// Broken, Worse and Skipped are regressions. Skipped counts because a lost capability could
	// otherwise hide any failure. A case that is Worse was broken before, and in the second report
	// also breaks a rule that held.
	Broken, Worse, Skipped []Change
	// Missing cases may have regressed. New ones are broken, with no baseline.
	Missing, New []Change
	// Other cases are broken in both reports, in other rules, of which none held in the first.
	Other, Fixed []Change
}

func (c *Changes) regressions() int { return len(c.Broken) + len(c.Worse) + len(c.Skipped) }

// A Change is a case as the second report has it, if it does, with the rules concerned.
type Change struct {
	Entry
	Rules []string
}

func changes(before, after *report.Report) *Changes {
	judged := judgedByID(before.Cases)
	var all Changes
	note := func(list *[]Change, c report.Case, rules []string) {
		*list = append(*list, Change{Entry{c, byLevel(c.Outcomes...)}, rules})
	}
	for _, now := range after.Cases {
		then, hadBaseline := judged[now.ID]
		delete(judged, now.ID)
		lost := slices.DeleteFunc(slices.Clone(now.Broken), func(id string) bool {
			return !slices.Contains(then.Outcomes, report.Outcome{Rule: id, Status: outcome.Passed})
		})
		switch {
		case sameRules(then.Broken, now.Broken) && (!hadBaseline || now.Status != outcome.Skipped):
		case !hadBaseline:
			note(&all.New, now, now.Broken)
		case now.Status == outcome.Skipped:
			note(&all.Skipped, now, now.Rules)
		case len(then.Broken) == 0:
			note(&all.Broken, now, now.Broken)
		case len(now.Broken) == 0:
			note(&all.Fixed, now, then.Broken)
		case len(lost) > 0:
			note(&all.Worse, now, lost)
		default:
			note(&all.Other, now, now.Broken)
		}
	}
	// If a complete run lacks a varied or a generated case, the harness has dropped that case, so it is not
	// reported as missing.
	whole := after.Summary.Unchosen+after.Summary.Unplayed == 0
	for _, c := range before.Cases {
		if _, left := judged[c.ID]; left && (!whole || c.Class != scenario.Varied && c.Class != scenario.Generated) {
			note(&all.Missing, c, c.Rules)
		}
	}
	return &all
}

func sameRules(a, b []string) bool {
	return slices.Equal(slices.Sorted(slices.Values(a)), slices.Sorted(slices.Values(b)))
}

func judgedByID(cases []report.Case) map[string]report.Case {
	found := make(map[string]report.Case, len(cases))
	for _, c := range cases {
		if c.Status != outcome.Skipped {
			found[c.ID] = c
		}
	}
	return found
}

// A Section is one kind of change, under its heading.
type Section struct {
	Title   string
	Status  outcome.Status
	Changes []Change
}

// Sections gives the kinds of change that occurred, the gravest first.
func (c *Comparison) Sections() []Section {
	if c.Changes == nil {
		return nil
	}
	first, second := c.Columns[0].Label, c.Columns[1].Label
	title := func(versions, rivals string) string {
		if c.rivals() {
			return rivals
		}
		return versions
	}
	return slices.DeleteFunc([]Section{
		{title("Regressed: now broken", "Broken only by "+second), outcome.Failed, c.Changes.Broken},
		{title("Regressed: now breaks another rule", "Broken by both, and by "+second+" in a rule that "+first+" keeps"), outcome.Failed, c.Changes.Worse},
		{title("Regressed: now skipped", "Skipped only for "+second), outcome.Skipped, c.Changes.Skipped},
		{title("Not in the second report", "Not in the report of "+second), outcome.Skipped, c.Changes.Missing},
		{title("Broken, and not judged in the first report", "Broken by "+second+", and not judged for "+first), outcome.Warned, c.Changes.New},
		{title("Still broken, but not in the same rules", "Broken by both, but not in the same rules"), outcome.Warned, c.Changes.Other},
		{title("Fixed", "Broken only by "+first), outcome.Passed, c.Changes.Fixed},
	}, func(s Section) bool { return len(s.Changes) == 0 })
}

// rivals reports whether the two reports are of different fetchers, so that a difference is not a regression.
func (c *Comparison) rivals() bool {
	return c.Changes != nil && c.Columns[0].Target.Name != c.Columns[1].Target.Name
}
