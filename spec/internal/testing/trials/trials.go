// Package trials writes out trials by hand, for the tests of what is decided and shown of them.
package trials

import (
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/fakeweb"
	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/drive/target"
	"github.com/nodionbot/conformance/spec/internal/judge/check"
	"github.com/nodionbot/conformance/spec/internal/judge/finding"
	"github.com/nodionbot/conformance/spec/internal/judge/history"
	"github.com/nodionbot/conformance/spec/internal/judge/known"
	"github.com/nodionbot/conformance/spec/internal/judge/outcome"
	"github.com/nodionbot/conformance/spec/internal/rule"
	"github.com/nodionbot/conformance/spec/protocol"
)

// The URLs that a trial requests, unless [Asking] says otherwise.
const (
	RobotsURL = "http://site.test/robots.txt"
	PageURL   = "http://site.test/page"
)

// Passed is a case in which a page was fetched after its robots.txt.
func Passed(id string, rules ...string) outcome.Trial {
	c := &scenario.Case{
		ID: id, Table: id, Title: "The title of " + id, Rules: rules, Position: scenario.Position{File: "cases.yaml", Line: 3},
		Steps: []scenario.Step{{Kind: scenario.Fetch, Calls: []scenario.Call{{URL: PageURL}}}},
	}
	return Asking(outcome.Trial{Case: c, Attempts: make([]check.Attempt, 1), Duration: 20 * time.Millisecond}, RobotsURL, PageURL)
}

// Asking replaces a trial's requests. HOST:PORT stands for a CONNECT.
func Asking(trial outcome.Trial, urls ...string) outcome.Trial {
	step := history.Step{Calls: []history.Call{{URL: PageURL, Reply: target.Reply{Result: protocol.Result{Outcome: protocol.Delivered, Status: 200}}}}}
	for i, url := range urls {
		request := fakeweb.Request{Method: "GET", URL: url, Status: 200}
		if !strings.Contains(url, "/") {
			request.Method = "CONNECT"
		}
		step.Requests = append(step.Requests, history.Request{Request: request, Index: i})
	}
	trial.Attempts[0].History = history.History{Results: true, Steps: []history.Step{{}, step}}
	return trial
}

// Finding is a failed check of a MUST in a trial's one step.
func Finding(rules ...string) finding.Finding {
	return finding.Finding{Rules: rules, Level: rule.Must, Step: 1, Line: 7, Expected: "a refusal under " + rules[0], Actual: "a page"}
}

// With adds findings to a trial.
func With(trial outcome.Trial, findings ...finding.Finding) outcome.Trial {
	trial.Attempts[0].Findings = append(trial.Attempts[0].Findings, findings...)
	return trial
}

// Failed is a case that broke the first of its rules.
func Failed(id string, rules ...string) outcome.Trial {
	return With(Passed(id, rules...), Finding(rules[0]))
}

// Warned is a case that broke a SHOULD of the first of its rules.
func Warned(id string, rules ...string) outcome.Trial {
	trial := Failed(id, rules...)
	trial.Attempts[0].Findings[0].Level = rule.Should
	return trial
}

// NotJudged is a case that was not played.
func NotJudged(id string, why outcome.Why, rules ...string) outcome.Trial {
	return outcome.Trial{Case: Passed(id, rules...).Case, Why: why}
}

// Lacking is a case for which the target lacks something.
func Lacking(id, ruleID string, missing ...scenario.Need) outcome.Trial {
	return NotJudged(id, outcome.Why{Reason: outcome.Lacking, Missing: missing}, ruleID)
}

// A Script is a run that is written out.
type Script struct {
	Terms  outcome.Terms
	Target target.Description
	Trials []outcome.Trial
	Err    error
}

// Of gives a run of the default profile that has just these cases, against a target that offers everything.
func Of(trials ...outcome.Trial) Script {
	s := Script{Target: target.Description{Name: "sample", Version: "1.0", Offers: scenario.Needs}, Trials: trials}
	s.Terms.Suite.Profile = rule.Default()
	for _, trial := range trials {
		s.Terms.Suite.All = append(s.Terms.Suite.All, trial.Case)
	}
	s.Terms.Suite.Cases = s.Terms.Suite.All
	return s
}

// Knowing gives the run a known-failing file.
func (s Script) Knowing(text string) Script {
	GinkgoHelper()
	var err error
	s.Terms.Known, err = known.Parse(strings.Split(text, "\n"), "known.txt", s.Terms.Suite)
	Expect(err).NotTo(HaveOccurred())
	return s
}

// Choosing narrows the run to the cases at these places.
func (s Script) Choosing(places ...int) Script {
	all := s.Trials
	s.Trials, s.Terms.Suite.Cases = nil, nil
	for _, i := range places {
		s.Trials, s.Terms.Suite.Cases = append(s.Trials, all[i]), append(s.Terms.Suite.Cases, all[i].Case)
	}
	return s
}

// Run decides the run.
func (s Script) Run() outcome.Run {
	ledger := outcome.NewLedger(s.Terms, s.Target)
	for _, trial := range s.Trials {
		ledger.Enter(trial)
	}
	return ledger.Close(s.Terms.Suite.Cases, s.Err)
}
