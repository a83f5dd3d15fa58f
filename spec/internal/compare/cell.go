package compare

import (
	"fmt"

	"github.com/nodionbot/conformance/spec/internal/report"
	"github.com/nodionbot/conformance/spec/internal/rule"
	"github.com/nodionbot/conformance/spec/internal/runner"
)

// A Cell counts the cases of one rule in one report.
type Cell struct{ Kept, Must, Should, Skipped int }

func (c Cell) with(judged report.Case, broken bool) Cell {
	switch {
	case judged.Status == runner.Skipped:
		c.Skipped++
	case !broken:
		c.Kept++
	case judged.Level == rule.Should:
		c.Should++
	default:
		c.Must++
	}
	return c
}

// Status is the worst of the cases, by their levels.
func (c Cell) Status() runner.Status {
	return report.Counts{Passed: c.Kept, Failed: c.Must, Warned: c.Should, Skipped: c.Skipped}.Worst()
}

const legend = "A cell gives the cases passed, out of those judged. \"failed\" is a broken MUST, and \"warned\" a broken SHOULD. " +
	"\"+N skipped\" could not be judged, and \"-\" was not run."

func (c Cell) String() string {
	judged := c.Kept + c.Must + c.Should
	switch {
	case c == Cell{}:
		return "-"
	case judged == 0:
		return string(runner.Skipped)
	case c.Skipped > 0:
		return fmt.Sprintf("%s %d/%d +%d skipped", c.Status(), c.Kept, judged, c.Skipped)
	}
	return fmt.Sprintf("%s %d/%d", c.Status(), c.Kept, judged)
}
