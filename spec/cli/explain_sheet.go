package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/nodionbot/conformance/spec/internal/cases/generate"
	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/rule"
	"github.com/nodionbot/conformance/spec/internal/show/report"
	"github.com/nodionbot/conformance/spec/internal/show/specdoc"
)

// A sheet is the text about one rule or case.
type sheet struct{ strings.Builder }

func (s *sheet) field(name string, values ...string) {
	if value := strings.Join(values, ", "); value != "" {
		fmt.Fprintf(s, "  %-9s %s\n", name, report.Plain(value))
	}
}

func (s *sheet) block(heading, text string) {
	fmt.Fprintf(s, "\n%s\n\n%s\n", report.Plain(heading), specdoc.Indent(specdoc.Lines(strings.TrimRight(text, "\n")), 2))
}

func (s *sheet) rule(e specdoc.Entry) {
	fmt.Fprintf(s, "%s (%s): %s\n", e.ID, specdoc.Grade(e.Rule), e.Statement)
	s.field("should", e.Soft)
	s.field("source", e.Source)
	s.field("untested", e.Untested)
	s.field("profiles", profilesWith(func(p rule.Profile) bool {
		_, has := p.Find(e.ID)
		return has
	})...)
	for _, point := range e.Open {
		s.field("open", point.Question+" The reference: "+point.Reference)
	}
	if e.Example == nil {
		return
	}
	s.block("Example, "+e.Example.ID+": "+e.Example.Title, specdoc.Story(e.Example))
	var tables []string
	for _, c := range e.Cases {
		tables = append(tables, c.Table)
	}
	s.block("Cases", strings.Join(slices.Compact(tables), "\n"))
}

func (s *sheet) scenario(c *scenario.Case, suite scenario.Suite) {
	fmt.Fprintf(s, "%s (%s): %s\n", c.ID, c.Level(suite.Profile), report.Plain(c.Title))
	if c.Class == scenario.Generated {
		s.block("As a scenario file, which the model judges", generate.YAML(c))
		return
	}
	for _, id := range c.Rules {
		r, _ := suite.Profile.Find(id)
		s.field("rule", id+": "+r.Statement)
		if c.Soft {
			s.field("should", r.Soft)
		}
	}
	switch c.Class {
	case scenario.Model:
		s.field("judges", "the transcripts of all other cases of a run")
		return
	case scenario.Varied:
		s.field("varies", c.Parent.ID)
		s.block("As that case is written at "+c.Position.String(), c.YAML)
		return
	}
	s.field("source", c.Source)
	s.field("profiles", profilesWith(c.In)...)
	var needs, rows []string
	for _, need := range c.Needs {
		needs = append(needs, string(need))
	}
	for _, row := range suite.Cases {
		if row.Table == c.Table && row != c {
			rows = append(rows, row.ID)
		}
	}
	s.field("needs", needs...)
	s.field("see also", rows...)
	s.block("What happens (a bare path is on http://site.test)", specdoc.Story(c))
	s.block("As written at "+c.Position.String(), c.YAML)
}
