package known

import (
	_ "embed"
	"slices"
	"strings"
	"sync"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/runner"
)

// version1Cases holds the ids of the built-in cases for which lists of version 1 were written.
//
//go:embed version-1-cases.txt
var version1Cases string

var inVersion1 = sync.OnceValue(func() []string { return strings.Fields(version1Cases) })

// isAdded reports whether a failure is one that the list's author need not have listed:
// the harness adds its case, or the case or its failed probe is newer than the list.
func (l List) isAdded(verdict runner.Verdict) bool {
	c, step := verdict.Case, verdict.Mismatches[0].Step
	if c.Class != scenario.Written {
		return true
	}
	inProbe := step >= 0 && step < len(c.Steps) && c.Steps[step].Probe
	return c.BuiltIn && l.baseline.profile == "" && (inProbe || !slices.Contains(inVersion1(), c.ID))
}

// Given returns the list as it applies to a run: an added case is known if it
// breaks only rules that a listed case breaks. So a bug is listed once,
// however many cases come to show it.
func (l List) Given(suite scenario.Suite, verdicts []runner.Verdict) List {
	played := map[*scenario.Case]runner.Verdict{}
	for _, r := range verdicts {
		played[r.Case] = r
	}
	l.implied = nil
	for _, c := range suite.All {
		if !slices.ContainsFunc(l.entries, c.Named) {
			continue
		}
		rules := c.Rules // of a case that was not chosen, any may be the broken one
		if r, found := played[c]; found {
			rules = r.Broken()
		}
		l = l.implying(rules)
	}
	return l.implying(l.entries)
}

func (l List) implying(rules []string) List {
	l.implied = slices.Compact(slices.Sorted(slices.Values(slices.Concat(l.implied, rules))))
	return l
}

// explains reports whether known bugs account for all that an added case shows.
func (l List) explains(verdict runner.Verdict) bool {
	mismatches := verdict.Mismatches
	if verdict.Case.Class != scenario.Model {
		mismatches = mismatches[:1] // the later ones may follow from the first
	}
	return l.isAdded(verdict) && !slices.ContainsFunc(mismatches, func(m runner.Mismatch) bool {
		return !slices.ContainsFunc(slices.Concat(m.Rules, m.Suspects), func(id string) bool { return slices.Contains(l.implied, id) })
	})
}
