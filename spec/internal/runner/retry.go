package runner

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/drive/play"
	"github.com/nodionbot/conformance/spec/internal/drive/target"
	"github.com/nodionbot/conformance/spec/internal/judge/check"
	"github.com/nodionbot/conformance/spec/internal/judge/finding"
	"github.com/nodionbot/conformance/spec/internal/judge/history"
	"github.com/nodionbot/conformance/spec/internal/judge/outcome"
)

// A first play is quick, so a sound but slow target may run over its real times. Where
// that may have caused a finding, or hidden one, the case is played again with more time.
// Only the findings of timing are dropped then. All else that was seen stays.

// mostSilence is the longest real wait before the clock is advanced for a call. Three overlapping calls can each
// take that long within the default timeout.
const mostSilence = 3 * time.Second

var (
	// patient is for a case with a stall or a longest gap.
	patient = play.Tempo{Timeout: 3 * time.Second, Grace: 10 * time.Second}
	// unhurried is for a case in which the clock was moved on for a slow call, perhaps over the edge of a window.
	unhurried = play.Tempo{Timeout: patient.Timeout, Grace: mostSilence}
)

// A take says how a case is played.
type take struct {
	tempo play.Tempo
	// margin replaces the one second by which a case probes before or after the end of a window.
	margin time.Duration
	// careful counts the plays that had to show the target's own waiting. See [Runner.carefully].
	careful int
	// repeated is set once the case is played again because a hosted API, or a stranger, spoiled a play.
	repeated bool
	// alone is set if no other case may be played meanwhile.
	alone bool
}

// attemptUntilSound adds attempts to a trial until the last can be trusted, or until it is clear that none can.
// The caller holds r.playing: for writing if alone is set, and otherwise for reading.
func (r *Runner) attemptUntilSound(ctx context.Context, trial *outcome.Trial, alone bool) error {
	c, played := trial.Case, trial.Case
	if r.waitsInRealTime(c) {
		played = withHeadStart(c)
	}
	for now := (&take{tempo: play.Quick, margin: time.Second, alone: alone}); now != nil; {
		if now.alone && !alone {
			alone = true
			defer r.excludeOthers()()
		}
		if err := context.Cause(ctx); err != nil {
			return err
		}
		h, err := r.Play(ctx, widened(played, now.margin), now.tempo)
		if errors.Is(err, play.ErrUnavailable) && !now.repeated {
			now.repeated = true
			continue
		}
		if err != nil && (!errors.Is(err, target.ErrHangs) || h.Steps == nil) {
			return err
		}
		if now, err = r.weigh(ctx, trial, *now, h, err); err != nil {
			return err
		}
	}
	return nil
}

// excludeOthers trades the caller's read lock for the write lock, until admit is called.
func (r *Runner) excludeOthers() (admit func()) {
	r.playing.RUnlock()
	r.playing.Lock()
	return func() {
		r.playing.Unlock()
		r.playing.RLock()
	}
}

// weigh adds a play to its trial, and gives the take for another, or nil. hang is set if the play ended in one.
func (r *Runner) weigh(ctx context.Context, trial *outcome.Trial, last take, h history.History, hang error) (again *take, err error) {
	c, doubt := trial.Case, ""
	attempt, spoilt, mayClear := r.screen(c, h)
	switch err = hang; {
	case err != nil:
	case mayClear && !last.repeated:
		last.repeated = true
		again = &last
	case spoilt.Reason != "":
		trial.Why = spoilt
	case r.waitsInRealTime(c):
		doubt = doubtInRealTime(c, attempt)
	default:
		again, doubt, err = r.next(ctx, c, last, attempt)
	}
	if again != nil || doubt != "" || err != nil {
		// After a hang, only the last step's timing is in doubt, unless the play also had a real time limit, a
		// nudge or a running clock.
		onlyLastStep := err != nil && !hasRealTimeLimit(c) && !h.Nudged && !r.MovesProgramClock() && !r.waitsInRealTime(c)
		attempt.Findings = slices.DeleteFunc(slices.Clone(attempt.Findings), func(f finding.Finding) bool {
			return attempt.OfTiming(f) && (!onlyLastStep || f.Step == len(h.Steps)-1)
		})
	}
	trial.Attempts = append(trial.Attempts, r.kept(c, attempt))
	switch {
	case doubt != "":
		trial.Why = outcome.Why{Reason: outcome.InDoubt, Detail: "Its timing stayed in doubt: " + doubt}
	case err == nil && again == nil && spoilt.Reason == "" && attempt.Unreached != "":
		trial.Why = outcome.Why{Reason: outcome.Untested, Detail: "The target stopped short of what the case tests: it never requested " + attempt.Unreached + "."}
	}
	return again, err
}

const (
	sleepsTooLong = "the program sleeps so long in its calls that its clock may have crossed the edge of a window."
	mayTimeOut    = "it moves the clock during a request, which under --clock may set off the program's own timeout."
	tooSlowToTell = "the target's calls are too slow, or too uneven, to tell whether it waited. Lower --jobs, or let the adapter answer too_soon."
)

// next gives the take with which a case must be played again, or nil. doubt is set if no take would help.
func (r *Runner) next(ctx context.Context, c *scenario.Case, last take, a check.Attempt) (again *take, doubt string, err error) {
	failsCase := func(f finding.Finding) bool { return !f.ByModel || c.Modelled }
	mayBeSlowness := slices.ContainsFunc(a.Findings, func(f finding.Finding) bool { return failsCase(f) && a.OfTiming(f) })
	ownClock := mayBeSlowness && r.MovesProgramClock() && !c.Modelled
	slowAnswer := slices.ContainsFunc(c.Answers(), func(a scenario.Answer) bool { return a.Takes > 0 })
	h, gap, first := a.History, c.LongestMinGap(), last.tempo == play.Quick
	switch slipped := ownClock && h.Slipped >= last.margin && probesBeforeEdge(c); {
	case slipped && last.margin == widestMargin:
		return nil, sleepsTooLong, nil
	case slipped:
		last.margin = min(2*h.Slipped+2*time.Second, widestMargin)
	case ownClock && slowAnswer:
		return nil, mayTimeOut, nil
	case first && mayBeSlowness && slowAnswer && r.MovesProgramClock():
		last.tempo = unhurried // its timers may have fallen behind the clock
	case first && hasRealTimeLimit(c) && slices.ContainsFunc(a.Findings, a.OfTiming):
		last.tempo = patient
	case h.Overran && !last.alone && slices.ContainsFunc(a.Findings, a.OfTiming):
		last.alone = true // the load of other cases may have made a request time out
	case first && h.Nudged && gap == 0 && slices.ContainsFunc(a.Findings, a.OfTiming):
		last.tempo = unhurried
	case slices.ContainsFunc(a.Findings, failsCase):
		return nil, "", nil
	case h.Nudged && gap > 0 && (last.careful == 0 || a.Doubtful):
		return r.carefully(ctx, last)
	case a.Doubtful:
		return nil, tooSlowToTell, nil
	default:
		return nil, "", nil
	}
	return &last, "", nil
}

func hasRealTimeLimit(c *scenario.Case) bool {
	return slices.Contains(c.Needs, scenario.NeedTimeout) || c.Throughout.MaxGap > 0 ||
		slices.ContainsFunc(c.Steps, func(s scenario.Step) bool { return s.Traffic.MaxGap > 0 })
}
