package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/nodionbot/conformance/spec/internal/rule"
	"github.com/nodionbot/conformance/spec/internal/runner"
)

func (n *Counts) add(status runner.Status, known bool) {
	switch status {
	case runner.Passed:
		n.Passed++
	case runner.Failed:
		n.Failed++
	case runner.Skipped:
		n.Skipped++
	case runner.Warned:
		n.Warned++
		if known {
			n.Known++
		}
	}
}

// Total is the number of cases.
func (n Counts) Total() int { return n.Passed + n.Failed + n.Warned + n.Skipped }

// Judged is the number of cases that were not skipped.
func (n Counts) Judged() int { return n.Total() - n.Skipped }

// Worst is the gravest status among the cases that were judged, if any was.
func (n Counts) Worst() runner.Status {
	switch {
	case n.Failed > 0:
		return runner.Failed
	case n.Warned > 0:
		return runner.Warned
	case n.Passed > 0:
		return runner.Passed
	}
	return runner.Skipped
}

// A Tally is the number of cases under one label.
type Tally struct {
	Label string
	Count int
}

// knownLabel stands in for the status of a known failure, where people read it.
const knownLabel = "known"

// Tallies splits the cases by label.
func (n Counts) Tallies() []Tally {
	return []Tally{
		{string(runner.Passed), n.Passed},
		{string(runner.Failed), n.Failed},
		{string(runner.Warned), n.Warned - n.Known},
		{knownLabel, n.Known},
		{string(runner.Skipped), n.Skipped},
	}
}

// Words gives the tallies that are not 0: "12 passed, 1 failed".
func (n Counts) Words() string {
	var words []string
	for _, t := range n.Tallies() {
		if t.Count > 0 {
			words = append(words, fmt.Sprint(t.Count, " ", t.Label))
		}
	}
	return strings.Join(words, ", ")
}

// Label is the case's status, or "known" for a known failure.
func (c Case) Label() string {
	if c.Known && !c.Hung {
		return knownLabel
	}
	return string(c.Status)
}

// Label is the rule's status, or "known" if only known failures break it.
func (r Rule) Label() string {
	if r.Status == runner.Warned && r.Cases.Known == r.Cases.Warned {
		return knownLabel
	}
	return string(r.Status)
}

// Name is the part of the id after its family.
func (r Rule) Name() string { return strings.TrimPrefix(r.ID, familyOf(r.ID)+".") }

// count counts the cases that name a matching rule. A broken case passes for the
// rules that it did not break.
func (r *Report) count(matches func(ruleID string) bool) Counts {
	var counts Counts
	for _, c := range r.Cases {
		switch {
		case !slices.ContainsFunc(c.Rules, matches):
		case len(c.Broken) > 0 && !slices.ContainsFunc(c.Broken, matches):
			counts.Passed++
		default:
			counts.add(c.Status, c.Known)
		}
	}
	return counts
}

// A Family is the part of a report about one family of rules.
type Family struct {
	rule.Family
	Rules []Rule
	Cases Counts
}

// Families groups the rules, in reading order.
func (r *Report) Families() []Family {
	var families []Family
	all := rule.Families()
	for _, judged := range r.Rules {
		if own := rule.FamilyOf(familyOf(judged.ID)); !slices.Contains(all, own) {
			all = append(all, own)
		}
	}
	for _, f := range all {
		inFamily := func(id string) bool { return familyOf(id) == f.Name }
		rules := slices.DeleteFunc(slices.Clone(r.Rules), func(r Rule) bool { return !inFamily(r.ID) })
		if len(rules) > 0 {
			families = append(families, Family{f, rules, r.count(inFamily)})
		}
	}
	return families
}

func familyOf(ruleID string) string { return rule.Rule{ID: ruleID}.Family() }

// Plural counts a regular noun: "1 case", "2 cases".
func Plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
