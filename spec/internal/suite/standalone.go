package suite

import (
	"cmp"
	"context"
	"io"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/ginkgo/v2/extensions/globals"
	"github.com/onsi/ginkgo/v2/formatter"
	"github.com/onsi/ginkgo/v2/types"

	"github.com/nodionbot/conformance/spec/internal/runner"
	"github.com/nodionbot/conformance/spec/internal/scenario"
)

// patience is how many cases an adapter gets to reach the fake web. Behind a
// firewall, each of its fetches may take a whole timeout.
const patience = 10

// Standalone runs the specs outside `go test`, and tells progress of each result
// in order. With an error, the results are those so far. It takes over Ginkgo's
// global state, so it must not be called from inside a Ginkgo suite.
func Standalone(ctx context.Context, r *runner.Runner, cases scenario.Suite, progress func(runner.Result)) ([]runner.Result, error) {
	if err := r.Preflight(ctx, cases.Cases); err != nil {
		return nil, err
	}
	ctx, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	var played []runner.Result
	// Ginkgo runs one spec at a time in a process, so a pool plays ahead of it.
	pool := r.Start(ctx, cases.Cases)
	globals.Reset()
	formatter.ColorableStdOut = io.Discard
	ginkgo.Describe(cases.Profile.Name, Specs{
		Suite:   cases,
		Command: func() string { return "" },
		Result: func(_ context.Context, c *scenario.Case) (runner.Result, error) {
			result, err := pool.Await(c)
			if err != nil {
				return result, err
			}
			progress(result)
			if result.Status != runner.Skipped {
				played = append(played, result)
				if len(played) == patience && runner.Unreached(played) != nil {
					giveUp(runner.Unreached(played))
				}
			}
			return result, nil
		},
	}.Declare)
	config := types.NewDefaultSuiteConfig()
	config.Timeout = 0
	ginkgo.RunSpecs(noTest{}, "NodionBot conformance", config, types.NewDefaultReporterConfig())
	results, err := pool.Wait()
	return results, cmp.Or(err, runner.Unreached(results))
}

// noTest stands where a *testing.T would. The results carry the verdict.
type noTest struct{}

func (noTest) Fail() {}
