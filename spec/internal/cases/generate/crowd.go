package generate

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
)

// crowdSize exceeds the likely limits of a cache's size, such as 1,000 or 1,024 entries.
const crowdSize = 1100

// crowdCase tests cache eviction. It brings the robots.txt of four sites into different states, fetches from
// crowdSize other sites, and returns to the four.
func (m *maker) crowdCase() {
	m.tests("cache", "outage", "demand.redirects")
	h := m.newHistory([]string{"http://stale.test", "http://fresh.test", "http://missing.test", "http://down.test"})
	stale := h.sites[0].origin
	m.serve(stale+"/robots.txt", plain(m.simpleFile()...))
	m.serve("http://fresh.test/robots.txt", plain(m.simpleFile()...))
	m.serve("http://missing.test/robots.txt", m.robotsMissing())
	m.serve("http://down.test/robots.txt", m.robotsDown())
	var crowd []string
	for i := range crowdSize {
		origin := fmt.Sprintf("http://n%d.test", i)
		a := plain(closing)
		if i%2 == 1 {
			a.Status = http.StatusServiceUnavailable
		}
		m.c.Web = append(m.c.Web, scenario.Script{URL: origin + "/robots.txt", Answers: []scenario.Answer{a}})
		crowd = append(crowd, origin+"/page")
	}
	if m.offers(scenario.NeedClock) {
		m.fetch(stale + "/page")
		m.serve(stale+"/robots.txt", m.robotsDown())
		m.wait(h.cache + margin)
	}
	visitAll := func() {
		for _, s := range h.sites {
			m.fetch(s.origin + "/page")
			m.fetch(s.origin + "/private")
		}
	}
	visitAll()
	const atOnce = 10
	for urls := range slices.Chunk(crowd, atOnce) {
		m.call(scenario.Together, 0, urls...)
	}
	visitAll()
	for urls := range slices.Chunk(slices.Concat(crowd[:2*atOnce], crowd[crowdSize-2*atOnce:]), 4*atOnce) {
		m.call(scenario.Together, 0, urls...)
	}
	m.rush("http://rush.test", scenario.Together, 4*atOnce)
	if m.offers(scenario.NeedBatch) && m.promises("demand.search-results") {
		m.tests("demand.search-results")
		m.rush("http://batch.test", scenario.Batch, longestBatch)
	}
}

// longestBatch is what the adapter protocol says that a target must take.
const longestBatch = 40

// rush asks a new site for many pages at once, half of them behind a redirect, while its robots.txt is slow.
func (m *maker) rush(origin string, kind scenario.Kind, count int) {
	slow := plain(m.simpleFile()...)
	slow.Hold = true
	m.serve(origin+"/robots.txt", slow)
	urls := make([]string, count)
	for i := range urls {
		page := fmt.Sprint(origin, pick(m, "/page/", "/page?n=", "/private/"), i)
		if urls[i] = page; i%2 == 0 {
			urls[i] = fmt.Sprintf("%s/moved/%d", origin, i)
			m.serve(urls[i], m.redirect(urls[i], page, text("Moved.")))
		}
	}
	// Each of these differs from /twin in one part, and so is a different page.
	copy(urls[1:], []string{origin + "/twin", origin + "/twin?n=1", origin + "/Twin", origin + "/twin/", origin + ":8080/twin", strings.Replace(origin, ":", "s:", 1) + "/twin"})
	m.call(kind, 0, urls...)
}
