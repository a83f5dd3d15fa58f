package fetch

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/nodionbot/conformance/reference/internal/fetch/weburl"
	"github.com/nodionbot/conformance/reference/internal/state/store"
)

const (
	slowAnswer    = 2 * time.Second
	firstBackOff  = 10 * time.Second
	maxBackOff    = 10 * time.Minute
	maxRetryAfter = 24 * time.Hour

	// paceMemory is how long a pace is kept past its last wait.
	paceMemory = time.Hour
)

// A pace spaces one bot's page requests to one origin, across a fleet. A page
// that comes too soon is refused, since the wait can be hours.
type pace struct {
	LastRequest time.Time `json:"last_request,omitzero"`
	// BackOff doubles with each bad answer in a row.
	BackOff time.Duration `json:"back_off,omitempty"`
	// PausedAt is when the answer came that paused the origin until PausedUntil.
	PausedAt    time.Time `json:"paused_at,omitzero"`
	PausedUntil time.Time `json:"paused_until,omitzero"`
}

// keep returns how long p must stay in the store, given the Crawl-delay.
func (p pace) keep(delay time.Duration, now time.Time) time.Duration {
	return max(delay, p.PausedUntil.Sub(now)) + paceMemory
}

func (f *Fetcher) paceKey(h *hop) string {
	return "pace " + strings.ToLower(f.profile.token()) + " " + h.url.Origin()
}

func (f *Fetcher) crawlDelay(h *hop) time.Duration {
	return min(h.group.CrawlDelay(), f.profile.MaxCrawlDelay)
}

// checkPace refuses a page whose origin is to be left alone for now.
func (f *Fetcher) checkPace(ctx context.Context, h *hop) error {
	if !f.profile.paces() {
		return nil
	}
	p, _, err := load[pace](ctx, f.shared, f.paceKey(h))
	if err != nil {
		return err
	}
	return f.postpone(ctx, h, f.wait(&p, h, f.config.Clock.Now()))
}

// takeTurn is checkPace for a page that is about to be requested. It also records the request, which starts the next Crawl-delay.
func (f *Fetcher) takeTurn(ctx context.Context, h *hop) error {
	if !f.profile.paces() || h.Kind != store.KindPage && h.Kind != store.KindResource {
		return nil
	}
	var early *stop
	err := update(ctx, f.shared, f.paceKey(h), func(p *pace) time.Duration {
		now, before := f.config.Clock.Now(), *p
		if early = f.wait(p, h, now); early == nil && f.profile.MaxCrawlDelay > 0 {
			p.LastRequest = now
		}
		if *p == before {
			return 0
		}
		return p.keep(f.crawlDelay(h), now)
	})
	if err != nil {
		return err
	}
	return f.postpone(ctx, h, early)
}

// wait returns the refusal for a page that comes too soon, or nil. It drops from p the times that are from the future.
func (f *Fetcher) wait(p *pace, h *hop, now time.Time) *stop {
	if f.fromFuture(p.LastRequest, now, h) {
		p.LastRequest = time.Time{}
	}
	if f.fromFuture(p.PausedAt, now, h) {
		*p = pace{LastRequest: p.LastRequest}
	}
	var paused, delayed time.Duration
	if f.profile.BackOff {
		paused = p.PausedUntil.Sub(now)
	}
	delay := f.crawlDelay(h)
	if delay > 0 {
		delayed = p.LastRequest.Add(delay).Sub(now)
	}
	switch {
	case paused > max(delayed, 0):
		return tooSoon("pace.back-off", "the site has been failing or slow", paused)
	case delayed > 0:
		return tooSoon("pace.crawl-delay", fmt.Sprintf("robots.txt has a Crawl-delay, so pages are %s apart", delay), delayed)
	}
	return nil
}

// backOff pauses h's origin if its answer is an error or was slow to come.
func (f *Fetcher) backOff(ctx context.Context, h *hop) {
	if !f.profile.BackOff {
		return
	}
	now := h.Time.Add(h.Took)
	healthy := !isOutage(h.Status) && h.Took < slowAnswer
	// Store the pause even if the caller has cancelled.
	err := update(context.WithoutCancel(ctx), f.shared, f.paceKey(h), func(p *pace) time.Duration {
		switch {
		case healthy && p.BackOff == 0:
			return 0
		case healthy:
			p.BackOff = 0
		default:
			if !h.Time.Before(p.PausedUntil) { // requests that were in flight together count once
				p.BackOff *= 2
			}
			p.BackOff = min(max(firstBackOff, p.BackOff, 2*min(h.Took, maxBackOff)), maxBackOff)
			if until := now.Add(max(p.BackOff, min(retryAfter(h.Response.Header, now), maxRetryAfter))); until.After(p.PausedUntil) {
				p.PausedAt, p.PausedUntil = now, until
			}
		}
		return p.keep(f.crawlDelay(h), now)
	})
	f.warnIf(err, "store how the site answered", h)
}

// retryAfter is the wait that a response asks for, in whole seconds, or 0.
func retryAfter(header http.Header, now time.Time) time.Duration {
	value := header.Get("Retry-After")
	if value == "" {
		return 0
	}
	if date, err := http.ParseTime(value); err == nil {
		return wholeSeconds(min(max(date.Sub(now), 0), math.MaxInt32*time.Second))
	}
	seconds, _ := strconv.ParseUint(value, 10, 31) // 0 if malformed, the largest if too large
	return time.Duration(seconds) * time.Second
}

// wholeSeconds rounds a wait up.
func wholeSeconds(wait time.Duration) time.Duration {
	return (wait + time.Second - 1).Truncate(time.Second)
}

// A postponed is a redirect whose target was refused as too soon. The next call for the same URL resumes there.
// If it started over, its first hop would restart the delay, and the target would never be reached.
type postponed struct {
	URL       string `json:"url"`
	Via       string `json:"via"`
	Redirects int    `json:"redirects"`
}

// postpone returns the refusal early, which may be nil. If h is a redirect's target, it stores where the next
// call for the first URL is to resume.
func (f *Fetcher) postpone(ctx context.Context, h *hop, early *stop) error {
	if early == nil {
		return nil
	}
	if h.redirects > 0 {
		raw, _ := json.Marshal(postponed{h.URL, h.Via, h.redirects}) // strings and a number cannot fail
		f.warnIf(f.config.Store.PutValue(ctx, f.urlKey("postponed", h.first), raw, early.retryAfter+paceMemory), "store a redirect", h)
	}
	return early
}

// resume moves h to the hop at which the last call for its URL came too soon, if any did.
func (f *Fetcher) resume(ctx context.Context, h *hop) {
	// A first URL that is outside the call's scope must be refused, not skipped.
	if !f.profile.paces() || h.scope.check(h.url.Host()) != nil {
		return
	}
	key := f.urlKey("postponed", h.first)
	// If the store is down, the checks that follow say so.
	p, raw, _ := load[postponed](ctx, f.shared, key)
	url, err := weburl.Parse(p.URL)
	if err != nil {
		return
	}
	if taken, _ := f.config.Store.SwapValue(ctx, key, raw, nil, 0); taken {
		h.url, h.URL, h.Via, h.redirects = url, p.URL, p.Via, p.Redirects
	}
}
