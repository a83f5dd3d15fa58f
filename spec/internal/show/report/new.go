package report

import (
	"cmp"
	"slices"
	"time"

	"github.com/nodionbot/conformance/spec/internal/judge/outcome"
)

// A Run is what a report is made from. After an error, any part may be zero.
type Run struct {
	outcome.Run
	// Harness is the version of this program.
	Harness  string
	Labels   map[string]string
	Started  time.Time
	Duration time.Duration
	// Command repeats the run when the choice of a case is added to it.
	Command string
	// Hints come from the preflight.
	Hints   []string
	Sides   []Side
	Clients []Client
	// TextOnly leaves out the timelines of passed cases, which only the files show.
	TextOnly bool
}

// New puts a run's outcomes into the form that all reports are drawn from.
func New(run Run) *Report {
	profile := run.Suite.Profile
	r := &Report{
		Version: version, Harness: run.Harness, Labels: run.Labels, Verdict: run.Verdict, Fixed: run.Fixed,
		Target:  Target{run.Target.Name, run.Target.Version},
		Profile: profile.Name, Token: profile.Token, Strict: run.Strict, Command: run.Command,
		Started: run.Started.UTC().Truncate(time.Second), Seconds: seconds(run.Duration),
		Summary: Summary{Unplayed: run.Unplayed, Unchosen: len(run.Suite.All) - len(run.Suite.Cases)},
		Sides:   run.Sides, Clients: run.Clients, NotJudged: []string{}, Rules: []Rule{}, Cases: []Case{}, judgedBy: profile,
	}
	if profile.Policy.File() != "" {
		r.Policy, r.LeftOut = &profile.Policy, profile.LeftOut()
	}
	if run.Verdict == outcome.NoVerdict {
		r.Error = WhyNoVerdict(run.Run)
	} else if err := run.Obstacles.Err; err != nil {
		r.Error = err.Error()
	}
	for _, judged := range run.Cases {
		if run.TextOnly && judged.Findings == nil {
			judged.Shown = nil
		}
		c := newCase(judged, run.Terms, run.Command)
		if r.Summary.Add(c.Status, c.Known); c.Hung {
			r.Summary.Hung++
		}
		r.Cases = append(r.Cases, c)
	}
	r.addRules(run.Rules)
	for _, cause := range run.Causes {
		r.Causes = append(r.Causes, r.describeCause(cause))
	}
	if r.Summary.Failed > 0 {
		r.Hints = hints(run)
	}
	return r
}

func (r *Report) addRules(rules []outcome.Rule) {
	counts := r.countBy(func(id string) string { return id })
	for _, judged := range rules {
		promise, _ := r.judgedBy.Find(judged.Rule)
		r.Rules = append(r.Rules, Rule{
			ID: promise.ID, Level: promise.Level, Statement: promise.Statement, Cases: counts[promise.ID],
			Status: judged.Status(r.Strict), Known: judged.Known, Skip: newSkip(judged.Why),
		})
		switch {
		case !judged.Chosen:
		case judged.State == outcome.Held:
			r.Summary.RulesHeld++
		case judged.State == outcome.Broken:
			r.Summary.RulesBroken++
		default:
			r.NotJudged = append(r.NotJudged, judged.Rule)
		}
	}
}

func newSkip(why outcome.Why) Skip { return Skip{why.Reason, why.Missing, why.Detail} }

func newCase(judged outcome.Case, terms outcome.Terms, command string) Case {
	gravest := judged.Outcome()
	c := Case{
		ID: judged.ID, Title: judged.Title, Rules: judged.Rules, Class: judged.Class,
		Level: cmp.Or(gravest.Level, judged.Level(terms.Suite.Profile)), Status: gravest.Status(terms.Strict),
		Known: gravest.Known || judged.KnownHang && gravest.State != outcome.Broken, Hung: gravest.Why.Reason == outcome.Hung,
		Broken: judged.Broken(), Skip: newSkip(gravest.Why),
		File: judged.Position.File, Line: judged.Position.Line, Seconds: seconds(judged.Duration), log: judged.Why.Log,
	}
	for _, o := range judged.Outcomes {
		c.Outcomes = append(c.Outcomes, Outcome{o.Rule, o.Status(terms.Strict), o.Level, o.Known})
	}
	for _, f := range judged.Findings {
		m := Mismatch{Rules: f.Rules, Line: f.Line, Expected: f.Expected, Actual: f.Actual}
		if f.In.Case != judged.Case {
			m.Case = f.In.Case.ID
		}
		c.Mismatches = append(c.Mismatches, m)
	}
	if c.Status != outcome.Skipped || c.Hung {
		c.Rerun = command + " --case " + c.ID
	}
	if shown := judged.Shown; shown != nil {
		c.Timeline = timeline(shown, slices.DeleteFunc(slices.Clone(judged.Findings), func(f outcome.Finding) bool { return f.In != shown }))
		if shown.Case != judged.Case { // a case of the model's plays nothing
			c.Rerun += " --case " + shown.Case.ID
		}
	}
	return c
}

func seconds(d time.Duration) float64 { return float64(d.Milliseconds()) / 1000 }
