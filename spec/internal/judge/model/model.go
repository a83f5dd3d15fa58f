// Package model is a small, slow and plain statement of a policy. Given what
// the web served and what the client asked, it says whether some correct fetcher
// could have sent these requests and given these replies. Where the rules leave
// a point open it accepts every side, and it shares no logic with the reference.
package model

import (
	"slices"

	"github.com/nodionbot/conformance/spec/internal/drive/target"
	"github.com/nodionbot/conformance/spec/internal/judge/finding"
	"github.com/nodionbot/conformance/spec/internal/judge/history"
	"github.com/nodionbot/conformance/spec/internal/rule"
)

// A Subject is a target, with the promises that it is held to.
type Subject struct {
	Profile rule.Profile
	Target  target.Description

	rules []rule.Rule
}

// NewSubject holds a target to the rules of a profile that the model judges.
func NewSubject(p rule.Profile, t target.Description) Subject {
	return Subject{Profile: p, Target: t, rules: Rules(p)}
}

// Notes are what the model says of a history besides what is wrong in it.
type Notes struct {
	// Tested holds the rules that the history put to the test: a fetcher that lacked one would have been found out.
	Tested map[string]bool
	// Decisions gives, by the Index of a page's request, the line of robots.txt that decides on it.
	Decisions map[int]string
	// CallDecisions gives the same for the URL of each call, by step and call.
	CallDecisions [][]string
	// Secrets holds the signatures and private keys that the target let out, for reports to mask.
	Secrets []string
}

// Judge gives the events that no correct fetcher has, a few at most for each rule. It reads
// the history by all the rules, and again by the MUST rules alone to learn which are broken there.
func Judge(s Subject, h history.History) ([]finding.Finding, Notes) {
	all := judgeAt(s, h, rule.Should)
	if all.findings == nil {
		return nil, all.notes
	}
	hard := judgeAt(s, h, rule.Must).findings
	soft := slices.DeleteFunc(all.findings, func(f finding.Finding) bool {
		return slices.ContainsFunc(hard, func(same finding.Finding) bool {
			return finding.Compare(same, f) == 0 && same.Call == f.Call && same.Names(f.Rules[0])
		})
	})
	return append(fewOfEach(hard), fewOfEach(soft)...), all.notes
}

func fewOfEach(findings []finding.Finding) []finding.Finding {
	const few = 3
	counts := map[string]int{}
	return slices.DeleteFunc(findings, func(f finding.Finding) bool {
		counts[f.Rules[0]]++
		return counts[f.Rules[0]] > few
	})
}
