// Package compare sets the reports of several runs side by side. It goes by the
// rules that each case broke, so --strict and --known-failing change nothing.
package compare

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/nodionbot/conformance/spec/internal/judge/outcome"
	"github.com/nodionbot/conformance/spec/internal/rule"
	"github.com/nodionbot/conformance/spec/internal/show/report"
)

// An Input is a report and the file that it came from. Its text is untrusted.
type Input struct {
	File string
	*report.Report
}

// A Comparison is a matrix of rules by report and, for two reports of one
// profile, what changed from the first to the second.
type Comparison struct {
	Columns []Column
	Groups  []Group
	Changes *Changes
	// Behaviour is set by [Comparison.CompareBehaviour].
	Behaviour *Behaviour
}

// A Column is one report.
type Column struct {
	Input
	Label string
	// Total counts whole cases.
	Total Cell
}

// A Group holds the rows of one family.
type Group struct {
	Title string
	Rows  []Row
}

// A Row is one rule, with a cell for each column.
type Row struct {
	ID, Level, Statement string
	Cells                []Cell
}

// New compares the reports, in order.
func New(inputs []Input) *Comparison {
	c := &Comparison{}
	cells := make([]map[string]Cell, len(inputs))
	for i, label := range labels(inputs) {
		column := Column{Input: inputs[i], Label: label}
		column.Total, cells[i] = cellsOf(column.Report)
		c.Columns = append(c.Columns, column)
	}
	for _, row := range rows(inputs) {
		for i := range inputs {
			row.Cells = append(row.Cells, cells[i][row.ID])
		}
		title := "Other rules"
		if family, ok := rule.FindFamily(rule.Rule{ID: row.ID}.Family()); ok {
			title = family.Title
		}
		if len(c.Groups) == 0 || c.Groups[len(c.Groups)-1].Title != title {
			c.Groups = append(c.Groups, Group{Title: title})
		}
		group := &c.Groups[len(c.Groups)-1]
		group.Rows = append(group.Rows, row)
	}
	if len(inputs) == 2 && inputs[0].Profile == inputs[1].Profile {
		c.Changes = changes(inputs[0].Report, inputs[1].Report)
	}
	return c
}

// cellsOf gives the cell of all a report's cases, and that of each rule.
func cellsOf(r *report.Report) (total Cell, byRule map[string]Cell) {
	byRule = map[string]Cell{}
	gravest := outcome.NotJudged
	for _, c := range r.Cases {
		total, gravest = total.with(c, byLevel(c.Outcomes...)), max(gravest, c.Status.State())
		for _, o := range c.Outcomes {
			byRule[o.Rule] = byRule[o.Rule].with(c, byLevel(o))
		}
	}
	for _, judged := range r.Rules {
		byRule[judged.ID] = byRule[judged.ID].settled(judged.Status.State())
	}
	if len(r.Cases) > 0 {
		total = total.settled(gravest)
	}
	return total, byRule
}

// rows gives each rule of any report: in the catalogue's order, and then those
// that only another version of the harness knows.
func rows(inputs []Input) []Row {
	var order []string
	for _, r := range rule.All() {
		order = append(order, r.ID)
	}
	found := map[string]Row{}
	for _, in := range inputs {
		for _, r := range in.Rules {
			row, seen := found[r.ID]
			if !seen {
				row = Row{ID: r.ID, Level: string(r.Level), Statement: r.Statement}
				order = append(order, r.ID)
			} else if row.Level != string(r.Level) {
				row.Level = "varies"
			}
			found[r.ID] = row
		}
	}
	var all []Row
	for _, id := range order {
		if row, ok := found[id]; ok {
			all = append(all, row)
			delete(found, id)
		}
	}
	return all
}

// labels names the columns in the shortest way that tells them apart.
func labels(inputs []Input) []string {
	names := make([]string, len(inputs))
	for _, name := range []func(Input) string{
		func(in Input) string { return report.Target{Name: in.Target.Name}.String() },
		func(in Input) string { return in.Target.String() },
		func(in Input) string { return in.File },
	} {
		for i, in := range inputs {
			names[i] = name(in)
		}
		if len(slices.Compact(slices.Sorted(slices.Values(names)))) == len(names) {
			break
		}
	}
	return names
}

// About says what was run.
func (c Column) About() string {
	about := c.Target.String() + ", " + c.Promises()
	if c.Verdict == outcome.NoVerdict {
		about += ", NO VERDICT"
	}
	if words := c.LabelWords(); words != nil {
		about += ", " + strings.Join(words, ", ")
	}
	if c.Summary.Unchosen > 0 {
		about += ", " + report.Plural(c.Summary.Unchosen, "case") + " not chosen"
	}
	if c.Total.Skipped > 0 {
		about += ", " + report.Plural(c.Total.Skipped, "case") + " skipped"
	}
	return about
}

func (c Column) score() string {
	return fmt.Sprintf("%s passes %d of %s", c.Label, c.Total.Passed, report.Plural(c.Total.Judged(), "judged case"))
}

// Regressed reports whether the second of two reports is worse than the first.
func (c *Comparison) Regressed() bool {
	return c.Changes != nil && c.Changes.regressions() > 0
}

// Doubt says why the comparison gives no verdict, or is nil. A regression is a verdict.
func (c *Comparison) Doubt() error {
	if c.Regressed() {
		return nil
	}
	for _, column := range c.Columns {
		if column.Verdict == outcome.NoVerdict {
			cause, _, _ := strings.Cut(column.Error, "\n")
			return fmt.Errorf("the run in %s had none: %.300s", column.File, cause)
		}
	}
	switch {
	case len(c.Columns) != 2:
		return nil
	case c.Changes == nil:
		return errors.New("the two reports are of different profiles, so neither is a baseline for the other")
	case len(c.Changes.Missing) > 0:
		return fmt.Errorf("%s lacks %s that %s judged; run both with the same cases",
			c.Columns[1].File, report.Plural(len(c.Changes.Missing), "case"), c.Columns[0].File)
	}
	return nil
}

// Conclusion is the verdict in a line. A bare matrix has none.
func (c *Comparison) Conclusion() string {
	if c.Behaviour != nil {
		return c.verdict() + " " + c.Behaviour.Conclusion()
	}
	return c.verdict()
}

func (c *Comparison) verdict() string {
	switch doubt := c.Doubt(); {
	case doubt != nil:
		return "No verdict: " + doubt.Error() + "."
	case c.rivals():
		return c.Columns[0].score() + ", and " + c.Columns[1].score() + "."
	case c.Regressed():
		return report.Plural(c.Changes.regressions(), "case") + " regressed."
	case c.Changes != nil:
		return "Nothing regressed."
	}
	return ""
}
