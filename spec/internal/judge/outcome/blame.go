package outcome

import (
	"slices"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/judge/finding"
	"github.com/nodionbot/conformance/spec/internal/rule"
)

// One bug should be reported once, so the blame for a finding can move in two ways: to an earlier wrong event of
// the same history, or to a rule that written cases have shown to be broken. The rule that loses the blame then
// counts as not judged in that case.

// blame returns the findings of a play that count against its case. For each rule that loses the blame, it
// records in explained the rule that takes it.
func (l *Ledger) blame(play *Play, explained map[string]string) (counted []Finding) {
	c := play.Case
	for i, f := range play.Findings {
		if f.ByModel && !l.countsAgainst(play, f) {
			continue
		}
		blamed := f
		if !f.ByModel {
			blamed = earliestCause(c, play.Findings, i)
		}
		if c.Class != scenario.Written {
			blamed = l.toShownSuspect(blamed)
		}
		for _, id := range f.Rules {
			if !slices.Contains(blamed.Rules, id) {
				explained[id] = blamed.Rules[0]
			}
		}
		if c.Modelled && c.Level(l.terms.Suite.Profile) == rule.Should {
			blamed.Level = rule.Should
		}
		counted = withFinding(counted, Finding{blamed, play})
	}
	return counted
}

// countsAgainst reports whether one of the model's findings fails the case in which
// it was made. Any other is left to the model's case for its rule.
func (l *Ledger) countsAgainst(play *Play, f finding.Finding) bool {
	ownChecksFailed := slices.ContainsFunc(play.Findings, func(other finding.Finding) bool { return !other.ByModel })
	return slices.Contains(play.Case.Rules, f.Rules[0]) && !l.terms.skips(f.Rules[0]) && !ownChecksFailed
}

// withFinding adds a finding, unless it is there already as the cause of another, or from another play.
func withFinding(findings []Finding, f Finding) []Finding {
	if slices.ContainsFunc(findings, func(g Finding) bool { return g.Step == f.Step && g.Call == f.Call && g.Expected == f.Expected }) {
		return findings
	}
	return append(findings, f)
}

// earliestCause returns the earlier finding that explains findings[at], a failed check of the case. If none
// does, it returns that finding itself.
func earliestCause(c *scenario.Case, findings []finding.Finding, at int) finding.Finding {
	failed := findings[at]
	for _, earlier := range findings {
		if finding.Compare(earlier, failed) > 0 || failed.Kind == finding.Fact {
			break
		}
		if failed.Level == rule.Must && earlier.Level != rule.Must {
			continue // blaming a SHOULD would turn a failure into a warning
		}
		if isFailedGiven(c, earlier) && !isFailedGiven(c, failed) || earlier.Kind == finding.Misread && followsMisread(failed, findings) {
			return earlier
		}
	}
	return failed
}

func isFailedGiven(c *scenario.Case, f finding.Finding) bool {
	return !f.ByModel && len(f.Rules) == 1 && slices.Contains(c.Given, f.Rules[0])
}

// followsMisread reports whether a check of a time window may have failed only because the target read
// robots.txt at another time than the case assumed. The model follows the target's actual reads, so that is so
// if it finds nothing else wrong in the check's step.
func followsMisread(failed finding.Finding, findings []finding.Finding) bool {
	aboutWindow := slices.ContainsFunc(failed.Rules, func(id string) bool {
		family := rule.Rule{ID: id}.Family()
		return family == "cache" || family == "outage"
	})
	return aboutWindow && failed.Kind != finding.Content && !slices.ContainsFunc(findings, func(f finding.Finding) bool {
		return f.ByModel && f.Step == failed.Step && (f.Kind != finding.Misread || slices.ContainsFunc(failed.Rules, f.Names))
	})
}

// toShownSuspect moves the blame to one of the finding's suspects that written cases have shown to be broken. It
// does not if they have shown that of the finding's own rules too.
func (l *Ledger) toShownSuspect(f finding.Finding) finding.Finding {
	isShown := func(id string) bool { return l.shownBroken[id] }
	if slices.ContainsFunc(f.Rules, isShown) {
		return f
	}
	return f.PassedTo(isShown)
}
