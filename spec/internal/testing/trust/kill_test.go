package trust

import (
	"context"
	"encoding/json"
	"flag"
	"os"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/judge/outcome"
	"github.com/nodionbot/conformance/spec/internal/rule"
)

var update = flag.Bool("update", false, "write the counts of mutants that SPEC.md shows")

const countsFile = "../../show/specdoc/mutants.json"

func (m *mutant) String() string { return m.rule + ": " + m.name }

// killer gives the first case that the mutant fails for its own rule. Only a
// MUST case can kill one that breaks a MUST, since a warning fails no run.
func (m *mutant) killer(ctx context.Context, p rule.Profile) *scenario.Case {
	GinkgoHelper()
	r := runnerFor(changed(m.change), p, 1)
	for _, c := range casesAbout(p, m.rule) {
		if m.level(p) == rule.Must && c.Level(p) != rule.Must {
			continue
		}
		if slices.ContainsFunc(try(ctx, r, c).Outcomes, func(o outcome.Outcome) bool {
			if m.broad && o.Rule == m.rule && o.Why.Reason == outcome.Explained {
				return true // its check failed, and the blame went to the MUST that it breaks too
			}
			return o.Rule == m.rule && o.State == outcome.Broken && (o.Level == rule.Must || m.level(p) == rule.Should)
		}) {
			return c
		}
	}
	return nil
}

func mutantsOf(p rule.Profile) []*mutant {
	all := keep(mutants, func(m *mutant) bool { return m.level(p) != rule.Ungraded })
	slices.SortFunc(all, func(a, b *mutant) int { return strings.Compare(a.String(), b.String()) })
	return all
}

// A few bugs show only within a moment of real time, which a busy machine can
// miss. The doubt then goes to the target, so a mutant gets more than one attempt.
var _ = Describe("A mutant", Label("mutants"), func() {
	for _, p := range everyProfile() {
		for _, m := range mutantsOf(p) {
			It("is killed in "+label(p)+": "+m.String(), FlakeAttempts(3), func(ctx SpecContext) {
				killer := m.killer(ctx, p)
				Expect(killer).NotTo(BeNil(), "it passes every %s case of %s: add the kind of case that is missing", m.level(p), m.rule)
				GinkgoWriter.Println("killed by", killer.ID)
			})
		}
	}
})

var _ = Describe("The list of mutants", func() {
	It("has two or more for each graded rule of each profile", func() {
		for _, p := range everyProfile() {
			for _, r := range keep(p.Rules(), func(r rule.Rule) bool { return r.Level != rule.Ungraded && r.Untested == "" && triedIn(p, r.ID) }) {
				own := keep(mutantsOf(p), func(m *mutant) bool { return m.rule == r.ID && m.level(p) == r.Level })
				Expect(len(own)).To(BeNumerically(">=", 2), "%s in %s", r.ID, label(p))
			}
		}
	})

	It("has none that is never tried", func() {
		for _, m := range mutants {
			Expect(everyProfile()).To(ContainElement(Satisfy(func(p rule.Profile) bool { return m.level(p) != rule.Ungraded })), m.String())
		}
	})

	It("is counted in "+countsFile, func() {
		counts := map[string]int{}
		for _, m := range mutants {
			counts[m.rule]++
		}
		text, err := json.MarshalIndent(counts, "", "  ")
		Expect(err).NotTo(HaveOccurred())
		if *update {
			Expect(os.WriteFile(countsFile, append(text, '\n'), 0o644)).To(Succeed())
		}
		Expect(os.ReadFile(countsFile)).To(MatchJSON(text), "run this test with -update, and generate SPEC.md again")
	})
})
