package fetch

import (
	"context"
	"fmt"
	"time"

	"github.com/nodionbot/conformance/reference/internal/fetch/weburl"
)

// minSiteRate is the lowest at which robots.txt, a few redirects and a page fit into the time of one fetch.
const minSiteRate = 0.1

// maxSiteWait is the longest that a request waits for its site's rate limit. If the rate's own interval is
// longer, that is the limit.
const maxSiteWait = 5 * time.Second

// CheckSiteRate returns an error unless rate can be a Config.SiteRate.
func CheckSiteRate(rate float64) error {
	if rate == 0 || rate >= minSiteRate {
		return nil
	}
	return fmt.Errorf("a site's rate must be at least %g requests a second, or 0 for no limit", minSiteRate)
}

// siteTurns spaces all requests to one site evenly, across a fleet.
type siteTurns struct {
	// Next is the earliest time for the next request. Written is when it was stored, which shows a wrong clock.
	Next    time.Time `json:"next"`
	Written time.Time `json:"written"`
}

// awaitSite takes the next turn of h's site under Config.SiteRate and waits for it, or refuses if that is far off.
func (f *Fetcher) awaitSite(ctx context.Context, h *hop) error {
	if f.config.SiteRate == 0 {
		return nil
	}
	gap := time.Duration(float64(time.Second) / f.config.SiteRate)
	patience := max(maxSiteWait, gap)
	if h.redirects > 0 {
		patience = fetchTimeout // a redirect's target waits longer, since refusing it would waste the requests before it
	}
	site := weburl.Site(h.url.Host())
	var wait time.Duration
	err := update(ctx, f.shared, "rate "+site, func(turns *siteTurns) time.Duration {
		now := f.config.Clock.Now()
		if f.fromFuture(turns.Written, now, h) {
			*turns = siteTurns{}
		}
		if wait = max(turns.Next.Sub(now), 0); wait > patience {
			return 0
		}
		*turns = siteTurns{Next: now.Add(wait + gap), Written: now}
		return wait + gap + time.Minute
	})
	switch {
	case err != nil || wait == 0:
		return err
	case wait > patience:
		return tooSoon("", fmt.Sprintf("%s gets at most %g requests a second", site, f.config.SiteRate), wait)
	}
	turn := f.config.Clock.Timer(wait)
	defer turn.Stop()
	select {
	case <-turn.C:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
