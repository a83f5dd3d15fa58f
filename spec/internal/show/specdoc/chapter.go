package specdoc

import (
	"slices"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/rule"
)

// An Entry is a rule as one profile states it, with the cases that test it there.
type Entry struct {
	rule.Rule
	Cases []*scenario.Case
	// Example is the case that shows the rule best; nil if there is none.
	Example *scenario.Case
	Open    []rule.OpenPoint
}

// NewEntry looks a rule up in a suite's cases.
func NewEntry(r rule.Rule, suite scenario.Suite) Entry {
	e := Entry{
		Rule:  r,
		Cases: slices.DeleteFunc(slices.Clone(suite.Cases), func(c *scenario.Case) bool { return c.Class != scenario.Written || !c.Tests(r.ID) }),
		Open:  slices.DeleteFunc(rule.OpenPoints(), func(p rule.OpenPoint) bool { return p.Rule != r.ID }),
	}
	// As the example, take the first plain case of the file that has most of the rule's cases.
	inFile := map[string]int{}
	for _, c := range e.Cases {
		inFile[c.Position.File]++
	}
	for _, c := range e.Cases {
		plain := len(c.Rules) == 1 && c.Level(suite.Profile) == r.Level
		if plain && (e.Example == nil || inFile[c.Position.File] > inFile[e.Example.Position.File]) {
			e.Example = c
		}
	}
	return e
}

// Grade is a rule's level, or "untested" where no case can judge it.
func Grade(r rule.Rule) string {
	if !r.Graded() {
		return "untested"
	}
	return string(r.Level)
}

// A chapter describes a profile. A rule is set out in full only in the first
// chapter that has it.
type chapter struct {
	rule.Profile
	Cases    int
	Sections []section
	// Shared are the rules of earlier chapters that hold here as they do there.
	// Those that come with the base profile are left out.
	Shared []rule.Rule
	// Restated hold with another level or wording, and Dropped are the base's that do not hold.
	Restated, Dropped []rule.Rule
}

type section struct {
	rule.Family
	Entries []Entry
}

// newChapter adds the ids of the rules that it sets out to shown.
func newChapter(suite scenario.Suite, shown map[string]bool) chapter {
	ch := chapter{Profile: suite.Profile, Cases: len(suite.Cases)}
	base, _ := rule.FindProfile(ch.Base)
	for _, r := range ch.Rules() {
		known, inherited := base.Find(r.ID)
		if !inherited {
			known, _ = rule.Find(r.ID)
		}
		switch {
		case !shown[r.ID]:
			shown[r.ID] = true
			ch.add(NewEntry(r, suite))
		case r.Level != known.Level || r.Statement != known.Statement || r.Soft != known.Soft:
			ch.Restated = append(ch.Restated, r)
		case !inherited:
			ch.Shared = append(ch.Shared, r)
		}
	}
	ch.Dropped = slices.DeleteFunc(base.Rules(), func(r rule.Rule) bool { return ch.Has(r.ID) })
	return ch
}

func (ch *chapter) add(e Entry) {
	if n := len(ch.Sections); n == 0 || ch.Sections[n-1].Name != e.Family() {
		ch.Sections = append(ch.Sections, section{Family: rule.FamilyOf(e.Family())})
	}
	last := &ch.Sections[len(ch.Sections)-1]
	last.Entries = append(last.Entries, e)
}
