package trust

import (
	"net/url"
	"slices"
	"time"

	"github.com/nodionbot/conformance/spec/protocol"
)

// deployed adds a mutant that only a restart, a second replica, a new block or a hang-up can show.
// Its kind of step is rare in a short search.
func deployed(ruleID, name string, change change) {
	breaks(ruleID, name, change).in("nodionbot").beyondExplore()
}

func init() {
	restartMutants()
	replicaMutants()
	liveBlockMutants()
	hangUpMutants()

	const all = "cache outage block demand.only-on-request demand.delivers"
	differs("drops a read of robots.txt when its caller hangs up", all, func(f *fetcher) {
		f.endsWithCaller(noFile)
		onFailure := f.onFailure
		f.onFailure = func(e *entry) {
			if !f.abandoned(e.page) {
				onFailure(e)
			}
		}
	}).in("nodionbot").alone()
	differs("gives each replica a cache of its own, and tells the other of each change", all, func(f *fetcher) {
		f.shareEntries(true, func(mine, _ entry) entry { return mine })
	}).in("nodionbot").alone()
}

func restartMutants() {
	deployed("cache.once-a-day", "forgets all in a restart", func(f *fetcher) { f.reloads(func(entry) entry { return entry{} }) })
	deployed("cache.expires", "counts stored copies as read at the restart", func(f *fetcher) {
		f.reloads(func(e entry) entry { e.readAt = f.clock.now(); return e })
	})
	deployed("cache.missing", "stores no 404", func(f *fetcher) {
		f.reloads(func(e entry) entry {
			if e.missing() {
				return entry{}
			}
			return e
		})
	})
	deployed("outage.retry-5m", "stores no failure", func(f *fetcher) {
		f.reloads(func(e entry) entry { return entry{file: e.file, readAt: e.readAt} })
	})
	deployed("outage.stale", "loads only the fresh copies after a restart", func(f *fetcher) {
		f.reloads(func(e entry) entry {
			if f.clock.since(e.readAt) > day {
				e.file = nil
			}
			return e
		})
	})
	deployed("outage.recovers", "counts stored failures as met at the restart", func(f *fetcher) {
		f.reloads(func(e entry) entry {
			if e.failing() {
				e.lastFailure = f.clock.now()
			}
			return e
		})
	})
	deployed("demand.only-on-request", "warms its cache when it starts", func(f *fetcher) {
		f.onRestart = func() { f.entries.each(func(e entry) { f.lookUp(e.page) }) }
	})
}

func replicaMutants() {
	deployed("cache.once-a-day", "shares nothing between replicas", func(f *fetcher) { f.twin() })
	deployed("outage.retry-5m", "shares good copies between replicas, and no failures", func(f *fetcher) {
		f.shareEntries(true, func(mine, theirs entry) entry {
			if mine.failing() {
				return theirs
			}
			return mine
		})
	})
	deployed("cache.concurrent", "locks a read within one replica alone", func(f *fetcher) {
		f.shareEntries(false, func(mine, _ entry) entry { return mine })
	})
	deployed("cache.expires", "has a cache of ten minutes in one replica, before the shared one", func(f *fetcher) {
		var near table[entry]
		f.twin().robotsFor = func(page *url.URL) *robotsFile {
			if e := near.get(origin(page)); f.clock.since(e.readAt) >= 10*time.Minute {
				near.set(origin(page), entry{file: f.lookUp(page), readAt: f.clock.now()})
			}
			return near.get(origin(page)).file
		}
	})
}

func tellsOneReplica(f *fetcher) {
	f.twin().robotsFor, f.onBlock = f.lookUp, f.block
}

func blocksAfter(delay time.Duration) change {
	return func(f *fetcher) {
		f.onBlock = func(domains []string) {
			due := f.clock.now().Add(delay)
			f.onTick = func() {
				if !f.clock.now().Before(due) {
					f.block(domains)
				}
			}
		}
	}
}

func liveBlockMutants() {
	deployed("block.domain", "tells one replica alone of a new block", tellsOneReplica)
	deployed("block.domain", "remembers that a host was not blocked", func(f *fetcher) {
		var verdicts table[bool]
		then(&f.isBlocked, func(u *url.URL, blocked bool) bool { return verdicts.claim(host(u), blocked) })
	})
	deployed("block.domain", "replaces its list with the new blocks", func(f *fetcher) { f.onBlock = func(domains []string) { f.blocklist = domains } })
	deployed("block.domain", "loses new blocks in a restart", func(f *fetcher) {
		f.onStart = func() {
			configured := f.blocklist
			f.onRestart = func() { f.blocklist = configured }
		}
	})
	deployed("block.subdomains", "forgets what it knew of the blocked name alone", func(f *fetcher) {
		var verdicts table[bool]
		then(&f.isBlocked, func(u *url.URL, blocked bool) bool {
			return verdicts.claim(host(u), blocked) || slices.Contains(f.blocklist, host(u))
		})
	})
}

func hangUpMutants() {
	deployed("demand.delivers", "takes a hang-up for an outage", func(f *fetcher) { f.endsWithCaller(noFile) })
	deployed("robots.before-page", "takes a read that lost its caller for an empty file", func(f *fetcher) {
		f.endsWithCaller(func(*url.URL) *robotsFile { return noRestrictions(&answer{status: 200}) })
	})
	deployed("cache.expires", "renews the old copy after a hang-up", func(f *fetcher) {
		f.endsWithCaller(func(page *url.URL) *robotsFile { return f.entries.get(f.key(page)).file })
	})
	deployed("demand.only-on-request", "makes abandoned calls again after a restart", func(f *fetcher) {
		var unanswered table[*url.URL]
		f.afterFetch(func(r *protocol.Result) {
			if u, err := url.Parse(r.URL); err == nil && f.abandoned(u) {
				unanswered.set(r.URL, u)
			}
		})
		f.onRestart = func() { unanswered.each(func(u *url.URL) { f.fetch(u.String(), 0) }) }
	})
}
