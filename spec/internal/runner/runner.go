// Package runner takes cases from their play to their outcomes. It decides which
// are played, plays one again where its timing may have misled, and goes on after a hang.
package runner

import (
	"context"
	"errors"
	"slices"
	"sync"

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
}

// A Runner runs cases against one target. It is safe for concurrent use.
type Runner struct {
	*play.Stage
	options Options
	subject model.Subject
	// playing is read-locked by each case, and locked to have the target alone after a hang.
	playing sync.RWMutex
	hints   []string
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
	return &Runner{Stage: stage, options: options, subject: model.NewSubject(options.Profile, stage.Target())}, nil
}

// Judge plays the cases of a suite, and gives the verdict on them. progress is told of each in order.
func (r *Runner) Judge(ctx context.Context, terms outcome.Terms, progress func(outcome.Case)) outcome.Run {
	terms.Skip = r.options.Skip
	ledger := outcome.NewLedger(terms, r.Target())
	all := slices.Concat(terms.Suite.Witnesses, terms.Suite.Cases)
	err := r.Preflight(ctx, all)
	if err == nil {
		err = r.TryAll(ctx, all, func(trial outcome.Trial) {
			if c := ledger.Enter(trial); !slices.Contains(terms.Suite.Witnesses, c.Case) {
				progress(c)
			}
		})
	}
	if errors.Is(err, ErrUnreached) { // its failures are those of its set-up
		ledger = outcome.NewLedger(terms, r.Target())
	}
	return ledger.Close(terms.Suite.Cases, err)
}
