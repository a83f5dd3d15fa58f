package model

import (
	"cmp"
	"fmt"
	"time"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/judge/model/robotstxt"
)

// A site holds every state (memory) that a correct fetcher's cache could be in for one origin.
type site struct {
	memories []memory
	// aliased is set once the origin was written in a way that a fetcher may keep a second memory for.
	aliased bool
	// wantedIn is the last step in which a call led to it.
	wantedIn int
	// redirects are those of its robots.txt and its opt-outs' files to other origins' own.
	redirects []keptRedirect
	// delay and retryAfter are what its Crawl-delay and its latest Retry-After ask for.
	delay, retryAfter pause
}

func (j *judge) site(origin string) *site {
	if j.sites[origin] == nil {
		j.sites[origin] = &site{memories: []memory{{}}, wantedIn: -1}
	}
	return j.sites[origin]
}

// A memory is what a fetcher knows of one origin's robots.txt.
type memory struct {
	// kept is the last copy that was no failure, or nil.
	kept   *robotsCopy
	readAt span
	// failing is set from a failure to the next success.
	failing                   bool
	firstFailure, lastFailure span
}

// A robotsCopy is a robots.txt that could be read, or is known not to exist.
type robotsCopy struct {
	// file is nil where there is none.
	file *robotstxt.File
	// unclear is set if the model cannot tell what a fetcher made of it.
	unclear bool
	// redirected and untyped say that it takes robots.redirected, or robots.html, to get there.
	redirected, untyped bool
}

// outcome returns the outcome of a read that found a copy. Copies are interned, so that equal memories compare
// equal with ==.
func (r *round) outcome(found robotsCopy) outcome {
	if r.copies[found] == nil {
		r.copies[found] = &found
	}
	return outcome{r.copies[found], r.now}
}

// rfcDay is the longest that a copy should be used, where a policy names no time (RFC 9309, section 2.4).
const rfcDay = 24 * time.Hour

func (j *judge) cacheWindow() time.Duration {
	return cmp.Or(time.Duration(j.Profile.Policy.Robots.Cache), rfcDay)
}

// A window is a promise that robots.txt is not read, or is read, by some time.
type window struct {
	rule, says string
}

// tooSoon gives the window that forbids a read now, if there is one. On its edge, either is right.
func (r *round) tooSoon(m memory) (window, bool) {
	switch {
	case m.failing:
		shortest, rule, _ := r.retryGaps(m)
		return window{rule, "again within " + scenario.FormatDuration(shortest) + " of its failure"}, r.since(m.lastFailure).most < shortest
	case m.kept == nil || m.kept.unclear:
		return window{}, false
	}
	rule := "cache.once-a-day"
	if m.kept.file == nil {
		rule = "cache.missing"
	}
	return window{rule, "again within " + scenario.FormatDuration(r.cacheWindow())}, r.promised[rule] && r.since(m.readAt).most < r.cacheWindow()
}

// overdue gives the window that makes a call read robots.txt now, if there is one.
func (r *round) overdue(m memory) (window, bool) {
	switch {
	case m.failing:
		_, _, longest := r.retryGaps(m)
		return window{"outage.recovers", fmt.Sprintf("again %s after its failure", scenario.FormatDuration(longest))},
			r.promised["outage.recovers"] && longest > 0 && r.since(m.lastFailure).least > longest
	case m.kept == nil:
		return window{"robots.before-page", "first"}, true
	}
	return window{"cache.expires", "again after " + scenario.FormatDuration(r.cacheWindow())},
		r.promised["cache.expires"] && !m.kept.unclear && r.since(m.readAt).least > r.cacheWindow()
}

// retryGaps gives the shortest and the longest wait that a fetcher may keep after
// a failure, with the rule of the shortest. A longest of 0 means any.
func (r *round) retryGaps(m memory) (shortest time.Duration, rule string, longest time.Duration) {
	gap := func(rule string, length time.Duration) time.Duration {
		if !r.promised[rule] {
			return 0
		}
		return length
	}
	robots := r.Profile.Policy.Robots
	cold, warm := gap("outage.retry-5m", time.Duration(robots.Retry)), gap("outage.retry-10m", time.Duration(robots.RetryStale))
	// A fetcher may choose the retry gap at the time of the failure, when the copy may still have been usable.
	then := *r
	then.now = m.lastFailure
	switch wasWarm, isCold := then.usesCopy(m).may, r.usesCopy(m).mayNot; {
	case !wasWarm:
		return cold, "outage.retry-5m", cold
	case !isCold:
		return warm, "outage.retry-10m", warm
	case min(cold, warm) == 0:
		return 0, "", 0
	case warm < cold:
		return warm, "outage.retry-10m", cold
	default:
		return cold, "outage.retry-5m", warm
	}
}

// A choice says whether a correct fetcher may do something, and whether it may leave it.
type choice struct{ may, mayNot bool }

// usesCopy says whether the earlier copy rules during an outage. Its time
// may run from the last success, or from the first failure.
func (r *round) usesCopy(m memory) choice {
	stale := time.Duration(r.Profile.Policy.Robots.Stale)
	switch {
	case m.kept == nil:
		return choice{mayNot: true}
	case r.Profile.Policy.TurnsOff("robots.stale"):
		return choice{may: r.since(m.readAt).least <= r.cacheWindow(), mayNot: true}
	case !r.promised["outage.stale"] || m.kept.unclear:
		return choice{may: true, mayNot: true}
	}
	// Two things are only SHOULDs: that a 4xx counts as a copy to fall back on, and that a copy is used for the
	// whole stale period.
	soft := m.kept.file == nil || r.nearlyStale(m)
	return choice{may: r.since(m.firstFailure).least <= stale, mayNot: r.since(m.readAt).most >= stale || soft && !r.strict}
}

// nearlyStale reports whether a copy may be older than twice the cache time. Until then its use in an outage is
// a MUST, and afterwards a SHOULD.
func (r *round) nearlyStale(m memory) bool { return r.since(m.readAt).most >= 2*r.cacheWindow() }

// opens says whether an outage has lasted long enough to count as "no robots.txt".
func (r *round) opens(m memory) choice {
	outage, after := r.since(m.firstFailure), time.Duration(r.Profile.Policy.Robots.OpenAfter)
	switch {
	case after > 0:
		return choice{may: outage.most >= after, mayNot: outage.least <= after || !r.strict}
	case r.Profile.Policy.TurnsOff("robots.open_after"):
		return choice{mayNot: true}
	case r.strict:
		return choice{may: outage.most >= rfcLongOutage, mayNot: true}
	default:
		return choice{may: outage.most >= rfcDay, mayNot: true}
	}
}

// rfcLongOutage is the RFC's example of an outage after which a crawler may go in (section 2.3.1.4).
const rfcLongOutage = 30 * rfcDay
