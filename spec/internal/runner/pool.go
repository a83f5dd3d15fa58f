package runner

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/judge/outcome"
	"github.com/nodionbot/conformance/spec/protocol"
)

// TryAll tries many cases at once, and hands over their trials in order. It goes on
// after a hang. Any other error stops it, and the cases that it has not finished are left out.
func (r *Runner) TryAll(ctx context.Context, cases []*scenario.Case, each func(outcome.Trial)) error {
	return r.tryEach(ctx, cases, r.Try, each)
}

type tryFunc func(context.Context, *scenario.Case) (outcome.Trial, error)

func (r *Runner) tryEach(ctx context.Context, cases []*scenario.Case, try tryFunc, each func(outcome.Trial)) (err error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	queue, trials := make(chan int, len(cases)), make([]chan outcome.Trial, len(cases))
	// A case that holds an answer for seconds starts first, so that the others are played meanwhile.
	for _, long := range []bool{true, false} {
		for i, c := range cases {
			if long == slices.ContainsFunc(c.Answers(), func(a scenario.Answer) bool { return a.Long }) {
				trials[i] = make(chan outcome.Trial, 1)
				queue <- i
			}
		}
	}
	close(queue)
	var workers sync.WaitGroup
	defer workers.Wait()
	for range r.Jobs() {
		workers.Go(func() {
			for i := range queue {
				trial, err := try(ctx, cases[i])
				if err != nil {
					stop(err)
				}
				trials[i] <- trial
			}
		})
	}

	var contact Contact
	for _, done := range trials {
		trial := <-done
		// A case of the model's speaks of all the others.
		if trial.Why.Reason == outcome.Unplayed || trial.Case.Class == scenario.Model && err != nil {
			err = context.Cause(ctx)
			continue
		}
		if contact.Note(trial); contact.plays >= patience && contact.Err() != nil {
			stop(contact.Err())
		}
		each(trial)
	}
	return cmp.Or(contact.Err(), err)
}

// patience is how many cases an adapter gets to reach the fake web. Behind a
// firewall, each of its fetches may take a whole timeout.
const patience = 10

// Contact detects an adapter that tries to fetch, but whose requests never reach the fake web. One that refuses
// everything without trying is not such, and gets a verdict.
type Contact struct {
	plays          int
	tried, reached bool
}

// Note takes in a trial.
func (c *Contact) Note(trial outcome.Trial) {
	for _, attempt := range trial.Attempts {
		c.plays++
		for _, step := range attempt.History.Steps {
			c.reached = c.reached || len(step.Requests) > 0
			for _, call := range step.Calls {
				c.tried = c.tried || call.Reply.Outcome == protocol.Failed || call.Reply.Reason == protocol.RobotsUnreachable
			}
		}
	}
}

// Err is [ErrUnreached] for such an adapter, and otherwise nil.
func (c *Contact) Err() error {
	if c.reached || !c.tried {
		return nil
	}
	return fmt.Errorf("%w\nEvery request must go through the \"proxy\" of its instance. "+
		"`conformance doctor` finds the cause; for a container, see --listen and --advertise", ErrUnreached)
}
