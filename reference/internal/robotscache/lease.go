package robotscache

import (
	"context"
	"crypto/rand"
	"errors"
	"time"

	"github.com/nodionbot/conformance/reference/internal/store"
)

const (
	defaultPatience = 5 * time.Second
	// beatsPerPatience is how many signs of life a holder gives, or tries to give,
	// before the others would lose patience.
	beatsPerPatience = 10

	firstPoll = 2 * time.Millisecond
	lastPoll  = 100 * time.Millisecond
)

// loadOrRead returns a history that is not due: from the store, where another
// process may be about to put it, or else by a read under the origin's lease.
func (c *Cache) loadOrRead(origin string, read func(context.Context) Reading) (history, error) {
	var (
		watched      store.Lease
		watchedSince time.Time
	)
	for pause := firstPoll; ; pause = min(2*pause, lastPoll) {
		record, lease, err := c.store.LoadRobots(c.life, origin)
		if err != nil {
			return history{}, store.Unavailable(err)
		}
		h := history(record)
		if !h.due(c.clock.Now()) {
			return h, nil
		}
		if lease != watched {
			watched, watchedSince = lease, time.Now()
		}
		if lease.Holder == "" || time.Since(watchedSince) > c.patience {
			holder := rand.Text()
			err := c.store.LeaseRobots(c.life, origin, holder, lease.Revision)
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
func (c *Cache) readAs(holder, origin string, h history, read func(context.Context) Reading) (history, error) {
	reading, stopRenewing := context.WithCancel(c.life)
	c.workers.Go(func() {
		for sleep(reading, c.beat()) {
			// A failure changes nothing here: the request is out, and saving is fenced.
			_ = c.store.LeaseRobots(c.life, origin, holder, store.NoRevision)
		}
	})
	r := read(c.life)
	stopRenewing()

	if r.Kind == Unreachable && c.life.Err() != nil {
		r.Err = ErrClosed // no fault of the origin
	}
	if r.Err == nil {
		h = h.after(r, c.clock.Now())
	}
	if !c.save(holder, origin, h) {
		// The origin has answered and must not be asked again. So the result rules in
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
// passed to someone whose result is newer.
func (c *Cache) save(holder, origin string, h history) bool {
	err := c.store.SaveRobots(context.WithoutCancel(c.life), origin, holder, store.Record(h))
	return err == nil || errors.Is(err, store.ErrLeaseLost)
}

func (c *Cache) beat() time.Duration { return c.patience / beatsPerPatience }

// sleep reports whether d passed in real time before ctx ended.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
