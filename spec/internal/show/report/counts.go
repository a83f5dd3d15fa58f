package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/nodionbot/conformance/spec/internal/judge/outcome"
	"github.com/nodionbot/conformance/spec/internal/rule"
)

// Add counts one more case.
func (n *Counts) Add(status outcome.Status, known bool) {
	switch status {
	case outcome.Passed:
		n.Passed++
	case outcome.Failed:
		n.Failed++
	case outcome.Skipped:
		n.Skipped++
	case outcome.Warned:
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
		{string(outcome.Passed), n.Passed},
		{string(outcome.Failed), n.Failed},
		{string(outcome.Warned), n.Warned - n.Known},
		{knownLabel, n.Known},
		{string(outcome.Skipped), n.Skipped},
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

func label(status outcome.Status, known bool) string {
	if known && status == outcome.Warned {
		return knownLabel
	}
	return string(status)
}

// labels lists them all, those that need attention first.
var labels = []string{string(outcome.Failed), string(outcome.Warned), knownLabel, string(outcome.Passed), string(outcome.Skipped)}

// Label is the case's status, or "known" for a known failure.
func (c Case) Label() string { return label(c.Status, c.Known) }

// Label is the rule's status, or "known" if only known failures break it.
func (r Rule) Label() string { return label(r.Status, r.Known) }

// Label is the outcome's status, or "known" for a known failure.
func (o Outcome) Label() string { return label(o.Status, o.Known) }

// countBy counts the cases under a key of their rules, such as the family.
// Under each key, a case counts once, by the gravest of its outcomes there.
func (r *Report) countBy(key func(ruleID string) string) map[string]Counts {
	counts := map[string]Counts{}
	for _, c := range r.Cases {
		gravestFirst := slices.SortedStableFunc(slices.Values(c.Outcomes), func(a, b Outcome) int {
			return slices.Index(labels, a.Label()) - slices.Index(labels, b.Label())
		})
		for _, group := range grouped(gravestFirst, func(o Outcome) (string, string) { return key(o.Rule), o.Rule }) {
			n := counts[group.key]
			n.Add(group.first.Status, group.first.Known)
			counts[group.key] = n
		}
	}
	return counts
}

// Name is the part of the id after its family.
func (r Rule) Name() string { return strings.TrimPrefix(r.ID, familyOf(r.ID)+".") }

// A Family is the part of a report about one family of rules.
type Family struct {
	rule.Family
	Rules []Rule
	Cases Counts
}

// Families groups the rules, in reading order.
func (r *Report) Families() []Family {
	var families []Family
	all, counts := rule.Families(), r.countBy(familyOf)
	for _, judged := range r.Rules {
		if own := rule.FamilyOf(familyOf(judged.ID)); !slices.Contains(all, own) {
			all = append(all, own)
		}
	}
	for _, f := range all {
		rules := slices.DeleteFunc(slices.Clone(r.Rules), func(r Rule) bool { return familyOf(r.ID) != f.Name })
		if len(rules) > 0 {
			families = append(families, Family{f, rules, counts[f.Name]})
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
