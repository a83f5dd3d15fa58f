package suite

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/ginkgo/v2/extensions/globals"
	"github.com/onsi/ginkgo/v2/formatter"
	"github.com/onsi/ginkgo/v2/types"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/runner"
)

// patience is how many cases an adapter gets to reach the fake web. Behind a
// firewall, each of its fetches may take a whole timeout.
const patience = 10

// Standalone runs the specs outside `go test`, and tells progress of each verdict
// in order. Each verdict has the status that its spec ended with. With an error, the
// verdicts are those so far. It takes over Ginkgo's global state, so it must not
// be called from inside a Ginkgo suite.
func Standalone(ctx context.Context, r *runner.Runner, cases scenario.Suite, progress func(runner.Verdict)) ([]runner.Verdict, error) {
	all := slices.Concat(cases.Witnesses, cases.Cases)
	if err := r.Preflight(ctx, all); err != nil {
		return nil, err
	}
	ctx, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	var played []runner.Verdict
	awaited := map[string]runner.Verdict{}
	// Ginkgo runs one spec at a time in a process, so a pool plays ahead of it.
	pool := r.Start(ctx, all)
	report := runSpecs(Specs{
		Suite: cases, Strict: r.Strict(),
		Command: func() string { return "" },
		Verdict: func(_ context.Context, c *scenario.Case) (runner.Verdict, error) {
			verdict, err := pool.Await(c)
			if err != nil {
				return verdict, err
			}
			awaited[specText(c)] = verdict
			progress(verdict)
			if verdict.Status != runner.Skipped && len(played) < patience {
				if played = append(played, verdict); len(played) == patience && runner.Unreached(played) != nil {
					giveUp(runner.Unreached(played))
				}
			}
			return verdict, nil
		},
	})
	if len(awaited) < len(cases.Cases) {
		giveUp(fmt.Errorf("the specs ended early: %v", report.SpecialSuiteFailureReasons))
	}
	everything, err := pool.Wait()
	verdicts, specErr := verdictsOf(report, awaited)
	return verdicts, cmp.Or(err, specErr, runner.Unreached(everything))
}

func runSpecs(specs Specs) (report ginkgo.Report) {
	globals.Reset()
	formatter.ColorableStdOut = io.Discard
	ginkgo.Describe(specs.Profile.Name, ginkgo.Ordered, ginkgo.ContinueOnFailure, specs.Declare)
	ginkgo.ReportAfterSuite("verdict", func(whole ginkgo.Report) { report = whole })
	config := types.NewDefaultSuiteConfig()
	config.Timeout = 0
	ginkgo.RunSpecs(noTest{}, "NodionBot conformance", config, types.NewDefaultReporterConfig())
	return report
}

// verdictsOf gives each verdict the status that its spec gave it.
func verdictsOf(report ginkgo.Report, awaited map[string]runner.Verdict) (verdicts []runner.Verdict, err error) {
	for _, spec := range report.SpecReports.WithLeafNodeType(types.NodeTypeIt) {
		verdict, ran := awaited[spec.LeafNodeText]
		switch {
		case !ran:
			continue
		case spec.State == types.SpecStateFailed:
			verdict.Status = runner.Failed
		case spec.State == types.SpecStateSkipped:
			verdict.Status = runner.Skipped
		case spec.State != types.SpecStatePassed:
			err = cmp.Or(err, fmt.Errorf("the spec of %s %s: %s %s", verdict.Case.ID, spec.State, spec.Failure.Message, spec.Failure.ForwardedPanic))
			continue
		case slices.ContainsFunc(spec.ReportEntries, func(e types.ReportEntry) bool { return e.Name == warning }):
			verdict.Status = runner.Warned
		default:
			verdict.Status = runner.Passed
		}
		verdicts = append(verdicts, verdict)
	}
	return verdicts, err
}

// noTest stands where a *testing.T would. The report of the specs carries the verdict.
type noTest struct{}

func (noTest) Fail() {}
