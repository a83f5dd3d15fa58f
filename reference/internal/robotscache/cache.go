// Package robotscache decides when an origin's robots.txt is requested, and
// which result rules in between, for all processes that share a store.
package robotscache

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/benbjohnson/clock"
	"github.com/maypok86/otter/v2"

	"github.com/nodionbot/conformance/reference/internal/robots"
	"github.com/nodionbot/conformance/reference/internal/store"
)

// A Kind is the way in which a read ended.
type Kind int

const (
	// Unreachable is a 5xx, a 429, a network error or a timeout.
	Unreachable Kind = iota
	// Found is a 2xx with its whole body.
	Found
	// Missing is any other 4xx.
	Missing
)

// A Reading is the result of requesting robots.txt.
type Reading struct {
	Kind Kind
	// Body is the file, for Found.
	Body []byte
	// Detail is the cause, for Unreachable.
	Detail string
	// Err says that the origin was not asked, for a cause on our side. No window
	// starts then, and Get returns Err.
	Err error
}

// Rules is the result that rules an origin now.
type Rules struct {
	// File is nil, which allows all, where robots.txt is missing.
	File   *robots.File
	ReadAt time.Time
	// Stale says that robots.txt has been unreachable since.
	Stale bool
}

// An UnreachableError says that robots.txt cannot be read and no earlier result rules.
type UnreachableError struct {
	Detail  string
	RetryAt time.Time
}

func (e *UnreachableError) Error() string {
	return fmt.Sprintf("robots.txt is unreachable (%s), and is not requested again before %s",
		e.Detail, e.RetryAt.UTC().Format(time.RFC3339))
}

// ErrClosed is returned by a Get that needs a read after Close.
var ErrClosed = errors.New("the robots.txt cache is closed")

// Options tunes a Cache. The zero value gives the defaults.
type Options struct {
	// MaxBytes limits the memory of parsed files; store.DefaultCacheBytes by default.
	MaxBytes int64
	// LeasePatience is how long, in real time, a silent lease holder is waited for.
	// All who share a store must agree on it. It is five seconds by default.
	LeasePatience time.Duration
}

// A Cache is safe for concurrent use. It runs goroutines only while it reads
// or stores a result.
type Cache struct {
	store    store.Robots
	clock    clock.Clock
	patience time.Duration
	parsed   *otter.Cache[string, *entry]

	// life ends with Close. Reads run on it, out of any caller's reach.
	life    context.Context
	end     context.CancelFunc
	workers sync.WaitGroup

	mu      sync.Mutex
	flights map[string]*flight
}

// An entry is a history whose body has been replaced by the parsed file.
type entry struct {
	history
	file *robots.File
}

// A flight is the one refresh that overlapping calls for an origin wait for.
type flight struct {
	done  chan struct{}
	entry *entry
	err   error
}

// New returns a Cache over s whose windows run on clk.
func New(s store.Robots, clk clock.Clock, opts Options) *Cache {
	c := &Cache{
		store:    s,
		clock:    clk,
		patience: opts.LeasePatience,
		parsed:   store.NewBounded(opts.MaxBytes, (*entry).size),
		flights:  map[string]*flight{},
	}
	if c.patience <= 0 {
		c.patience = defaultPatience
	}
	c.life, c.end = context.WithCancel(context.Background())
	return c
}

// Close ends the reads in progress, without starting a window for them, and
// waits for its goroutines. It leaves the store open.
func (c *Cache) Close() {
	c.mu.Lock()
	c.end()
	c.mu.Unlock()
	c.workers.Wait()
}

// Get returns the rules of origin, given in its normal form. If robots.txt is
// due, one call's read requests it for all, on a context that only Close ends;
// so read must have a time limit of its own.
//
// The error is an *UnreachableError, one that wraps store.ErrUnavailable, a
// Reading's Err, ErrClosed, or ctx's own.
func (c *Cache) Get(ctx context.Context, origin string, read func(context.Context) Reading) (Rules, error) {
	now := c.clock.Now()
	if e, ok := c.current(origin, now); ok {
		return e.rules(now)
	}
	if err := ctx.Err(); err != nil {
		return Rules{}, err
	}
	f, err := c.join(origin, read)
	if err != nil {
		return Rules{}, err
	}
	select {
	case <-ctx.Done():
		return Rules{}, ctx.Err()
	case <-f.done:
	}
	if f.err != nil {
		return Rules{}, f.err
	}
	return f.entry.rules(c.clock.Now())
}

// AtHand returns origin's rules if Get would do so at once.
func (c *Cache) AtHand(origin string) (Rules, bool) {
	now := c.clock.Now()
	e, ok := c.current(origin, now)
	if !ok {
		return Rules{}, false
	}
	rules, err := e.rules(now)
	return rules, err == nil
}

func (c *Cache) current(origin string, now time.Time) (*entry, bool) {
	e, ok := c.parsed.GetIfPresent(origin)
	return e, ok && !e.due(now)
}

// join returns origin's flight, and starts it if there is none.
func (c *Cache) join(origin string, read func(context.Context) Reading) (*flight, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.life.Err() != nil {
		return nil, ErrClosed
	}
	if f, ok := c.flights[origin]; ok {
		return f, nil
	}
	// As a key, a slice of the caller's URL would keep all of that alive.
	origin = strings.Clone(origin)
	f := &flight{done: make(chan struct{})}
	c.flights[origin] = f
	c.workers.Go(func() {
		f.entry, f.err = c.refresh(origin, read)
		c.mu.Lock()
		delete(c.flights, origin)
		c.mu.Unlock()
		close(f.done)
	})
	return f, nil
}

func (c *Cache) refresh(origin string, read func(context.Context) Reading) (*entry, error) {
	// The flight before this one may have ended since the caller looked.
	if e, ok := c.current(origin, c.clock.Now()); ok {
		return e, nil
	}
	h, err := c.loadOrRead(origin, read)
	if err != nil {
		if c.life.Err() != nil {
			err = ErrClosed
		}
		return nil, err
	}
	e := &entry{history: h}
	if !h.ReadAt.IsZero() && !h.Missing {
		e.file = robots.Parse(h.Body)
	}
	e.Body = nil
	c.parsed.Set(origin, e)
	return e, nil
}

func (e *entry) rules(now time.Time) (Rules, error) {
	if e.failing() && !e.usable(now) {
		return Rules{}, &UnreachableError{Detail: e.Failure, RetryAt: e.nextRead(now)}
	}
	return Rules{File: e.file, ReadAt: e.ReadAt, Stale: e.failing()}, nil
}

func (e *entry) size() int {
	if e.file == nil {
		return len(e.Failure)
	}
	return len(e.Failure) + e.file.Size()
}
