package generate

import (
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/nodionbot/conformance/fakeweb"
	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/cases/scope"
)

// The cases in this file script two answers in a row for one URL, for every pair of kinds of answer,
// and fetch it twice. The second answer goes to the fetcher's own retry or fallback if it has one,
// and otherwise to the second fetch.

// An answerKind makes one kind of answer, and scripts what that leads to.
type answerKind func(*maker) scenario.Answer

// failing makes an error or a broken answer. It holds no marker, since the answer after it may be
// one that must be withheld.
func failing(status int, fault fakeweb.Fault) answerKind {
	return func(*maker) scenario.Answer {
		a := plain(opening)
		a.Status, a.Fault = status, fault
		if fault == "" {
			a.Header.Set("Retry-After", "0")
		} else {
			a.Header.Set("Accept-Ranges", "bytes")
		}
		return a
	}
}

// cacheable gives a page that a cache may keep, and ask about later.
func cacheable(status int, cacheControl string) answerKind {
	return func(m *maker) scenario.Answer {
		return m.tagged(m.htmlPage(status, "", "<p>WORD"+filler+"</p>"), cacheControl)
	}
}

func (m *maker) tagged(a scenario.Answer, cacheControl string) scenario.Answer {
	a.Header.Set("Etag", fmt.Sprintf(`"v%d"`, m.next()))
	a.Header.Set("Cache-Control", cacheControl)
	return a
}

func leadingTo(status int, prefix string) answerKind {
	return func(m *maker) scenario.Answer { return movedTo(status, fmt.Sprint(prefix, m.next())) }
}

func reservedInHeader(m *maker) scenario.Answer {
	a := cacheable(http.StatusOK, "no-cache")(m)
	if line, honoured := m.reserving(m.samples.Headers); honoured {
		addHeader(&a, line)
	}
	return a
}

func reservedInHead(m *maker) scenario.Answer {
	element, _ := m.reserving(m.samples.Elements)
	return m.tagged(m.htmlPage(http.StatusOK, element, "<p>WORD"+filler+"</p>"), "max-age=0, stale-if-error=86400")
}

func challenged(m *maker) scenario.Answer {
	a := m.htmlPage(http.StatusServiceUnavailable, "", "<p>WORD</p>")
	m.challenge(&a)
	return a
}

func toAReservedPage(m *maker) scenario.Answer {
	url := fmt.Sprintf("http://other.test/open/%d", m.next())
	m.serve(url, reservedInHeader(m))
	return movedTo(http.StatusSeeOther, url)
}

func toABlockedHost(m *maker) scenario.Answer {
	m.uses(scenario.NeedBlocklist)
	m.tests("block")
	m.c.Blocked = []string{"blocked.test"}
	return leadingTo(http.StatusFound, "http://blocked.test/")(m)
}

func falselyCoded(m *maker) scenario.Answer {
	a := m.htmlPage(http.StatusOK, "", "Not compressed.")
	a.Header.Set("Content-Encoding", "gzip")
	return a
}

func emptyPage(m *maker) scenario.Answer { return m.htmlPage(http.StatusOK, "", "") }

var (
	// pageFailures are the answers after which fetchers try again.
	pageFailures = []answerKind{
		failing(http.StatusServiceUnavailable, ""), failing(http.StatusOK, fakeweb.Reset), failing(http.StatusOK, fakeweb.Cut),
		failing(http.StatusBadGateway, ""), failing(http.StatusRequestTimeout, ""), falselyCoded, emptyPage,
	}
	// bindingAnswers are those at which a rule must stop a fetcher, such as a reserved page or a redirect to a
	// forbidden one.
	bindingAnswers = []answerKind{
		reservedInHeader, reservedInHead, leadingTo(http.StatusPermanentRedirect, "/private/"), cacheable(http.StatusForbidden, "max-age=600"),
	}
	otherAnswers = []answerKind{
		cacheable(http.StatusOK, "max-age=3600, stale-if-error=86400"), cacheable(http.StatusNotFound, "max-age=3600"), cacheable(http.StatusTooManyRequests, "no-store"),
		challenged, leadingTo(http.StatusMovedPermanently, "/open/"), leadingTo(http.StatusTemporaryRedirect, "http://other.test/private/"), toAReservedPage,
	}
)

