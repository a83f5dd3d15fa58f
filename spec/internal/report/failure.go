package report

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/nodionbot/conformance/spec/internal/rule"
	"github.com/nodionbot/conformance/spec/internal/runner"
	"github.com/nodionbot/conformance/spec/internal/scenario"
)

// Failure explains a failed or warned case: the rule, expected and actual, the
// timeline, and how to see it again. command is as in [Run].
func Failure(result runner.Result, profile rule.Profile, command string) string {
	var out strings.Builder
	field := func(name, value string) { fmt.Fprintf(&out, "  %-9s %s\n", name, Plain(value)) }
	c := result.Case
	fmt.Fprintf(&out, "%s %s (%s): %s\n", strings.ToUpper(string(result.Status)), c.ID, result.Level, Plain(c.Title))
	for _, id := range result.Broken() {
		r, _ := profile.Find(id)
		statement := r.Statement
		if c.Soft {
			statement += " " + r.Soft
		}
		field("rule", id+": "+statement)
	}
	for _, m := range result.Mismatches {
		field("expected", fmt.Sprintf("%s (line %d)", m.Expected, m.Position.Line))
		field("actual", m.Actual)
	}

	fmt.Fprintln(&out, "  timeline")
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	for _, event := range Timeline(result) {
		mark := " "
		if event.Mismatched {
			mark = "!"
		}
		fmt.Fprintf(table, "  %s +%s\t%s\t%s\n", mark, scenario.FormatDuration(event.At), event.Kind, Plain(event.Text))
	}
	_ = table.Flush() // a strings.Builder cannot fail

	field("case", c.Position.String())
	field("rerun", command+" --case "+c.ID)
	return out.String()
}
