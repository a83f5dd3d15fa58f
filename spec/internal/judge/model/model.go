// Package model is a small, slow and plain statement of a policy. Given what
// the web served and what the client asked, it says whether some correct fetcher
// could have sent these requests and given these replies. Where the rules leave
// a point open it accepts every side, and it shares no logic with the reference.
package model

import (
	"slices"
	"time"

	"github.com/nodionbot/conformance/fakeweb"
	"github.com/nodionbot/conformance/spec/internal/drive/target"
	"github.com/nodionbot/conformance/spec/internal/rule"
)

// A Subject is a target, with the promises that it is held to.
type Subject struct {
	Profile rule.Profile
	Target  target.Description
	// Crawls is set for a target that is led to each URL by a link. It may request
	// other pages too, and has no replies.
	Crawls bool

	rules []rule.Rule
}

// NewSubject holds a target to the rules of a profile that the model judges.
func NewSubject(p rule.Profile, t target.Description, crawls bool) Subject {
	return Subject{Profile: p, Target: t, Crawls: crawls, rules: Rules(p)}
}

// A Transcript is all that one instance of a target was asked, sent and replied.
type Transcript struct {
	Blocked []string
	Steps   []Step
}

// A Step is a stretch of a transcript in which all calls overlap.
type Step struct {
	// Began and Ended are mock times.
	Began, Ended time.Time
	Calls        []Call
	Requests     []Request
}

// A Call is a client's request for one URL, as it was written, with its reply.
type Call struct {
	URL      string
	MaxChars int
	Reply    target.Reply
}

// A Request is an entry of the fake web's log.
type Request struct {
	fakeweb.Request
	// Index is its position in that log.
	Index int
	// Earliest is the mock time at which its call was made. The target decided to send it between then and Time.
	Earliest time.Time
}

// A Breach is something that no correct fetcher does.
type Breach struct {
	// Rules starts with the rule that is most likely broken. A bug against any
	// of the others could have the same effect.
	Rules []string
	Level rule.Level
	// Step indexes the transcript's steps.
	Step int
	// Call is the number, from 1, of the call whose reply is to blame. If it is
	// 0, Request is the Index of the request to blame.
	Call, Request    int
	Expected, Actual string
}

// An Account is what the model says of a transcript.
type Account struct {
	// Breaches has those of a MUST first, and a few at most of each rule.
	Breaches []Breach
	// Decisions gives, by the Index of a page's request, the line of robots.txt that decides on it.
	Decisions map[int]string
	// CallDecisions gives the same for the URL of each call, by step and call.
	CallDecisions [][]string
}

// Judge reads a transcript by all the rules, and again by the MUST rules alone
// to learn which breaches are of those.
func Judge(s Subject, t Transcript) Account {
	all := newJudge(s, t, rule.Should).run(t)
	if all.Breaches == nil {
		return all
	}
	hard := newJudge(s, t, rule.Must).run(t).Breaches
	soft := slices.DeleteFunc(all.Breaches, func(b Breach) bool {
		return slices.ContainsFunc(hard, func(h Breach) bool {
			return h.Step == b.Step && h.Call == b.Call && h.Request == b.Request && slices.Contains(h.Rules, b.Rules[0])
		})
	})
	all.Breaches = append(fewOfEach(hard), fewOfEach(soft)...)
	return all
}

func fewOfEach(breaches []Breach) []Breach {
	const few = 3
	counts := map[string]int{}
	return slices.DeleteFunc(breaches, func(b Breach) bool {
		counts[b.Rules[0]]++
		return counts[b.Rules[0]] > few
	})
}
