// Package report turns the outcomes of a run into text for people and files for
// tools. It decides nothing. Every format is drawn from one [Report], which is also the JSON file.
package report

import (
	"slices"
	"time"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/judge/outcome"
	"github.com/nodionbot/conformance/spec/internal/rule"
	"github.com/nodionbot/conformance/spec/policy"
)

// A Report is one target judged on one profile. Its texts may quote the target.
// docs/ci.md describes the fields.
type Report struct {
	Version int             `json:"version"`
	Verdict outcome.Verdict `json:"verdict"`
	// Error says why there is no verdict, or what cut a failed run short.
	Error   string `json:"error,omitempty"`
	Target  Target `json:"target"`
	Profile string `json:"profile"`
	Token   string `json:"token"`
	// Policy is set for a run under a policy file. LeftOut holds the rules that it does not promise.
	Policy  *policy.Policy    `json:"policy,omitempty"`
	LeftOut []string          `json:"left_out,omitempty"`
	Strict  bool              `json:"strict"`
	Harness string            `json:"harness"`
	Labels  map[string]string `json:"labels,omitempty"`
	// Command repeats the run when the choice of a case is added to it.
	Command string    `json:"command,omitempty"`
	Started time.Time `json:"started"`
	Seconds float64   `json:"seconds"`
	Summary Summary   `json:"summary"`
	// NotJudged holds the ids of the chosen rules that could not be judged.
	NotJudged []string `json:"not_judged"`
	// Fixed holds the entries of the known-failing file that now pass.
	Fixed  []string `json:"fixed,omitempty"`
	Causes []Cause  `json:"faults,omitempty"`
	// Hints suggest flags that the run seems to have missed.
	Hints []string `json:"hints,omitempty"`
	// Clients is set under --domain.
	Clients []Client `json:"clients,omitempty"`
	// Sides says how the target answers the open points.
	Sides []Side `json:"open_points,omitempty"`
	Rules []Rule `json:"rules"`
	Cases []Case `json:"cases"`

	// judgedBy is zero in a report that was read from a file.
	judgedBy rule.Profile
}

// A Side is the target's answer to a question that the rules leave open.
type Side struct {
	ID       string `json:"id"`
	Rule     string `json:"rule"`
	Question string `json:"question"`
	Yes      bool   `json:"yes"`
}

// A Target is what the implementation said of itself.
type Target struct {
	Name    string `json:"name"`
	Version string `json:"version"`
}

// Counts counts cases by their status.
type Counts struct {
	Passed  int `json:"passed"`
	Failed  int `json:"failed"`
	Warned  int `json:"warned"`
	Skipped int `json:"skipped"`
	// Known is the part of Warned that the known-failing file lists.
	Known int `json:"known"`
}

// Summary accounts for every case of the profile.
type Summary struct {
	Counts
	// Unplayed cases were chosen, but the run ended before they did.
	Unplayed int `json:"unplayed"`
	Unchosen int `json:"unchosen"`
	// Hung is the part of Skipped in which the target hung.
	Hung int `json:"hung,omitempty"`
	// RulesHeld and RulesBroken count the chosen rules.
	RulesHeld   int `json:"rules_held"`
	RulesBroken int `json:"rules_broken"`
}

// A Rule is the outcome of one rule in the whole run.
type Rule struct {
	ID        string         `json:"id"`
	Level     rule.Level     `json:"level"`
	Statement string         `json:"statement"`
	Status    outcome.Status `json:"status"`
	Cases     Counts         `json:"cases"`
	// Known is set if only known failures break it.
	Known bool `json:"known,omitempty"`
	Skip
}

// Rule finds a rule by its id.
func (r *Report) Rule(id string) (Rule, bool) {
	if at := slices.IndexFunc(r.Rules, func(judged Rule) bool { return judged.ID == id }); at >= 0 {
		return r.Rules[at], true
	}
	return Rule{}, false
}

// A Skip says why a case or a rule was not judged.
type Skip struct {
	SkipCause outcome.Reason  `json:"skip_cause,omitempty"`
	Missing   []scenario.Need `json:"missing,omitempty"`
	// SkipReason words any other cause than Missing.
	SkipReason string `json:"skip_reason,omitempty"`
}

// An Outcome is what became of one rule in one case.
type Outcome struct {
	Rule   string         `json:"rule"`
	Status outcome.Status `json:"status"`
	// Level and Known are set where the rule is broken.
	Level rule.Level `json:"level,omitempty"`
	Known bool       `json:"known,omitempty"`
}

// A Case is the outcomes of one case, with its evidence.
type Case struct {
	ID     string         `json:"id"`
	Title  string         `json:"title"`
	Rules  []string       `json:"rules"`
	Level  rule.Level     `json:"level"`
	Status outcome.Status `json:"status"`
	// Class is empty for a written case.
	Class scenario.Class `json:"class,omitempty"`
	// Known marks a broken case that the known-failing file lists. It is Warned,
	// unless it hung.
	Known bool `json:"known,omitempty"`
	// Hung marks a case that is Skipped because the target hung in it.
	Hung bool `json:"hung,omitempty"`
	// Broken holds the rules that take the blame for the mismatches.
	Broken   []string  `json:"broken,omitempty"`
	Outcomes []Outcome `json:"outcomes"`
	Skip
	File       string     `json:"file"`
	Line       int        `json:"line"`
	Seconds    float64    `json:"seconds"`
	Rerun      string     `json:"rerun,omitempty"`
	Mismatches []Mismatch `json:"mismatches,omitempty"`
	Timeline   []Event    `json:"timeline,omitempty"`

	// log is what a target that hung had printed.
	log string
}

// A Mismatch is one check that did not hold.
type Mismatch struct {
	Rules    []string `json:"rules"`
	Line     int      `json:"line"`
	Expected string   `json:"expected"`
	Actual   string   `json:"actual"`
	// Case is set where another case's timeline shows the mismatch.
	Case string `json:"case,omitempty"`
}
