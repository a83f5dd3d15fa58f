package runner

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/nodionbot/conformance/fakeweb"
	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/drive/play"
	"github.com/nodionbot/conformance/spec/internal/judge/check"
	"github.com/nodionbot/conformance/spec/internal/judge/finding"
	"github.com/nodionbot/conformance/spec/internal/judge/history"
	"github.com/nodionbot/conformance/spec/internal/judge/outcome"
	"github.com/nodionbot/conformance/spec/protocol"
)

// A hosted target's play can go wrong in ways that say nothing of its rules. This file finds those.

var (
	strangerCame = outcome.Why{Reason: outcome.Stranger, Detail: "A client that is not known as the target asked for its names, in two plays. The list of clients shows who."}
	apiFailed    = outcome.Why{Reason: outcome.Unavailable, Detail: "The service answered with a 429 or 5xx of its own, which may account for what went wrong."}
	wentQuiet    = outcome.Why{Reason: outcome.Unavailable, Detail: "No request at all arrived, as if the service were down behind its API."}
	paraphrased  = outcome.Why{Reason: outcome.Retold, Detail: "It is about a page's text, and the target gave that in other words."}
	overBudget   = outcome.Why{Reason: outcome.OverBudget, Detail: "It is left out by --budget."}
)

// whyCutShort gives the reason if an error costs only the case that it cut short.
func whyCutShort(err error, trial outcome.Trial) outcome.Why {
	switch {
	case errors.Is(err, play.ErrOverBudget) && len(trial.Attempts) > 0:
		return outcome.Why{Reason: outcome.InDoubt, Detail: "It had to be played again, and --budget had no calls left."}
	case errors.Is(err, play.ErrOverBudget):
		return overBudget
	case errors.Is(err, play.ErrUnavailable):
		return outcome.Why{Reason: outcome.Unavailable, Detail: "It could not be played: " + err.Error() + "."}
	case errors.Is(err, play.ErrWaitsTooLong):
		return outcome.Why{Reason: outcome.InDoubt, Detail: "The target put its calls off for longer than --wait."}
	}
	return outcome.Why{}
}

// screen checks a play, and drops the findings that a stranger or a hosted API's failure may have caused. spoilt
// says why the play then has no verdict, and again whether a replay might give one.
func (r *Runner) screen(c *scenario.Case, h history.History) (a check.Attempt, spoilt outcome.Why, again bool) {
	a, reworded := r.checked(c, h)
	if r.Public() != nil {
		// A stranger may have taken an answer that was meant for the target, or have made a request that the target owed.
		if own, strangers := r.clients.sift(h); strangers > 0 {
			if without, _ := r.checked(c, own); len(a.Findings)+len(without.Findings) > 0 {
				a.Findings = nil
				return a, strangerCame, true
			}
		}
	}
	// After a call that failed, the target may know less than the case assumes.
	mayFollow := func(f finding.Finding) bool { return a.OfTiming(f) || !f.ByModel && f.Kind != finding.Fact }
	if r.Hosted() && apiFailedIn(h) && slices.ContainsFunc(a.Findings, mayFollow) {
		a.Findings = slices.DeleteFunc(a.Findings, mayFollow)
		return a, apiFailed, true
	}
	// An API may report its own failure as an ordinary reply, as MCP servers do.
	if r.Public() != nil && len(h.Requests()) == 0 && slices.ContainsFunc(a.Findings, mayFollow) {
		a.Findings = slices.DeleteFunc(a.Findings, mayFollow)
		return a, wentQuiet, true
	}
	if reworded && (aboutReplies(c) || c.Tests("demand.delivers")) {
		return a, paraphrased, false
	}
	return a, outcome.Why{}, false
}

func apiFailedIn(h history.History) bool {
	return slices.ContainsFunc(h.Steps, func(step history.Step) bool {
		return slices.ContainsFunc(step.Calls, func(call history.Call) bool {
			return call.Reply.API.Failed() && call.Reply.Outcome != protocol.Delivered
		})
	})
}

// checked finds what is wrong in a history. Of a target that retells pages, it drops the
// complaints about the text of a page that was requested, and reports whether there were any.
func (r *Runner) checked(c *scenario.Case, h history.History) (a check.Attempt, reworded bool) {
	if a = check.History(r.subject, c, h); !r.options.Retold {
		return a, false
	}
	found := len(a.Findings)
	a.Findings = slices.DeleteFunc(a.Findings, func(f finding.Finding) bool {
		if f.Call == 0 || f.Kind != finding.Content && f.Kind != finding.Course {
			return false
		}
		if h.Results && h.Steps[f.Step].Calls[f.Call-1].Reply.Outcome != protocol.Delivered {
			return false
		}
		call := c.Steps[f.Step-1].Calls[min(f.Call, len(c.Steps[f.Step-1].Calls))-1]
		page := call.Expect.Page
		if page == "" {
			page, _ = fakeweb.Normalize(strings.TrimSpace(call.URL))
		}
		return slices.ContainsFunc(h.Steps[f.Step].Requests, func(r history.Request) bool { return r.URL == page })
	})
	maps.DeleteFunc(a.Tested, func(id string, _ bool) bool { return strings.HasPrefix(id, "relay.") })
	return a, len(a.Findings) < found
}
