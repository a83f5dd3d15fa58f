package compare

import (
	"cmp"
	"fmt"

	"github.com/nodionbot/conformance/spec/internal/judge/outcome"
	"github.com/nodionbot/conformance/spec/internal/rule"
	"github.com/nodionbot/conformance/spec/internal/show/report"
)

// A Cell counts the cases of one rule in one report.
type Cell struct {
	// Status is the rule's outcome. Like Failed and Warned, it goes by the level of
	// what is broken, so --strict and --known-failing change nothing.
	Status outcome.Status
	report.Counts
	// Broken holds the cases that break the rule, and Others the rest.
	Broken, Others []Entry
}

// An Entry is a case, with its status where it is listed.
type Entry struct {
	report.Case
	Mark outcome.Status
}

// byLevel returns the worst status that the outcomes would have without --strict and --known-failing.
func byLevel(outcomes ...report.Outcome) outcome.Status {
	plain := make([]outcome.Outcome, len(outcomes))
	for i, o := range outcomes {
		plain[i] = outcome.Outcome{State: o.Status.State(), Level: o.Level}
	}
	return outcome.Gravest(plain...).Status(false)
}

func (c Cell) with(judged report.Case, mark outcome.Status) Cell {
	if mark.State() == outcome.Broken {
		c.Broken = append(c.Broken, Entry{judged, mark})
	} else {
		c.Others = append(c.Others, Entry{judged, mark})
	}
	c.Add(mark, false)
	return c
}

// settled gives the cell its status. state is what the report says of the rule as a whole.
func (c Cell) settled(state outcome.State) Cell {
	whole := outcome.Outcome{State: state, Level: rule.Should}
	if c.Failed > 0 {
		whole.Level = rule.Must
	}
	c.Status = whole.Status(false)
	return c
}

const legend = `A cell gives the rule's outcome, and how many of the judged cases have it. ` +
	`"failed" is a broken MUST, and "warned" a broken SHOULD. "skipped" could not be judged, and "-" was not run.`

// Score leaves out the skipped cases.
func (c Cell) Score() string {
	if c.Status.State() == outcome.NotJudged {
		return cmp.Or(string(c.Status), "-")
	}
	return fmt.Sprintf("%s %d/%d", c.Status, cmp.Or(c.Failed, c.Warned, c.Passed), c.Judged())
}

// Rest counts what Score leaves out.
func (c Cell) Rest() string {
	if c.Skipped == 0 || c.Status == outcome.Skipped {
		return ""
	}
	return fmt.Sprintf(" +%d skipped", c.Skipped)
}

func (c Cell) String() string { return c.Score() + c.Rest() }
