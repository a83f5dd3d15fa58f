package suite

import (
	"context"
	"io"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/ginkgo/v2/extensions/globals"
	"github.com/onsi/ginkgo/v2/formatter"
	"github.com/onsi/ginkgo/v2/types"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/judge/outcome"
)

// Standalone runs the specs of a finished run outside `go test`, and gives the verdict that
// they end with. It takes over Ginkgo's global state, so it must not be called from inside a Ginkgo suite.
func Standalone(run outcome.Run) outcome.Verdict {
	specs := Specs{Suite: run.Suite, Strict: run.Strict, Explain: func(c outcome.Case) string { return c.ID + " is broken" }}
	specs.Cases = nil
	outcomes := map[*scenario.Case]outcome.Case{}
	for _, c := range run.Cases {
		specs.Cases, outcomes[c.Case] = append(specs.Cases, c.Case), c
	}
	specs.Outcomes = func(_ context.Context, c *scenario.Case) outcome.Case { return outcomes[c] }

	globals.Reset()
	defer globals.Reset()
	formatter.ColorableStdOut = io.Discard
	ginkgo.Describe("conformance", func() {
		specs.Declare()
		ginkgo.It("has no known failure that passes, and has a verdict", func() {
			if run.Fixed != nil {
				ginkgo.Fail("known failures pass")
			}
			Conclude(run)
		})
	})
	verdict := outcome.NoVerdict
	ginkgo.ReportAfterSuite("verdict", func(whole ginkgo.Report) {
		if whole.SpecReports.CountWithState(types.SpecStateFailed) > 0 {
			verdict = outcome.Fail
		} else if whole.SuiteSucceeded {
			verdict = outcome.Pass
		}
	})
	config := types.NewDefaultSuiteConfig()
	config.Timeout = 0
	ginkgo.RunSpecs(noTest{}, "NodionBot conformance", config, types.NewDefaultReporterConfig())
	return verdict
}

// noTest stands where a *testing.T would. The report of the specs carries the verdict.
type noTest struct{}

func (noTest) Fail() {}
