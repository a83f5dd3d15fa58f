package compare

import (
	"slices"

	"github.com/nodionbot/conformance/spec/internal/runner"
	"github.com/nodionbot/conformance/spec/internal/show/report"
)

// Changes sorts the cases that differ between two reports.
type Changes struct {
	// Broken and Skipped are regressions. To lose a capability would otherwise
	// hide any failure.
	Broken, Skipped []Change
	// Missing cases may have regressed. New ones are broken, with no baseline.
	Missing, New, Fixed []Change
}

// A Change is a case, with the rules concerned.
type Change struct {
	ID    string
	Rules []string
	// Case is taken from the report in which it is broken, skipped or alone.
	Case report.Case
}

func changes(before, after []report.Case) *Changes {
	judged := judgedByID(before)
	var all Changes
	note := func(list *[]Change, c report.Case, rules []string) {
		if len(rules) > 0 {
			*list = append(*list, Change{c.ID, rules, c})
		}
	}
	for _, now := range after {
		then, hadBaseline := judged[now.ID]
		delete(judged, now.ID)
		switch {
		case !hadBaseline:
			note(&all.New, now, now.Broken)
		case now.Status == runner.Skipped:
			note(&all.Skipped, now, now.Rules)
		default:
			note(&all.Broken, now, without(now.Broken, then.Broken))
			note(&all.Fixed, then, without(then.Broken, now.Broken))
		}
	}
	for _, c := range before {
		if _, left := judged[c.ID]; left {
			note(&all.Missing, c, c.Rules)
		}
	}
	return &all
}

func judgedByID(cases []report.Case) map[string]report.Case {
	found := make(map[string]report.Case, len(cases))
	for _, c := range cases {
		if c.Status != runner.Skipped {
			found[c.ID] = c
		}
	}
	return found
}

func without(ids, others []string) []string {
	return slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return slices.Contains(others, id) })
}

// A Section is one kind of change, under its heading.
type Section struct {
	Title   string
	Status  runner.Status
	Changes []Change
}

// Sections gives the kinds of change that occurred, the gravest first.
func (c *Comparison) Sections() []Section {
	if c.Changes == nil {
		return nil
	}
	titles := []string{"Regressed: now broken", "Regressed: now skipped", "Not in the second report", "Broken, and not judged in the first report", "Fixed"}
	if first, second := c.Columns[0].Label, c.Columns[1].Label; c.rivals() {
		titles = []string{
			"Broken only by " + second, "Skipped only for " + second, "Not in the report of " + second,
			"Broken by " + second + ", and not judged for " + first, "Broken only by " + first,
		}
	}
	return slices.DeleteFunc([]Section{
		{titles[0], runner.Failed, c.Changes.Broken},
		{titles[1], runner.Skipped, c.Changes.Skipped},
		{titles[2], runner.Skipped, c.Changes.Missing},
		{titles[3], runner.Warned, c.Changes.New},
		{titles[4], runner.Passed, c.Changes.Fixed},
	}, func(s Section) bool { return len(s.Changes) == 0 })
}

// rivals reports whether two reports are of two fetchers, of which neither can regress from the other.
func (c *Comparison) rivals() bool {
	return c.Changes != nil && c.Columns[0].Target.Name != c.Columns[1].Target.Name
}
