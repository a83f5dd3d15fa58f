package compare

import (
	"cmp"
	"fmt"

	"github.com/nodionbot/conformance/spec/internal/rule"
	"github.com/nodionbot/conformance/spec/internal/runner"
	"github.com/nodionbot/conformance/spec/internal/show/report"
)

// A Cell counts the cases of one rule in one report.
type Cell struct {
	// Failed and Warned go by the level of a broken case, whatever its status was.
	report.Counts
	// Broken holds the cases that break the rule, and Others the rest.
	Broken, Others []report.Case
}

func (c Cell) with(judged report.Case, broken bool) Cell {
	if broken {
		c.Broken = append(c.Broken, judged)
	} else {
		c.Others = append(c.Others, judged)
	}
	switch {
	case judged.Status == runner.Skipped:
		c.Skipped++
	case !broken:
		c.Passed++
	case judged.Level == rule.Should:
		c.Warned++
	default:
		c.Failed++
	}
	return c
}

const legend = `A cell gives the worst status, and how many of the judged cases have it. ` +
	`"failed" is a broken MUST, and "warned" a broken SHOULD. "+N skipped" could not be judged, and "-" was not run.`

// Score leaves out the skipped cases, unless there are no others.
func (c Cell) Score() string {
	switch judged := c.Judged(); {
	case judged > 0:
		return fmt.Sprintf("%s %d/%d", c.Worst(), cmp.Or(c.Failed, c.Warned, c.Passed), judged)
	case c.Skipped > 0:
		return string(runner.Skipped)
	}
	return "-"
}

// Rest counts what Score leaves out.
func (c Cell) Rest() string {
	if c.Skipped == 0 || c.Worst() == runner.Skipped {
		return ""
	}
	return fmt.Sprintf(" +%d skipped", c.Skipped)
}

func (c Cell) String() string { return c.Score() + c.Rest() }
