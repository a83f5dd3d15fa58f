package generate

import (
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/nodionbot/conformance/fakeweb"
	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
)

// repeats is how often a streak has the same thing happen.
const repeats = 24

// streaks are events that a fetcher might count, and treat differently after many repeats.
var streaks = []func(h *history, s *site, round int){
	// robots.txt fails, with no earlier copy and with one.
	func(h *history, s *site, _ int) { h.reread(s, 100) },
	func(h *history, s *site, round int) { h.reread(s, min(round, 1)*100) },
	// robots.txt changes, fails every other time, or stays the same.
	func(h *history, s *site, _ int) { h.reread(s, 0) },
	func(h *history, s *site, round int) { h.reread(s, round%2*100) },
	func(h *history, s *site, round int) {
		if round == 0 {
			h.change(s, 0)
		}
		h.waitUntil(max(h.now, h.due(s)) + margin)
	},
	// The kept copy is used, for pages of any kind and for one kind again and again.
	func(h *history, s *site, round int) { h.another(s, round, func() {}) },
	func(h *history, s *site, round int) { h.another(s, round, func() { h.serve(s.origin+"/c", h.page()) }) },
	samePage(http.StatusServiceUnavailable, ""), samePage(http.StatusTooManyRequests, ""), samePage(http.StatusForbidden, ""), samePage(http.StatusOK, fakeweb.Cut),
	tour(func(h *history) scenario.Answer { return plain(h.simpleFile()...) }), tour((*history).robotsMissing),
}

func samePage(status int, fault fakeweb.Fault) func(*history, *site, int) {
	return func(h *history, s *site, round int) {
		h.another(s, round, func() {
			a := plain(text("$marker%s", filler))
			a.Status, a.Fault = status, fault
			h.serve(s.origin+"/c", a)
		})
	}
}

// streakCase repeats one event many times, and then goes on as a random history.
func (m *maker) streakCase() {
	m.tests("cache", "outage", "demand.only-on-request", "demand.live", "relay.status", "identity")
	h := m.newHistory([]string{home})
	s, event := h.sites[0], streaks[(m.c.Position.Line-1)%len(streaks)]
	m.serve("http://start.test/robots.txt", plain())
	for round := range repeats {
		event(h, s, round)
		h.fetch(fmt.Sprint(s.origin, []string{"/c", "/c", "/private"}[round%3]))
		h.follow(s)
	}
	h.round(s, true)
	h.round(s, true)
}

// tour returns a streak that caches a robots.txt, starts an outage, and then visits the site around the end of
// each time window.
func tour(earlier func(*history) scenario.Answer) func(*history, *site, int) {
	return func(h *history, s *site, round int) {
		switch round {
		case 0:
			h.serve(s.origin+"/robots.txt", earlier(h))
		case 1:
			h.reread(s, 100)
		default:
			h.crossNextEdge(s, round)
		}
	}
}

// crossNextEdge fetches just before and just after the end of the next long time window. In odd rounds, or if
// there is none, it waits for the next retry instead.
func (h *history) crossNextEdge(s *site, round int) {
	next := h.due(s) + margin
	if far := slices.DeleteFunc(h.edges(s), func(edge time.Duration) bool { return edge <= next }); len(far) > 0 && round%2 == 0 {
		for _, at := range []time.Duration{slices.Min(far) - margin, slices.Min(far) + margin} {
			h.waitUntil(at)
			h.onEveryReplica(func() { h.fetch(s.origin + "/c") })
			h.follow(s)
		}
		return
	}
	h.waitUntil(max(h.now, next))
}

// reread changes robots.txt, and moves the clock to just after the next read is due.
func (h *history) reread(s *site, failurePercent int) {
	h.change(s, failurePercent)
	h.waitUntil(max(h.now, h.due(s)) + margin)
}

// another serves a robots.txt in the first round, and calls prepare in each. The clock stands still, so the
// cached copy stays fresh.
func (h *history) another(s *site, round int, prepare func()) {
	if round == 0 {
		h.serve(s.origin+"/robots.txt", plain(h.simpleFile()...))
	}
	prepare()
}
