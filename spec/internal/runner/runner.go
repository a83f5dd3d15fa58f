// Package runner takes cases from their play to their outcomes. It decides which
// are played, plays one again where its timing may have misled, and goes on after a hang.
package runner

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/drive/play"
	"github.com/nodionbot/conformance/spec/internal/drive/target"
	"github.com/nodionbot/conformance/spec/internal/judge/model"
	"github.com/nodionbot/conformance/spec/internal/judge/outcome"
	"github.com/nodionbot/conformance/spec/internal/secret"
)

// Options configure a Runner.
type Options struct {
	play.Options
	// Skip names the cases, tables, rules and families that are not played.
	Skip []string
	// Restart, if set, starts anew the one program that serves all instances.
	Restart func(context.Context) error
	// Secrets are masked in all that is kept of a play. The credentials that the target sends are added to them.
	Secrets *secret.Set
	// Retold says that the target gives pages in other words. The preflight of a public fake web may find that out.
	Retold bool
}

// A Runner runs cases against one target. It is safe for concurrent use.
type Runner struct {
	*play.Stage
	options Options
	subject model.Subject
	// playing is read-locked by each case, and write-locked to play a case alone.
	playing sync.RWMutex
	hints   []string
	clients *clients
	// affordable holds the cases on which the budget is spent. It is nil without one.
	affordable map[*scenario.Case]bool
}

// New asks the target what it offers, and starts the fake webs.
func New(ctx context.Context, t target.Target, options Options) (*Runner, error) {
	stage, err := play.NewStage(ctx, t, options.Options)
	if err != nil {
		return nil, err
	}
	if options.Secrets == nil {
		options.Secrets = &secret.Set{}
	}
	options.Secrets.Spare(options.Profile.Token + " " + options.Profile.Policy.UserAgent)
	return &Runner{Stage: stage, options: options, clients: newClients(options.Profile.Token), subject: model.NewSubject(options.Profile, stage.Target())}, nil
}

// Judge plays the cases of a suite, and gives the verdict on them. progress is told of each.
func (r *Runner) Judge(ctx context.Context, terms outcome.Terms, progress func(outcome.Case)) outcome.Run {
	all := slices.Concat(terms.Suite.Witnesses, terms.Suite.Cases)
	err := r.spendBudget(all)
	terms.Skip, terms.Unreached = r.options.Skip, r.unreachedWindows(all)
	if err == nil {
		err = r.Preflight(ctx, all)
	}
	// Blame depends on the order of the cases, so the verdict comes from a second ledger that gets them in the suite's.
	soFar, trials := outcome.NewLedger(terms, r.Target()), map[*scenario.Case]outcome.Trial{}
	note := func(trial outcome.Trial) {
		trials[trial.Case] = trial
		if c := soFar.Enter(trial); !slices.Contains(terms.Suite.Witnesses, c.Case) {
			progress(c)
		}
	}
	if err == nil {
		err = r.tryInPhases(ctx, all, note)
	}
	ledger := outcome.NewLedger(terms, r.Target())
	if errors.Is(err, ErrUnreached) { // its failures are those of its set-up
		return ledger.Close(terms.Suite.Cases, err)
	}
	for _, c := range all {
		trial, tried := trials[c]
		// If the run was cut short, keep a model case that shows a breach, but not one that would pass.
		if !tried && c.Class == scenario.Model && len(trials) > 0 {
			trial = outcome.Trial{Case: c, Why: r.whyNotPlayed(c)}
			tried = soFar.Enter(trial).Outcome().State == outcome.Broken
		}
		if tried {
			ledger.Enter(trial)
		}
	}
	return ledger.Close(terms.Suite.Cases, err)
}

// tryInPhases tries the cases that really wait after the others, and the model's last.
func (r *Runner) tryInPhases(ctx context.Context, cases []*scenario.Case, each func(outcome.Trial)) error {
	var first, waiting, last []*scenario.Case
	for _, c := range cases {
		switch {
		case c.Class == scenario.Model:
			last = append(last, c)
		case r.waitsApart(c):
			waiting = append(waiting, c)
		default:
			first = append(first, c)
		}
	}
	if err := r.TryAll(ctx, first, each); err != nil {
		return err
	}
	if err := r.tryWaiting(ctx, waiting, each); err != nil {
		return err
	}
	return r.TryAll(ctx, last, each)
}
