package trust

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/spec/internal/cases/generate"
	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/judge/finding"
	"github.com/nodionbot/conformance/spec/internal/judge/outcome"
	"github.com/nodionbot/conformance/spec/internal/rule"
	"github.com/nodionbot/conformance/spec/internal/runner"
)

const orderFile = "../../runner/budget_order.txt"

var killsFile = flag.String("kills", "", "keep in this file which cases catch which hosted mutants, and reuse what it holds")

// kills maps each mutant's name to the ids of the cases that catch it behind a hosted API.
type kills map[string][]string

// candidates are the cases that the order is chosen from. The other added cases make too many calls for what they add.
func candidates(p rule.Profile) []*scenario.Case {
	return slices.Concat(casesOf(p), generate.Stacks(p))
}

// recordKills plays every candidate against every mutant of the default profile, under --domain.
func recordKills(ctx context.Context) kills {
	GinkgoHelper()
	recorded := kills{}
	if text, err := os.ReadFile(*killsFile); err == nil {
		Expect(json.Unmarshal(text, &recorded)).To(Succeed())
	}
	p := rule.Default()
	for _, m := range mutantsOf(p) {
		if _, known := recorded[m.String()]; known {
			continue
		}
		recorded[m.String()] = m.catchers(ctx, candidates(p))
		if *killsFile != "" {
			text, err := json.Marshal(recorded)
			Expect(err).NotTo(HaveOccurred())
			Expect(os.WriteFile(*killsFile, text, 0o600)).To(Succeed())
		}
	}
	return recorded
}

// catchers gives the cases that break any rule for a hosted mutant. One that breaks a MUST must fail, and not just warn.
func (m *mutant) catchers(ctx context.Context, cases []*scenario.Case) (ids []string) {
	GinkgoHelper()
	r, end := hosted(ctx, m.change, true, 0)
	defer end()
	counts := func(f finding.Finding) bool { return f.Level == rule.Must || m.level(r.Profile()) == rule.Should }
	if r.Preflight(ctx, cases) != nil { // such as one that trusts no CA: it gets no verdict, whatever the budget
		return nil
	}
	Expect(r.TryAll(ctx, cases, func(trial outcome.Trial) {
		if n := len(trial.Attempts); n > 0 && slices.ContainsFunc(trial.Attempts[n-1].Findings, counts) {
			ids = append(ids, trial.Case.ID)
		}
	})).To(Succeed())
	return ids
}

// caughtBy counts the mutants that some of the cases catch.
func (k kills) caughtBy(names []string, cases []*scenario.Case) int {
	return len(keep(names, func(name string) bool {
		return slices.ContainsFunc(cases, func(c *scenario.Case) bool { return slices.Contains(k[name], c.ID) })
	}))
}

// rank orders cases by the mutants that each adds for a call, after those of first. Once all are
// caught it starts anew, so that the next cases catch each mutant a second time, and so on.
func (k kills) rank(names []string, first, cases []*scenario.Case, cost func(*scenario.Case) int) (order []string) {
	catches := map[string][]string{}
	for _, name := range names {
		for _, id := range k[name] {
			catches[id] = append(catches[id], name)
		}
	}
	caught := map[string]bool{}
	gain := func(c *scenario.Case) int {
		return len(keep(catches[c.ID], func(name string) bool { return !caught[name] }))
	}
	take := func(c *scenario.Case) {
		order, cases = append(order, c.ID), keep(cases, func(other *scenario.Case) bool { return other != c })
		for _, name := range catches[c.ID] {
			caught[name] = true
		}
	}
	for _, c := range first {
		take(c)
	}
	for cases = keep(cases, func(c *scenario.Case) bool { return catches[c.ID] != nil }); len(cases) > 0; {
		best := slices.MaxFunc(cases, func(a, b *scenario.Case) int { return gain(a)*cost(b) - gain(b)*cost(a) })
		if gain(best) == 0 {
			clear(caught)
		} else {
			take(best)
		}
	}
	return order
}

// chooseOrder ranks twice: the first order picks the cases that cover the rules, and the second goes on from those.
func (k kills) chooseOrder(r *runner.Runner, names []string) []string {
	cases := candidates(r.Profile())
	covering := r.Plan(cases, 1<<20, k.rank(names, nil, cases, r.CallsOf))
	return k.rank(names, covering.Cases[:covering.Covering], cases, r.CallsOf)
}

var _ = It("A budget of 100 calls catches four fifths of the mutants that a hosted fetcher can show", Label("budget"), func(ctx SpecContext) {
	if !inOwnNetwork(ctx) {
		return
	}
	k := recordKills(ctx)
	var showable []string
	for _, m := range keep(mutantsOf(rule.Default()), func(m *mutant) bool { return len(k[m.String()]) > 0 }) {
		showable = append(showable, m.String())
	}
	r, _ := hosted(ctx, func(*fetcher) {}, true, 0)
	if *update {
		Expect(os.WriteFile(orderFile, []byte(strings.Join(k.chooseOrder(r, showable), "\n")+"\n"), 0o644)).To(Succeed())
	}
	order, err := os.ReadFile(orderFile)
	Expect(err).NotTo(HaveOccurred())

	caught := map[int]int{}
	for _, budget := range []int{25, 100, 400} {
		plan := r.Plan(candidates(r.Profile()), budget, strings.Fields(string(order)))
		caught[budget] = k.caughtBy(showable, plan.Cases)
		fmt.Printf("--budget %d: %d cases, %d of %d rules; catches %d of %d mutants (of %d in all)\n",
			budget, len(plan.Cases), plan.Rules, plan.Showable, caught[budget], len(showable), len(mutantsOf(r.Profile())))
	}
	Expect(caught[100]).To(BeNumerically(">=", 0.8*float64(len(showable))))
})
