package scenario

import (
	"fmt"
	"net/http"
	"slices"

	"github.com/nodionbot/conformance/fakeweb"
	"github.com/nodionbot/conformance/spec/internal/rule"
	"github.com/nodionbot/conformance/spec/protocol"
)

const (
	controlHost = "control.test"
	controlURL  = "http://" + controlHost + "/"
)

// complete fills in a case's defaults, and rejects a case that checks nothing.
func (c *Case) complete(under rule.Profile) error {
	if err := c.settleProfiles(under); err != nil {
		return err
	}
	if err := c.findMarkers(); err != nil {
		return err
	}
	abandons := slices.IndexFunc(c.Steps, func(s Step) bool { return s.Kind == Abandon })
	if abandons >= 0 && !c.Modelled && !slices.ContainsFunc(c.Answers(), func(a Answer) bool { return a.Hold }) {
		return &Error{Position: c.Steps[abandons].Position, Cause: "the caller hangs up while an answer is held, so one needs `hold: true`"}
	}
	if !c.Modelled && !c.checks(func(e Expect) bool { return e.Outcome != "" || e.Lacks != nil }) {
		return &Error{Position: c.Position, Cause: "the case checks nothing"}
	}
	c.gatherNeeds()
	if level, _ := under.Level("robots.missing"); level == rule.Should && slices.Contains(c.Profiles, AnyProfile) {
		c.openUnscriptedOrigins()
	}
	c.addControl()
	return nil
}

// settleProfiles gives a case that names no profiles its default, and refuses one that names a wrong one.
func (c *Case) settleProfiles(under rule.Profile) error {
	fits := func(p rule.Profile) bool { return hasRules(p, c.Rules) }
	builtIn := rule.Profiles()
	if c.Profiles == nil {
		c.Profiles, c.unrestricted = []string{AnyProfile}, !c.BuiltIn
		if home := slices.IndexFunc(builtIn, fits); home >= 0 && under.Policy.File() == "" && c.BuiltIn {
			c.Profiles = []string{builtIn[home].Name}
		}
	}
	for _, p := range builtIn {
		lacking := slices.IndexFunc(c.Rules, func(id string) bool { return !p.Has(id) })
		policyHas := p.Name == under.Name && fits(under)
		if lacking >= 0 && !policyHas && slices.Contains(c.Profiles, p.Name) && !slices.Contains(c.Except, p.Name) {
			return &Error{Position: c.Position, Cause: fmt.Sprintf("the case would never run in profile %s, which lacks the rule %s", p.Name, c.Rules[lacking])}
		}
	}
	if !slices.ContainsFunc(slices.Concat(builtIn, rule.Samples(), []rule.Profile{under}), func(p rule.Profile) bool { return c.meantFor(p) && fits(p) }) {
		return &Error{Position: c.Position, Cause: fmt.Sprintf("the case would never run: none of its profiles has all of the rules %v", c.Rules)}
	}
	return nil
}

// findMarkers follows the scripts through the steps, to learn which pages hold a marker.
func (c *Case) findMarkers() error {
	web := map[string][]Answer{}
	for _, script := range c.Web {
		if web[script.URL] != nil {
			return &Error{Position: c.Position, Cause: script.URL + " is scripted twice"}
		}
		web[script.URL] = script.Answers
	}
	uncut := map[string]bool{}
	for _, step := range c.Steps {
		for _, script := range step.Serve {
			web[script.URL] = script.Answers
		}
		for i := range step.Calls {
			call := &step.Calls[i]
			e := &call.Expect
			answers, scripted := web[e.Page]
			if !scripted {
				answers = []Answer{Unscripted(e.Page)}
			}
			e.Marked = e.Page != "" && !slices.ContainsFunc(answers, func(a Answer) bool { return !a.marked() })
			if e.Outcome == protocol.Withheld && !slices.ContainsFunc(answers, Answer.marked) {
				return &Error{Position: call.Position, Cause: "no leak could be seen: the body of " + e.Page + " needs $marker"}
			}
			if e.Cut && (step.Limit(*call) == 0 || !uncut[call.URL]) {
				return &Error{Position: call.Position, Cause: "`cut` needs max_chars, and an earlier fetch of the same URL without it"}
			}
			uncut[call.URL] = uncut[call.URL] || step.Limit(*call) == 0
		}
	}
	return nil
}

