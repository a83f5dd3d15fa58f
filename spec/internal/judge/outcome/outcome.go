// Package outcome decides. From what was found in the plays of a run it gives each
// case one outcome for each of its rules, each rule its outcome, and the run its
// verdict. Blame and known failures are settled here, and nowhere else.
//
// Start reading at [Ledger].
package outcome

import (
	"cmp"
	"slices"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/rule"
)

// An Outcome is what became of one rule, in one case or in a whole run.
type Outcome struct {
	Rule  string
	State State
	// Level is that of the clause which is broken. Known is set if the known-failing file excuses that.
	Level rule.Level
	Known bool
	// Why is set if the rule was not judged.
	Why Why
}

// A State is one of the three answers to "did the rule hold?".
type State int

// The states. Held needs evidence that the rule was put to the test.
const (
	NotJudged State = iota
	Held
	Broken
)

// A Status is what an outcome means for a run.
type Status string

const (
	// Passed means that the rule held.
	Passed Status = "passed"
	// Failed means a broken MUST, or a broken SHOULD in a strict run.
	Failed Status = "failed"
	// Warned means a broken SHOULD, or a known failure.
	Warned Status = "warned"
	// Skipped means that the rule was not judged.
	Skipped Status = "skipped"
)

// Status gives the outcome's status in a run that is strict, or is not.
func (o Outcome) Status(strict bool) Status {
	switch {
	case o.State == NotJudged:
		return Skipped
	case o.State == Held:
		return Passed
	case o.Known || o.Level == rule.Should && !strict:
		return Warned
	}
	return Failed
}

// State gives the state behind a status, as a stored report has it.
func (s Status) State() State {
	return map[Status]State{Passed: Held, Failed: Broken, Warned: Broken, Skipped: NotJudged}[s]
}

// Gravest gives the outcome that speaks for several: broken before held before not
// judged, new before known, and MUST before SHOULD. Of equals it gives the first.
func Gravest(outcomes ...Outcome) Outcome {
	if len(outcomes) == 0 {
		return Outcome{}
	}
	return slices.MaxFunc(outcomes, func(a, b Outcome) int {
		if a.State != Broken || b.State != Broken {
			return cmp.Compare(a.State, b.State)
		}
		return cmp.Or(first(a.Known, b.Known), first(a.Level == rule.Should, b.Level == rule.Should))
	})
}

// Why says why something was not judged.
type Why struct {
	Reason Reason
	// Missing is what the target lacks, where the reason is Lacking.
	Missing []scenario.Need
	// Detail is a sentence for people. It may quote the target.
	Detail string
	// Log is the last output of a target that hung. It is for the terminal alone.
	Log string
}

// A Reason is a kind of cause for which something was not judged. It is stored in reports.
type Reason string

const (
	// Lacking means that the target lacks a capability.
	Lacking Reason = "lacking"
	// LeftOut means that --skip names the case.
	LeftOut Reason = "left_out"
	// NotForCrawlers means that the case makes no sense under --crawl.
	NotForCrawlers Reason = "not_for_crawlers"
	// NotPromised means that a user's case names a rule which the profile lacks.
	NotPromised Reason = "not_promised"
	// Hung means that the target gave no answer in time.
	Hung Reason = "hung"
	// InDoubt means that the case's timing could prove neither a pass nor a failure.
	InDoubt Reason = "in_doubt"
	// Untested means that nothing which happened put the rule to the test.
	Untested Reason = "untested"
	// Explained means that a check of the rule failed, but another broken rule accounts for that.
	Explained Reason = "explained"
	// NotPublic means that the case cannot be played under --domain, as when it needs another port.
	NotPublic Reason = "not_public"
	// TooLong means that the case would take longer than --wait.
	TooLong Reason = "too_long"
	// OverBudget means that --budget had no calls for the case.
	OverBudget Reason = "over_budget"
	// Unavailable means that a hosted API's own error, or its quota, spoiled the case.
	Unavailable Reason = "unavailable"
	// Stranger means that requests of an unknown client spoiled the case.
	Stranger Reason = "stranger"
	// Retold means that the case is about a page's text, which the target gives in other words.
	Retold Reason = "retold"
	// Unplayed means that the run ended before the case was played.
	Unplayed Reason = "unplayed"
)

// mayHideFailure reports whether the case was meant to be judged and was not, as after a hang. It might have
// shown a failure that no other case does, so the others are not enough for a pass.
func (w Why) mayHideFailure() bool {
	return slices.Contains([]Reason{NotPromised, Hung, InDoubt, Unavailable, Stranger, Unplayed}, w.Reason)
}
