package model

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/judge/finding"
	"github.com/nodionbot/conformance/spec/internal/judge/model/page"
	"github.com/nodionbot/conformance/spec/internal/judge/model/ruling"
)

// A read is what a fetcher may remember once a request for robots.txt has ended.
type read struct {
	memories []memory
	// doneAt is the Index from which requests came after its last answer.
	doneAt int
}

// An outcome is one thing that a read may have given: a copy, or a failure where that is nil.
type outcome struct {
	kept *robotsCopy
	at   span
}

// mustFollowRedirects is how many redirects are followed: of robots.txt as a MUST, of a page as a SHOULD.
const mustFollowRedirects = 5

// maxMemories bounds the work for a history in which many reads may or may not have been kept.
const maxMemories = 256

// followReads checks the limits on the step's reads of robots.txt, and brings the sites up to date.
func (r *round) followReads() {
	for _, s := range r.sent {
		if s.IsRobots() && s.Method != http.MethodHead {
			r.followRead(s)
		}
	}
}

func (r *round) followRead(s *sent) {
	origin := scenario.Origin(s.URL)
	site := r.site(origin)
	if r.before[origin] == nil {
		r.before[origin] = site.memories
	}
	own := s.ownRead && !site.aliased
	if own {
		r.checkLimit(s, site.memories)
	}
	// A crawler that reads early may be refreshing in the background, and still use the old copy for this call.
	kept := own && !r.mayDrop(origin) && (r.keepsOneCopy() || len(r.usable(site.memories)) == 0)
	// If the step also requests this URL for another reason, the log does not say which request was the cache's.
	mixed := slices.ContainsFunc(r.byURL[s.URL], func(other *sent) bool { return !other.ownRead })
	chain := r.followChain(s, kept && !mixed)

	var learned []memory
	for _, m := range site.memories {
		for _, o := range chain.outcomes {
			learned = addMemory(learned, m.after(o))
		}
	}
	switch {
	case !kept:
		site.memories = addMemory(slices.Clone(site.memories), learned...)
	case mixed:
		site.memories = learned
		for _, earlier := range r.reads[origin] {
			site.memories = addMemory(site.memories, earlier.memories...)
		}
	default:
		site.memories = learned
	}
	if len(site.memories) > maxMemories {
		site.memories = []memory{{kept: &robotsCopy{unclear: true}}}
	}
	r.reads[origin] = append(r.reads[origin], read{learned, chain.doneAt})
	r.lend(origin, read{learned, chain.doneAt})
}

func addMemory(memories []memory, more ...memory) []memory {
	for _, m := range more {
		if !slices.Contains(memories, m) {
			memories = append(slices.Clip(memories), m)
		}
	}
	return memories
}

func (m memory) after(o outcome) memory {
	if o.kept != nil {
		return memory{kept: o.kept, readAt: o.at}
	}
	if !m.failing {
		m.failing, m.firstFailure = true, o.at
	}
	m.lastFailure = o.at
	return m
}

// usable gives the memories by which a call may go without a new read.
func (r *round) usable(memories []memory) []memory {
	return slices.DeleteFunc(slices.Clone(memories), func(m memory) bool {
		_, due := r.overdue(m)
		return due
	})
}

func (r *round) checkLimit(s *sent, memories []memory) {
	var broken window
	for _, m := range memories {
		w, forbids := r.tooSoon(m)
		if !forbids {
			return
		}
		broken = w
	}
	last := memories[len(memories)-1]
	ago := r.since(last.readAt)
	if last.failing {
		ago = r.since(last.lastFailure)
	}
	c := complain(broken.rule, s.URL+" is not read "+broken.says, "it was, after %s", scenario.FormatDuration(ago.most-r.history.ClockSlack)).
		as(finding.Misread).orElse("cache.per-origin", "cache.once-a-day")
	if last.failing {
		c = c.orElse("outage.retry-5m", "outage.retry-10m", "outage.stale")
	}
	if r.overlaps() && r.previous(s) != nil {
		c = c.given(ruling.Ruling{Rules: []string{"cache.concurrent"}})
	}
	r.blameRequest(s, c)
}

// A chain is a request for robots.txt with the redirects that were followed from it.
type chain struct {
	outcomes []outcome
	doneAt   int
}

// followChain goes hop by hop. Where several requests could be the next hop, it tries them all.
func (r *round) followChain(first *sent, own bool) chain {
	c := chain{doneAt: r.sent[len(r.sent)-1].Index + 1}
	visited := map[string]bool{}
	for hops, frontier := 0, []*sent{first}; frontier != nil; hops++ {
		var following []*sent
		for _, s := range frontier {
			visited[s.URL] = true
			outcomes, next := r.hop(s, hops, visited)
			if outcomes == nil && next == nil {
				// In a loop the same URL comes again, and the chain may have gone on from its earlier request.
				outcomes = r.unfollowed(s, own && following == nil)
			}
			if outcomes != nil {
				c.outcomes, c.doneAt = append(c.outcomes, outcomes...), min(c.doneAt, max(s.AnsweredAt, s.Index+1))
			}
			following = append(following, slices.DeleteFunc(next, func(n *sent) bool { return slices.Contains(following, n) })...)
		}
		frontier = following
	}
	return c
}

