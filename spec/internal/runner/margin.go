package runner

import (
	"slices"
	"time"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
)

// A case may probe one second before a window ends, and under --clock a program that sleeps
// in its calls uses that second up. Its failure must then repeat further from the edge.

// widestMargin is under a tenth of the shortest built-in window.
const widestMargin = 29 * time.Second

// offEdge is how far a wait misses a round time, from -2 to 2 seconds.
func offEdge(wait time.Duration) time.Duration { return wait - wait.Round(5*time.Second) }

// probesBeforeEdge leaves out gaps: those are judged by the log, which follows the program's clock.
func probesBeforeEdge(c *scenario.Case) bool {
	return c.LongestMinGap() == 0 && slices.ContainsFunc(c.Steps, func(s scenario.Step) bool { return offEdge(s.Wait) < 0 })
}

// widened stretches each second by which a wait misses a round time to the margin.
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
