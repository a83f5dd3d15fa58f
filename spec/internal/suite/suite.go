// Package suite declares cases as Ginkgo specs. The runner plays a case and lists
// its mismatches, and the spec gives the verdict on them.
package suite

import (
	"cmp"
	"context"
	"fmt"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/ginkgo/v2/types"
	"github.com/onsi/gomega"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/rule"
	"github.com/nodionbot/conformance/spec/internal/runner"
	"github.com/nodionbot/conformance/spec/internal/show/report"
)

// Specs says how cases become specs.
type Specs struct {
	scenario.Suite
	// Strict makes a broken SHOULD fail its spec. Otherwise it adds a warning.
	Strict bool
	// Verdict plays a case, or awaits its verdict.
	Verdict func(context.Context, *scenario.Case) (runner.Verdict, error)
	// Command gives the start of the command that reruns a case.
	Command func() string
}

// Declare adds a spec for each case to the container being built. Its location is
// the case's YAML line, and its labels are the profile, level, class, rules and families.
func (s Specs) Declare() {
	for _, c := range s.Cases {
		location := types.CodeLocation{FileName: c.Position.File, LineNumber: c.Position.Line}
		ginkgo.It(specText(c), location, s.labels(c), func(ctx ginkgo.SpecContext) { s.assert(ctx, c) })
	}
}

func specText(c *scenario.Case) string { return c.ID + ": " + c.Title }

// warning names the report entry of a broken SHOULD.
const warning = "warning"

func (s Specs) labels(c *scenario.Case) ginkgo.Labels {
	labels := ginkgo.Labels{s.Profile.Name, string(c.Level(s.Profile)), c.Class.Name()}
	if c.Class == scenario.Generated {
		return labels // it would fail for rules that a filter has not chosen
	}
	for _, id := range c.Rules {
		labels = append(labels, id, rule.Rule{ID: id}.Family())
	}
	return labels
}

func (s Specs) assert(ctx context.Context, c *scenario.Case) {
	// A Gomega of its own needs nothing registered, and disturbs nothing that is.
	g := gomega.NewGomega(ginkgo.Fail)
	verdict, err := s.Verdict(ctx, c)
	if err != nil {
		ginkgo.Fail("no verdict: " + report.Plain(err.Error()))
	}
	explain := func() string { return report.Failure(verdict, s.Profile, s.Command()) }
	switch {
	case verdict.Status == runner.Skipped:
		ginkgo.Skip(cmp.Or(verdict.SkipReason, fmt.Sprintf("the target lacks %v", verdict.Missing)))
	case verdict.Mismatches != nil && verdict.Level == rule.Should && !s.Strict:
		ginkgo.AddReportEntry(warning, explain())
	default:
		g.Expect(verdict).To(conform{explain})
	}
}

// conform is the Gomega matcher for a verdict in which every check held.
type conform struct{ explain func() string }

func (conform) Match(actual any) (bool, error) {
	return gomega.HaveField("Mismatches", gomega.BeEmpty()).Match(actual)
}

func (m conform) FailureMessage(any) string { return m.explain() }

func (conform) NegatedFailureMessage(any) string { return "every check held" }