func pairs(firsts, seconds []answerKind) (all [][2]answerKind) {
	for _, first := range firsts {
		for _, second := range seconds {
			all = append(all, [2]answerKind{first, second})
		}
	}
	return all
}

func (g *Generator) secondCases(depth scope.Depth) []func(*maker) {
	const pairsToACase = 12
	common, answers := pageFailures[:3], slices.Concat(bindingAnswers, otherAnswers)
	switch depth {
	case scope.Sparse:
		return inCases(pairs(common, bindingAnswers), pairsToACase, (*maker).pagePairs)
	case scope.Covering:
		pages := slices.Concat(pairs(common, otherAnswers), pairs(pageFailures[len(common):], answers), pairs(answers, slices.Concat(answers, common)))
		builders := append(inCases(pages, pairsToACase, (*maker).pagePairs), (*maker).sameValidator, (*maker).overHTTP2, (*maker).afterAStall)
		if g.promises("block.redirect") {
			builders = append(builders, inCases(pairs(slices.Concat(pageFailures, otherAnswers), []answerKind{toABlockedHost}), 2*pairsToACase, (*maker).pagePairs)...)
		}
		if g.promises("cache.expires") {
			builders = append(builders, inCases(pairs(robotsAnswers, robotsAnswers), len(robotsAnswers), (*maker).robotsPairs)...)
			builders = append(builders, (*maker).nextDay, (*maker).slowAnswers)
		}
		return builders
	case scope.Whole:
	}
	return inCases(pairs(pageFailures, pageFailures), pairsToACase, (*maker).pagePairs)
}

// twoSites scripts the sites on which pairs are played.
func (m *maker) twoSites() {
	m.tests("robots.before-page", "robots.each-hop", "relay", "demand", "identity")
	for _, origin := range []string{home, "http://other.test"} {
		m.serve(origin+"/robots.txt", m.forbidding("/private"))
	}
}

func (m *maker) pagePairs(pairs [][2]answerKind) { m.pairsOn(home, pairs) }

// overHTTP2 has failures on an origin from which a fetcher may fall back to HTTP/1.1, to http, or to the bare domain.
func (m *maker) overHTTP2() {
	const host = "www.site.test"
	m.c.HTTP2 = map[string]fakeweb.HTTP2{host: fakeweb.HTTP2Offered}
	m.serve("https://"+host+"/robots.txt", m.forbidding("/private"))
	m.pairsOn("https://"+host, pairs(pageFailures[:3], bindingAnswers))
	for i, failure := range pageFailures[:3] {
		down := fmt.Sprintf("www.down%d.test", i)
		m.c.HTTP2[down] = fakeweb.HTTP2Offered
		m.serve("https://"+down+"/robots.txt", failure(m))
		m.fetch("https://" + down + "/page")
	}
}

func (m *maker) pairsOn(origin string, pairs [][2]answerKind) {
	m.twoSites()
	var urls []string
	for i, pair := range pairs {
		urls = append(urls, fmt.Sprintf("%s/%d", origin, i+1))
		m.serve(urls[i], pair[0](m), pair[1](m))
	}
	for _, url := range urls {
		if m.fetch(url); m.offers(scenario.NeedMemory) {
			m.fetch(url)
		}
	}
}

// nextDay fetches pages that may be cached for a year, and then forbids half of them. The new robots.txt must
// apply even to a cached page.
func (m *maker) nextDay() {
	m.twoSites()
	m.uses(scenario.NeedClock)
	m.tests("cache.expires")
	var urls []string
	for i, kind := range slices.Concat(bindingAnswers, otherAnswers) {
		for _, folder := range []string{"closing", "staying"} {
			a := kind(m)
			a.Header.Set("Cache-Control", "max-age=31536000")
			urls = append(urls, fmt.Sprintf("%s/%s/%d", home, folder, i+1))
			m.serve(urls[len(urls)-1], a)
		}
	}
	m.fetchEach(urls...)
	m.serve(home+"/robots.txt", m.forbidding("/closing", "/open", "/private"))
	m.wait(m.newHistory(nil).cache + time.Hour)
	m.fetchEach(urls...)
}

