// Package suite declares the outcomes of a run as Ginkgo specs. It decides nothing.
package suite

import (
	"context"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/ginkgo/v2/types"
	"github.com/onsi/gomega"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/judge/outcome"
	"github.com/nodionbot/conformance/spec/internal/rule"
	"github.com/nodionbot/conformance/spec/internal/show/report"
)

// Specs says how cases become specs.
type Specs struct {
	scenario.Suite
	// Strict makes a broken SHOULD fail its spec. Otherwise it adds a warning.
	Strict bool
	// Outcomes gives those of a case, and may play it first.
	Outcomes func(context.Context, *scenario.Case) outcome.Case
	// Explain gives the message for a broken case.
	Explain func(outcome.Case) string
}

// Declare adds a spec for each case to the container being built. Its location is
// the case's YAML line, and its labels are the profile, level, class, rules and families.
func (s Specs) Declare() {
	for _, c := range s.Cases {
		location := types.CodeLocation{FileName: c.Position.File, LineNumber: c.Position.Line}
		ginkgo.It(c.ID+": "+c.Title, location, s.labels(c), func(ctx ginkgo.SpecContext) { s.assert(s.Outcomes(ctx, c)) })
	}
}

func (s Specs) labels(c *scenario.Case) ginkgo.Labels {
	labels := ginkgo.Labels{s.Profile.Name, string(c.Level(s.Profile)), c.Class.Name()}
	if c.Class == scenario.Generated {
		return labels // no rule labels: it tests many rules, and could fail for one that the filter has not chosen
	}
	for _, id := range c.Rules {
		labels = append(labels, id, rule.Rule{ID: id}.Family())
	}
	return labels
}

func (s Specs) assert(c outcome.Case) {
	switch status := c.Outcome().Status(s.Strict); status {
	case outcome.Skipped:
		ginkgo.Skip(report.Plain(report.WhyNot(c.Outcome().Why)))
	case outcome.Warned:
		ginkgo.AddReportEntry("warning", s.Explain(c))
	case outcome.Passed, outcome.Failed:
		// A Gomega of its own needs nothing registered, and disturbs nothing that is.
		gomega.NewGomega(ginkgo.Fail).Expect(status).To(gomega.Equal(outcome.Passed), func() string { return s.Explain(c) })
	}
}

// Conclude aborts the suite if a run has no verdict. A plain failure would be lost after a skipped spec.
func Conclude(run outcome.Run) {
	if run.Verdict == outcome.NoVerdict {
		ginkgo.AbortSuite("no verdict: " + report.PlainLines(report.WhyNoVerdict(run)))
	}
}
