package model

import (
	"slices"
	"unicode/utf8"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/judge/history"
	"github.com/nodionbot/conformance/spec/internal/judge/model/page"
	"github.com/nodionbot/conformance/spec/internal/judge/optout"
)

// A rule is put to the test where the history leaves a fetcher only one right
// thing to do, and a wrong one would be blamed on that rule. In doubt it is not.

func (j *judge) tests(rules ...string) {
	for _, id := range rules {
		if j.promised[id] {
			j.notes.Tested[id] = true
		}
	}
}

// noteTests goes through the pages that the step's calls lead to.
func (r *round) noteTests() {
	if !r.strict || r.vague || slices.ContainsFunc(r.step.Calls, history.Call.PutOff) {
		return
	}
	for url, w := range r.wanted {
		r.tests("demand.only-on-request")
		if domain, blocked := r.blockOn(hostOf(url)); blocked {
			r.tests(r.blockRule(hostOf(url), domain))
			continue
		}
		r.noteWindows(scenario.Origin(url))
		switch p := r.permission(url, endOfStep); {
		case p.MayAllow == p.MayForbid:
		case p.MayForbid && w.direct:
			r.tests(append(slices.Clip(p.Rules), "robots.before-page")...)
		case p.MayForbid: // a fetcher that follows no redirect would stay away too, whatever it made of the file
			r.tests("robots.each-hop")
		default: // an allowed page does not test an opt-out, since a fetcher that ignores it fetches the page too
			r.tests(slices.DeleteFunc(slices.Clone(p.Rules), isOptOutRule)...)
		}
	}
}

func isOptOutRule(id string) bool {
	return slices.ContainsFunc(optout.All(), func(o optout.OptOut) bool { return slices.Contains(o.RuleIDs(), id) })
}

// noteWindows notes the window that forbids or demands a read of an origin's robots.txt now.
func (r *round) noteWindows(origin string) {
	memories := r.before[origin]
	if memories == nil {
		memories = r.site(origin).memories
	}
	if len(memories) != 1 || memories[0] == (memory{}) {
		return
	}
	for _, binds := range []func(memory) (window, bool){r.tooSoon, r.overdue} {
		if w, binding := binds(memories[0]); binding {
			r.tests(w.rule)
		}
	}
}

// noteRelay is for an answer whose words must reach the client by a rule.
func (r *round) noteRelay(s *sent, call history.Call, rule string) {
	r.tests(rule)
	if w := r.wanted[s.URL]; w != nil && !w.direct {
		r.tests("demand.redirects")
	}
	if s.page().Kind == page.HTML {
		r.tests("relay.text")
	}
	if s.needsDecoding() {
		r.tests("relay.decode")
	}
	if call.MaxChars > 0 && utf8.RuneCountInString(s.page().Words().Shown) > call.MaxChars {
		r.tests("relay.truncate")
	}
}
