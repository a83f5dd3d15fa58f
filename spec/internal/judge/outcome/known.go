package outcome

import (
	"slices"
	"strings"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/judge/known"
	"github.com/nodionbot/conformance/spec/internal/judge/model/ruling"
)

// excuse marks the outcomes that the list of known failures covers: those of a listed case or rule. It also
// covers what the added cases and the model find against a rule that a listed case breaks, so that one bug needs
// only one entry.
func excuse(cases []Case, list known.List, suite scenario.Suite) []Case {
	listed, assumed := listedRules(cases, list, suite)
	cases = slices.Clone(cases)
	for i, c := range cases {
		cases[i].KnownHang, cases[i].Outcomes = c.Why.Reason == Hung && list.AcceptsHang(c.Case), slices.Clone(c.Outcomes)
		for n, o := range c.Outcomes {
			isNew := func(f Finding) bool {
				spelledOut := c.Class == scenario.Written && (!f.ByModel || c.Modelled)
				return slices.Contains(f.Rules, o.Rule) && (spelledOut || !listed[o.Rule] && !slices.ContainsFunc(assumed, f.Names))
			}
			cases[i].Outcomes[n].Known = o.State == Broken && (list.Names(c.Case) || list.Has(o.Rule) || !slices.ContainsFunc(c.Findings, isNew))
		}
	}
	return cases
}

// listedRules returns the rules that listed cases broke in this run. assumed holds the listed rules, and those
// of listed cases, whose cases were skipped or not chosen. They are presumed to be broken still.
func listedRules(cases []Case, list known.List, suite scenario.Suite) (listed map[string]bool, assumed []string) {
	listed = map[string]bool{}
	chosen := map[*scenario.Case]bool{}
	for _, c := range cases {
		chosen[c.Case] = c.Why.Reason != LeftOut
		for _, id := range c.Broken() {
			listed[id] = listed[id] || list.Names(c.Case)
		}
	}
	for _, c := range suite.All {
		if !chosen[c] && c.Class != scenario.Generated {
			assumed = ruling.Union(assumed, slices.DeleteFunc(slices.Clone(c.Rules), func(id string) bool { return !list.Names(c) && !list.Has(id) }))
		}
	}
	return listed, assumed
}

// standing says what a run shows of an entry of the list: Broken if the entry still
// excuses something, Held if it passes, and NotJudged if the run cannot tell.
func (r Run) standing(entry string) State {
	covers := func(c *scenario.Case) bool { return c.Named(entry) || slices.Contains(c.Rules, entry) }
	// A model case depends on all other cases.
	bearsOn := covers
	if slices.ContainsFunc(r.Suite.All, func(c *scenario.Case) bool { return c.Class == scenario.Model && c.Named(entry) }) {
		bearsOn = func(*scenario.Case) bool { return true }
	}
	unseen, state := 0, NotJudged
	for _, c := range r.Suite.All {
		if bearsOn(c) {
			unseen++
		}
	}
	for _, c := range r.Cases {
		if c.Under(entry) && c.Why.Reason == Hung || c.Named(entry) && c.Findings != nil || slices.Contains(c.Broken(), entry) {
			return Broken
		}
		// Count a case that this target can never play as seen, or its entry could never pass.
		if bearsOn(c.Case) && slices.Contains([]Reason{"", Lacking, NotForCrawlers}, c.Why.Reason) {
			unseen--
		}
		if slices.ContainsFunc(c.Outcomes, func(o Outcome) bool { return o.State == Held && (c.Named(entry) || o.Rule == entry) }) {
			state = Held
		}
	}
	if unseen > 0 {
		return NotJudged
	}
	return state
}

// fixed returns the known failures that pass in this run. It leaves out generated cases, whose id may mean
// another case in another version of the harness.
func (r Run) fixed() (entries []string) {
	for _, entry := range r.Known.Entries() {
		if !isGenerated(entry) && r.standing(entry) == Held {
			entries = append(entries, entry)
		}
	}
	return entries
}

func isGenerated(entry string) bool { return strings.HasPrefix(entry, "generated-") }

// Renewed gives a list of known failures under which the run would not fail. It
// keeps the entries of the run's own list that do not pass, and names no generated case.
func (r Run) Renewed() known.List {
	list := known.New(r.Suite, r.Target.Offers)
	for _, entry := range r.Known.Entries() {
		if standing := r.standing(entry); standing == NotJudged || standing == Broken && !isGenerated(entry) {
			list.Add(entry, "")
		}
	}
	for _, c := range r.Suite.All {
		wasPlayed := func(played Case) bool { return played.Case == c && played.Shown != nil }
		if c.Class == scenario.Generated && r.Known.AcceptsHang(c) && !r.Known.Names(c) && !slices.ContainsFunc(r.Cases, wasPlayed) {
			list.AddHang(c)
		}
	}
	for _, class := range []scenario.Class{scenario.Written, scenario.Varied, scenario.Model, scenario.Generated} {
		for i, c := range excuse(r.Cases, list, r.Suite) {
			if c.Class == class {
				r.list(&list, c, r.Cases[i])
			}
		}
	}
	return list
}

// list adds to list the entries that excuse case c. before is the same case as judged under the run's own list.
func (r Run) list(list *known.List, c, before Case) {
	if c.Why.Reason == Hung && !c.KnownHang {
		list.AddHang(c.Case)
	}
	var rules []string
	for n, o := range c.Outcomes {
		if o.Status(r.Strict) == Failed || before.Outcomes[n].Known && !o.Known {
			rules = append(rules, o.Rule)
		}
	}
	switch {
	case rules == nil:
	case c.Class != scenario.Generated:
		list.Add(c.ID, strings.Join(c.Broken(), ", "))
	default:
		for _, id := range rules {
			list.Add(r.modelCaseOf(id), id)
		}
	}
}

// modelCaseOf gives the entry for a rule that only generated cases break. Unlike the
// rule's own id, that of its model case leaves the rule's written cases in force.
func (r Run) modelCaseOf(ruleID string) string {
	for _, c := range r.Suite.All {
		if c.Class == scenario.Model && c.Rules[0] == ruleID {
			return c.ID
		}
	}
	return ruleID
}
