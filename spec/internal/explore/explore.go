// Package explore looks for faults in a target's robots.txt cache that no
// written case shows. It plays seeded random timelines, judges them by a model
// of NodionBot's policy, and shrinks a failure to a small scenario file.
package explore

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/nodionbot/conformance/spec/internal/rule"
	"github.com/nodionbot/conformance/spec/internal/runner"
	"github.com/nodionbot/conformance/spec/internal/scenario"
)

// A Finding is a minimal scenario that the target fails and a correct fetcher passes.
type Finding struct {
	// Timeline is the number of the timeline that it came from, counted from 1.
	Timeline int
	// YAML is a whole scenario file, and Result is the verdict on its one case.
	YAML   string
	Result runner.Result
}

// A broken SHOULD often shrinks to a broken MUST. After this many that did not,
// the search goes on by the MUST rules alone.
const maxSoftFindings = 5

// Search plays up to count timelines, and stops at the first that breaks a
// MUST. Failing that, it gives the first broken SHOULD, or nil. The runner must
// be one for profile nodionbot. An error means no verdict.
func Search(ctx context.Context, r *runner.Runner, seed uint64, count int) (*Finding, error) {
	if !r.Target().Has(scenario.NeedClock) {
		return nil, errors.New("the target does not offer the capability `clock`, and every timeline moves the clock")
	}
	var soft []*Finding
	// SHOULD's claims include MUST's, so one play clears a timeline of both.
	level := rule.Should
	for first := 1; first <= count; first += r.Jobs() {
		trials, err := screen(ctx, r, seed, first, min(r.Jobs(), count-first+1), level)
		if err != nil {
			return nil, err
		}
		for _, tr := range trials {
			finding, err := tr.examine(ctx, level)
			switch {
			case err != nil:
				return nil, err
			case finding == nil:
			case finding.Result.Level == rule.Must:
				return finding, nil
			default:
				if soft = append(soft, finding); len(soft) == maxSoftFindings {
					level = rule.Must
				}
			}
		}
	}
	if len(soft) == 0 {
		return nil, nil
	}
	return soft[0], nil
}

// A trial is one timeline, as far as it has been shrunk.
type trial struct {
	runner   *runner.Runner
	seed     uint64
	number   int
	timeline timeline
	// failure is the last one seen, and belongs to timeline.
	failure *Finding
}

// screen plays some timelines at once, and gives those that fail, in order.
func screen(ctx context.Context, r *runner.Runner, seed uint64, first, count int, level rule.Level) ([]*trial, error) {
	trials := make([]*trial, count)
	group, ctx := errgroup.WithContext(ctx)
	for i := range trials {
		tr := &trial{runner: r, seed: seed, number: first + i}
		trials[i] = tr
		group.Go(func() error {
			_, err := tr.fails(ctx, generate(seed, tr.number), level)
			return err
		})
	}
	err := group.Wait()
	return slices.DeleteFunc(trials, func(tr *trial) bool { return tr.failure == nil }), err
}

// examine shrinks a failure. A broken MUST comes first, whether it shows before
// a broken SHOULD is shrunk or only after. At level MUST, a SHOULD gives nil.
func (tr *trial) examine(ctx context.Context, level rule.Level) (*Finding, error) {
	hard, err := tr.breaksMust(ctx)
	if err != nil || !hard && level == rule.Must {
		return nil, err
	}
	if !hard {
		if err := tr.shrink(ctx, rule.Should); err != nil {
			return nil, err
		}
		if hard, err = tr.breaksMust(ctx); err != nil {
			return nil, err
		}
	}
	if hard {
		if err := tr.shrink(ctx, rule.Must); err != nil {
			return nil, err
		}
	}
	return tr.isolate(ctx)
}

func (tr *trial) breaksMust(ctx context.Context) (bool, error) {
	if tr.failure.Result.Level == rule.Must {
		return true, nil
	}
	return tr.fails(ctx, tr.timeline, rule.Must)
}

func (tr *trial) shrink(ctx context.Context, level rule.Level) error {
	return shrink(tr.timeline, func(candidate timeline) (bool, error) { return tr.fails(ctx, candidate, level) })
}

// fails plays a timeline with all its claims, and keeps it if it fails.
func (tr *trial) fails(ctx context.Context, t timeline, level rule.Level) (bool, error) {
	failure, err := tr.play(ctx, t, level, t.claims(level))
	if failure != nil {
		tr.timeline, tr.failure = t, failure
	}
	return failure != nil, err
}

// isolate leaves the one claim that fails. A target that is not deterministic
// may fail none a second time, and then its last failure stands.
func (tr *trial) isolate(ctx context.Context) (*Finding, error) {
	t, level := tr.timeline, tr.failure.Result.Level
	for _, c := range t.claims(level) {
		if c.event != len(t)-1 && c.event != throughout {
			continue
		}
		if finding, err := tr.play(ctx, t, level, []claim{c}); finding != nil || err != nil {
			return finding, err
		}
	}
	return tr.failure, nil
}

// play gives a Finding if one of the claims does not hold.
func (tr *trial) play(ctx context.Context, t timeline, level rule.Level, claims []claim) (*Finding, error) {
	text := script{
		id:     fmt.Sprintf("explore-%d-%d", tr.seed, tr.number),
		source: fmt.Sprintf("conformance explore --seed %d, timeline %d", tr.seed, tr.number),
		level:  level, timeline: t, claims: claims,
	}.yaml()
	cases, err := scenario.Parse("explore.yaml", text, "NodionBot")
	if err != nil {
		return nil, fmt.Errorf("explore wrote a faulty scenario: %w", err)
	}
	result, err := tr.runner.Run(ctx, cases[0])
	switch {
	case err != nil:
		return nil, err
	case result.Status == runner.Skipped:
		return nil, fmt.Errorf("the target lacks what a timeline needs: %v", result.Missing)
	case result.Status == runner.Passed:
		return nil, nil
	default:
		return &Finding{Timeline: tr.number, YAML: text, Result: result}, nil
	}
}
