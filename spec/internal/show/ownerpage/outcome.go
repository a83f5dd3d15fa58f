package ownerpage

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/judge/outcome"
	"github.com/nodionbot/conformance/spec/internal/rule"
	"github.com/nodionbot/conformance/spec/internal/show/report"
)

// A Mark says whether a sentence held in a run.
type Mark struct {
	// Status is "held", "broken" or "unchecked".
	Status, Text string
}

// AddOutcomes marks each sentence with what a report shows of it. The report must be of the same policy.
func (p *Page) AddOutcomes(r *report.Report, profile rule.Profile) error {
	switch {
	case r.Summary.Judged() == 0:
		return errors.New("that run gave no verdict on any case")
	case !r.IsOf(profile):
		return fmt.Errorf("that run went by other promises than those of %s; run it again", profile)
	}
	m := marker{date: r.Started.UTC().Format("2 January 2006"), partial: r.Summary.Unchosen > 0, rules: map[string]report.Rule{}, unclocked: map[string]bool{}}
	p.Checked = fmt.Sprintf("The marks on this page come from a test of %s against made-up sites, on %s at %s UTC.",
		report.Plain(r.Target.String()), m.date, r.Started.UTC().Format("15:04"))
	if words := r.LabelWords(); words != nil {
		p.Checked += " Its labels: " + report.Plain(strings.Join(words, ", ")) + "."
	}
	for _, judged := range r.Rules {
		m.rules[judged.ID] = judged
	}
	for _, c := range r.Cases {
		for _, id := range c.Rules {
			m.unclocked[id] = m.unclocked[id] || slices.Contains(c.Missing, scenario.NeedClock)
		}
	}
	for _, section := range p.Sections {
		for _, promise := range section.Promises {
			for i, s := range promise.Sentences {
				promise.Sentences[i].Mark = m.mark(s)
			}
		}
	}
	return nil
}

// A marker holds what one report says of each rule.
type marker struct {
	date  string
	rules map[string]report.Rule
	// partial is set if not all cases were chosen. unclocked holds the rules with a case that lacked a clock.
	partial   bool
	unclocked map[string]bool
}

func (m marker) mark(s Sentence) *Mark {
	switch {
	case s.Untestable:
		return &Mark{"unchecked", "No test can show this."}
	case s.Rules == nil:
		return nil
	}
	var checks, broken int
	partial := m.partial
	for _, id := range s.Rules {
		judged := m.rules[id]
		checks, broken = checks+judged.Cases.Judged(), broken+judged.Cases.Failed+judged.Cases.Warned
		partial = partial || judged.Status != outcome.Passed || judged.Cases.Skipped > 0
	}
	switch own := s.Rules[0]; {
	case broken > 0:
		return &Mark{"broken", fmt.Sprintf("Did not hold on %s: %d of %s failed.", m.date, broken, report.Plural(checks, "check"))}
	case m.rules[own].Status != outcome.Passed, s.NamesTime && m.unclocked[own]:
		return &Mark{"unchecked", "Not checked."}
	case partial:
		return &Mark{"held", fmt.Sprintf("Held on %s in %s, but not every check was made.", m.date, report.Plural(checks, "check"))}
	}
	return &Mark{"held", fmt.Sprintf("Held on %s in %s.", m.date, report.Plural(checks, "check"))}
}
