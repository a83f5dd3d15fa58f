package runner

import (
	"slices"
	"time"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/rule"
)

// A Status says how one case ended.
type Status string

const (
	// Passed means that every check held.
	Passed Status = "passed"
	// Failed means a broken MUST, or a broken SHOULD in a strict run.
	Failed Status = "failed"
	// Warned means a broken SHOULD.
	Warned Status = "warned"
	// Skipped means that the target lacks something that the case needs.
	Skipped Status = "skipped"
)

// A Verdict is the status of one case, with its evidence.
type Verdict struct {
	Case   *scenario.Case
	Level  rule.Level
	Status Status
	// Missing is what the target lacks for a skipped case. SkipReason gives any other cause.
	Missing    []scenario.Need
	SkipReason string
	// Hung marks a case that is Skipped because the target hung in it.
	Hung       bool
	Mismatches []Mismatch
	// Breaches are what the model found in the transcript. The model's own cases
	// report them, so they leave the status alone.
	Breaches []Mismatch
	// Witness is set for a broken case of the model's: the verdict that shows its first mismatch.
	Witness *Verdict
	// Transcript has long texts and long runs of requests cut short.
	Transcript Transcript
	Duration   time.Duration
}

// Broken lists the rules that the first failed step counts against, in the case's
// order. Later steps may have failed only because that one did.
func (r Verdict) Broken() []string {
	if r.Case.Class != scenario.Written && len(r.Mismatches) > 0 {
		return r.Mismatches[0].Rules // a Ledger may have turned the blame to a suspect
	}
	return slices.DeleteFunc(slices.Clone(r.Case.Rules), func(id string) bool {
		return len(r.Mismatches) == 0 || !slices.Contains(r.Mismatches[0].Rules, id)
	})
}

// A Mismatch is one check that did not hold. Actual may quote the target.
type Mismatch struct {
	// Step indexes the case's steps, or is Throughout.
	Step             int
	Position         scenario.Position
	Rules            []string
	Expected, Actual string
	// Suspects are other rules, a breach of which could have the same effect.
	Suspects []string
	// Soft marks a breach of a SHOULD that the model found.
	Soft bool
	// Requests holds the Index of each request to blame.
	Requests []int
	// Call is the number, from 1, of the step's call whose reply is to blame, or 0.
	Call int
	// Case is set in a case that the model adds: it is the id of the case whose
	// transcript shows the breach, and to which the fields above refer.
	Case string
}

// Throughout is the Step of a mismatch in a check over the whole case.
const Throughout = -1
