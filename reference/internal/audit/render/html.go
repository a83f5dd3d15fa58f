package render

import (
	_ "embed"
	"html/template"
	"io"
	"strings"

	"github.com/nodionbot/conformance/reference/internal/audit"
	"github.com/nodionbot/conformance/reference/internal/terminal"
)

//go:embed report.html
var pageSource string

var page = template.Must(template.New("report").Funcs(template.FuncMap{
	"verdict": verdict, "facts": facts, "access": access, "reason": reason, "line": line, "binding": binding,
	"diffLines": diffLines,
	// Escaping keeps markup out, but not the characters that reorder text.
	"plain": terminal.Line,
}).Parse(pageSource))

// HTML writes r as one page that needs no network and runs no script.
func HTML(w io.Writer, r *audit.Report) error { return page.Execute(w, r) }

type diffLine struct{ Class, Text string }

func diffLines(diff string) []diffLine {
	var lines []diffLine
	for text := range strings.Lines(terminal.Text(diff)) {
		lines = append(lines, diffLine{map[byte]string{'+': "added", '-': "removed"}[text[0]], text})
	}
	return lines
}
