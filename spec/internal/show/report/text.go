package report

import (
	"fmt"
	"io"
	"strings"
)

const (
	// Up to fewFailures are all printed in full. With more, each cause gets
	// examplesPerCause, and the names of namesPerCause more.
	fewFailures      = 12
	examplesPerCause = 2
	namesPerCause    = 12
)

// Text writes the failures, their causes, what was skipped, a table by rule
// family and the verdict. Verbose prints every broken case in full.
func Text(w io.Writer, r *Report, verbose bool) error {
	t := &text{Report: r, paint: painterFor(w)}
	t.failures(verbose)
	t.causes()
	t.hangs()
	t.fixed()
	t.gaps()
	t.unjudged()
	t.leftOut()
	t.clients()
	t.hints()
	t.table()
	if words := t.LabelWords(); words != nil {
		fmt.Fprintln(t, Plain("Labels: "+strings.Join(words, ", ")))
	}
	fmt.Fprintf(t, "%s  %s\n", t.paint.as(string(r.Verdict), strings.ToUpper(r.Title())), Plain(r.Conclusion()))
	_, err := io.WriteString(w, t.String())
	return err
}

type text struct {
	*Report
	strings.Builder
	paint painter
}

func (t *text) failures(verbose bool) {
	cases := make(map[string]Case, len(t.Cases))
	for _, c := range t.Cases {
		cases[c.ID] = c
		if c.Known && verbose && !c.Hung {
			fmt.Fprintln(t, c.explain(t.judgedBy, t.paint))
		}
	}
	all := verbose || t.Summary.Failed+t.Summary.Warned-t.Summary.Known <= fewFailures
	for _, cause := range t.Causes {
		examples := len(cause.Cases)
		if !all {
			examples = min(examples, examplesPerCause)
		}
		for _, id := range cause.Cases[:examples] {
			fmt.Fprintln(t, cases[id].explain(t.judgedBy, t.paint))
		}
		if rest := cause.Cases[examples:]; len(rest) > 0 {
			fmt.Fprintf(t, "%s (--verbose prints them):\n%s\n", t.paint.bold(Plural(len(rest), "related case")), wrap("  ", some(rest, namesPerCause)))
		}
	}
}

func some(names []string, limit int) string {
	if len(names) <= limit {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:limit], ", "), len(names)-limit)
}

func (t *text) causes() {
	if len(t.Causes) == 0 {
		return
	}
	fmt.Fprintln(t, t.paint.bold("What is wrong"))
	for i, cause := range t.Causes {
		summary := cause.Summary
		if !strings.Contains(summary, cause.Rule) {
			summary += " (" + cause.Rule + ")"
		}
		fmt.Fprintf(t, "%3d. %s\n%s", i+1, t.paint.as(string(cause.Status), summary), wrap("     ", cause.Detail))
	}
	fmt.Fprintln(t)
}

func (t *text) fixed() {
	if len(t.Fixed) > 0 {
		fmt.Fprintf(t, "%s\n%s\n", t.paint.as("failed", fixedAdvice), wrap("  ", strings.Join(t.Fixed, ", ")))
	}
}

const fixedAdvice = "These known failures now pass. Take them out of the --known-failing file:"

func (t *text) gaps() {
	skipped, gaps := t.Summary.Skipped-t.Summary.Hung, t.Gaps()
	if skipped == 0 {
		return
	}
	heading := "SKIPPED: " + Plural(skipped, "case") + " could not be judged."
	if len(gaps) > 0 {
		heading += " The target lacks:"
	}
	fmt.Fprintln(t, t.paint.as("skipped", heading))
	for _, gap := range gaps {
		fmt.Fprintf(t, "  %-10s %s (%s)\n%13sthat takes %s\n", gap.Need, Plural(gap.Cases, "case"), strings.Join(gap.Families, ", "), "", gap.Remedy)
	}
	for _, o := range t.Omissions() {
		fmt.Fprintf(t, "  %s: %s\n%s", Plural(len(o.IDs), "case"), Plain(o.Reason), wrap("    ", some(o.IDs, examplesPerCause)))
	}
	fmt.Fprintln(t)
}

func (t *text) unjudged() {
	if len(t.NotJudged) == 0 {
		return
	}
	fmt.Fprintln(t, t.paint.as("skipped", "NOT JUDGED: "+Plural(len(t.NotJudged), "rule")+"."))
	for _, o := range t.Unjudged() {
		t.WriteString(wrap("  ", strings.Join(o.IDs, ", ")) + wrap("    ", o.Reason))
	}
	fmt.Fprintln(t)
}

func (t *text) hangs() {
	for _, c := range t.Cases {
		switch {
		case c.Hung && c.Known:
			fmt.Fprintf(t, "%s %s\n\n", t.paint.as(knownLabel, "KNOWN HANG"), c.ID)
		case c.Hung:
			fmt.Fprintf(t, "%s %s: %s\n  %s\n  rerun     %s\n\n", t.paint.as("none", "HUNG"), t.paint.bold(c.ID), Plain(c.Title), PlainLines(c.SkipReason), Plain(c.Rerun))
			t.WriteString(TargetLog(c.log))
		}
	}
}

func (t *text) hints() {
	for _, hint := range t.Hints {
		fmt.Fprintf(t, "%s\n%s\n", t.paint.bold("A flag may be missing"), wrap("  ", hint))
	}
}

func (t *text) table() {
	if len(t.Cases) == 0 {
		return
	}
	row := func(name string, counts Counts, cell func(Tally) string) {
		fmt.Fprintf(t, "%-10s", name)
		for _, tally := range counts.Tallies() {
			if tally.Label != knownLabel || t.Summary.Known > 0 {
				t.WriteString(cell(tally))
			}
		}
		fmt.Fprintln(t)
	}
	number := func(tally Tally) string {
		cell := fmt.Sprintf("%9d", tally.Count)
		if tally.Count == 0 {
			return cell
		}
		return t.paint.as(tally.Label, cell)
	}
	row("family", Counts{}, func(tally Tally) string { return t.paint.bold(fmt.Sprintf("%9s", tally.Label)) })
	for _, family := range t.Families() {
		row(family.Name, family.Cases, number)
	}
	row("all cases", t.Summary.Counts, number)
	fmt.Fprintln(t)
}

func (t *text) leftOut() {
	if len(t.LeftOut) > 0 {
		heading := "LEFT OUT: " + Plural(len(t.LeftOut), "rule") + " that the policy does not promise."
		fmt.Fprintf(t, "%s\n%s\n", t.paint.as("skipped", heading), wrap("  ", t.LeftOutWords()))
	}
}
