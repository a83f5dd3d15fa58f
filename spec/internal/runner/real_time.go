package runner

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/judge/check"
	"github.com/nodionbot/conformance/spec/internal/judge/finding"
	"github.com/nodionbot/conformance/spec/internal/judge/outcome"
)

// Under --wait, the real time stands in for a clock that the target lacks.

const (
	// headStart is how much earlier a probe sets out that must arrive before a window ends.
	headStart = 10 * time.Second
	// reportEvery is how often a long wait shows a sign of life.
	reportEvery = 30 * time.Second

	ranLate = "its calls took so long that they may have crossed the edge of a window."
)

// realLength is about how long a case waits: in its steps, and between requests that must be apart.
func realLength(c *scenario.Case) (length time.Duration) {
	pauses := -1
	for _, step := range c.Steps {
		length, pauses = length+step.Wait, pauses+len(step.Calls)
	}
	return max(length, time.Duration(pauses)*c.LongestMinGap())
}

func (r *Runner) waitsInRealTime(c *scenario.Case) bool {
	return r.RealWait() > 0 && slices.Contains(c.Needs, scenario.NeedClock)
}

func (r *Runner) whyNotInRealTime(c *scenario.Case) outcome.Why {
	switch {
	case !r.waitsInRealTime(c):
	case realLength(c) > r.RealWait():
		return outcome.Why{Reason: outcome.TooLong, Detail: "It would wait for longer than --wait."}
	case slices.ContainsFunc(c.Answers(), func(a scenario.Answer) bool { return a.Takes > 0 }):
		return outcome.Why{Reason: outcome.TooLong, Detail: "It lets time pass during a request, which in real time would set off the target's timeout."}
	}
	return outcome.Why{}
}

// withHeadStart shortens each wait that ends just before an edge, and lengthens the next one by as much.
func withHeadStart(c *scenario.Case) *scenario.Case {
	early := *c
	early.Steps = slices.Clone(c.Steps)
	var owed time.Duration
	for i, step := range c.Steps {
		if step.Short {
			cut := min(max(headStart-owed, 0), step.Wait/4)
			early.Steps[i].Wait, owed = step.Wait-cut, owed+cut
		} else if step.Wait > 0 {
			early.Steps[i].Wait, owed = step.Wait+owed, 0
		}
	}
	return &early
}

// doubtInRealTime says why a play that really waited cannot be trusted, or is empty. A case's own checks
// assume that calls take no time. The model goes by the real times, so a failure needs its word too.
func doubtInRealTime(c *scenario.Case, a check.Attempt) string {
	first := a.History.Steps[1]
	switch gap := c.LongestMinGap(); {
	case slices.ContainsFunc(a.Findings, func(f finding.Finding) bool { return f.ByModel || !a.OfTiming(f) }):
		return ""
	case len(a.Findings) > 0 && realLength(c) > 0:
		return ranLate
	// A first call has nothing to wait for, so it shows how slow the target is.
	case a.Doubtful, gap > 0 && len(first.Calls) == 1 && first.Ended.Sub(first.Began) > gap*3/4:
		return "the target's calls are too slow to tell whether it waited."
	}
	return ""
}

// waitsApart reports whether a case is played after the others, at once with all that wait. A restart would disturb those.
func (r *Runner) waitsApart(c *scenario.Case) bool {
	return r.waitsInRealTime(c) && r.plays(c) && !slices.Contains(c.Needs, scenario.NeedRestart)
}

// tryWaiting tries cases that really wait, all at once. Under a rate their starts are
// spread, or their probes would queue until the windows had passed.
func (r *Runner) tryWaiting(ctx context.Context, cases []*scenario.Case, each func(outcome.Trial)) error {
	if len(cases) == 0 {
		return nil
	}
	if err := r.Widen(len(cases)); err != nil {
		return err
	}
	slices.SortStableFunc(cases, func(a, b *scenario.Case) int { return cmp.Compare(realLength(b), realLength(a)) })
	began, starts := time.Now(), map[*scenario.Case]time.Time{}
	next, end := began, began
	for _, c := range cases { // the longest first
		starts[c] = next
		if ends := next.Add(realLength(c)); ends.After(end) {
			end = ends
		}
		if r.options.Rate > 0 {
			next = next.Add(time.Duration(float64(r.cost(c)) / r.options.Rate * float64(time.Second)))
		}
	}
	var done atomic.Int64
	tell := func() {
		r.Notify(fmt.Sprintf("Waiting in real time: %d of %d cases are left, for at least %s.", len(cases)-int(done.Load()), len(cases), max(time.Until(end), 0).Round(time.Second)))
	}
	tell()
	telling, stop := context.WithCancel(ctx)
	defer stop()
	go func() {
		for sleep(telling, reportEvery) == nil {
			tell()
		}
	}()
	return r.tryEach(ctx, cases, func(ctx context.Context, c *scenario.Case) (outcome.Trial, error) {
		defer done.Add(1)
		_ = sleep(ctx, time.Until(starts[c])) // Try notices an interrupt
		return r.Try(ctx, c)
	}, each)
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
	return ctx.Err()
}

// shows reports whether a pass of a case is evidence for one of its rules. A rule about a
// window has cases that need no clock, and those are not enough.
func (r *Runner) shows(c *scenario.Case, ruleID string) bool {
	promise, _ := r.Profile().Find(ruleID)
	return !c.Modelled && !slices.ContainsFunc(promise.Needs, func(need string) bool {
		if need == string(scenario.NeedClock) && r.RealWait() > 0 {
			return !r.waitsInRealTime(c)
		}
		return !r.Target().Has(scenario.Need(need))
	})
}

// unreachedWindows gives the rules about a window for which no case will really wait.
func (r *Runner) unreachedWindows(cases []*scenario.Case) map[string]outcome.Why {
	unreached := map[string]outcome.Why{}
	for _, promise := range r.Profile().Rules() {
		if r.RealWait() == 0 || !slices.Contains(promise.Needs, string(scenario.NeedClock)) {
			continue
		}
		why := outcome.Why{Reason: outcome.TooLong, Detail: "No case that can be played shows its window within --wait."}
		for _, c := range cases {
			if !slices.Contains(c.Rules, promise.ID) || !r.shows(c, promise.ID) {
				continue
			}
			if skipped := r.whyNotPlayed(c); skipped.Reason == "" || skipped.Reason == outcome.OverBudget && why.Reason != "" {
				why = skipped
			}
		}
		if why.Reason != "" {
			unreached[promise.ID] = why
		}
	}
	return unreached
}
