package runner

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/rule"
)

// Run skips a case, or plays and judges it. An error means no verdict. The
// model's own cases play nothing: they take a [Ledger].
func (r *Runner) Run(ctx context.Context, c *scenario.Case) (Verdict, error) {
	verdict := Verdict{Case: c, Level: c.Level(r.options.Profile), Status: Skipped, Missing: r.Missing(c)}
	if len(verdict.Missing) > 0 {
		return verdict, nil
	}
	started := time.Now()
	t, err := r.playAndJudge(ctx, c, quick)
	switch {
	case err == nil && t.hasFindings() && slownessCanFail(c):
		t, err = r.playAndJudge(ctx, c, patient)
	case err == nil && t.mismatches != nil && t.Nudged && leastGap(c) == 0:
		t, err = r.playAndJudge(ctx, c, unhurried)
	}
	if err == nil && t.mismatches == nil && t.Nudged && leastGap(c) > 0 {
		t, err = r.playCarefully(ctx, c)
	}
	if err != nil {
		return Verdict{}, err
	}
	verdict.Mismatches, verdict.Breaches, verdict.Duration = t.mismatches, t.breaches, time.Since(started)
	// Hundreds of long transcripts that show nothing would swamp a report.
	if t.hasFindings() || c.Class == scenario.Written || len(t.Requests()) <= keptRequests {
		verdict.Transcript = t.abridged()
	}
	if t.doubtful && t.mismatches == nil {
		verdict.SkipReason = cmp.Or(t.doubt, tooSlowToTell)
		return verdict, nil
	}
	if t.mismatches == nil {
		if verdict.SkipReason = stoppedShort(c, t.Transcript); verdict.SkipReason != "" {
			return verdict, nil
		}
	}
	return r.Grade(verdict), nil
}

// judged is one play of a case, with what was found in it.
type judged struct {
	Transcript
	mismatches, breaches []Mismatch
	// doubtful is set if a check held only by the benefit of the doubt.
	doubtful bool
	// doubt says why, if the cause is not a slow call.
	doubt string
}

func (t judged) hasFindings() bool { return t.mismatches != nil || t.breaches != nil }

func (r *Runner) playOnce(ctx context.Context, c *scenario.Case, pace tempo) (judged, error) {
	began := time.Now()
	transcript, err := r.play(ctx, c, pace)
	if err != nil {
		return judged{}, err
	}
	if r.crawler != nil {
		transcript = transcript.withoutSeeds()
	}
	j := judgeCase(c, transcript)
	t := judged{Transcript: transcript, breaches: r.consultModel(c, transcript, time.Since(began)), doubtful: j.doubtful}
	t.mismatches = slices.Concat(j.mismatches, r.ownBreaches(c, t.breaches))
	return t, nil
}

// Grade gives a status to a verdict that has its mismatches.
func (r *Runner) Grade(verdict Verdict) Verdict {
	if len(verdict.Mismatches) > 0 && verdict.Mismatches[0].Soft {
		verdict.Level = rule.Should
	}
	switch {
	case len(verdict.Mismatches) == 0:
		verdict.Status = Passed
	case verdict.Level == rule.Should && !r.options.Strict:
		verdict.Status = Warned
	default:
		verdict.Status = Failed
	}
	return verdict
}
