package runner

import (
	"slices"
	"time"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
)

// A case may probe one second before a window ends. Under --clock, a program that sleeps during its
// calls can use up that second, and fail by no fault of its own. So such a failure counts only if it
// repeats with a wider margin.

// widestMargin is under a tenth of the shortest built-in window.
const widestMargin = 29 * time.Second

// offEdge is how far a wait misses a round time, from -2 to 2 seconds.
func offEdge(wait time.Duration) time.Duration { return wait - wait.Round(5*time.Second) }

// probesBeforeEdge reports whether a case has a wait that ends just before a window does. Cases about gaps do
// not count: they are judged by the log, which follows the program's clock.
func probesBeforeEdge(c *scenario.Case) bool {
	return c.LongestMinGap() == 0 && slices.ContainsFunc(c.Steps, func(s scenario.Step) bool { return offEdge(s.Wait) < 0 })
}

// widened returns the case with a wider margin around each window's end: "cache - 1s" becomes cache
// minus margin.
func widened(c *scenario.Case, margin time.Duration) *scenario.Case {
	if margin == time.Second {
		return c
	}
	wide := *c
	wide.Steps = slices.Clone(c.Steps)
	for i, step := range c.Steps {
		off := offEdge(step.Wait)
		wide.Steps[i].Wait = max(step.Wait-off+off/time.Second*margin, 0)
	}
	return &wide
}
