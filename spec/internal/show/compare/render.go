package compare

import (
	"fmt"
	"io"
	"regexp"
	"strings"
	"text/tabwriter"

	"github.com/nodionbot/conformance/spec/internal/judge/outcome"
	"github.com/nodionbot/conformance/spec/internal/show/report"
)

// Text writes the comparison for a terminal.
func Text(w io.Writer, c *Comparison) error {
	var out strings.Builder
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	for _, row := range c.table(report.Plain, Cell.String) {
		fmt.Fprintln(table, strings.Join(row, "\t"))
	}
	_ = table.Flush() // a strings.Builder cannot fail
	fmt.Fprintf(&out, "\n%s\n", strings.ReplaceAll(legend, ". ", ".\n"))
	for _, column := range c.Columns {
		fmt.Fprintln(&out, report.Plain(column.File+": "+column.About()))
	}
	c.writeLists(lister{&out, report.Plain, "\n%s\n", "  %s\n", "      %s\n"})
	_, err := io.WriteString(w, out.String())
	return err
}

// Markdown writes the comparison as GitHub and GitLab read it.
func Markdown(w io.Writer, c *Comparison) error {
	var out strings.Builder
	for i, row := range c.table(escapeMarkdown, markdownCell) {
		fmt.Fprintf(&out, "| %s |\n", strings.Join(row, " | "))
		if i == 0 {
			fmt.Fprintf(&out, "|%s\n", strings.Repeat("---|", len(row)))
		}
	}
	fmt.Fprintf(&out, "\n%s\n\n", legend)
	for _, column := range c.Columns {
		fmt.Fprintf(&out, "- **%s**: %s\n", escapeMarkdown(column.Label), escapeMarkdown(column.About()))
	}
	c.writeLists(lister{&out, escapeMarkdown, "\n### %s\n\n", "- %s\n", "  - %s\n"})
	_, err := io.WriteString(w, out.String())
	return err
}

func markdownCell(cell Cell) string {
	if cell.Status == outcome.Failed {
		return "**" + cell.Score() + "**" + cell.Rest()
	}
	return cell.String()
}

// markdownSyntax has the colons that could make an emoji or a link.
var markdownSyntax = regexp.MustCompile("[\\\\`*_\\[\\]<>|&~#$@]|:\\b|:/")

func escapeMarkdown(text string) string {
	return markdownSyntax.ReplaceAllString(report.Plain(text), `\$0`)
}

// table gives a row of headings, one for each rule, and one of totals.
func (c *Comparison) table(escape func(string) string, format func(Cell) string) [][]string {
	head, foot := []string{"rule", "level"}, []string{"all cases", ""}
	for _, column := range c.Columns {
		head, foot = append(head, escape(column.Label)), append(foot, format(column.Total))
	}
	table := [][]string{head}
	for _, group := range c.Groups {
		for _, row := range group.Rows {
			line := []string{escape(row.ID), escape(row.Level)}
			for _, cell := range row.Cells {
				line = append(line, format(cell))
			}
			table = append(table, line)
		}
	}
	return append(table, foot)
}

// A lister writes lists as text or Markdown, with a format each for a heading, an item, and a line under an item.
type lister struct {
	out                   *strings.Builder
	escape                func(string) string
	heading, item, detail string
}

func (l lister) line(kind, format string, args ...any) {
	fmt.Fprintf(l.out, kind, l.escape(fmt.Sprintf(format, args...)))
}

func (c *Comparison) writeLists(l lister) {
	if c.Behaviour != nil {
		c.writeBehaviour(l)
	}
	for _, section := range c.Sections() {
		l.line(l.heading, "%s (%d)", section.Title, len(section.Changes))
		for _, change := range section.Changes {
			fmt.Fprintf(l.out, l.item, l.escape(change.ID)+": "+l.escape(strings.Join(change.Rules, ", ")))
		}
	}
	if conclusion := c.Conclusion(); conclusion != "" {
		l.line("\n%s\n", "%s", conclusion)
	}
}

func (c *Comparison) writeBehaviour(l lister) {
	b := c.Behaviour
	sides := func(did [2]string) {
		for side, column := range c.Columns {
			l.line(l.detail, "%s: %s", column.Label, did[side])
		}
	}
	for _, kind := range b.Kinds {
		l.line(l.heading, "%s (%d)", kind.Title, len(kind.Differences))
		for _, d := range kind.Differences {
			l.line(l.item, "%s, %s", d.Case, d.Where)
			sides(d.Did)
		}
	}
	if len(b.Headers) > 0 {
		l.line(l.heading, "Other request headers (%d)", len(b.Headers))
	}
	for _, h := range b.Headers {
		l.line(l.item, "%s, in %s such as %s", h.Name, report.Plural(h.Cases, "case"), h.Case)
		sides(h.Did)
	}
	if len(b.Points) > 0 {
		l.line(l.heading, "Open points, as %s and %s answer them", c.Columns[0].Label, c.Columns[1].Label)
	}
	for _, p := range b.Points {
		note := map[bool]string{true: " (they differ)"}[p.Differs()]
		l.line(l.item, "%-3s  %-3s  %s: %s%s", p.Answers[0], p.Answers[1], p.Rule, strings.ReplaceAll(p.Question, "`", `"`), note)
	}
	fmt.Fprintf(l.out, "\n%s\n", b.Totals())
}
