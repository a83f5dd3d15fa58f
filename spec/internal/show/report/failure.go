package report

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/nodionbot/conformance/spec/internal/judge/outcome"
	"github.com/nodionbot/conformance/spec/internal/rule"
)

// Failure explains a failed or warned case: the rule, expected and actual, the
// timeline, and how to see it again. command is as in [Run].
func Failure(c outcome.Case, terms outcome.Terms, command string) string {
	return newCase(c, terms, command).explain(terms.Suite.Profile, false)
}

func (c Case) explain(profile rule.Profile, paint painter) string {
	var out strings.Builder
	field := func(name, value string) { fmt.Fprintf(&out, "  %-9s %s\n", name, Plain(value)) }
	fmt.Fprintf(&out, "%s %s (%s): %s\n", paint.as(c.Label(), strings.ToUpper(c.Label())), paint.bold(c.ID), c.Level, Plain(c.Title))
	for _, id := range c.Broken {
		field("rule", id+": "+c.statement(profile, id))
	}
	for _, m := range c.Mismatches {
		where := fmt.Sprint("line ", m.Line)
		if m.Case != "" {
			where = "in case " + m.Case
		}
		field("expected", fmt.Sprintf("%s (%s)", m.Expected, where))
		field("actual", m.Actual)
	}

	fmt.Fprintln(&out, "  timeline")
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	for _, event := range c.Timeline {
		mark := " "
		if event.Mismatched {
			mark = "!"
		}
		fmt.Fprintf(table, "  %s %s\t%s\t%s\n", mark, event.Clock(), event.Kind, Plain(event.Text))
		if event.Decision != "" && (event.Mismatched || event.Kind == Called && c.WentWrong(event.Step)) {
			fmt.Fprintf(table, "\t\t  decided by: %s\n", Plain(event.Decision))
		}
	}
	_ = table.Flush() // a strings.Builder cannot fail

	field("case", fmt.Sprintf("%s:%d", c.File, c.Line))
	field("rerun", c.Rerun)
	return out.String()
}

// statement returns a rule's wording, with its SHOULD clauses if the case may test one.
func (c Case) statement(profile rule.Profile, id string) string {
	r, _ := profile.Find(id)
	if c.Level == rule.Should && r.Soft != "" {
		return r.Statement + " " + r.Soft
	}
	return r.Statement
}
