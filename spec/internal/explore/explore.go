// Package explore looks for bugs that no case of a run shows. It plays seeded
// random cases, judges them by the model, and shrinks a failure to a small scenario file.
package explore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/nodionbot/conformance/spec/internal/cases/generate"
	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/judge/check"
	"github.com/nodionbot/conformance/spec/internal/judge/model"
	"github.com/nodionbot/conformance/spec/internal/judge/outcome"
	"github.com/nodionbot/conformance/spec/internal/rule"
	"github.com/nodionbot/conformance/spec/internal/runner"
	"github.com/nodionbot/conformance/spec/internal/show/report"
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
	// YAML is a whole scenario file, and Case the outcomes of its one case.
	YAML string
	Case outcome.Case
}

// Some timelines also have a streak, or a crowd, which is as long as fifty other cases.
const streakEvery, crowdEvery = 4, 100

// Run stops at the first timeline that breaks a MUST. Failing that, it gives the
// first broken SHOULD, or nil. An error means no verdict.
func (s Search) Run(ctx context.Context) (*Finding, error) {
	r := s.Runner
	generator := generate.New(r.Profile(), s.Seed)
	var soft *outcome.Finding
	for first := 1; first <= s.Timelines; first += r.Jobs() {
		last := min(first+r.Jobs()-1, s.Timelines)
		run, err := s.play(ctx, generator, first, last)
		if err != nil {
			return nil, err
		}
		for _, c := range run.Cases {
			if breach := gravest(c); breach != nil && breach.Level == rule.Must {
				return s.examine(ctx, *breach)
			} else if soft == nil {
				soft = breach
			}
		}
		s.report(last, false)
	}
	if soft == nil {
		return nil, nil
	}
	return s.examine(ctx, *soft)
}

// gravest gives a case's first breach of a MUST, or else of a SHOULD, or nil.
func gravest(c outcome.Case) *outcome.Finding {
	if c.Findings == nil {
		return nil
	}
	return new(slices.MinFunc(c.Findings, func(a, b outcome.Finding) int { return cmp.Compare(a.Level, b.Level) }))
}

func (s Search) report(done int, shrinking bool) {
	if s.Progress != nil {
		s.Progress(done, shrinking)
	}
}

func (s Search) play(ctx context.Context, generator *generate.Generator, first, last int) (outcome.Run, error) {
	offers := s.Runner.Target().Has
	var cases []*scenario.Case
	for number := first; number <= last; number++ {
		themes := []generate.Theme{generate.Histories, generate.Files, generate.Chains, generate.Pages}
		if number%streakEvery == 0 {
			themes = append(themes, generate.Streaks)
		}
		themes = append(themes, generate.Deployments[number%len(generate.Deployments)])
		if number%crowdEvery == 0 {
			themes = append(themes, generate.Crowd)
		}
		for _, theme := range themes {
			if generator.Fits(theme, offers) {
				c := generator.Case(theme, number, offers)
				c.Rules = s.everyRule()
				cases = append(cases, c)
			}
		}
	}
	if cases == nil {
		return outcome.Run{}, errors.New("no generated case suits this profile and target")
	}
	if first == 1 {
		if err := s.Runner.Preflight(ctx, cases); err != nil {
			return outcome.Run{}, err
		}
	}
	ledger := s.newLedger()
	err := s.Runner.TryAll(ctx, cases, func(trial outcome.Trial) { ledger.Enter(trial) })
	run := ledger.Close(cases, err)
	if run.Verdict == outcome.NoVerdict && err == nil {
		err = errors.New(report.WhyNoVerdict(run))
	}
	return run, err
}

// everyRule makes a case fail for whatever the model finds in it.
func (s Search) everyRule() (ids []string) {
	for _, r := range model.Rules(s.Runner.Profile()) {
		ids = append(ids, r.ID)
	}
	return ids
}

func (s Search) newLedger() *outcome.Ledger {
	return outcome.NewLedger(outcome.Terms{Suite: scenario.Suite{Profile: s.Runner.Profile()}, Partial: true}, s.Runner.Target())
}

func (s Search) try(ctx context.Context, c *scenario.Case) (outcome.Case, error) {
	trial, err := s.Runner.Try(ctx, c)
	return s.newLedger().Enter(trial), err
}

// examine shrinks a failing case, writes it as YAML, and plays that file to confirm the failure.
func (s Search) examine(ctx context.Context, breach outcome.Finding) (*Finding, error) {
	number := breach.In.Case.Position.Line
	s.report(number, true)
	small, err := shrink(breach.In.Case, s.Runner.Profile().Policy, func(candidate *scenario.Case) (bool, error) {
		c, err := s.try(ctx, candidate)
		// A broken SHOULD may shrink to a broken MUST, but never the other way.
		found := gravest(c)
		fails := found != nil && (breach.Level == rule.Should || found.Level == rule.Must)
		if fails {
			breach = *found
		}
		return fails, err
	})
	if err != nil {
		return nil, err
	}

	small.ID, small.Title = fmt.Sprintf("explore-%d-%d", s.Seed, number), "The model finds no breach of "+breach.Rules[0]
	small.Source = fmt.Sprintf("conformance explore --seed %d, timeline %d", s.Seed, number)
	small.Rules, small.Soft = slices.Concat(breach.Rules, breach.Suspects), breach.Level == rule.Should
	text := generate.YAML(small)
	cases, err := scenario.ParseFor(s.Runner.Profile(), "explore.yaml", text)
	if err != nil {
		return nil, fmt.Errorf("explore wrote an invalid scenario: %w", err)
	}
	found, err := s.try(ctx, cases[0])
	if err == nil && found.Findings == nil {
		// A target that is not deterministic may pass now, and then its last failure stands.
		found = s.newLedger().Enter(outcome.Trial{Case: cases[0], Attempts: []check.Attempt{breach.In.Attempt}})
	}
	return &Finding{Timeline: number, YAML: text, Case: found}, err
}
