package outcome

import (
	"slices"
	"time"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/judge/check"
	"github.com/nodionbot/conformance/spec/internal/judge/finding"
	"github.com/nodionbot/conformance/spec/internal/judge/model/ruling"
)

// A Trial is all that was seen of one case.
type Trial struct {
	Case *scenario.Case
	// Attempts holds each play. All but the last have had the findings removed that slow timing could explain.
	Attempts []check.Attempt
	// Why is set if the case was not played, or if its plays cannot show that a rule holds.
	Why      Why
	Duration time.Duration
}

// A Case is the outcomes of one case, with their evidence.
type Case struct {
	*scenario.Case
	// Outcomes has one for each of the case's rules, and for any other rule that takes the blame for it.
	Outcomes []Outcome
	// Findings are those behind the broken outcomes, the earliest first.
	Findings []Finding
	// Why is the trial's. KnownHang is set if it is a hang that the known-failing file lists.
	Why       Why
	KnownHang bool
	// Shown is the play that shows the first finding, or else the last. It is nil if there was none.
	Shown    *Play
	Duration time.Duration
}

// A Finding has the rules that take the blame for it, and the play in which it was made.
type Finding struct {
	finding.Finding
	In *Play
}

// A Play is one attempt at a case.
type Play struct {
	Case *scenario.Case
	check.Attempt
}

// Outcome is the gravest of the case's outcomes.
func (c Case) Outcome() Outcome { return Gravest(c.Outcomes...) }

// Broken lists the rules that the case shows to be broken, that of its first finding first.
func (c Case) Broken() (rules []string) {
	for _, f := range c.Findings {
		rules = ruling.Union(rules, f.Rules)
	}
	return rules
}

// decide gives a case its outcomes. explained maps the rule of a failed check to the rule
// that took the blame instead, and tested says which rules were put to the test.
func (c *Case) decide(explained map[string]string, tested func(ruleID string) bool) {
	for _, id := range ruling.Union(c.Rules, c.Broken()) {
		o := Outcome{Rule: id}
		for _, f := range c.Findings {
			if slices.Contains(f.Rules, id) {
				o = Gravest(o, Outcome{Rule: id, State: Broken, Level: f.Level})
			}
		}
		switch {
		case o.State == Broken:
		case c.Why.Reason != "":
			o.Why = c.Why
		case explained[id] != "":
			o.Why = Why{Reason: Explained, Detail: "Its check failed, but the breach of " + explained[id] + " can account for that."}
		case tested(id):
			o.State = Held
		default:
			o.Why = Why{Reason: Untested, Detail: "No case that was played could have shown it to be broken."}
		}
		c.Outcomes = append(c.Outcomes, o)
	}
	// A case that the model judges lists every rule that it might test, so drop those that it did not.
	if c.Modelled && c.Outcome().State != NotJudged {
		c.Outcomes = slices.DeleteFunc(c.Outcomes, func(o Outcome) bool { return o.Why.Reason == Untested })
	}
}
