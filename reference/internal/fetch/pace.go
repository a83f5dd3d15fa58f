package fetch

import (
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/maypok86/otter/v2"

	"github.com/nodionbot/conformance/reference/internal/store"
	"github.com/nodionbot/conformance/reference/internal/wire"
)

const (
	maxPacerBytes = 4 << 20

	slowAnswer    = 2 * time.Second
	firstBackOff  = 10 * time.Second
	maxBackOff    = 10 * time.Minute
	maxRetryAfter = 24 * time.Hour
)

// A pacer spaces the page requests to each origin. It never waits: it says how long to.
type pacer struct {
	origins *otter.Cache[string, pace]
	// postponed holds, by first URL, the redirects that had to wait. If the next call began
	// again, its first hop would take the turn, and a redirect within an origin would never end.
	postponed *otter.Cache[string, hop]
}

type pace struct {
	lastRequest time.Time
	backOff     time.Duration // doubles with each bad answer in a row
	pausedUntil time.Time
}

func newPacer() *pacer {
	return &pacer{
		origins:   store.NewBounded(maxPacerBytes, func(pace) int { return 0 }),
		postponed: store.NewBounded(maxPacerBytes, func(h hop) int { return len(h.URL) + len(h.Via) + len(h.Detail) }),
	}
}

// postpone keeps h, if a redirect led to it, for the next call that has its first URL.
func (p *pacer) postpone(h hop) {
	if h.redirects > 0 {
		p.postponed.Set(h.first, h)
	}
}

// resume returns the hop at which the last call for first's URL had to wait, or else first.
func (p *pacer) resume(first hop) hop {
	if h, waited := p.postponed.Invalidate(first.URL); waited {
		return h
	}
	return first
}

// claim takes origin's next turn, or returns how long it is until then.
func (p *pacer) claim(origin string, now time.Time, delay time.Duration) (wait time.Duration) {
	p.origins.Compute(strings.Clone(origin), func(state pace, _ bool) (pace, otter.ComputeOp) {
		if now.Before(state.pausedUntil) {
			wait = state.pausedUntil.Sub(now)
		}
		if next := state.lastRequest.Add(delay); delay > 0 && now.Before(next) {
			wait = max(wait, next.Sub(now))
		}
		if wait == 0 {
			state.lastRequest = now
		}
		return state, otter.WriteOp
	})
	return wait
}

// observe pauses origin if resp is an error or was slow to come.
func (p *pacer) observe(origin string, resp wire.Response, sent time.Time, took time.Duration) {
	now := sent.Add(took)
	p.origins.Compute(strings.Clone(origin), func(state pace, _ bool) (pace, otter.ComputeOp) {
		if !isOutage(resp.Status) && took < slowAnswer {
			state.backOff = 0
			return state, otter.WriteOp
		}
		state.backOff = min(max(firstBackOff, 2*state.backOff, 2*min(took, maxBackOff)), maxBackOff)
		if until := now.Add(max(state.backOff, retryAfter(resp.Header, now))); until.After(state.pausedUntil) {
			state.pausedUntil = until
		}
		return state, otter.WriteOp
	})
}

func retryAfter(header http.Header, now time.Time) time.Duration {
	value := header.Get("Retry-After")
	if date, err := http.ParseTime(value); err == nil {
		return min(date.Sub(now), maxRetryAfter)
	}
	seconds, _ := strconv.ParseUint(value, 10, 32) // 0 if malformed, the largest if too large
	return min(time.Duration(seconds)*time.Second, maxRetryAfter)
}