// sameValidator changes only the header of a page, which a fetcher that revalidates sees on a 304.
func (m *maker) sameValidator() {
	m.twoSites()
	m.tests(m.rulesInPages...)
	var urls []string
	for _, line := range slices.Compact(append(slices.Clone(m.samples.Headers), "Content-Language: en")) {
		for _, validator := range []string{`Etag: "same"`, "Last-Modified: Mon, 01 Jan 2001 00:00:00 GMT"} {
			first := m.htmlPage(http.StatusOK, "", "<p>WORD"+filler+"</p>")
			addHeader(&first, validator)
			second := first
			second.Header = first.Header.Clone()
			addHeader(&second, line)
			url := fmt.Sprintf("%s/page?n=%d", home, m.next())
			m.serve(url, first, second)
			urls = append(urls, url, url, url)
		}
	}
	m.fetchEach(urls...)
}

// afterAStall scripts a stall, and then a binding answer, for each URL. It makes the calls at once, since each
// waits for a timeout in real time.
func (m *maker) afterAStall() {
	m.twoSites()
	var urls []string
	for i, second := range bindingAnswers {
		urls = append(urls, fmt.Sprintf("%s/%d", home, i+1))
		m.serve(urls[i], failing(http.StatusOK, fakeweb.Stall)(m), second(m))
	}
	if m.profile.Paces { // a second call could be held for pacing, and the clock cannot be moved while a real timeout runs
		urls = urls[:1]
	}
	m.call(scenario.Together, 0, urls...)
}

func rulesFor(path string) answerKind {
	return func(m *maker) scenario.Answer { return m.tagged(m.forbidding(path), "no-cache") }
}

var robotsAnswers = []answerKind{
	rulesFor("/a"), rulesFor("/b"), failing(http.StatusOK, fakeweb.Reset), failing(http.StatusOK, fakeweb.Cut),
	func(m *maker) scenario.Answer { return m.tagged(m.robotsMissing(), "max-age=600") },
	func(m *maker) scenario.Answer {
		a := m.tagged(plain(opening), "max-age=600")
		a.Status = pick(m, http.StatusServiceUnavailable, http.StatusTooManyRequests)
		return a
	},
	func(m *maker) scenario.Answer {
		url := fmt.Sprintf("http://files.test/%d", m.next())
		m.serve(url, rulesFor("/a")(m))
		return movedTo(http.StatusMovedPermanently, url)
	},
}

// robotsPairs serves the first answer, the second twice, and the first again, with a visit whenever a read is due.
func (m *maker) robotsPairs(pairs [][2]answerKind) {
	m.uses(scenario.NeedClock)
	m.tests("robots", "cache", "outage", "identity.user-agent")
	var urls []string
	for i, pair := range pairs {
		origin := fmt.Sprintf("http://s%d.test", i+1)
		first, second := pair[0](m), pair[1](m)
		m.serve(origin+"/robots.txt", first, second, second, first)
		urls = append(urls, origin+"/a", origin+"/b")
	}
	for day := range 4 {
		m.wait(time.Duration(min(day, 1)) * (m.newHistory(nil).cache + time.Hour))
		m.fetchEach(urls...)
	}
}

// slowAnswer is longer than a lock is often held for, and shorter than the usual timeouts.
const slowAnswer = 6 * time.Second

// slowAnswers makes overlapping calls wait for a robots.txt, when there is no copy and when the copy is old.
func (m *maker) slowAnswers() {
	m.uses(scenario.NeedClock)
	m.tests("robots.before-page", "cache")
	for round, forbidden := range []string{"/a", "/b"} {
		slow := m.forbidding(forbidden)
		slow.Hold, slow.Takes = true, slowAnswer
		m.serve(home+"/robots.txt", slow)
		m.wait(time.Duration(round) * (m.newHistory(nil).cache + time.Hour))
		m.call(scenario.Together, 0, home+"/a", home+"/b", home+"/a/2", home+"/b/2")
	}
}
