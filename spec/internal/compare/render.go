package compare

import (
	_ "embed" // for the page's template
	"fmt"
	"io"
	"regexp"
	"strings"
	"text/tabwriter"

	"github.com/nodionbot/conformance/spec/internal/report"
	"github.com/nodionbot/conformance/spec/internal/runner"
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
	c.writeChanges(&out, report.Plain, "\n%s (%d)\n", "  %s: %s\n")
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
	c.writeChanges(&out, escapeMarkdown, "\n### %s (%d)\n\n", "- %s: %s\n")
	_, err := io.WriteString(w, out.String())
	return err
}

func markdownCell(cell Cell) string {
	if cell.Status() == runner.Failed {
		return "**" + cell.Score() + "**" + cell.Rest()
	}
	return cell.String()
}

var markdownSyntax = regexp.MustCompile("[\\\\`*_\\[\\]<>|&~#$@:]")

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

func (c *Comparison) writeChanges(w io.Writer, escape func(string) string, headingFormat, itemFormat string) {
	for _, section := range c.Changes.Sections() {
		fmt.Fprintf(w, headingFormat, section.Title, len(section.Changes))
		for _, change := range section.Changes {
			fmt.Fprintf(w, itemFormat, escape(change.ID), escape(strings.Join(change.Rules, ", ")))
		}
	}
	if conclusion := c.Conclusion(); conclusion != "" {
		fmt.Fprintf(w, "\n%s\n", escape(conclusion))
	}
}

//go:embed compare.html
var page string

// HTML writes the comparison as one page that needs no network.
func HTML(w io.Writer, c *Comparison) error {
	return report.Page(w, page, struct {
		*Comparison
		Legend string
	}{c, legend})
}
