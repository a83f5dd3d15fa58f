package runner

import (
	"cmp"
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
)

// bestFirst lists cases by the mutants that each catches for its calls, beyond those before it. `make budget` writes it.
//
//go:embed budget_order.txt
var bestFirst string

// A Plan is the cases on which a budget is spent.
type Plan struct {
	Cases []*scenario.Case
	// Covering counts the first cases, each of which was chosen for a new rule.
	Covering int
	// Calls includes the trial fetches.
	Calls int
	// Rules counts those that the cases show, and Showable those that all cases would.
	Rules, Showable int
}

// callsPerURL is at most two for a crawler, which may be given a seed and then the URL itself.
func (r *Runner) callsPerURL() int {
	if r.Crawler != nil {
		return 2
	}
	return 1
}

// cost is the calls of one play of a case.
func (r *Runner) cost(c *scenario.Case) int { return r.CallsOf(c) * r.callsPerURL() }

// Plan spends a budget: first on a case for each rule, by the most new rules for a call,
// and then on the other cases. order names those to prefer, the best first.
func (r *Runner) Plan(cases []*scenario.Case, budget int, order []string) Plan {
	left := slices.DeleteFunc(slices.Clone(cases), func(c *scenario.Case) bool { return c.Class == scenario.Model || r.whyUnfit(c).Reason != "" })
	rank, costs, unshown := map[string]int{}, map[*scenario.Case]int{}, map[string]bool{}
	for i, id := range order {
		rank[id] = i - len(order) // before all others, which have 0
	}
	for _, c := range left {
		costs[c] = r.cost(c)
		for _, id := range c.Rules {
			if r.shows(c, id) {
				unshown[id] = true
			}
		}
	}
	slices.SortStableFunc(left, func(a, b *scenario.Case) int {
		return cmp.Or(cmp.Compare(rank[a.ID], rank[b.ID]), cmp.Compare(rankOfClass(a), rankOfClass(b)), cmp.Compare(costs[a], costs[b]))
	})

	plan, spent := Plan{Showable: len(unshown)}, 0
	fits := func(c *scenario.Case) bool {
		return spent+costs[c] <= budget && spent+costs[c]+r.trialCalls(append(slices.Clip(plan.Cases), c)) <= budget
	}
	newRules := func(c *scenario.Case) []string {
		return slices.DeleteFunc(slices.Clone(c.Rules), func(id string) bool { return !unshown[id] || !r.shows(c, id) })
	}
	for {
		var best *scenario.Case
		for _, c := range left {
			if n := len(newRules(c)); n > 0 && (best == nil || n*costs[best] > len(newRules(best))*costs[c]) && fits(c) {
				best = c
			}
		}
		if best == nil {
			break
		}
		for _, id := range newRules(best) {
			delete(unshown, id)
		}
		plan.Cases, spent = append(plan.Cases, best), spent+costs[best]
		left = slices.DeleteFunc(left, func(c *scenario.Case) bool { return c == best })
	}
	plan.Covering = len(plan.Cases)
	for _, c := range left {
		if fits(c) {
			plan.Cases, spent = append(plan.Cases, c), spent+costs[c]
		}
	}
	plan.Calls, plan.Rules = spent+r.trialCalls(plan.Cases), plan.Showable-len(unshown)
	return plan
}

func rankOfClass(c *scenario.Case) int { return slices.Index(scenario.ClassNames(), c.Class.Name()) }

// spendBudget chooses the cases that are played, and announces their calls.
func (r *Runner) spendBudget(cases []*scenario.Case) error {
	budget := r.options.Budget
	if budget == 0 {
		return nil
	}
	plan := r.Plan(cases, budget, strings.Fields(bestFirst))
	r.affordable = map[*scenario.Case]bool{}
	for _, c := range plan.Cases {
		r.affordable[c] = true
	}
	if plan.Cases == nil && plan.Showable > 0 {
		return fmt.Errorf("--budget %d is too small for any case and its trial fetches", budget)
	}
	r.Notify(fmt.Sprintf("It will make %d calls, for %d cases and %d of the %d rules that can be judged. With replays and open points, it will not make more than %d.",
		plan.Calls, len(plan.Cases), plan.Rules, plan.Showable, budget))
	return nil
}
