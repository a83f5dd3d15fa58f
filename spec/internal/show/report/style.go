package report

import (
	"io"
	"os"
	"runtime"
	"strings"
	"unicode/utf8"

	"golang.org/x/term"
)

// lineWidth is where prose is wrapped.
const lineWidth = 100

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

// A painter colours text, if it is true.
type painter bool

func painterFor(w io.Writer) painter {
	// Of the consoles of Windows, only Windows Terminal is sure to read escapes.
	capable := runtime.GOOS != "windows" || os.Getenv("WT_SESSION") != ""
	return painter(capable && isTerminal(w) && os.Getenv("NO_COLOR") == "")
}

var colours = map[string]string{"passed": "32", "failed": "1;31", "warned": "33", knownLabel: "35", "skipped": "1;36", "none": "1;33"}

// as gives text the colour of a label or a verdict.
func (p painter) as(label, text string) string { return p.escape(colours[label], text) }

func (p painter) bold(text string) string { return p.escape("1", text) }

func (p painter) escape(code, text string) string {
	if !p {
		return text
	}
	return "\x1b[" + code + "m" + text + "\x1b[0m"
}

// wrap fills indented lines with the words of text, made [Plain].
func wrap(indent, text string) string {
	var out strings.Builder
	column := 0
	for word := range strings.FieldsSeq(Plain(text)) {
		length := utf8.RuneCountInString(word)
		switch {
		case column == 0:
			out.WriteString(indent)
			column = len(indent)
		case column+1+length > lineWidth:
			out.WriteString("\n" + indent)
			column = len(indent)
		default:
			out.WriteString(" ")
			column++
		}
		out.WriteString(word)
		column += length
	}
	return out.String() + "\n"
}
