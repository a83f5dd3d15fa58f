// Package report turns the verdicts of a run into text for people and files for
// tools. Every format is drawn from one [Report], which is also the JSON file.
package report

import (
	"time"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/rule"
	"github.com/nodionbot/conformance/spec/internal/runner"
	"github.com/nodionbot/conformance/spec/policy"
)

// A Report is one target judged on one profile. Its texts may quote the target.
// docs/reports.md describes the fields.
type Report struct {
	Version int     `json:"version"`
	Verdict Verdict `json:"verdict"`
	// Error says why there is no verdict.
	Error   string `json:"error,omitempty"`
	Target  Target `json:"target"`
	Profile string `json:"profile"`
	Token   string `json:"token"`
	// Policy is set for a run under a policy file. LeftOut holds the rules that it does not promise.
	Policy  *policy.Policy `json:"policy,omitempty"`
	LeftOut []string       `json:"left_out,omitempty"`
	Strict  bool           `json:"strict"`
	Harness string         `json:"harness"`
	Started time.Time      `json:"started"`
	Seconds float64        `json:"seconds"`
	Summary Summary        `json:"summary"`
	// Fixed holds the entries of the known-failing file that now pass.
	Fixed  []string `json:"fixed,omitempty"`
	Causes []Cause  `json:"faults,omitempty"`
	// Hints suggest flags that the run seems to have missed.
	Hints []string `json:"hints,omitempty"`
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

// A Verdict is what a whole run proves.
type Verdict string

// The verdicts, in the order of their exit codes.
const (
	Pass      Verdict = "passed"
	Fail      Verdict = "failed"
	NoVerdict Verdict = "none"
)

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
}

// A Rule has the worst status that its cases give it.
type Rule struct {
	ID        string        `json:"id"`
	Level     rule.Level    `json:"level"`
	Statement string        `json:"statement"`
	Status    runner.Status `json:"status"`
	Cases     Counts        `json:"cases"`
}

// A Case is the verdict on one case, with its evidence.
type Case struct {
	ID     string        `json:"id"`
	Title  string        `json:"title"`
	Rules  []string      `json:"rules"`
	Level  rule.Level    `json:"level"`
	Status runner.Status `json:"status"`
	// Class is empty for a written case.
	Class scenario.Class `json:"class,omitempty"`
	// Known marks a broken case that the known-failing file lists. It is Warned,
	// unless it hung.
	Known bool `json:"known,omitempty"`
	// Hung marks a case that is Skipped because the target hung in it.
	Hung bool `json:"hung,omitempty"`
	// Broken is the part of Rules that the mismatches count against.
	Broken  []string        `json:"broken,omitempty"`
	Missing []scenario.Need `json:"missing,omitempty"`
	// SkipReason is any other cause of a skip than Missing.
	SkipReason string     `json:"skip_reason,omitempty"`
	File       string     `json:"file"`
	Line       int        `json:"line"`
	Seconds    float64    `json:"seconds"`
	Rerun      string     `json:"rerun,omitempty"`
	Mismatches []Mismatch `json:"mismatches,omitempty"`
	Timeline   []Event    `json:"timeline,omitempty"`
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
