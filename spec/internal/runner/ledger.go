package runner

import (
	"slices"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
)

// A Ledger gathers the model's breaches from the cases of a run, for the model's
// own cases to report. It must be given the verdicts in the order of the suite.
type Ledger struct {
	runner *Runner
	played bool
	// broken holds the rules that written cases show to be broken.
	broken map[string]bool
	// witnesses are the verdicts in which the model found a breach.
	witnesses []Verdict
}

// NewLedger starts the ledger of a run.
func (r *Runner) NewLedger() *Ledger { return &Ledger{runner: r, broken: map[string]bool{}} }

// Enter takes in the verdict of a case that is not the model's, and gives it back with its blame settled.
func (l *Ledger) Enter(verdict Verdict) Verdict {
	l.played = l.played || verdict.Status != Skipped
	if verdict.Case.Class == scenario.Written {
		for _, id := range verdict.Broken() {
			l.broken[id] = true
		}
	} else {
		verdict.Mismatches = l.settle(verdict.Mismatches)
	}
	if verdict.Breaches != nil {
		l.witnesses = append(l.witnesses, verdict)
	}
	return verdict
}

// settle turns the blame to a rule that written cases show to be broken, where
// that explains a mismatch too. So one bug is not reported as several.
func (l *Ledger) settle(mismatches []Mismatch) []Mismatch {
	settled := slices.Clone(mismatches)
	isBroken := func(id string) bool { return l.broken[id] }
	for i, m := range settled {
		if at := slices.IndexFunc(m.Suspects, isBroken); at >= 0 && !slices.ContainsFunc(m.Rules, isBroken) {
			settled[i].Rules, settled[i].Suspects = m.Suspects[at:at+1], slices.Concat(m.Rules, m.Suspects)
		}
	}
	return settled
}

// maxWitnesses is how many transcripts a model's case points to.
const maxWitnesses = 5

// Judge gives the verdict of one of the model's cases, from all that was entered.
func (l *Ledger) Judge(c *scenario.Case) Verdict {
	r := l.runner
	verdict := Verdict{Case: c, Level: c.Level(r.options.Profile), Status: Skipped, SkipReason: r.whyLeftOut(c)}
	if verdict.SkipReason != "" {
		return verdict
	}
	for _, witness := range l.witnesses {
		breaches := l.settle(witness.Breaches)
		if i := slices.IndexFunc(breaches, func(m Mismatch) bool { return m.Rules[0] == c.Rules[0] }); i >= 0 {
			breaches[i].Case = witness.Case.ID
			verdict.Mismatches = append(verdict.Mismatches, breaches[i])
		}
	}
	switch {
	case verdict.Mismatches != nil:
		verdict.Mismatches = slices.Concat(
			slices.DeleteFunc(slices.Clone(verdict.Mismatches), func(m Mismatch) bool { return m.Soft }),
			slices.DeleteFunc(verdict.Mismatches, func(m Mismatch) bool { return !m.Soft }),
		)
		verdict.Mismatches = verdict.Mismatches[:min(len(verdict.Mismatches), maxWitnesses)]
		witness := l.witnesses[slices.IndexFunc(l.witnesses, func(w Verdict) bool { return w.Case.ID == verdict.Mismatches[0].Case })]
		witness.Mismatches = verdict.Mismatches[:1]
		verdict.Witness = &witness
	case len(r.Missing(c)) > 0:
		verdict.Missing = r.Missing(c)
		return verdict
	case !l.played:
		verdict.SkipReason = "No case was played for the model to judge."
		return verdict
	}
	return r.Grade(verdict)
}
