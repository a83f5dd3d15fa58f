// Package explore looks for bugs that no case of a run shows. It plays seeded
// random cases, judges them by the model, and shrinks a failure to a small scenario file.
package explore

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/nodionbot/conformance/spec/internal/cases/generate"
	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/rule"
	"github.com/nodionbot/conformance/spec/internal/runner"
)

// A Search says what to play.
type Search struct {
	Runner *runner.Runner
	Seed   uint64
	// Timelines is how many to play at most. A timeline is one case of each theme that the target can play.
	Timelines int
	// Progress, if set, is told how many timelines are done, and whether a failure is being shrunk.
	Progress func(done int, shrinking bool)
}

// A Finding is a small scenario that the target fails and a correct fetcher passes.
type Finding struct {
	// Timeline is the number of the timeline that it came from, counted from 1.
	Timeline int
	// YAML is a whole scenario file, and Verdict that of its one case.
	YAML    string
	Verdict runner.Verdict
}

// Some timelines also have a streak, or a crowd, which is as long as fifty other cases.
const streakEvery, crowdEvery = 4, 100

// Run stops at the first timeline that breaks a MUST. Failing that, it gives the
// first broken SHOULD, or nil. An error means no verdict.
func (s Search) Run(ctx context.Context) (*Finding, error) {
	r := s.Runner
	generator := generate.New(r.Profile(), s.Seed)
	var soft *runner.Verdict
	for first := 1; first <= s.Timelines; first += r.Jobs() {
		last := min(first+r.Jobs()-1, s.Timelines)
		verdicts, err := s.play(ctx, generator, first, last)
		if err != nil {
			return nil, err
		}
		for _, verdict := range verdicts {
			switch {
			case verdict.Breaches == nil:
			case !verdict.Breaches[0].Soft:
				return s.examine(ctx, verdict)
			case soft == nil:
				soft = &verdict
			}
		}
		s.report(last, false)
	}
	if soft == nil {
		return nil, nil
	}
	return s.examine(ctx, *soft)
}

func (s Search) report(done int, shrinking bool) {
	if s.Progress != nil {
		s.Progress(done, shrinking)
	}
}

func (s Search) play(ctx context.Context, generator *generate.Generator, first, last int) ([]runner.Verdict, error) {
	offers := s.Runner.Target().Has
	var cases []*scenario.Case
	for number := first; number <= last; number++ {
		themes := []generate.Theme{generate.Histories, generate.Files, generate.Chains, generate.Pages}
		if number%streakEvery == 0 {
			themes = append(themes, generate.Streaks)
		}
		if number%crowdEvery == 0 {
			themes = append(themes, generate.Crowd)
		}
		for _, theme := range themes {
			if generator.Fits(theme, offers) {
				cases = append(cases, generator.Case(theme, number, offers))
			}
		}
	}
	if first == 1 {
		if err := s.Runner.Preflight(ctx, cases); err != nil {
			return nil, err
		}
	}
	verdicts, err := s.Runner.Start(ctx, cases).Wait()
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(verdicts, func(r runner.Verdict) bool { return r.Hung }); i >= 0 {
		return nil, errors.New(verdicts[i].SkipReason)
	}
	if !slices.ContainsFunc(verdicts, func(r runner.Verdict) bool { return r.Status != runner.Skipped }) {
		return nil, errors.New("no generated case suits this profile and target")
	}
	return verdicts, runner.Unreached(verdicts)
}

// examine shrinks a failure, and then plays the file that it prints.
func (s Search) examine(ctx context.Context, failure runner.Verdict) (*Finding, error) {
	number := failure.Case.Position.Line
	s.report(number, true)
	breach := failure.Breaches[0]
	small, err := shrink(failure.Case, s.Runner.Profile().Policy, func(candidate *scenario.Case) (bool, error) {
		verdict, err := s.Runner.Run(ctx, candidate)
		// A broken SHOULD may shrink to a broken MUST, but never the other way.
		fails := verdict.Breaches != nil && (breach.Soft || !verdict.Breaches[0].Soft)
		if fails {
			failure, breach = verdict, verdict.Breaches[0]
		}
		return fails, err
	})
	if err != nil {
		return nil, err
	}

	small.ID, small.Title = fmt.Sprintf("explore-%d-%d", s.Seed, number), "The model finds no breach of "+breach.Rules[0]
	small.Source = fmt.Sprintf("conformance explore --seed %d, timeline %d", s.Seed, number)
	small.Rules, small.Soft = breach.Rules, breach.Soft
	text := generate.YAML(small)
	cases, err := scenario.ParseFor(s.Runner.Profile(), "explore.yaml", text)
	if err != nil {
		return nil, fmt.Errorf("explore wrote an invalid scenario: %w", err)
	}
	verdict, err := s.Runner.Run(ctx, cases[0])
	if err == nil && verdict.Mismatches == nil {
		// A target that is not deterministic may pass now, and then its last failure stands.
		failure.Case, failure.Mismatches, failure.Level = cases[0], []runner.Mismatch{breach}, rule.Must
		verdict = s.Runner.Grade(failure)
	}
	return &Finding{Timeline: number, YAML: text, Verdict: verdict}, err
}
