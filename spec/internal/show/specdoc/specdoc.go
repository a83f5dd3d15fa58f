// Package specdoc puts rules and cases into plain words: all of them as SPEC.md,
// and one at a time for `conformance explain`.
package specdoc

//go:generate go test . -ginkgo.focus stale -update

import (
	_ "embed" // for the template
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"text/template"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/rule"
	"github.com/nodionbot/conformance/spec/internal/show/report"
)

//go:embed spec.md.tmpl
var layout string

// Document writes SPEC.md from the catalogue and the built-in cases. mutantCounts
// is a JSON object that gives, for a rule's id, how many wrong fetchers its cases catch.
func Document(mutantCounts []byte) (string, error) {
	var mutants map[string]int
	if err := json.Unmarshal(mutantCounts, &mutants); err != nil {
		return "", fmt.Errorf("reading the counts of mutants: %w", err)
	}
	var chapters []chapter
	shown := map[string]bool{}
	for _, p := range slices.Concat(rule.Profiles(), rule.Samples()) {
		suite, err := scenario.Query{Policy: &p.Policy}.Select()
		if err != nil {
			return "", err
		}
		chapters = append(chapters, newChapter(suite, shown))
	}

	page, err := template.New("SPEC.md").Funcs(template.FuncMap{
		"story": Story, "grade": Grade, "count": report.Plural, "link": link,
		"cite": cite, "sample": rule.SampleText, "lower": strings.ToLower,
		"links": func(rules []rule.Rule) string {
			return series(each(rules, func(r rule.Rule) string { return link(r.ID) }), "and")
		},
		"gradeIn": func(p rule.Profile, id string) string {
			if r, has := p.Find(id); has {
				return Grade(r)
			}
			return ""
		},
	}).Parse(layout)
	if err != nil {
		return "", err
	}
	var out strings.Builder
	err = page.Execute(&out, map[string]any{
		"Chapters": chapters, "Profiles": rule.Profiles(), "Rules": rule.All(),
		"Samples": rule.Samples(), "Terms": rule.Terms(rule.Default().Policy),
		"Mutants": mutants, "Open": rule.OpenPoints(),
	})
	return out.String(), err
}

// link points at a rule's heading, whose anchor is its id without the dot.
func link(id string) string {
	return fmt.Sprintf("[%s](#%s)", id, strings.ReplaceAll(id, ".", ""))
}
