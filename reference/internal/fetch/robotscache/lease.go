package robotscache

import (
	"context"
	"crypto/rand"
	"errors"
	"time"

	"github.com/nodionbot/conformance/reference/internal/state/store"
)

const (
	// leasePatience is how long, in real time, a silent lease holder is waited for. All who share a store agree on it.
	leasePatience = 5 * time.Second
	// beatsPerPatience is how many signs of life a holder gives, or tries to give,
	// before the others would lose patience.
	beatsPerPatience = 10

	firstPoll = 2 * time.Millisecond
	lastPoll  = 100 * time.Millisecond
)

// loadOrRead returns a history that is not due: from the store, where another
// process may be about to put it, or else by a read under the origin's lease.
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

// readAs reads robots.txt while holder has the lease, and then frees it.
func (c *Cache[F]) readAs(holder, origin string, h history, read func(context.Context) Reading) (history, error) {
	reading, stopRenewing := context.WithCancel(c.life)
	c.workers.Go(func() {
		for sleep(reading, c.beat()) {
			// A failure changes nothing here: the request is out, and saving is fenced.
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
		// The origin has answered and must not be asked again. So the copy rules in
		// this process at once, and the lease keeps the others off until it is stored.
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

// save reports whether the matter is settled: h is stored, or the lease has
// passed to someone whose copy is newer.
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
