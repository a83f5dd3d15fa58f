// Package finding holds what the checks and the model say is wrong in a history.
package finding

import (
	"cmp"
	"math"
	"slices"

	"github.com/nodionbot/conformance/spec/internal/rule"
)

// A Finding is one wrong event of a history.
type Finding struct {
	// Rules are those that it counts against. A bug against one of Suspects could have had the same effect.
	Rules, Suspects []string
	Level           rule.Level
	Kind            Kind
	// ByModel is false for a check that the case spells out.
	ByModel bool

	// Step indexes the history's steps.
	Step int
	// Requests holds the Index of each wrong request. Call is the number, from 1,
	// of the call whose reply is wrong. With neither, a request is missing.
	Requests []int
	Call     int
	// Line is the line of the case's file at which the check or its step stands.
	Line int

	// Actual may quote the target.
	Expected, Actual string
}

// A Kind classifies a finding by what, other than a broken rule, could have caused it.
type Kind int

const (
	// Course is about whether something was requested or delivered. A slow call, or
	// an earlier mistake of the target, can change that.
	Course Kind = iota
	// Misread is a read of robots.txt that came too soon, or did not come when due. From there on, the target's
	// cache differs from what the case assumes.
	Misread
	// Trespass is a request for a forbidden page.
	Trespass
	// Content is about what a delivered result holds.
	Content
	// Fact is wrong whatever came before it, such as a leak or a wrong user agent.
	Fact
)

// Names reports whether a rule is among the finding's rules or its suspects.
func (f Finding) Names(ruleID string) bool {
	return slices.Contains(f.Rules, ruleID) || slices.Contains(f.Suspects, ruleID)
}

// PassedTo gives the blame to the first suspect that fits, if one does.
func (f Finding) PassedTo(fits func(ruleID string) bool) Finding {
	if at := slices.IndexFunc(f.Suspects, fits); at >= 0 {
		f.Rules, f.Suspects = f.Suspects[at:at+1:at+1], slices.Concat(f.Rules, f.Suspects[:at], f.Suspects[at+1:])
	}
	return f
}

// Compare orders findings by their events: by step, and there requests before replies.
func Compare(a, b Finding) int {
	firstRequest := func(f Finding) int {
		if len(f.Requests) == 0 {
			return math.MaxInt
		}
		return f.Requests[0]
	}
	return cmp.Or(cmp.Compare(a.Step, b.Step), cmp.Compare(firstRequest(a), firstRequest(b)))
}
