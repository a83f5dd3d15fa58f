package outcome

import (
	"slices"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/drive/target"
	"github.com/nodionbot/conformance/spec/internal/rule"
)

// A Run is all that was decided of a run.
type Run struct {
	Terms
	Target  target.Description
	Verdict Verdict
	// Cases are the chosen ones that were reached, in order. Unplayed counts the others.
	Cases    []Case
	Unplayed int
	// Rules holds those that any of the chosen cases bears on, in reading order.
	Rules []Rule
	// Fixed holds the entries of the known-failing file that now pass.
	Fixed []string
	// Causes sorts the failures by the bugs that they seem to come from, the likeliest first.
	Causes []Cause
	// Obstacles are what keeps the run from passing, besides a broken rule.
	Obstacles Obstacles
}

// A Rule is the outcome of one rule in a whole run.
type Rule struct {
	Outcome
	// Chosen is false for a rule that the run was not asked about.
	Chosen bool
}

// A Verdict is what a whole run proves.
type Verdict string

// The verdicts, in the order of their exit codes.
const (
	Pass      Verdict = "passed"
	Fail      Verdict = "failed"
	NoVerdict Verdict = "none"
)

// Obstacles are the reasons for which a run proves less than was asked of it.
type Obstacles struct {
	// Err is what cut the run short.
	Err error
	// Cases are those that should have been judged and were not, such as one that hung.
	Cases []Case
	// Rules are the required ones that were not judged.
	Rules []Outcome
	// Required and Recorded are what the target lacks of Terms.Require, and of the known-failing file's capabilities.
	Required, Recorded []scenario.Need
	// NothingJudged is set if no case has any outcome but "not judged".
	NothingJudged bool
}

// Close gives the verdict on the chosen cases. err is what cut the run short, if anything did.
func (l *Ledger) Close(chosen []*scenario.Case, err error) Run {
	run := Run{Terms: l.terms, Target: l.target}
	run.Suite.Cases = chosen
	all := make([]Case, len(chosen))
	for i, c := range chosen {
		var entered bool
		if all[i], entered = l.cases[c]; !entered {
			all[i] = Case{Case: c, Why: Why{Reason: Unplayed, Detail: "The run ended before all its cases were played."}}
			all[i].decide(nil, nil)
		}
	}
	all = excuse(all, run.Known, run.Suite)
	run.Cases = slices.DeleteFunc(slices.Clone(all), func(c Case) bool { return c.Why.Reason == Unplayed })
	run.Unplayed, run.Rules = len(all)-len(run.Cases), l.rules(all)
	run.Fixed, run.Causes, run.Obstacles = run.fixed(), run.causes(), run.obstacles(all, err)
	run.Verdict = run.verdict()
	return run
}

// rules gives the outcome of each rule that the cases bear on.
func (l *Ledger) rules(cases []Case) (rules []Rule) {
	outcomes := map[string][]Outcome{}
	for _, c := range cases {
		for _, o := range c.Outcomes {
			if o.State == NotJudged && c.KnownHang {
				o.Why.Reason = LeftOut // a known hang does not block a verdict; the rule's other cases decide
			}
			outcomes[o.Rule] = append(outcomes[o.Rule], o)
		}
	}
	for _, r := range l.terms.Suite.Profile.Rules() {
		named := slices.ContainsFunc(l.terms.Suite.Rules, scenario.Covers(r.ID)) && r.Graded()
		if outcomes[r.ID] == nil && !named {
			continue
		}
		o := ofRule(r.ID, outcomes[r.ID], l.lacking(r.ID))
		rules = append(rules, Rule{o, o.State == Broken || (named || l.terms.Suite.Rules == nil) && !l.terms.skips(r.ID)})
	}
	return rules
}

// ofRule gives a rule's outcome from those of its cases. It is broken if any case
// shows that. It holds if one does, and nothing casts doubt on the others.
func ofRule(id string, outcomes []Outcome, lacking Why) Outcome {
	gravest := Gravest(outcomes...)
	doubted := slices.IndexFunc(outcomes, func(o Outcome) bool { return o.Why.mayHideFailure() })
	switch {
	case gravest.State == Broken:
		return gravest
	case lacking.Reason != "":
		return Outcome{Rule: id, Why: lacking}
	case doubted >= 0:
		return outcomes[doubted]
	case outcomes == nil:
		return Outcome{Rule: id, Why: Why{Reason: Untested, Detail: "No chosen case tests it."}}
	}
	return gravest
}

func (r Run) obstacles(cases []Case, err error) Obstacles {
	lacks := func(needs []scenario.Need) []scenario.Need {
		return slices.Compact(slices.DeleteFunc(slices.Sorted(slices.Values(needs)), r.Target.Has))
	}
	recorded, records := r.Known.Capabilities()
	o := Obstacles{
		Err: err, Required: lacks(r.Require), Recorded: lacks(recorded),
		Cases:         slices.DeleteFunc(slices.Clone(cases), func(c Case) bool { return !c.Why.mayHideFailure() || c.KnownHang }),
		NothingJudged: !slices.ContainsFunc(cases, func(c Case) bool { return c.Outcome().State != NotJudged }),
	}
	for _, judged := range r.Rules {
		level, _ := r.Suite.Profile.Level(judged.Rule)
		if judged.State == NotJudged && judged.Chosen && (level == rule.Must || r.Strict) && !r.Partial && !records {
			o.Rules = append(o.Rules, judged.Outcome)
		}
	}
	return o
}

// verdict fails a run with a broken rule, whatever else went unjudged. Otherwise any obstacle leaves no verdict.
func (r Run) verdict() Verdict {
	o := r.Obstacles
	switch {
	case r.Fixed != nil || slices.ContainsFunc(r.Cases, func(c Case) bool { return c.Outcome().Status(r.Strict) == Failed }):
		return Fail
	case o.Err != nil || o.NothingJudged || len(o.Cases)+len(o.Rules)+len(o.Required)+len(o.Recorded) > 0:
		return NoVerdict
	}
	return Pass
}
