// Package admit bounds the work in progress, overall and for each origin.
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

// A Size is a number of places, in all and for any one origin.
type Size struct{ Total, PerOrigin int }

// Times returns s with n times the places.
func (s Size) Times(n int) Size { return Size{n * s.Total, n * s.PerOrigin} }

// DefaultRequests bounds the requests in flight. Each may hold a whole body, so the total decides the peak of memory.
var DefaultRequests = Size{Total: 32, PerOrigin: 8}

const (
	// QueueFactor is the length of a queue for each place.
	QueueFactor = 8
	// DefaultPatience is the longest wait for a place.
	DefaultPatience = 10 * time.Second
)

// A Gate gives out places, to the longest waiter that may have one. It is safe for concurrent use.
type Gate struct {
	patience time.Duration

	mu      sync.Mutex
	inside  room
	waiting room
	queue   []*waiter
}

type waiter struct {
	origin   string
	admitted chan struct{}
}

// NewGate returns a Gate with a queue, in which work waits no longer than patience.
// With no patience there is no queue.
func NewGate(places Size, patience time.Duration) *Gate {
	g := &Gate{patience: patience, inside: newRoom(places)}
	if patience > 0 {
		g.waiting = newRoom(places.Times(QueueFactor))
	}
	return g
}

// Enter takes a place for origin, which leave gives back. The error is
// ErrOriginBusy, ErrBusy or ctx's own.
func (g *Gate) Enter(ctx context.Context, origin string) (leave func(), err error) {
	w, err := g.enterOrQueue(origin)
	if w != nil {
		err = g.await(ctx, w)
	}
	if err != nil {
		return nil, err
	}
	return func() { g.leave(origin) }, nil
}

// Inside returns the number of places that are taken.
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

func (g *Gate) enterOrQueue(origin string) (*waiter, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.inside.take(origin) {
		return nil, nil
	}
	if !g.waiting.take(origin) {
		return nil, g.inside.whyFull(origin)
	}
	w := &waiter{origin, make(chan struct{})}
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
	g.waiting.free(w.origin)
	if err := ctx.Err(); err != nil {
		return err
	}
	return g.inside.whyFull(w.origin)
}

func (g *Gate) leave(origin string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.inside.free(origin)
	still := g.queue[:0]
	for _, w := range g.queue {
		if g.inside.take(w.origin) {
			g.waiting.free(w.origin)
			close(w.admitted)
		} else {
			still = append(still, w)
		}
	}
	clear(g.queue[len(still):])
	g.queue = still
}

// A room counts places that are taken. The zero value has none to give.
type room struct {
	size     Size
	total    int
	byOrigin map[string]int
}

func newRoom(size Size) room { return room{size: size, byOrigin: map[string]int{}} }

// take gives an origin a place only while it holds fewer than are free. So slow
// origins get less as the room fills, and the last place goes to a newcomer.
func (r *room) take(origin string) bool {
	if r.byOrigin[origin] >= min(r.size.PerOrigin, r.size.Total-r.total) {
		return false
	}
	r.total++
	r.byOrigin[origin]++
	return true
}

func (r *room) free(origin string) {
	r.total--
	if r.byOrigin[origin]--; r.byOrigin[origin] == 0 {
		delete(r.byOrigin, origin)
	}
}

func (r *room) whyFull(origin string) error {
	if r.byOrigin[origin] > 0 && r.total < r.size.Total {
		return ErrOriginBusy
	}
	return ErrBusy
}
