package runner

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/nodionbot/conformance/fakeweb"
	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
)

// A tempo holds the real times of a play.
type tempo struct {
	// timeout limits every request in a case with a stall.
	timeout time.Duration
	// grace is how long a call may take before the clock is first moved on for it.
	grace time.Duration
	// atEdge, if set, is the silence that shows a call to be held one second
	// before a gap ends, and again when it ends.
	atEdge time.Duration
}

// A sound but slow target may run over either time. So where that could fail a
// case, a failure in the quick tempo must repeat in the patient one.
var (
	quick   = tempo{timeout: 400 * time.Millisecond, grace: 400 * time.Millisecond}
	patient = tempo{timeout: 3 * time.Second, grace: 10 * time.Second}
	// A clock that is moved on for a slow call may also cross the edge of a window.
	unhurried = tempo{timeout: patient.timeout, grace: mostSilence}
)

func slownessCanFail(c *scenario.Case) bool {
	return slices.Contains(c.Needs, scenario.NeedTimeout) || c.Throughout.MaxGap > 0 ||
		slices.ContainsFunc(c.Steps, func(s scenario.Step) bool { return s.Traffic.MaxGap > 0 })
}

// leastGap is the longest wait between two requests that a case asks for.
func leastGap(c *scenario.Case) time.Duration {
	gap := c.Throughout.MinGap
	for _, step := range c.Steps {
		gap = max(gap, step.Traffic.MinGap)
	}
	return gap
}

// A call that is slow looks like one that is held. If the clock was moved on for
// it, the harness may have done the target's waiting, so a pass proves nothing.
// The case is then played again, with a silence far longer than any call of the target.
const (
	carefulPlays = 3
	probes       = 3
	// silenceFactor is how many times as long as its slowest probe a call must be silent.
	silenceFactor = 3
	leastSilence  = 1500 * time.Millisecond
	// mostSilence lets three overlapping calls take turns within the default limit on a call.
	mostSilence = 3 * time.Second

	// inDoubt begins the reason of each case that is skipped for its timing.
	inDoubt       = "Its timing stayed in doubt: "
	tooSlowToTell = inDoubt + "the target's calls are too slow, or too uneven, to tell whether it waited. " +
		"Lower --jobs, or let the adapter answer too_soon."
)

// InDoubt reports whether a case was skipped because its timing could prove neither a pass nor a failure.
func (r Verdict) InDoubt() bool { return strings.HasPrefix(r.SkipReason, inDoubt) }

func (r *Runner) playCarefully(ctx context.Context, c *scenario.Case) (judged, error) {
	t := judged{doubtful: true}
	for range carefulPlays {
		slowest, err := r.slowestProbe(ctx)
		if err != nil {
			return judged{}, err
		}
		silence := max(leastSilence, silenceFactor*slowest)
		if silence > mostSilence {
			continue
		}
		if t, err = r.playAndJudge(ctx, c, tempo{timeout: patient.timeout, grace: silence, atEdge: silence}); err != nil || !t.doubtful || t.mismatches != nil {
			return t, err
		}
	}
	return t, nil
}

func (r *Runner) slowestProbe(ctx context.Context) (slowest time.Duration, err error) {
	for range probes {
		took, err := r.probe(ctx)
		if err != nil {
			return 0, err
		}
		slowest = max(slowest, took)
	}
	return slowest, nil
}

// probe times the first call of a new instance, which nothing asks to wait.
func (r *Runner) probe(ctx context.Context) (time.Duration, error) {
	s, err := r.Open(ctx, nil)
	if err != nil {
		return 0, err
	}
	origin, began := "http://"+NewHost(), s.play.lane.stopwatch()
	if err = s.Web().Serve(origin+"/robots.txt", fakeweb.Text("")); err == nil {
		_, err = s.Fetch(ctx, origin+"/")
	}
	return s.play.lane.stopwatch().Sub(began), cmp.Or(err, s.Close(ctx))
}

// A latency is the running average of a target's calls in real time. The moments
// in which a wrong target can show itself grow with it.
type latency struct{ nanoseconds atomic.Int64 }

func (l *latency) note(call time.Duration) {
	const memory, longest = 8, time.Second
	l.nanoseconds.Add((int64(min(call, longest)) - l.nanoseconds.Load()) / memory)
}

func (l *latency) beyond(moment time.Duration) time.Duration {
	return moment + 2*time.Duration(l.nanoseconds.Load())
}
