// Package check finds what is wrong in a history: by the checks that its case
// spells out, and by the model. It is a pure function of the two.
package check

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/judge/finding"
	"github.com/nodionbot/conformance/spec/internal/judge/history"
	"github.com/nodionbot/conformance/spec/internal/judge/model"
	"github.com/nodionbot/conformance/spec/protocol"
)

// An Attempt is one play of a case, with all that was found in it.
type Attempt struct {
	History history.History
	// Findings are in the order of the history.
	Findings []finding.Finding
	model.Notes
	// Doubtful is set if a gap between two requests may have been too short, but the clock's jumps make it
	// impossible to tell.
	Doubtful bool
	// Unreached names a page that had to be requested for the case to prove anything, and was not.
	Unreached string
	// RobotsUnread is set if no robots.txt was requested, so that nothing can have been made of one.
	RobotsUnread bool
}

// History checks one play of a case.
func History(subject model.Subject, c *scenario.Case, h history.History) Attempt {
	j := &judge{scenario: c, history: h, log: h.Requests()}
	for i := 1; i < len(h.Steps); i++ {
		j.step(i)
	}
	j.at = finding.Finding{Step: len(h.Steps) - 1, Line: c.Position.Line, Rules: c.Rules}
	j.traffic(c.Throughout, h.Steps)
	j.allowForPutOff()
	for i := range j.findings {
		j.findings[i].Level, j.findings[i].Suspects = c.Level(subject.Profile), c.Suspects
	}

	breaches, notes := model.Judge(subject, h)
	robotsRead := slices.ContainsFunc(j.log, history.Request.IsRobots)
	for _, b := range breaches {
		if robotsRead && isWrongDecision(b, h) {
			b = b.PassedTo(func(id string) bool { return scenario.Covers(id)(c.Isolates) })
		}
		if b.Line, b.Actual = c.Position.Line, history.Clip(b.Actual); b.Step > 0 {
			b.Line = c.Steps[b.Step-1].Position.Line
		}
		j.findings = append(j.findings, b)
	}
	slices.SortStableFunc(j.findings, finding.Compare)
	return Attempt{
		History: h, Findings: j.findings, Notes: notes, Doubtful: j.doubtful, Unreached: j.unreached,
		RobotsUnread: !robotsRead,
	}
}

// isWrongDecision reports whether the model says only that a forbidden page was requested, or an allowed one refused.
func isWrongDecision(f finding.Finding, h history.History) bool {
	step := h.Steps[f.Step]
	refused := f.Call > 0 && step.Calls[f.Call-1].Reply.Outcome != protocol.Failed && !slices.ContainsFunc(step.Requests, history.Request.IsPage)
	return f.Rules[0] == "robots.before-page" && f.Kind == finding.Trespass || f.Rules[0] == "demand.delivers" && refused
}

// A judge makes a case's own checks.
type judge struct {
	scenario *scenario.Case
	history  history.History
	log      []history.Request
	// at holds the place and the rules of the checks that are now being made.
	at        finding.Finding
	findings  []finding.Finding
	doubtful  bool
	unreached string
}

// step checks the history's step i, which played the case's step i-1.
func (j *judge) step(i int) {
	written, played := j.scenario.Steps[i-1], j.history.Steps[i]
	for n, made := range played.Calls {
		call := written.CallFor(n)
		j.at = finding.Finding{Step: i, Line: call.Position.Line, Rules: written.Rules, Call: n + 1}
		j.call(call, made)
	}
	j.at = finding.Finding{Step: i, Line: written.Position.Line, Rules: written.Rules}
	j.traffic(written.Traffic, j.history.Steps[i:i+1])
}

// allowForPutOff drops the findings that may follow from a call that was put off. If there are any, the case proves nothing.
func (j *judge) allowForPutOff() {
	for i, step := range j.history.Steps {
		follows := func(f finding.Finding) bool { return f.Step >= i && f.Kind == finding.Course }
		if at := slices.IndexFunc(step.Calls, history.Call.PutOff); at >= 0 && slices.ContainsFunc(j.findings, follows) {
			j.findings = slices.DeleteFunc(j.findings, follows)
			j.unreached = cmp.Or(j.unreached, "the page that "+step.Calls[at].URL+" leads to")
		}
	}
}

// wrong notes a wrong reply, or a request that is missing.
func (j *judge) wrong(kind finding.Kind, expected, actualFormat string, args ...any) {
	f := j.at
	f.Kind, f.Expected, f.Actual = kind, expected, history.Clip(fmt.Sprintf(actualFormat, args...))
	j.findings = append(j.findings, f)
}

func (j *judge) wrongRequests(kind finding.Kind, requests []history.Request, expected, actualFormat string, args ...any) {
	j.wrong(kind, expected, actualFormat, args...)
	f := &j.findings[len(j.findings)-1]
	f.Call, f.Step = 0, slices.IndexFunc(j.history.Steps, func(s history.Step) bool {
		return len(s.Requests) > 0 && s.Requests[len(s.Requests)-1].Index >= requests[0].Index
	})
	for _, r := range requests {
		f.Requests = append(f.Requests, r.Index)
	}
}

func (j *judge) wrongRequest(kind finding.Kind, r history.Request, expected, actualFormat string, args ...any) {
	j.wrongRequests(kind, []history.Request{r}, expected, actualFormat, args...)
}
