package render

import (
	_ "embed"
	"encoding/base64"
	"html"
	"html/template"
	"io"
	"strings"
	"sync"

	"github.com/nodionbot/conformance/internal/pagestyle"
	"github.com/nodionbot/conformance/reference/internal/owner/audit"
	"github.com/nodionbot/conformance/reference/internal/owner/crawler"
	"github.com/nodionbot/conformance/reference/internal/terminal"
)

var (
	//go:embed report.html
	pageSource string
	//go:embed report.css
	ownCSS string
)

var page = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("report").Funcs(helpers).Parse(pageSource))
})

var helpers = template.FuncMap{
	"verdict": verdict, "facts": facts, "access": access, "reason": reason, "line": line, "binding": binding,
	"who": who, "edit": edit, "sides": sides, "diffLines": diffLines, "verbatim": verbatim, "copiesExactly": copiesExactly, "download": download,
	"css":     func() template.CSS { return template.CSS(pagestyle.CSS + ownCSS) },
	"heading": func(p crawler.Purpose) heading { return headings[p] },
	"tone":    func(l audit.Level) string { return tones[l] },
	// Escaping keeps markup out, but not the characters that reorder text.
	"plain": terminal.Line,
}

type heading struct{ Title, About string }

var headings = map[crawler.Purpose]heading{
	crawler.Search:   {"Search", "They index your pages, to list and cite them."},
	crawler.Training: {"Training", "They collect pages to train models on."},
	crawler.User:     {"For a user", "They fetch a page when somebody asks."},
}

// tones are the shared style's classes.
var tones = map[audit.Level]string{audit.Error: "failed", audit.Warning: "warned", audit.Note: "skipped"}

// HTML writes r as one page that needs no network and runs no script.
func HTML(w io.Writer, r *audit.Report) error { return page().Execute(w, r) }

type diffLine struct{ Class, Text string }

func diffLines(diff string) []diffLine {
	var lines []diffLine
	for text := range strings.Lines(diff) {
		lines = append(lines, diffLine{map[byte]string{'+': "added", '-': "removed"}[text[0]], text})
	}
	return lines
}

// verbatim keeps the carriage returns that patch needs, which an HTML parser drops unless they are references.
func verbatim(text string) template.HTML {
	parts := strings.Split(text, "\r")
	for i, part := range parts {
		parts[i] = html.EscapeString(terminal.Text(part))
	}
	return template.HTML(strings.Join(parts, "&#13;"))
}

// copiesExactly reports whether the page can show text as it is.
func copiesExactly(text string) bool {
	text = strings.ReplaceAll(text, "\r", "")
	return terminal.Text(text) == text
}

// download returns a link to the exact bytes of text.
func download(text string) template.URL {
	return template.URL("data:application/octet-stream;base64," + base64.StdEncoding.EncodeToString([]byte(text)))
}
