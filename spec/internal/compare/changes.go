package compare

import (
	"slices"

	"github.com/nodionbot/conformance/spec/internal/report"
	"github.com/nodionbot/conformance/spec/internal/runner"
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
}

func changes(before, after []report.Case) *Changes {
	judged := map[string]report.Case{}
	for _, c := range before {
		if c.Status != runner.Skipped {
			judged[c.ID] = c
		}
	}
	var all Changes
	note := func(list *[]Change, id string, rules []string) {
		if len(rules) > 0 {
			*list = append(*list, Change{id, rules})
		}
	}
	for _, now := range after {
		then, hadBaseline := judged[now.ID]
		delete(judged, now.ID)
		switch {
		case !hadBaseline:
			note(&all.New, now.ID, now.Broken)
		case now.Status == runner.Skipped:
			note(&all.Skipped, now.ID, now.Rules)
		default:
			note(&all.Broken, now.ID, without(now.Broken, then.Broken))
			note(&all.Fixed, now.ID, without(then.Broken, now.Broken))
		}
	}
	for _, c := range before {
		if _, left := judged[c.ID]; left {
			note(&all.Missing, c.ID, c.Rules)
		}
	}
	return &all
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
func (c *Changes) Sections() []Section {
	if c == nil {
		return nil
	}
	return slices.DeleteFunc([]Section{
		{"Regressed: now broken", runner.Failed, c.Broken},
		{"Regressed: now skipped", runner.Skipped, c.Skipped},
		{"Not in the second report", runner.Skipped, c.Missing},
		{"Broken, and not judged in the first report", runner.Warned, c.New},
		{"Fixed", runner.Passed, c.Fixed},
	}, func(s Section) bool { return len(s.Changes) == 0 })
}
