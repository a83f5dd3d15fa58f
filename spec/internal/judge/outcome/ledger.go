package outcome

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/drive/target"
	"github.com/nodionbot/conformance/spec/internal/judge/check"
	"github.com/nodionbot/conformance/spec/internal/judge/known"
)

// Terms say what a run is judged by.
type Terms struct {
	Suite scenario.Suite
	// Strict makes a broken SHOULD fail, and requires that the SHOULD rules are judged.
	Strict bool
	Known  known.List
	// Require holds capabilities without which there is no verdict.
	Require []scenario.Need
	// Partial drops the requirement that the chosen rules are judged.
	Partial bool
	// Skip names the cases, tables, rules and families that the user left out.
	Skip []string
	// Unreached holds the rules about time windows that --wait is too short to test.
	Unreached map[string]Why
}

// Demand adds requirements by their names: capabilities, or "none" to drop the default.
func (t *Terms) Demand(names []string) error {
	for _, name := range names {
		switch need := scenario.Need(strings.ToLower(strings.TrimSpace(name))); {
		case need == "none":
			t.Partial = true
		case slices.Contains(scenario.Needs, need):
			t.Require = append(t.Require, need)
		default:
			return fmt.Errorf("no capability is called %q; give none, or any of %v", name, scenario.Needs)
		}
	}
	return nil
}

func (t Terms) skips(ruleID string) bool { return slices.ContainsFunc(t.Skip, scenario.Covers(ruleID)) }

// A Ledger turns the trials of a run into outcomes. [Ledger.Enter] takes them in
// the order of the suite, and [Ledger.Close] gives the verdict.
type Ledger struct {
	terms  Terms
	target target.Description
	cases  map[*scenario.Case]Case
	// shownBroken holds the rules that written cases have shown to be broken.
	shownBroken map[string]bool
	// tested holds the rules that some play has put to the test, and breaches all that the model found.
	tested   map[string]bool
	breaches []Finding
}

// NewLedger starts the ledger of a run.
func NewLedger(terms Terms, t target.Description) *Ledger {
	return &Ledger{terms: terms, target: t, cases: map[*scenario.Case]Case{}, shownBroken: map[string]bool{}, tested: map[string]bool{}}
}

// Enter gives the outcomes of one case. Known failures are marked only when the ledger is closed.
func (l *Ledger) Enter(trial Trial) Case {
	c := Case{Case: trial.Case, Why: trial.Why, Duration: trial.Duration}
	if c.Class == scenario.Model {
		l.gather(&c)
	} else {
		l.weigh(&c, trial.Attempts)
	}
	if c.Findings != nil {
		c.Shown = c.Findings[0].In
	}
	l.cases[c.Case] = c
	return c
}

// weigh decides a case that was played.
func (l *Ledger) weigh(c *Case, attempts []check.Attempt) {
	explained := map[string]string{}
	for _, attempt := range attempts {
		c.Shown = &Play{c.Case, attempt}
		for _, f := range l.blame(c.Shown, explained) {
			c.Findings = withFinding(c.Findings, f)
		}
		for _, f := range attempt.Findings {
			if f.ByModel {
				l.breaches = append(l.breaches, Finding{f, c.Shown})
			}
		}
	}
	c.decide(explained, func(id string) bool {
		if c.Modelled {
			return c.Shown.Tested[id]
		}
		return !c.Shown.RobotsUnread || !l.isAboutRobots(id)
	})
	for _, o := range c.Outcomes {
		l.tested[o.Rule] = l.tested[o.Rule] || o.State != NotJudged
		l.shownBroken[o.Rule] = l.shownBroken[o.Rule] || o.State == Broken && c.Class == scenario.Written
	}
	if c.Why.Reason == "" {
		for id := range c.Shown.Tested {
			l.tested[id] = true
		}
	}
}

func (l *Ledger) isAboutRobots(ruleID string) bool {
	r, _ := l.terms.Suite.Profile.Find(ruleID)
	return r.Family() == "robots" || slices.ContainsFunc(r.BuildsOn, l.isAboutRobots)
}

// maxWitnesses is the most plays that a model case cites as evidence.
const maxWitnesses = 5

// gather decides a case of the model's, from what the model found of its rule in all plays.
func (l *Ledger) gather(c *Case) {
	id := c.Rules[0]
	for _, breach := range l.breaches {
		breach.Finding = l.toShownSuspect(breach.Finding)
		if breach.Rules[0] != id || c.Why.Reason == LeftOut {
			continue
		}
		if !slices.ContainsFunc(c.Findings, func(f Finding) bool { return f.In == breach.In && f.Level == breach.Level }) {
			c.Findings = append(c.Findings, breach)
		}
	}
	slices.SortStableFunc(c.Findings, func(a, b Finding) int { return cmp.Compare(a.Level, b.Level) }) // MUST before SHOULD
	c.Findings = c.Findings[:min(len(c.Findings), maxWitnesses)]
	if c.Why.Reason == "" {
		c.Why = l.lacking(id)
	}
	c.decide(nil, func(id string) bool { return l.tested[id] })
}

// lacking says what the target lacks for a rule to be judged at all, if anything.
func (l *Ledger) lacking(ruleID string) (why Why) {
	r, _ := l.terms.Suite.Profile.Find(ruleID)
	for _, name := range r.Needs {
		if need := scenario.Need(name); !l.target.Has(need) {
			why = Why{Reason: Lacking, Missing: append(why.Missing, need)}
		}
	}
	if why.Reason == "" {
		return l.terms.Unreached[ruleID]
	}
	return why
}
