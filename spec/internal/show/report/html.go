package report

import (
	"crypto/sha256"
	_ "embed" // the page is one file, with its style and script inside
	"encoding/base64"
	"html/template"
	"io"
	"slices"
	"strings"

	"github.com/nodionbot/conformance/internal/pagestyle"
)

var (
	//go:embed html/page.html
	pageTemplate string
	//go:embed html/report.html
	reportTemplate string
	//go:embed html/evidence.css
	evidenceStyle string
	//go:embed html/report.css
	reportStyle string
	//go:embed html/filter.js
	filterScript string
)

// HTML writes the report as one page that needs no network.
func HTML(w io.Writer, r *Report) error {
	return Page{Content: reportTemplate, Style: reportStyle, Script: filterScript}.Write(w, htmlReport{r})
}

// A Page is the parts of an HTML page in the reports' style.
type Page struct {
	// Content defines the templates "title" and "main".
	Content       string
	Style, Script string
}

// Write writes the page as one file.
func (p Page) Write(w io.Writer, data any) error {
	hash := sha256.Sum256([]byte(p.Script))
	page, err := template.New("page").Funcs(template.FuncMap{
		"style":      func() template.CSS { return template.CSS(pagestyle.CSS + evidenceStyle + p.Style) },
		"script":     func() template.JS { return template.JS(p.Script) },
		"scriptHash": func() string { return base64.StdEncoding.EncodeToString(hash[:]) },
		"plain":      PlainLines,
		"plural":     Plural,
		"join":       strings.Join,
		"split":      strings.Split,
		"odd":        func(i int) bool { return i%2 == 1 },
	}).Parse(pageTemplate + p.Content)
	if err != nil {
		return err
	}
	return page.Execute(w, data)
}

type htmlReport struct{ *Report }

// Listed gives the cases, those that need attention first.
func (r htmlReport) Listed() []Case {
	order := []string{"failed", "warned", knownLabel, "skipped", "passed"}
	return slices.SortedStableFunc(slices.Values(r.Cases), func(a, b Case) int {
		return slices.Index(order, a.Label()) - slices.Index(order, b.Label())
	})
}

// Statement gives the words of a rule that a case broke.
func (r htmlReport) Statement(c Case, ruleID string) string { return c.statement(r.judgedBy, ruleID) }

// Breaking gives the ids of the cases that a cause's summary counts: all that break
// its rule, though some belong to another cause or are known.
func (r htmlReport) Breaking(cause Cause) []string {
	if cause.Rule == "" {
		return cause.Cases
	}
	return r.ids(func(c Case) bool { return slices.Contains(c.Broken, cause.Rule) })
}

// KnockOn gives the ids of a cause's cases that break only other rules than its own.
func (r htmlReport) KnockOn(cause Cause) []string {
	breaking := r.Breaking(cause)
	return slices.DeleteFunc(slices.Clone(cause.Cases), func(id string) bool { return slices.Contains(breaking, id) })
}

// Marks gives each outcome of a case as RULE:LABEL, for the page's script.
func (htmlReport) Marks(c Case) (marks []string) {
	for _, o := range c.Outcomes {
		marks = append(marks, o.Rule+":"+o.Label())
	}
	return marks
}

// Hung gives the ids of the cases in which the target hung.
func (r htmlReport) Hung() []string { return r.ids(func(c Case) bool { return c.Hung }) }

// Lacking gives the ids of the cases that were skipped for a gap.
func (r htmlReport) Lacking(g Gap) []string {
	return r.ids(func(c Case) bool { return slices.Contains(c.Missing, g.Need) })
}

func (r *Report) ids(fits func(Case) bool) (ids []string) {
	for _, c := range r.Cases {
		if fits(c) {
			ids = append(ids, c.ID)
		}
	}
	return ids
}

// FixedAdvice introduces the list of fixed entries.
func (htmlReport) FixedAdvice() string { return fixedAdvice }
