package trust

import (
	"cmp"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/nodionbot/conformance/spec/policy"
)

// choices are what a policy file sets beyond the parts that every fetcher has.
type choices struct {
	use policy.Use
	// openAfter and maxDelay are 0 for never, and for no cap.
	openAfter, maxDelay time.Duration
	outageSince         func(entry) time.Time
	retryAfter          func(*answer) time.Duration
}

// optOuts holds what teaches a fetcher each opt-out that NodionBot lacks.
var optOuts = map[policy.OptOut]change{}

// obey turns a NodionBot into the bot of a policy that extends nodionbot, rfc9309 or ai-training.
func (f *fetcher) obey(p policy.Policy) {
	f.token, f.userAgent, f.use = p.Token, cmp.Or(p.UserAgent, p.Token+"/1.0"), p.Use
	if !p.Honours(policy.ContentSignal) {
		f.gates = []*gate{&f.checkBlock, &f.checkRobots}
	}
	if !p.Honours(policy.TDM) {
		f.reserved = func(*answer) bool { return false }
	}
	for _, o := range p.OptOuts {
		if learn := optOuts[o]; learn != nil && p.Honours(o) {
			learn(f)
		}
	}
	f.keepWindows(p.Robots)
	if p.CrawlDelay != nil || p.BackOff {
		f.pace(func(hop) time.Duration { return 0 })
	}
	if p.CrawlDelay != nil {
		f.maxDelay = time.Duration(p.CrawlDelay.Max)
		f.gap = func(h hop) time.Duration { return min(f.delayOf(h), cmp.Or(f.maxDelay, f.delayOf(h))) }
	}
	if p.BackOff {
		f.heedErrors()
	}
	if p.Revalidate {
		f.revalidate()
	}
	if p.Signatures != nil {
		f.signAs(p.Signatures.Agent)
	}
	if p.Render {
		f.render()
	}
}

func (f *fetcher) keepWindows(w policy.Robots) {
	f.freshFor, f.staleFor = lasting(cmp.Or(time.Duration(w.Cache), day)), lasting(time.Duration(w.Stale))
	f.retryCold, f.retryWarm, f.openAfter = time.Duration(w.Retry), time.Duration(w.RetryStale), time.Duration(w.OpenAfter)
	f.outageSince = func(e entry) time.Time { return e.firstFailure }
	lookUp := f.robotsFor
	f.robotsFor = func(page *url.URL) *robotsFile {
		file, e := lookUp(page), f.entries.get(f.key(page))
		if f.openAfter > 0 && e.failing() && f.clock.since(f.outageSince(e)) >= f.openAfter {
			return noRestrictions(&answer{status: http.StatusNotFound})
		}
		return file
	}
}

// heedErrors pauses an origin after an error, for ten seconds or for its Retry-After.
func (f *fetcher) heedErrors() {
	f.retryAfter = func(a *answer) time.Duration {
		if date, err := http.ParseTime(a.header.Get("Retry-After")); err == nil {
			return date.Sub(f.clock.now())
		}
		seconds, _ := strconv.Atoi(a.header.Get("Retry-After"))
		return time.Duration(seconds) * time.Second
	}
	var pausedUntil table[time.Time]
	f.afterPage(func(a *answer) *answer {
		pause := max(f.retryAfter(a), time.Duration(rank(f.strains(a, 0)))*10*time.Second)
		f.paceMutex.Lock()
		defer f.paceMutex.Unlock()
		// The answer to an overlapping call must not shorten a pause.
		if until := f.clock.now().Add(pause); pause > 0 && until.After(pausedUntil.get(origin(a.url))) {
			pausedUntil.set(origin(a.url), until)
		}
		return nil
	})
	then(&f.gap, func(h hop, gap time.Duration) time.Duration {
		return max(gap, pausedUntil.get(origin(h.url)).Sub(f.lastVisit.get(origin(h.url))))
	})
}
