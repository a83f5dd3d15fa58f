package outcome

import (
	"cmp"
	"math"
	"slices"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/judge/finding"
)

// A Cause is the likely reason for some broken cases. Each case with a failure that is not known belongs to one.
type Cause struct {
	Kind CauseKind
	// Rule is empty for a mistake in the target's set-up.
	Rule string
	// Cases starts with the plainest of those that break Rule itself.
	Cases []Case
}

// A CauseKind says what is known of a cause.
type CauseKind int

const (
	// BrokenRule is a bug against one rule.
	BrokenRule CauseKind = iota
	// NoRobots is a target that never asks for robots.txt before a page.
	NoRobots
	// NoContact is a target of which no request reached the fake web.
	NoContact
	// NoTLS is a target that opened tunnels, and sent no request through any.
	NoTLS
)

const readsRobots = "robots.before-page"

// causes gives those that fail the run first, and then the best supported.
func (r Run) causes() (causes []Cause) {
	failures := slices.DeleteFunc(slices.Clone(r.Cases), func(c Case) bool { return c.Outcome().State != Broken || c.Outcome().Known })
	if len(failures) == 0 {
		return nil
	}
	seen, support := observe(r.Cases), r.support(failures)
	for _, c := range failures {
		cause := r.explain(c, seen, support)
		at := slices.IndexFunc(causes, func(other Cause) bool { return other.Kind == cause.Kind && other.Rule == cause.Rule })
		if at < 0 {
			at, causes = len(causes), append(causes, cause)
		}
		causes[at].Cases = append(causes[at].Cases, c)
	}
	for _, cause := range causes {
		slices.SortStableFunc(cause.Cases, func(a, b Case) int {
			breaks := func(c Case) bool { return slices.Contains(c.Broken(), cause.Rule) }
			return cmp.Or(first(r.fails(a), r.fails(b)), first(breaks(a), breaks(b)), first(a.Class == scenario.Written, b.Class == scenario.Written), len(a.Rules)-len(b.Rules))
		})
	}
	slices.SortStableFunc(causes, func(a, b Cause) int {
		return cmp.Or(first(r.fails(a.Cases[0]), r.fails(b.Cases[0])), first(a.Kind != BrokenRule, b.Kind != BrokenRule), cmp.Compare(support[b.Rule], support[a.Rule]))
	})
	return causes
}

func (r Run) fails(c Case) bool { return c.Outcome().Status(r.Strict) == Failed }

// first orders what is true before what is false.
func first(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

func (r Run) explain(c Case, seen habits, support map[string]float64) Cause {
	candidates := r.candidates(c)
	switch {
	case !seen.contact:
		return Cause{Kind: NoContact}
	case !seen.https && seen.tunnelled[c.Case]:
		return Cause{Kind: NoTLS}
	case seen.pages && !seen.robots && slices.Contains(candidates, readsRobots):
		return Cause{Kind: NoRobots, Rule: readsRobots}
	}
	return Cause{Rule: slices.MaxFunc(candidates, func(a, b string) int { return cmp.Compare(support[a], support[b]) })}
}

// candidates gives the rules of which a bug could account for a case's first new
// finding: its own, those that the model suspects at that step, and those that they build on.
func (r Run) candidates(c Case) []string {
	f := c.Findings[slices.IndexFunc(c.Findings, func(f Finding) bool {
		return slices.ContainsFunc(c.Outcomes, func(o Outcome) bool { return !o.Known && slices.Contains(f.Rules, o.Rule) })
	})]
	rules := union(f.Rules, f.Suspects)
	for _, other := range f.In.Findings {
		if other.ByModel && other.Step == f.Step && (f.Kind != finding.Fact || other.Kind == finding.Fact) {
			rules = union(union(rules, other.Rules), other.Suspects)
		}
	}
	for i := 0; i < len(rules); i++ {
		promise, _ := r.Suite.Profile.Find(rules[i])
		rules = union(rules, slices.DeleteFunc(slices.Clone(promise.BuildsOn), func(id string) bool { return !r.Suite.Profile.Has(id) }))
	}
	return rules
}

// support rates each broken rule as the place of the bug.
func (r Run) support(failures []Case) map[string]float64 {
	explains, held, broken := map[string]float64{}, map[string]float64{}, map[string]bool{}
	for _, c := range failures {
		for _, id := range r.candidates(c) {
			explains[id]++
		}
	}
	for _, c := range r.Cases {
		for _, o := range c.Outcomes {
			if broken[o.Rule] = broken[o.Rule] || o.State == Broken; o.State == Held {
				held[o.Rule]++
			}
		}
	}
	support := map[string]float64{}
	for id, n := range explains {
		if broken[id] {
			support[id] = n / math.Sqrt(n+held[id])
		}
	}
	return support
}
