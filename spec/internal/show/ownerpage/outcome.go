package ownerpage

import (
	"errors"
	"fmt"
	"slices"

	"github.com/nodionbot/conformance/spec/internal/rule"
	"github.com/nodionbot/conformance/spec/internal/runner"
	"github.com/nodionbot/conformance/spec/internal/show/report"
)

// An Outcome says whether a promise held in a run, and when.
type Outcome struct {
	// Status is "held", "broken" or "unchecked".
	Status, Text string
}

// AddOutcomes marks each promise with what a report shows of it. The report must be of the same policy.
func (p *Page) AddOutcomes(r *report.Report, profile rule.Profile) error {
	switch {
	case r.Verdict == report.NoVerdict:
		return errors.New("that run gave no verdict")
	case !r.IsOf(profile):
		return fmt.Errorf("that run went by other promises than those of %s; run it again", profile)
	}
	date := r.Started.UTC().Format("2 January 2006")
	p.Checked = fmt.Sprintf("The marks on this page come from a test of %s against made-up sites, on %s at %s UTC.",
		report.Plain(r.Target.String()), date, r.Started.UTC().Format("15:04"))
	for _, section := range p.Sections {
		for i := range section.Promises {
			promise := &section.Promises[i]
			tested := slices.DeleteFunc(slices.Clone(promise.Rules), func(id string) bool {
				r, _ := profile.Find(id)
				return !r.Graded()
			})
			if len(tested) > 0 {
				promise.Outcome = outcomeOf(tested, r, date)
			}
		}
	}
	return nil
}

func outcomeOf(rules []string, r *report.Report, date string) *Outcome {
	among := func(ids []string) bool {
		return slices.ContainsFunc(ids, func(id string) bool { return slices.Contains(rules, id) })
	}
	var held, broken, skipped int
	for _, c := range r.Cases {
		switch {
		case !among(c.Rules):
		case among(c.Broken):
			broken++
		case c.Status == runner.Passed:
			held++
		default: // a case that broke another rule first shows nothing of these
			skipped++
		}
	}
	switch checks := report.Plural(held+broken, "check"); {
	case broken > 0:
		return &Outcome{"broken", fmt.Sprintf("Did not hold on %s: %d of %s failed.", date, broken, checks)}
	case held == 0:
		return &Outcome{"unchecked", "Not checked."}
	case skipped > 0 || r.Summary.Unchosen > 0:
		return &Outcome{"held", fmt.Sprintf("Held on %s in %s, but not every check was made.", date, checks)}
	default:
		return &Outcome{"held", fmt.Sprintf("Held on %s in %s.", date, checks)}
	}
}
