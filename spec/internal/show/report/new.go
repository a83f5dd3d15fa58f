package report

import (
	"errors"
	"fmt"
	"time"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/drive/target"
	"github.com/nodionbot/conformance/spec/internal/judge/known"
	"github.com/nodionbot/conformance/spec/internal/runner"
)

// A Run is what a report is made from. After an error, any part may be zero.
type Run struct {
	Target target.Description
	Suite  scenario.Suite
	Strict bool
	Known  known.List
	// Harness is the version of this program.
	Harness  string
	Started  time.Time
	Duration time.Duration
	// Verdicts has fewer entries than Suite.Cases when Err is set.
	Verdicts []runner.Verdict
	// Err is what cut the run short.
	Err error
	// Command repeats the run when the choice of a case is added to it.
	Command string
	// Hints come from the preflight.
	Hints []string
	Sides []Side
	// TextOnly leaves out the timelines of passed cases, which only the files show.
	TextOnly bool
}

// New gives the verdict on a run.
func New(run Run) *Report {
	profile := run.Suite.Profile
	r := &Report{
		Version: version, Harness: run.Harness,
		Target:  Target{run.Target.Name, run.Target.Version},
		Profile: profile.Name, Token: profile.Token, Strict: run.Strict,
		Started: run.Started.UTC().Truncate(time.Second), Seconds: seconds(run.Duration),
		Summary: Summary{
			Unplayed: len(run.Suite.Cases) - len(run.Verdicts),
			Unchosen: len(run.Suite.All) - len(run.Suite.Cases),
		},
		Sides: run.Sides, Rules: []Rule{}, Cases: []Case{}, judgedBy: profile,
	}
	if profile.Policy.File() != "" {
		r.Policy, r.LeftOut = &profile.Policy, profile.LeftOut()
	}
	for _, verdict := range run.Verdicts {
		if run.TextOnly && verdict.Status == runner.Passed {
			verdict.Transcript = runner.Transcript{}
		}
		c := newCase(verdict, run.Command)
		c.Known = run.Known.Excuses(verdict)
		if c.Hung {
			r.Summary.Hung++
		} else if c.Known {
			c.Status = runner.Warned
		}
		r.Summary.add(c.Status, c.Known)
		r.Cases = append(r.Cases, c)
	}
	for _, promise := range profile.Rules() {
		if counts := r.count(func(id string) bool { return id == promise.ID }); counts.Total() > 0 {
			r.Rules = append(r.Rules, Rule{promise.ID, promise.Level, promise.Statement, counts.Worst(), counts})
		}
	}
	r.Causes = r.findCauses(profile, observe(run.Verdicts))
	if r.Summary.Failed > 0 {
		r.Hints = hints(run)
	}

	if err := r.whyNoVerdict(run); err != nil {
		r.Verdict, r.Error = NoVerdict, err.Error()
		return r
	}
	r.Verdict, r.Fixed = Pass, run.Known.Fixed(run.Suite, run.Verdicts)
	if r.Summary.Failed > 0 || len(r.Fixed) > 0 {
		r.Verdict = Fail
	}
	return r
}

func (r *Report) whyNoVerdict(run Run) error {
	hung := r.ids(func(c Case) bool { return c.Hung && !c.Known })
	var doubtful []string
	for _, verdict := range run.Verdicts {
		if verdict.InDoubt() {
			doubtful = append(doubtful, verdict.Case.ID)
		}
	}
	switch {
	case run.Err != nil:
		return run.Err
	case r.Summary.Unplayed > 0:
		return errors.New("not every case was played")
	case len(hung) > 0:
		return fmt.Errorf("the target hangs in %s: %s\n%s", Plural(len(hung), "case"), some(hung, namesPerCause), hangAdvice)
	case len(doubtful) > 0 && r.Summary.Failed == 0:
		return fmt.Errorf("the timing of %s stayed in doubt: %s\nLower --jobs, let the adapter answer too_soon, or --skip them",
			Plural(len(doubtful), "case"), some(doubtful, namesPerCause))
	case r.Summary.Skipped == len(r.Cases):
		return errors.New("every case was skipped")
	}
	return nil
}

const hangAdvice = "If it is only slow, raise --call-timeout or lower --jobs. To accept a hang, list its case in --known-failing, or --skip it"

func newCase(verdict runner.Verdict, command string) Case {
	c := Case{
		ID: verdict.Case.ID, Title: verdict.Case.Title, Rules: verdict.Case.Rules,
		Level: verdict.Level, Status: verdict.Status, Broken: verdict.Broken(), Missing: verdict.Missing,
		SkipReason: verdict.SkipReason, Hung: verdict.Hung, Class: verdict.Case.Class,
		File: verdict.Case.Position.File, Line: verdict.Case.Position.Line,
		Seconds: seconds(verdict.Duration), Timeline: timeline(verdict, verdict.Mismatches),
	}
	for _, m := range verdict.Mismatches {
		c.Mismatches = append(c.Mismatches, Mismatch{m.Rules, m.Position.Line, m.Expected, m.Actual, m.Case})
	}
	if c.Status != runner.Skipped || c.Hung {
		c.Rerun = command + " --case " + c.ID
	}
	// A case of the model's plays nothing, so it shows the first that had its breach.
	if w := verdict.Witness; w != nil {
		c.Timeline, c.Rerun = timeline(*w, w.Mismatches), c.Rerun+" --case "+w.Case.ID
	}
	return c
}

func seconds(d time.Duration) float64 { return float64(d.Milliseconds()) / 1000 }
