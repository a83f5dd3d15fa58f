package model

import (
	"fmt"
	"maps"
	"slices"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/judge/finding"
	"github.com/nodionbot/conformance/spec/internal/judge/history"
	"github.com/nodionbot/conformance/spec/internal/judge/model/page"
	"github.com/nodionbot/conformance/spec/internal/judge/model/robotstxt"
	"github.com/nodionbot/conformance/spec/internal/judge/model/ruling"
	"github.com/nodionbot/conformance/spec/internal/judge/optout"
	"github.com/nodionbot/conformance/spec/internal/rule"
)

// A judge checks one history at one level (MUST or SHOULD). It tracks what the target really did, not what it
// should have done, so that one breach does not cause more findings.
type judge struct {
	Subject
	history history.History
	level   rule.Level
	// strict is set where the SHOULD clauses of MUST rules bind.
	strict   bool
	promised map[string]bool
	bot      optout.Bot
	reader   robotstxt.Reader
	blocked  map[string]bool

	sites   map[string]*site
	files   map[string]*robotstxt.File
	copies  map[robotsCopy]*robotsCopy
	answers map[question]permission
	agents  map[string][]naming
	// siteFiles holds the answers for the opt-outs' own files, by URL.
	siteFiles map[string][]*page.Page
	// called holds the hosts and origins that calls have led to.
	called map[string]bool
	// leftOver holds the pages that abandoned calls were free to request, and have not yet.
	leftOver map[string]bool
	// strictHosts holds the hosts that have sent Strict-Transport-Security, and whether it covers their subdomains.
	strictHosts map[string]bool
	// past holds the requests of all earlier steps.
	past     []history.Request
	identity identity
	signing  *signing
	secrets  map[string]secret

	findings []finding.Finding
	notes    Notes
}

func newJudge(s Subject, h history.History, level rule.Level) *judge {
	j := &judge{
		Subject: s, history: h, level: level, strict: level == rule.Should, promised: make(map[string]bool, len(s.rules)), blocked: blocklist(h.Blocked),
		sites: map[string]*site{}, files: map[string]*robotstxt.File{}, copies: map[robotsCopy]*robotsCopy{}, siteFiles: map[string][]*page.Page{},
		answers: map[question]permission{}, agents: map[string][]naming{}, called: map[string]bool{}, secrets: map[string]secret{},
		leftOver:    map[string]bool{},
		strictHosts: map[string]bool{},
		notes:       Notes{Tested: map[string]bool{}, Decisions: map[int]string{}},
	}
	for _, r := range s.rules {
		lacking := slices.ContainsFunc(r.Presumes(), func(need string) bool { return !s.Target.Has(scenario.Need(need)) })
		j.promised[r.ID] = !lacking && (r.Level == rule.Must || r.Level == level)
	}
	j.bot = optout.Bot{Policy: s.Profile.Policy, Strict: j.strict}
	j.reader = robotstxt.Reader{Token: s.Profile.Token, Strict: j.strict, IgnoresStar: j.promised["google.special"]}
	if j.promised["apple.googlebot-fallback"] {
		j.reader.Fallback, j.reader.MayAddStar = "Googlebot", true
	}
	return j
}

func judgeAt(s Subject, h history.History, level rule.Level) *judge {
	j := newJudge(s, h, level)
	for i, step := range h.Steps {
		r := j.newRound(i, step)
		r.attribute()
		r.followReads()
		for _, request := range r.sent {
			r.checkIdentity(request)
			r.checkPermission(request)
			r.checkPace(request)
		}
		r.checkSignatures()
		r.noteTests()
		if !h.Crawl && !step.Unanswered {
			r.checkSecrets()
			r.checkReplies()
		}
		j.notes.CallDecisions = append(j.notes.CallDecisions, r.callDecisions())
		j.past = append(j.past, step.Requests...)
		r.noteLeftOvers()
		maps.Copy(j.blocked, blocklist(step.Blocked))
	}
	return j
}

// A complaint is a breach before it has a position in the history.
type complaint struct {
	// rule is the promise without which there is no breach.
	rule string
	// because holds other rules that may be the real cause: its Rules are likelier than rule, and
	// its Suspects less likely.
	because          ruling.Ruling
	expected, actual string
	kind             finding.Kind
}

func complain(rule, expected, actualFormat string, args ...any) complaint {
	return complaint{rule: rule, expected: expected, actual: fmt.Sprintf(actualFormat, args...)}
}

func (c complaint) as(kind finding.Kind) complaint {
	c.kind = kind
	return c
}

func (c complaint) given(because ruling.Ruling) complaint {
	c.because = c.because.Or(because)
	return c
}

func (c complaint) orElse(suspects ...string) complaint {
	return c.given(ruling.Ruling{Suspects: suspects})
}

func (r *round) blameRequest(request *sent, c complaint) {
	r.breach(finding.Finding{Requests: []int{request.Index}}, c)
}

func (r *round) blameCall(n int, c complaint) { r.breach(finding.Finding{Call: n + 1}, c) }

func (r *round) breach(f finding.Finding, c complaint) {
	if !r.promised[c.rule] {
		return
	}
	var likeliestFirst []string
	for _, id := range slices.Concat(c.because.Rules, []string{c.rule}, c.because.Suspects) {
		if r.promised[id] && !slices.Contains(likeliestFirst, id) {
			likeliestFirst = append(likeliestFirst, id)
		}
	}
	f.Rules, f.Suspects = likeliestFirst[:1:1], likeliestFirst[1:]
	f.ByModel, f.Level, f.Kind, f.Step, f.Expected, f.Actual = true, r.level, c.kind, r.index, c.expected, c.actual
	r.findings = append(r.findings, f)
}

// brief keeps a URL of several kilobytes from filling a message.
func brief(url string) string {
	const most = 160
	if len(url) <= most {
		return url
	}
	return fmt.Sprintf("%.*s… (%d bytes)", most, url, len(url))
}
