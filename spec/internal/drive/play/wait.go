package play

import (
	"time"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
)

// A drift corrects a case's waits for the time that nudges have added during calls. Without it, a wait of "cache
// - 1s" could end after the cache has expired.
type drift struct {
	// gained is how far the clock has moved during calls.
	gained time.Duration
	// owed is how much has been cut from waits to make up for that. The next ordinary wait adds it again.
	owed time.Duration
}

// wait gives the length of a step's wait. One that must stop short of an edge
// leaves out what calls have gained, and the next one makes up for that.
func (d *drift) wait(step scenario.Step) time.Duration {
	if !step.Short {
		length := step.Wait + d.owed
		d.owed = 0
		return length
	}
	spared := min(d.gained-d.owed, step.Wait)
	d.owed += spared
	return step.Wait - spared
}
