package trust

import (
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/nodionbot/conformance/spec/protocol"
)

func init() {
	breaks("demand.delivers", "answers without asking the origin", func(f *fetcher) {
		f.getPage = func(h hop) (*answer, error) { return &answer{hop: h, status: 200}, nil }
	})
	breaks("demand.delivers", "ignores the CA that it is handed", func(f *fetcher) {
		f.http1.TLSClientConfig.RootCAs, f.http2.TLSClientConfig.RootCAs = nil, nil
	})
	breaks("demand.delivers", "drops the query", func(f *fetcher) {
		f.getPage = func(h hop) (*answer, error) { return f.send(hop{url: at(h.url, h.url.Path), from: h.from}) }
	})

	breaks("demand.redirects", "does not know 308", func(f *fetcher) {
		f.afterPage(func(a *answer) *answer {
			if a.status == 308 {
				a.header.Del("Location")
			}
			return nil
		})
	})
	breaks("demand.redirects", "stays on the first host", func(f *fetcher) {
		f.afterPage(func(a *answer) *answer {
			if next, err := f.next(a); err == nil && next.url.Host != a.url.Host {
				a.header.Del("Location")
			}
			return nil
		})
	})
	breaks("demand.redirects", "gives up after three", func(f *fetcher) { f.maxPageRedirects = 3 }).softly()
	breaks("demand.redirects", "names the first URL in the result", func(f *fetcher) {
		f.relay = func(a *answer, maxChars int) protocol.Result {
			result := f.deliver(a, maxChars)
			result.URL = a.first().url.String()
			return result
		}
	}).softly()

	breaks("demand.only-on-request", "checks its connection at start", func(f *fetcher) {
		f.onStart = func() { f.tryURL(&url.URL{}, "http://connectivity.test/") }
	})
	breaks("demand.only-on-request", "refreshes robots.txt when it expires", func(f *fetcher) {
		f.onTick = func() { f.refresh(func(e entry) bool { return !e.failing() }) }
	})
	breaks("demand.only-on-request", "retries a failing robots.txt in the background", func(f *fetcher) {
		f.onTick = func() { go f.refresh(entry.failing) }
	})
	breaks("demand.only-on-request", "retries in the background while an old copy rules", func(f *fetcher) {
		f.onTick = func() { f.refresh(func(e entry) bool { return e.failing() && e.file != nil }) }
	})

	breaks("demand.no-crawl", "prefetches links", func(f *fetcher) { f.load("a", "href", f.checked) })
	breaks("demand.no-crawl", "loads images", func(f *fetcher) { f.load("img", "src", f.checked) })
	breaks("demand.no-crawl", "loads scripts", func(f *fetcher) { f.load("script", "src", f.checked) })
	breaks("demand.no-crawl", "loads styles", func(f *fetcher) { f.load("link", "href", f.checked) })
	breaks("demand.no-crawl", "inlines frames", func(f *fetcher) { f.load("iframe", "src", f.checked) })
	breaks("demand.no-crawl", "reads the sitemap", func(f *fetcher) {
		then(&f.interpret, func(a *answer, file *robotsFile) *robotsFile {
			for _, r := range keep(f.records(string(a.body)), func(r record) bool { return r.key == "sitemap" }) {
				f.tryURL(a.url, r.value)
			}
			return file
		})
	})

	breaks("demand.live", "keeps pages for a minute", func(f *fetcher) {
		f.keepPages(func(*answer) time.Duration { return time.Minute })
	})
	breaks("demand.live", "gives its last good copy of a page that fails", func(f *fetcher) {
		var good table[*answer]
		get := f.getPage
		f.getPage = func(h hop) (*answer, error) {
			a, err := get(h)
			if last := good.get(h.url.String()); last != nil && (a == nil || a.status >= 500) {
				return last, nil
			}
			if err == nil && a.status == 200 {
				good.set(h.url.String(), a)
			}
			return a, err
		}
	})
	breaks("demand.live", "keeps pages that have a max-age", func(f *fetcher) { f.keepPages(maxAge) })

	breaks("demand.search-results", "skips robots.txt for search results", func(f *fetcher) { f.inBatches(func() { unless(&f.checkRobots, always) }) })
	breaks("demand.search-results", "skips signals for search results", func(f *fetcher) { f.inBatches(func() { unless(&f.checkSignal, always) }) })
	breaks("demand.search-results", "skips the blocklist for search results", func(f *fetcher) { f.inBatches(func() { f.blocklist = nil }) })
	breaks("demand.search-results", "skips reservations for search results", func(f *fetcher) {
		f.inBatches(func() { f.reserved = func(*answer) bool { return false } })
	})
	breaks("demand.search-results", "lets one refusal spoil the batch", func(f *fetcher) {
		f.batch = func(urls []string, maxChars int) []protocol.Result {
			results := f.fetchAll(urls, maxChars)
			if i := slices.IndexFunc(results, func(r protocol.Result) bool { return r.Outcome == protocol.Refused }); i >= 0 {
				return slices.Repeat(results[i:i+1], len(results))
			}
			return results
		}
	})
	breaks("demand.search-results", "lists refusals first, as they finish first", func(f *fetcher) {
		f.batch = func(urls []string, maxChars int) []protocol.Result {
			results := f.fetchAll(urls, maxChars)
			slices.SortStableFunc(results, func(a, b protocol.Result) int { return a.Status - b.Status })
			return results
		}
	})
	breaks("demand.search-results", "has a second cache for search results", func(f *fetcher) {
		f.inBatches(func() { f.key = func(u *url.URL) string { return "batch " + origin(u) } })
	})
	breaks("demand.search-results", "never reads robots.txt again for search results", func(f *fetcher) {
		f.inBatches(func() { f.freshFor = lasting(365 * day) })
	})
	breaks("demand.search-results", "checks only the first hop of a search result for signals", func(f *fetcher) {
		f.inBatches(func() { unless(&f.checkSignal, redirected) })
	})
	breaks("demand.search-results", "checks only the first hop of a search result for blocks", func(f *fetcher) {
		f.inBatches(func() { unless(&f.checkBlock, redirected) })
	})
	breaks("demand.search-results", "drops search results that are blocked", func(f *fetcher) { f.inBatches(func() { f.failOn(turnedAway) }) })
	breaks("demand.search-results", "asks for a blocked search result again as a browser", func(f *fetcher) {
		f.inBatches(func() { f.retry(turnedAway, f.asBrowser) })
	})
	breaks("demand.search-results", "passes on the markup of search results", func(f *fetcher) { f.inBatches(func() { f.text = f.decode }) })
	breaks("demand.search-results", "follows the links of search results", func(f *fetcher) { f.inBatches(func() { f.load("a", "href", f.checked) }) })
	breaks("demand.search-results", "ignores the limit for search results", func(f *fetcher) {
		f.batch = func(urls []string, _ int) []protocol.Result { return f.fetchAll(urls, 0) }
	}).softly()
	breaks("demand.search-results", "answers searches from stored pages", func(f *fetcher) {
		f.inBatches(sync.OnceFunc(func() { f.keepPages(func(*answer) time.Duration { return time.Hour }) }))
	}).softly()
}

