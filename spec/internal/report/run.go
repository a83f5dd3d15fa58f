// Package report turns the results of a run into text for people and files for tools.
package report

import (
	"errors"
	"time"

	"github.com/nodionbot/conformance/spec/internal/rule"
	"github.com/nodionbot/conformance/spec/internal/runner"
	"github.com/nodionbot/conformance/spec/internal/target"
)

// A Run is one target judged on one profile.
type Run struct {
	Target   target.Description
	Profile  rule.Profile
	Strict   bool
	Started  time.Time
	Duration time.Duration
	// Planned counts the chosen cases. Results has fewer when Err is set.
	Planned int
	Results []runner.Result
	// Err is what cut the run short.
	Err error
	// Command repeats the run when the choice of a case is added to it.
	Command string
}

// Count gives the number of results with a status.
func (r *Run) Count(status runner.Status) int {
	count := 0
	for _, result := range r.Results {
		if result.Status == status {
			count++
		}
	}
	return count
}

// NoVerdict says why the run proves nothing, or is nil.
func (r *Run) NoVerdict() error {
	if r.Err == nil && r.Count(runner.Skipped) == len(r.Results) {
		return errors.New("every case was skipped")
	}
	return r.Err
}
