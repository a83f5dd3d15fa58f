package runner

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/drive/target"
)

var errClockMissed = errors.New(`--clock did not take: the requests came from a process that the command did not start,
such as a container or a daemon. Run the fetcher itself in the foreground, or run the harness inside the container`)

// followClocks gives each lane the clock of the programs on it, where the harness made them one.
func (r *Runner) followClocks() (err error) {
	keeper, ok := r.target.(target.ClockKeeper)
	for i := 0; ok && err == nil && i < len(r.lanes); i++ {
		r.lanes[i].program, err = keeper.ClockAt(r.lanes[i].proxy)
	}
	return err
}

// catchUp moves the lane's clock to the second that a program's has reached by itself.
func (l *lane) catchUp() {
	if l.program == nil {
		return
	}
	for {
		own, theirs := l.unix.Load(), l.program.Now().Unix()
		if own >= theirs {
			return
		}
		if l.unix.CompareAndSwap(own, theirs) {
			l.slipped.Add(theirs - own)
			return
		}
	}
}

// checkClock gives an error if the requests on the lane came from outside the programs' clock.
func (l *lane) checkClock() error {
	if l.program != nil && !l.program.Reached() && l.web.Logged() > 0 {
		return errClockMissed
	}
	return nil
}

// stopwatch gives the time by which a target's calls are measured. A program's
// clock leaves out what a busy machine costs, so a slow call does not look held.
func (l *lane) stopwatch() time.Time {
	if l.program == nil {
		return time.Now()
	}
	return l.program.Now()
}

// after is [time.After] on the stopwatch.
func (l *lane) after(ctx context.Context, d time.Duration) <-chan time.Time {
	if l.program == nil {
		return time.After(d)
	}
	passed, end := make(chan time.Time), l.stopwatch().Add(d)
	go func() {
		for ctx.Err() == nil && l.stopwatch().Before(end) {
			pause(ctx, 10*time.Millisecond)
		}
		close(passed)
	}()
	return passed
}

// widestMargin is under a tenth of the shortest built-in window.
const widestMargin = 29 * time.Second

const (
	sleepsTooLong = inDoubt + "the program sleeps so long in its calls that its clock may have crossed the edge of a window."
	mayTimeOut    = inDoubt + "it moves the clock during a request, which under --clock may set off the program's own timeout."
)

// playAndJudge plays a case until its verdict is sound. A case may probe one second
// before a window ends, and a program that sleeps in its calls uses that second up.
// Its failure must then repeat with the probes further from the edge.
func (r *Runner) playAndJudge(ctx context.Context, c *scenario.Case, pace tempo) (judged, error) {
	t, err := r.playOnce(ctx, c, pace)
	if r.lanes[0].program == nil || c.Modelled {
		return t, err
	}
	for margin := time.Second; err == nil && t.mismatches != nil && t.Slipped >= margin && probesBeforeEdge(c); {
		if margin == widestMargin {
			return judged{Transcript: t.Transcript, doubtful: true, doubt: sleepsTooLong}, nil
		}
		margin = min(2*t.Slipped+2*time.Second, widestMargin)
		t, err = r.playOnce(ctx, widened(c, margin), pace)
	}
	if t.mismatches != nil && answersTakeTime(c) {
		return judged{Transcript: t.Transcript, doubtful: true, doubt: mayTimeOut}, nil
	}
	return t, err
}

// offEdge is how far a wait misses a round time, from -2 to 2 seconds.
func offEdge(wait time.Duration) time.Duration { return wait - wait.Round(5*time.Second) }

// Gaps are judged by the log, which follows the program's clock.
func probesBeforeEdge(c *scenario.Case) bool {
	return leastGap(c) == 0 && slices.ContainsFunc(c.Steps, func(s scenario.Step) bool { return offEdge(s.Wait) < 0 })
}

// widened stretches each second by which a wait misses a round time to the margin.
func widened(c *scenario.Case, margin time.Duration) *scenario.Case {
	wide := *c
	wide.Steps = slices.Clone(c.Steps)
	for i, step := range c.Steps {
		off := offEdge(step.Wait)
		wide.Steps[i].Wait = max(step.Wait-off+off/time.Second*margin, 0)
	}
	return &wide
}

func answersTakeTime(c *scenario.Case) bool {
	return slices.ContainsFunc(answersOf(c), func(a scenario.Answer) bool { return a.Takes > 0 })
}