// hop gives the outcomes with which a read may end at this answer, and the requests with which it may go on.
func (r *round) hop(s *sent, hops int, visited map[string]bool) (outcomes []outcome, next []*sent) {
	target, redirects := s.location()
	if !redirects {
		return r.interpret(s, hops > 0), nil
	}
	for _, later := range r.byURL[target.url] {
		if later.Index > s.Index {
			next = append(next, later)
		}
	}
	_, blocked := r.blockOn(target.host)
	if _, upgrades := r.upgraded(target); upgrades {
		target.odd = true
	}
	if blocked || target.odd || visited[target.url] || hops >= mustFollowRedirects || !s.mustFollow() || r.mayBeLost(s) {
		outcomes = r.lost()
	}
	if target.odd && target.url != "" {
		outcomes = append(outcomes, r.outcome(robotsCopy{unclear: true}))
	}
	if target.url != "" && scenario.IsRobots(target.url) && !visited[target.url] {
		outcomes = append(outcomes, r.borrowed(scenario.Origin(target.url))...)
	}
	return outcomes, next
}

// lost returns what a redirect that leads nowhere may count as: a missing file, or an outage.
func (r *round) lost() []outcome {
	return []outcome{r.outcome(robotsCopy{redirected: true}), {nil, r.now}}
}

func (r *round) unfollowed(s *sent, own bool) []outcome {
	if own && !r.history.Crawl {
		target, _ := s.location()
		r.blameRequest(s, complain("robots.redirected", "the redirect of robots.txt to "+brief(target.url)+" is followed", "it was not"))
	}
	return append(r.lost(), r.outcome(robotsCopy{unclear: true}))
}

// borrowed returns the outcomes that a fetcher may take from its cache of another origin, when robots.txt
// redirects there. Their windows may start at that origin's read, or now.
func (r *round) borrowed(origin string) (outcomes []outcome) {
	for _, m := range r.usable(r.site(origin).memories) {
		if m.kept != nil {
			outcomes = append(outcomes, outcome{m.kept, span{m.readAt.from, r.now.to}})
		}
		if m.failing {
			outcomes = append(outcomes, outcome{nil, span{m.firstFailure.from, r.now.to}})
		}
	}
	return outcomes
}

// interpret gives what the last answer of a read may count as.
func (r *round) interpret(s *sent, redirected bool) []outcome {
	found := robotsCopy{redirected: redirected}
	if s.statusAsServed()/100 == 2 && s.Fault == "" {
		r.parse(s, &found)
	}
	success, failure := r.outcome(found), outcome{nil, r.now}
	// Only a policy that asks more than the RFC says what a 4xx other than 404 means.
	exact := (r.promised["cache.missing"] || r.promised["robots.missing"]) && !slices.Contains(r.Profile.Policy.Promises, "rfc9309")
	switch status := s.statusAsServed(); {
	case s.Response.Hold != nil && s.AnsweredAt == 0 && !r.hasHangUp():
		return []outcome{success, failure} // the fetcher's own timeout ended it
	case status/100 == 2 && s.Fault == "":
		if page.IsChallenge(s.answer) || found.unclear || r.mayBeLost(s) {
			return []outcome{success, failure}
		}
		return []outcome{success}
	case status == 0, status/100 == 2, status/100 == 5, status == http.StatusTooManyRequests && exact:
		return []outcome{failure}
	case s.Fault == "" && !page.IsChallenge(s.answer) && !s.mayBeResent() && !r.mayBeLost(s) && status != http.StatusProxyAuthRequired &&
		(status/100 == 4 && exact || status == http.StatusNotFound && r.promised["robots.missing"]):
		return []outcome{success}
	default:
		return []outcome{success, failure}
	}
}

func (r *round) parse(s *sent, into *robotsCopy) {
	served := s.Response.Body
	if s.Status == http.StatusNoContent || s.Status == http.StatusResetContent {
		served = nil
	}
	if into.file = r.files[string(served)]; into.file == nil {
		into.file = r.reader.Parse(string(served))
		r.files[into.file.Body] = into.file
	}
	body := into.file.Body
	contentType := strings.ToLower(s.answer.Get("Content-Type"))
	into.unclear = s.answer.Get("Content-Encoding") != "" || strings.Contains(body, "\x00") ||
		strings.Contains(contentType, "charset") && !strings.Contains(contentType, "utf-8") && strings.ContainsFunc(body, func(r rune) bool { return r > '~' })
	into.untyped = s.Status != http.StatusOK || !strings.HasPrefix(contentType, "text/plain")
}

// statusAsServed takes the 304 for a conditional request as the 200 that it stands for.
func (s *sent) statusAsServed() int {
	if s.Status == http.StatusNotModified && s.Header.Get("If-None-Match")+s.Header.Get("If-Modified-Since") != "" {
		return http.StatusOK
	}
	return s.Status
}

func statusOf(s *sent) string {
	if page.IsChallenge(s.answer) {
		return "challenge"
	}
	return fmt.Sprint(s.Status)
}
