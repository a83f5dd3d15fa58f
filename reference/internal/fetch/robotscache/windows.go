package robotscache

import (
	"bytes"
	"cmp"
	"time"

	"github.com/nodionbot/conformance/reference/internal/fetch/robots"
	"github.com/nodionbot/conformance/reference/internal/state/store"
)

// Windows are a policy's cache and retry periods for robots.txt.
type Windows struct {
	// Fresh is how long a copy is used before the file is read again.
	Fresh time.Duration
	// Stale is how long after it was read a copy may still be used in an outage.
	Stale time.Duration
	// Retry is the wait after a failed read if there is no usable copy, and RetryStale if there is one.
	Retry, RetryStale time.Duration
	// OpenAfter is how long an outage lasts before it counts as a missing file. Zero is never.
	OpenAfter time.Duration
}

func (w Windows) longest() time.Duration {
	return max(w.Fresh, w.Stale, w.Retry, w.RetryStale, w.OpenAfter)
}

// NodionBot has the windows that NodionBot promises.
var NodionBot = Windows{Fresh: 24 * time.Hour, Stale: 30 * 24 * time.Hour, Retry: 5 * time.Minute, RetryStale: 10 * time.Minute}

// history is the state machine of one origin. Its methods are pure: they take
// the time, and touch neither store nor network.
type history store.Record

// failing reports whether the latest read failed.
func (h history) failing() bool { return !h.FailedAt.IsZero() }

// usable reports whether the last good copy is recent enough to be used in an outage.
func (h history) usable(w Windows, now time.Time) bool {
	return !h.ReadAt.IsZero() && now.Before(h.ReadAt.Add(w.Stale))
}

// open reports whether an outage has lasted long enough to count as a missing file.
func (h history) open(w Windows, now time.Time) bool {
	return w.OpenAfter > 0 && h.failing() && !now.Before(cmp.Or(h.FailingSince, h.FailedAt).Add(w.OpenAfter))
}

// nextRead returns the time from which robots.txt may be requested again.
func (h history) nextRead(w Windows, now time.Time) time.Time {
	switch {
	case h.failing() && h.usable(w, now):
		return h.FailedAt.Add(w.RetryStale)
	case h.failing():
		return h.FailedAt.Add(w.Retry)
	case h.ReadAt.IsZero():
		return now
	default:
		return h.ReadAt.Add(w.Fresh)
	}
}

// due reports whether a call at now must request robots.txt first.
func (h history) due(w Windows, now time.Time) bool { return !now.Before(h.nextRead(w, now)) }

// fromFuture reports whether h has a time so far in the future that its writer's clock was wrong.
func (h history) fromFuture(now time.Time) bool {
	return store.InFuture(h.ReadAt, now) || store.InFuture(h.FailedAt, now)
}

// withoutFuture drops the part of h that is from the future, since its true age is unknown.
func (h history) withoutFuture(now time.Time) history {
	if store.InFuture(h.ReadAt, now) {
		return history{}
	}
	return history{ReadAt: h.ReadAt, Missing: h.Missing, Body: h.Body}
}

// after returns the history once a read has ended at now.
func (h history) after(r Reading, w Windows, now time.Time) history {
	switch r.Kind {
	case Found:
		// Clone, so that the reader's larger buffer can be freed.
		return history{ReadAt: now, AliasOf: r.aliasOf, Body: bytes.Clone(r.Body[:min(len(r.Body), robots.MaxBytes+1)])}
	case Missing:
		return history{ReadAt: now, AliasOf: r.aliasOf, Missing: true}
	default:
		since := now
		if !h.FailingSince.IsZero() {
			since = h.FailingSince
		}
		if !h.usable(w, now) {
			h = history{}
		}
		h.FailingSince, h.FailedAt, h.Failure, h.AliasOf = since, now, r.Detail, ""
		return h
	}
}