// checks reports whether the case has any check on requests, or a check on a result for which fits is true.
func (c *Case) checks(fits func(Expect) bool) bool {
	return c.Throughout.Checks() || c.expects(fits) || slices.ContainsFunc(c.Steps, func(s Step) bool { return s.Traffic.Checks() })
}

func (c *Case) expects(fits func(Expect) bool) bool {
	return slices.ContainsFunc(c.Steps, func(s Step) bool {
		return slices.ContainsFunc(s.Calls, func(call Call) bool { return fits(call.Expect) })
	})
}

func (c *Case) gatherNeeds() {
	need := func(n Need, needed bool) {
		if needed {
			c.Needs = append(c.Needs, n)
		}
	}
	for _, id := range c.Rules {
		r, _ := rule.Find(id)
		for _, n := range r.Presumes() {
			need(Need(n), true)
		}
	}
	scripts, traffic := slices.Clone(c.Web), []Traffic{c.Throughout}
	for _, step := range c.Steps {
		scripts, traffic = append(scripts, step.Serve...), append(traffic, step.Traffic)
		need(NeedClock, step.Kind == Wait)
		need(NeedBatch, step.Kind == Batch)
		need(NeedRestart, step.Kind == Restart)
		need(NeedLiveBlock, step.Kind == Block)
		need(NeedBlocklist, step.Kind == Block)
		need(NeedAbandon, step.Kind == Abandon)
		for _, call := range step.Calls {
			need(NeedReplicas, call.Replica > 0)
			need(NeedMaxChars, step.Limit(call) > 0)
			need(NeedFTP, call.Expect.Outcome == protocol.Delivered && fakeweb.IsFTP(call.Expect.Page))
		}
	}
	for _, t := range traffic {
		need(NeedClock, t.MinGap+t.MaxGap > 0)
		need(NeedMemory, t.Heeds421)
	}
	for _, script := range scripts {
		need(NeedFTP, fakeweb.IsFTP(script.URL))
		for _, a := range script.Answers {
			need(NeedClock, a.Takes > 0)
			need(NeedTimeout, a.Fault == fakeweb.Stall || a.Fault == fakeweb.StallBody)
		}
	}
	need(NeedBlocklist, len(c.Blocked) > 0)
	need(NeedResults, c.expects(Expect.readsFields))
	need(NeedResults, !c.Modelled && !c.checks(func(e Expect) bool {
		return e.Marked || e.Words != "" || e.Lacks != nil || e.Outcome == protocol.Refused
	}))
	slices.Sort(c.Needs)
	c.Needs = slices.Compact(c.Needs)
}

// addControl adds a fetch that must be delivered to a case that has none, so that a fetcher that
// does nothing fails.
func (c *Case) addControl() {
	if c.expects(func(e Expect) bool { return e.Outcome == protocol.Delivered && (e.Marked || e.Words != "") }) {
		return
	}
	call := Call{Position: c.Position, URL: controlURL, Expect: Expect{Outcome: protocol.Delivered, Page: controlURL, Marked: true}}
	c.Steps = append(c.Steps, Step{Position: c.Position, Kind: Fetch, Calls: []Call{call}, Rules: c.Rules, Control: true})
	c.openOrigin(controlURL)
	if c.Throughout.Confined {
		c.Throughout.Only = append(c.Throughout.Only, Scope{Host: controlHost})
	}
}

// openOrigin gives a page's origin an empty robots.txt, unless it has one. Not
// every profile must read a 404 as permission to fetch.
func (c *Case) openOrigin(page string) {
	if robots := Origin(page) + "/robots.txt"; !slices.ContainsFunc(c.Web, func(s Script) bool { return s.URL == robots }) {
		empty := Unscripted(robots)
		empty.Status = http.StatusOK
		c.Web = append(c.Web, Script{URL: robots, Answers: []Answer{empty}})
	}
}

func (c *Case) openUnscriptedOrigins() {
	for _, script := range slices.Clone(c.Web) {
		c.openOrigin(script.URL)
	}
	for _, step := range c.Steps {
		for _, call := range step.Calls {
			for _, url := range []string{call.URL, call.Expect.Page} {
				if page, err := fakeweb.Normalize(url); err == nil {
					c.openOrigin(page)
				}
			}
		}
	}
}
