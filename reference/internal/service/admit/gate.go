// Package admit bounds the work in progress, overall, for each site and for each origin.
package admit

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"
)

// The ways in which a Gate turns work away.
var (
	ErrOriginBusy = errors.New("too many fetches of this origin are in progress")
	ErrBusy       = errors.New("too many fetches are in progress")
)

// A Size is a number of slots, in all and for any one origin.
type Size struct{ Total, PerOrigin int }

// Times returns s with n times the slots.
func (s Size) Times(n int) Size { return Size{n * s.Total, n * s.PerOrigin} }

// DefaultRequests bounds the requests in flight. Each may hold a whole body, so the total decides the peak of memory.
var DefaultRequests = Size{Total: 32, PerOrigin: 8}

const (
	// QueueFactor is the length of a queue for each slot.
	QueueFactor = 8
	// DefaultPatience is the longest wait for a slot.
	DefaultPatience = 10 * time.Second
)

// A Gate gives out slots in order of arrival, passing over those whose origin or site has its share. It is safe for concurrent use.
type Gate struct {
	patience time.Duration

	mu      sync.Mutex
	inside  room
	waiting room
	queue   []*waiter
}

type waiter struct {
	claimant
	admitted chan struct{}
}

// NewGate returns a Gate with a queue, in which work waits no longer than patience.
// With no patience there is no queue.
func NewGate(slots Size, patience time.Duration) *Gate {
	g := &Gate{patience: patience, inside: newRoom(slots)}
	if patience > 0 {
		g.waiting = newRoom(slots.Times(QueueFactor))
	}
	return g
}

// Enter takes a slot for origin, which leave gives back. The error is
// ErrOriginBusy, ErrBusy or ctx's own.
func (g *Gate) Enter(ctx context.Context, origin string) (leave func(), err error) {
	c := claimantOf(origin)
	w, err := g.enterOrQueue(c)
	if w != nil {
		err = g.await(ctx, w)
	}
	if err != nil {
		return nil, err
	}
	return func() { g.leave(c) }, nil
}

// Lend lets other origins use a slot that origin holds. It still counts against origin's own limit.
// takeBack never waits, so the gate can be over its total until the next slot is given back.
func (g *Gate) Lend(origin string) (takeBack func()) {
	g.mu.Lock()
	defer g.mu.Unlock()
	site := claimantOf(origin).site
	g.inside.freeShared(site)
	g.admitWaiters()
	return func() {
		g.mu.Lock()
		defer g.mu.Unlock()
		g.inside.takeShared(site)
	}
}

// Inside returns the number of slots that are taken.
func (g *Gate) Inside() int {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.inside.total
}

// Waiting returns the length of the queue.
func (g *Gate) Waiting() int {
	g.mu.Lock()
	defer g.mu.Unlock()
	return len(g.queue)
}

func (g *Gate) enterOrQueue(c claimant) (*waiter, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.inside.take(c) {
		return nil, nil
	}
	if !g.waiting.take(c) {
		return nil, g.inside.whyFull(c)
	}
	w := &waiter{c, make(chan struct{})}
	g.queue = append(g.queue, w)
	return w, nil
}

func (g *Gate) await(ctx context.Context, w *waiter) error {
	select {
	case <-w.admitted:
		return nil
	case <-ctx.Done():
	case <-time.After(g.patience):
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	i := slices.Index(g.queue, w)
	if i < 0 {
		return nil // admitted at the last moment
	}
	g.queue = slices.Delete(g.queue, i, i+1)
	g.waiting.free(w.claimant)
	if err := ctx.Err(); err != nil {
		return err
	}
	return g.inside.whyFull(w.claimant)
}

func (g *Gate) leave(c claimant) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.inside.free(c)
	g.admitWaiters()
}

func (g *Gate) admitWaiters() {
	still := g.queue[:0]
	for _, w := range g.queue {
		if g.inside.take(w.claimant) {
			g.waiting.free(w.claimant)
			close(w.admitted)
		} else {
			still = append(still, w)
		}
	}
	clear(g.queue[len(still):])
	g.queue = still
}
