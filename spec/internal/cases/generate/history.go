package generate

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
)

const (
	// rounds is how many times a history picks one of its origins to visit.
	rounds = 12
	margin = time.Second
	day    = 24 * time.Hour
)

// A history builds a case that spans time. It simulates a correct fetcher as it goes, only to learn when each
// cache or retry period ends, so that it can place calls around those times.
type history struct {
	*maker
	now                             time.Duration
	cache, stale, retry, retryStale time.Duration
	sites                           []*site
}

// A site is an origin, with the times at which that fetcher read its robots.txt.
type site struct {
	origin                            string
	answer                            scenario.Answer
	down, known, failing              bool
	readAt, firstFailure, lastFailure time.Duration
}

func (m *maker) newHistory(origins []string) *history {
	robots := m.profile.Policy.Robots
	h := &history{
		maker: m, cache: cmp.Or(time.Duration(robots.Cache), day), stale: cmp.Or(time.Duration(robots.Stale), 30*day),
		retry: cmp.Or(time.Duration(robots.Retry), time.Hour), retryStale: cmp.Or(time.Duration(robots.RetryStale), time.Hour),
	}
	for _, origin := range origins {
		h.sites = append(h.sites, &site{origin: origin})
	}
	return h
}

func (m *maker) historyCase() {
	m.tests("cache", "outage", "demand.only-on-request", "robots.each-hop")
	cast := []string{home}
	if m.percent(40) {
		cast = m.cast(m.between(2, 3))
	}
	h := m.newHistory(cast)
	m.serve("http://start.test/robots.txt", plain())
	for _, s := range h.sites {
		h.change(s, 20)
	}
	for i := range rounds {
		h.round(pick(m, h.sites...), i > 0)
	}
}

func (h *history) change(s *site, failurePercent int) {
	var a scenario.Answer
	switch s.down = h.percent(failurePercent); {
	case s.down:
		a = h.robotsDown()
	case h.percent(22):
		a = h.robotsMissing()
	case h.percent(10):
		a = h.robotsFound(pick(h.maker, nil, []scenario.Part{text("<!doctype html><p>Not here.</p>")}))
	default:
		a = h.robotsFound(h.simpleFile(pick(h.maker, "/a", "/a", "/b", "/b", "/")))
	}
	s.answer = a
	h.serveRobots(s.origin, a, 10)
}

func (h *history) round(s *site, changes bool) {
	// Outages start often and end seldom, since most of the time windows apply only during one.
	switch {
	case !changes:
	case s.down && h.percent(30):
		h.change(s, 30)
	case !s.down && h.percent(55):
		h.change(s, 45)
	}
	visit := func() { h.visit(s) }
	if edges := h.edges(s); len(edges) > 0 && h.percent(80) {
		edge := pick(h.maker, edges...)
		if edge-margin > h.now && h.percent(55) {
			h.waitUntil(edge - margin)
			h.onEveryReplica(visit)
		}
		h.waitUntil(edge + margin)
	} else if changes {
		h.waitUntil(h.now + pick(h.maker, margin, h.retry/2, h.retryStale*7/10, h.cache/24, h.cache*13/24, h.cache*25/24, h.stale*3/10, h.stale*4/3, 400*day).Truncate(time.Second))
	}
	h.onEveryReplica(visit)
	if h.percent(30) {
		h.waitUntil(h.now + pick(h.maker, 0, margin))
		h.visit(s)
	}
}

// due is when the fetcher will next read the site's robots.txt.
func (h *history) due(s *site) time.Duration {
	switch {
	case s.failing && s.known && h.now-s.readAt <= h.stale:
		return s.lastFailure + h.retryStale
	case s.failing:
		return s.lastFailure + h.retry
	case s.known:
		return s.readAt + h.cache
	}
	return -1
}

// edges returns the future times at which one of the site's time windows may end.
func (h *history) edges(s *site) []time.Duration {
	edges := []time.Duration{h.due(s), h.due(s)}
	if s.failing && s.known {
		edges = append(edges, s.lastFailure+h.retry, s.readAt+h.stale, s.firstFailure+h.stale)
	}
	if after := time.Duration(h.profile.Policy.Robots.OpenAfter); s.failing && after > 0 {
		edges = append(edges, s.firstFailure+after)
	}
	return slices.DeleteFunc(edges, func(edge time.Duration) bool { return edge <= h.now })
}

func (h *history) waitUntil(t time.Duration) {
	h.wait(t - h.now)
	h.now = t
}

// follow updates the simulated fetcher for a call: it reads the site's robots.txt if that is due.
func (h *history) follow(s *site) {
	switch {
	case h.now <= h.due(s):
	case !s.down:
		s.known, s.failing, s.readAt = true, false, h.now
	case !s.failing:
		s.failing, s.firstFailure, s.lastFailure = true, h.now, h.now
	default:
		s.lastFailure = h.now
	}
}

// visit reaches a site in any of the ways that a client has.
func (h *history) visit(s *site) {
	page := h.respell(s.origin) + pick(h.maker, "/a", "/a", "/b", "/b", "/private")
	switch chance := h.random.IntN(100); {
	case h.hangUps > 0 && h.now > h.due(s) && h.percent(60):
		h.hangUp(s, page)
	case chance < 8:
		h.fetch(h.leadTo(page))
	case chance < 18:
		if held := s.answer; h.now > h.due(s) && held.Header != nil {
			held.Hold = true // so that the calls really overlap
			h.serveRobots(s.origin, held, 10)
		}
		h.overlap(0, s.origin+"/a", pick(h.maker, s.origin+"/b", h.leadTo(s.origin+"/b")), page, s.origin+"/private")
	case chance < 22:
		h.tests("robots.exempt")
		h.fetch(s.origin + "/robots.txt")
		h.fetch(page)
	case chance < 30:
		// A page's answer, even an error, must not affect the cached robots.txt.
		other := fmt.Sprintf("%s/c/%d", s.origin, h.between(1, 2))
		h.serve(other, h.page())
		h.fetch(other)
		h.fetch(page)
	default:
		h.fetch(page)
	}
	h.follow(s)
}

// leadTo gives a URL on another site that redirects to a page.
func (h *history) leadTo(page string) string {
	start := fmt.Sprintf("http://start.test/%d", h.next())
	h.serve(start, h.redirect(start, page, text("Moved.")))
	return start
}
