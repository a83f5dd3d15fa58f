package outcome

import (
	"cmp"
	"math"
	"slices"

	"github.com/nodionbot/conformance/spec/internal/judge/finding"
	"github.com/nodionbot/conformance/spec/internal/judge/model/ruling"
	"github.com/nodionbot/conformance/spec/internal/rule"
)

// One bug often fails the cases of several rules. This file guesses which rule has the bug, as spectrum-based
// fault localisation does: the rule that explains many failures, and held in few cases.

// suspectWeight is the weight of a failure for a rule that could explain it, but that neither the case nor the
// model blames first.
const suspectWeight = 0.75

// A tally is the evidence on one rule. A passing case with n rules adds 1/n to held for each.
type tally struct {
	blamed, explains, held float64
	// must is set if a case blames it for a MUST.
	must bool
}

// likelierFirst orders rules by how likely each is to have the bug. A MUST comes first, since breaking one often
// breaks a SHOULD too, and seldom the reverse.
func likelierFirst(a, b tally) int {
	return cmp.Or(first(a.must, b.must), cmp.Compare(b.support(), a.support()))
}

// support scores how likely the rule is to have the bug. It is 0 if no case blames the rule.
func (t tally) support() float64 {
	if t.blamed == 0 {
		return 0
	}
	return t.explains * math.Pow(t.explains/(t.explains+t.held), 0.25)
}

// share is the part of the rule's cases that blame it.
func (t tally) share() float64 { return t.blamed / cmp.Or(t.blamed+t.held, 1) }

// tallies gathers the evidence on each rule. If any written case failed, it counts only the written ones, since
// each of them targets specific rules.
func (r Run) tallies(failures []Case) map[string]tally {
	onlyWritten := slices.ContainsFunc(failures, isWritten)
	tallies := map[string]tally{}
	for _, c := range failures {
		if onlyWritten && !isWritten(c) {
			continue
		}
		f := c.firstNew()
		for _, id := range r.candidates(c) {
			t, weight := tallies[id], suspectWeight
			if slices.Contains(f.Rules, id) {
				t.blamed, t.must, weight = t.blamed+1, t.must || f.Level == rule.Must, 1
			} else if slices.ContainsFunc(f.In.Findings, func(m finding.Finding) bool { return m.ByModel && m.Step == f.Step && m.Rules[0] == id }) {
				weight = 1
			}
			t.explains += weight
			tallies[id] = t
		}
	}
	for _, c := range r.Cases {
		for _, o := range c.Outcomes {
			if t := tallies[o.Rule]; o.State == Held && isWritten(c) {
				t.held += 1 / float64(len(c.Rules))
				tallies[o.Rule] = t
			}
		}
	}
	return tallies
}

// firstNew gives the case's first finding that is no known failure.
func (c Case) firstNew() Finding {
	return c.Findings[slices.IndexFunc(c.Findings, func(f Finding) bool {
		return slices.ContainsFunc(c.Outcomes, func(o Outcome) bool { return !o.Known && slices.Contains(f.Rules, o.Rule) })
	})]
}

// candidates returns the rules in which a bug could explain a case's first new finding: its own rules and
// suspects, those of the other findings up to its step, and the rules that all these build on.
func (r Run) candidates(c Case) []string {
	f := c.firstNew()
	rules := ruling.Union(f.Rules, f.Suspects)
	for _, other := range f.In.Findings {
		switch {
		case f.Kind == finding.Fact && other.Kind != finding.Fact:
		case other.Step == f.Step:
			rules = ruling.Union(ruling.Union(rules, other.Rules), other.Suspects)
		case other.Step < f.Step:
			rules = ruling.Union(rules, other.Rules)
		}
	}
	for i := 0; i < len(rules); i++ {
		promise, _ := r.Suite.Profile.Find(rules[i])
		rules = ruling.Union(rules, slices.DeleteFunc(slices.Clone(promise.BuildsOn), func(id string) bool { return !r.Suite.Profile.Has(id) }))
	}
	return rules
}

// likeliest returns the candidate rule that best explains a case's failure. A written case is assigned to
// another rule than its own only if that fails at least as often, so that one bug does not hide a second.
func (r Run) likeliest(c Case, tallies map[string]tally) string {
	own := c.firstNew().Rules
	candidates := slices.DeleteFunc(slices.Clone(r.candidates(c)), func(id string) bool {
		return isWritten(c) && !slices.Contains(own, id) && tallies[id].share() < tallies[own[0]].share()
	})
	return slices.MinFunc(candidates, func(a, b string) int { return likelierFirst(tallies[a], tallies[b]) })
}