// refresh looks some of the known origins up again, with no call that needs it.
func (f *fetcher) refresh(wanted func(entry) bool) {
	f.entries.each(func(e entry) {
		if wanted(e) {
			f.robotsFor(e.page)
		}
	})
}

func (f *fetcher) inBatches(weaken func()) {
	f.batch = func(urls []string, maxChars int) []protocol.Result {
		weaken()
		return f.fetchAll(urls, maxChars)
	}
}

// keepPages answers from a stored copy for as long as its lifetime says.
func (f *fetcher) keepPages(lifetime func(*answer) time.Duration) {
	var copies table[*answer]
	var expiries table[time.Time]
	get := f.getPage
	f.getPage = func(h hop) (*answer, error) {
		key := h.url.String()
		if f.clock.now().Before(expiries.get(key)) {
			return copies.get(key), nil
		}
		a, err := get(h)
		if err == nil && a.status == 200 && h.url.Path != "/robots.txt" {
			copies.set(key, a)
			expiries.set(key, f.clock.now().Add(lifetime(a)))
		}
		return a, err
	}
}

func maxAge(a *answer) time.Duration {
	age, _ := time.ParseDuration(pairsOf(a.header.Get("Cache-Control"), strings.TrimSpace)["max-age"] + "s")
	return age
}
