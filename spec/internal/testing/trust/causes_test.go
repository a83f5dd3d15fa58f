package trust

import (
	"context"
	"fmt"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/drive/play"
	"github.com/nodionbot/conformance/spec/internal/rule"
)

// home gives the first profile in which a mutant is tried.
func (m *mutant) home() rule.Profile {
	all := everyProfile()
	return all[slices.IndexFunc(all, func(p rule.Profile) bool { return m.level(p) != rule.Ungraded })]
}

// firstCause gives the rule that a strict run of some cases names first for a mutant.
func (m *mutant) firstCause(ctx context.Context, cases func(rule.Profile) []*scenario.Case) string {
	GinkgoHelper()
	p := m.home()
	causes := tryAll(ctx, runnerFor(changed(m.change), p, play.DefaultJobs), cases(p)).Causes
	Expect(causes).NotTo(BeEmpty(), m.String())
	return causes[0].Rule
}

// Every mutant fails a written case, and then the added cases have no say in the order of the causes. So they are not played.
var _ = Describe("The first cause of a run", Label("causes"), Ordered, ContinueOnFailure, func() {
	var tried int
	var misses []string
	for _, m := range mutants {
		It("is noted for "+m.String(), func(ctx SpecContext) {
			tried++
			if cause := m.firstCause(ctx, casesOf); cause != m.rule {
				misses = append(misses, fmt.Sprintf("%s: told %s", m, cause))
			}
		})
	}
	AfterAll(func() {
		AddReportEntry(fmt.Sprintf("right for %d of %d mutants", tried-len(misses), tried), strings.Join(misses, "\n"))
		Expect(len(misses)).To(BeNumerically("<=", tried/15))
	})
})

var _ = DescribeTable("The first cause of a whole run is the mutant's own rule for one that", Label("added"), func(ctx SpecContext, name string) {
	m := mutants[slices.IndexFunc(mutants, func(m *mutant) bool { return m.name == name })]
	Expect(m.firstCause(ctx, func(p rule.Profile) []*scenario.Case { return wholeRun(p) })).To(Equal(m.rule))
},
	Entry(nil, "gives its last good copy of a page that fails"),
	Entry(nil, "takes a 429 for any other 4xx"),
)
