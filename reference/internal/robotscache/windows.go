package robotscache

import (
	"bytes"
	"time"

	"github.com/nodionbot/conformance/reference/internal/robots"
	"github.com/nodionbot/conformance/reference/internal/store"
)

// The policy's windows.
const (
	freshFor           = 24 * time.Hour
	usableFor          = 30 * 24 * time.Hour
	retryWithResult    = 10 * time.Minute
	retryWithoutResult = 5 * time.Minute
)

// history is the state machine of one origin. Its methods are pure: they take
// the time, and touch neither store nor network.
type history store.Record

// usable reports whether the last successful read still rules.
func (h history) usable(now time.Time) bool {
	return !h.ReadAt.IsZero() && now.Before(h.ReadAt.Add(usableFor))
}

// failing reports whether the latest read failed.
func (h history) failing() bool { return !h.FailedAt.IsZero() }

// nextRead returns the time from which robots.txt may be requested again.
func (h history) nextRead(now time.Time) time.Time {
	switch {
	case h.failing() && h.usable(now):
		return h.FailedAt.Add(retryWithResult)
	case h.failing():
		return h.FailedAt.Add(retryWithoutResult)
	case h.usable(now):
		return h.ReadAt.Add(freshFor)
	default:
		return now
	}
}

// due reports whether a call at now must request robots.txt first.
func (h history) due(now time.Time) bool { return !now.Before(h.nextRead(now)) }

// after returns the history once a read has ended at now.
func (h history) after(r Reading, now time.Time) history {
	switch r.Kind {
	case Found:
		// The copy lets go of the reader's larger buffer.
		return history{ReadAt: now, Body: bytes.Clone(r.Body[:min(len(r.Body), robots.MaxBytes+1)])}
	case Missing:
		return history{ReadAt: now, Missing: true}
	default:
		if !h.usable(now) {
			h = history{}
		}
		h.FailedAt, h.Failure = now, r.Detail
		return h
	}
}
