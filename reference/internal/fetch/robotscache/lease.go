package robotscache

import (
	"context"
	"crypto/rand"
	"errors"
	"time"

	"github.com/nodionbot/conformance/reference/internal/state/store"
)

const (
	// leasePatience is how long, in real time, a lease may go unrenewed before another process takes it over. It
	// must be the same for all who share a store.
	leasePatience = 5 * time.Second
	// beatsPerPatience is how many times a holder tries to renew its lease within leasePatience.
	beatsPerPatience = 10

	firstPoll = 2 * time.Millisecond
	lastPoll  = 100 * time.Millisecond
)

// loadOrRead returns an up-to-date history of origin. If the stored one has expired, it takes the origin's lease
// and reads the file, or polls the store until the lease's holder has done so.
func (c *Cache[F]) loadOrRead(origin string, read func(context.Context) Reading) (history, error) {
	var (
		watched      store.Lease
		watchedSince time.Time
		warned       bool
	)
	for pause := firstPoll; ; pause = min(2*pause, lastPoll) {
		record, lease, err := c.store.LoadRobots(c.life, c.prefix+origin)
		if err != nil {
			return history{}, store.Unavailable(err)
		}
		h := history(record)
		now := c.clock.Now()
		if h.fromFuture(now) {
			if !warned {
				c.logger.Warn(store.FutureWarning, "origin", origin, "read_at", h.ReadAt, "failed_at", h.FailedAt, "now", now)
			}
			h, warned = h.withoutFuture(now), true
		}
		if !h.due(c.windows, now) {
			return h, nil
		}
		if lease != watched {
			watched, watchedSince = lease, time.Now()
		}
		if lease.Holder == "" || time.Since(watchedSince) > c.patience {
			holder := rand.Text()
			err := c.store.LeaseRobots(c.life, c.prefix+origin, holder, lease.Revision)
			if err == nil {
				return c.readAs(holder, origin, h, read)
			}
			if !errors.Is(err, store.ErrLeaseLost) {
				return history{}, store.Unavailable(err)
			}
		}
		if !sleep(c.life, pause) {
			return history{}, ErrClosed
		}
	}
}

// readAs reads robots.txt, renewing holder's lease meanwhile. It then saves the result, which frees the lease.
func (c *Cache[F]) readAs(holder, origin string, h history, read func(context.Context) Reading) (history, error) {
	reading, stopRenewing := context.WithCancel(c.life)
	c.workers.Go(func() {
		for sleep(reading, c.beat()) {
			// A failed renewal is harmless: the request is already sent, and save fails if the lease was lost.
			_ = c.store.LeaseRobots(c.life, c.prefix+origin, holder, store.NoRevision)
		}
	})
	r := read(c.life)
	stopRenewing()

	if r.Kind == Unreachable && c.life.Err() != nil {
		r.Err = ErrClosed // the origin is not to blame
	}
	if r.Err == nil {
		if r.Kind == Unreachable {
			h = c.withTargetsCopy(h)
		}
		h = h.after(r, c.windows, c.clock.Now())
	}
	if !c.save(holder, origin, h) {
		// The store failed, but the origin has answered and must not be asked again. Use the copy in
		// this process at once, and retry the save in the background. The lease keeps other
		// processes from requesting it.
		c.workers.Go(func() {
			for alive := true; alive; {
				alive = sleep(c.life, c.beat())
				if c.save(holder, origin, h) {
					return
				}
			}
		})
	}
	return h, r.Err
}

// save stores h, and returns false if it should be retried. A lost lease needs no retry, since the new holder's
// copy is newer.
func (c *Cache[F]) save(holder, origin string, h history) bool {
	h.NeededFor = c.windows.longest()
	err := c.store.SaveRobots(context.WithoutCancel(c.life), c.prefix+origin, holder, store.Record(h))
	return err == nil || errors.Is(err, store.ErrLeaseLost)
}

func (c *Cache[F]) beat() time.Duration { return c.patience / beatsPerPatience }

// sleep reports whether d passed in real time before ctx ended.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
