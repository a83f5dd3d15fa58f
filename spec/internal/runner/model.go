package runner

import (
	"slices"
	"time"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/judge/model"
	"github.com/nodionbot/conformance/spec/internal/rule"
)

// consultModel gives the model's breaches in a whole transcript, and notes in it
// the line of robots.txt that decides on each page. took is the real time of the play.
func (r *Runner) consultModel(c *scenario.Case, t Transcript, took time.Duration) []Mismatch {
	subject := r.subject
	if !r.description.Has(scenario.NeedClock) {
		subject.Target.ClockSlack = took // its own clock ran on, while the log's stood still
	}
	account := model.Judge(subject, t.forModel(c))
	for n, step := range t.Steps {
		t.Steps[n].Decisions = account.CallDecisions[n+1]
		for i, request := range step.Requests {
			step.Requests[i].Decision = account.Decisions[request.Index]
		}
	}
	var breaches []Mismatch
	for _, b := range account.Breaches {
		m := Mismatch{
			Step: b.Step - 1, Position: c.Position, Rules: b.Rules[:1], Suspects: b.Rules[1:], Soft: b.Level == rule.Should,
			Call: b.Call, Expected: b.Expected, Actual: clip(b.Actual, keptRunes),
		}
		if m.Step != Throughout {
			m.Position = c.Steps[m.Step].Position
		}
		if b.Call == 0 {
			m.Requests = []int{b.Request}
		}
		breaches = append(breaches, m)
	}
	return breaches
}

// forModel makes the opening a step of its own, before the case's.
func (t Transcript) forModel(c *scenario.Case) model.Transcript {
	logged := func(requests []Request) []model.Request {
		entries := make([]model.Request, len(requests))
		for i, r := range requests {
			entries[i] = model.Request{Request: r.Request, Index: r.Index, Earliest: r.Earliest}
		}
		return entries
	}
	steps := []model.Step{{Began: t.Start, Ended: t.Start, Requests: logged(t.Opening)}}
	for i, played := range t.Steps {
		step := model.Step{Began: played.Began, Ended: played.Ended, Requests: logged(played.Requests)}
		for n, call := range c.Steps[i].Calls {
			step.Calls = append(step.Calls, model.Call{URL: call.URL, MaxChars: c.Steps[i].Limit(call), Reply: played.Replies[n]})
		}
		steps = append(steps, step)
	}
	return model.Transcript{Blocked: c.Blocked, Steps: steps}
}

// ownBreaches gives those that count against a case which the model judges: the
// breaches of its own rules, unless they are skipped. The rest are left to the model's cases.
func (r *Runner) ownBreaches(c *scenario.Case, breaches []Mismatch) []Mismatch {
	if !c.Modelled {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(breaches), func(m Mismatch) bool {
		return !slices.Contains(c.Rules, m.Rules[0]) || slices.ContainsFunc(r.options.Skip, scenario.Covers(m.Rules[0]))
	})
}
