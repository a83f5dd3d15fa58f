// Package robotscache decides when an origin's robots.txt is requested, and which copy applies in between, for
// all processes that share a store. It does the same for other per-origin files, such as tdmrep.json.
package robotscache

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"time"

	"github.com/benbjohnson/clock"
	"github.com/maypok86/otter/v2"
	"golang.org/x/sync/singleflight"

	"github.com/nodionbot/conformance/reference/internal/fetch/robots"
	"github.com/nodionbot/conformance/reference/internal/state/store"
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

// A Reading is what came of requesting robots.txt.
type Reading struct {
	Kind Kind
	// Body is the file, for Found.
	Body []byte
	// Detail is the cause, for Unreachable.
	Detail string
	// Err is set if a fault on our side kept the request from being sent. No cache or retry period starts then,
	// and Get returns Err.
	Err error
	// aliasOf is the origin whose file this is, if the request was redirected there.
	aliasOf string
}

// A Reader requests the file that ask names. Its context ends only with Close, so it needs a time limit of its own.
type Reader func(ctx context.Context, ask Ask) Reading

// An Ask says whose file a Reader is to request.
type Ask struct {
	Origin string
	// Alias is the origin that redirected to Origin's file, if that is why it is being read.
	Alias string
	// Borrow gets another origin's file through the cache. The Reader calls it instead of following
	// a redirect to that file, and returns its Reading. If it reports false, the Reader follows this
	// and any later redirect itself.
	Borrow func(ctx context.Context, origin string) (Reading, bool)
}

// A File is a parsed file.
type File interface {
	// Size is an upper estimate of the bytes that it retains.
	Size() int
}

// Rules is the copy that currently applies to an origin.
type Rules[F File] struct {
	// File is nil, which allows all, where robots.txt is missing.
	File   F
	ReadAt time.Time
	// Stale says that robots.txt is unreachable, and File is the last good copy.
	Stale bool
	// Open says that it has been unreachable for so long that it counts as missing.
	Open bool
}

// An UnreachableError says that robots.txt cannot be read, and that there is no usable earlier copy.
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
	// Windows are NodionBot's by default.
	Windows *Windows
	// KeyPrefix sets this cache's records in the store apart from those of other policies and files.
	KeyPrefix string
	// Logger gets warnings; slog.Default by default.
	Logger *slog.Logger
	// MaxBytes limits the memory of parsed files; store.DefaultCacheBytes by default.
	MaxBytes int64
}

// A Cache is safe for concurrent use. It runs goroutines only while it reads
// or stores a copy.
type Cache[F File] struct {
	parse    func([]byte) F
	windows  Windows
	prefix   string
	logger   *slog.Logger
	store    store.Robots
	clock    clock.Clock
	patience time.Duration
	parsed   *otter.Cache[string, *entry[F]]

	// life is cancelled by Close. Reads use it, so that one caller's cancellation cannot abort a shared read.
	life    context.Context
	end     context.CancelFunc
	workers sync.WaitGroup

	// flights lets overlapping calls for an origin share one refresh. Each refresh holds a read lock
	// on refreshing.
	flights    singleflight.Group
	refreshing sync.RWMutex
}

// An entry is a history whose body has been replaced by the parsed file.
type entry[F File] struct {
	history
	origin string
	file   F
	bytes  int
}

// New returns a Cache of robots.txt over s, whose windows run on clk.
func New(s store.Robots, clk clock.Clock, opts Options) *Cache[*robots.File] {
	return NewOf(robots.Parse, s, clk, opts)
}

// NewOf is New for the file that parse reads.
func NewOf[F File](parse func([]byte) F, s store.Robots, clk clock.Clock, opts Options) *Cache[F] {
	c := &Cache[F]{
		parse:    parse,
		windows:  *cmp.Or(opts.Windows, &NodionBot),
		prefix:   opts.KeyPrefix,
		logger:   cmp.Or(opts.Logger, slog.Default()),
		store:    s,
		clock:    clk,
		patience: leasePatience,
		parsed:   store.NewBounded(opts.MaxBytes, func(e *entry[F]) int { return e.bytes }),
	}
	c.life, c.end = context.WithCancel(context.Background())
	return c
}

// Close ends the reads in progress, without starting a window for them, and
// waits for its goroutines. It leaves the store open.
func (c *Cache[F]) Close() {
	c.end()
	c.refreshing.Lock()
	defer c.refreshing.Unlock()
	c.workers.Wait()
}

// Get returns the rules of origin, given in its normal form. If robots.txt must be requested, overlapping calls
// share one call of read.
//
// The error is an *UnreachableError, one that wraps store.ErrUnavailable, a Reading's Err,
// ErrClosed, or ctx's own.
func (c *Cache[F]) Get(ctx context.Context, origin string, read Reader) (Rules[F], error) {
	e, err := c.entryOf(ctx, origin, read, nil)
	if err != nil {
		return Rules[F]{}, err
	}
	switch target, err := c.followAliases(ctx, e, read, nil); {
	case err == nil:
		e = target
	case ctx.Err() != nil, errors.Is(err, ErrClosed), errors.Is(err, store.ErrUnavailable):
		return Rules[F]{}, err
	default: // the target cannot be requested (it may be blocked), so use the alias's own copy
	}
	return e.rules(c.windows, c.clock.Now())
}

// entryOf returns origin's own entry, reading its file first if that is due. aliases is the chain of origins
// that redirected to it.
func (c *Cache[F]) entryOf(ctx context.Context, origin string, read Reader, aliases []string) (*entry[F], error) {
	if e, ok := c.current(origin, c.clock.Now()); ok {
		return e, nil
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	refresh := func() (any, error) {
		origin := strings.Clone(origin) // as a key, a slice of the caller's URL would keep all of that alive
		return c.refresh(origin, func(ctx context.Context) Reading { return read(ctx, c.ask(origin, read, aliases)) })
	}
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case done := <-c.flights.DoChan(origin, refresh):
		e, _ := done.Val.(*entry[F])
		return e, done.Err
	}
}

func (c *Cache[F]) current(origin string, now time.Time) (*entry[F], bool) {
	e, ok := c.parsed.GetIfPresent(origin)
	return e, ok && !e.due(c.windows, now) && !e.fromFuture(now)
}

func (c *Cache[F]) refresh(origin string, read func(context.Context) Reading) (*entry[F], error) {
	c.refreshing.RLock()
	defer c.refreshing.RUnlock()
	if c.life.Err() != nil {
		return nil, ErrClosed
	}
	// The refresh before this one may have ended since the caller looked.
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
	e := &entry[F]{history: h, origin: origin, bytes: len(h.Failure) + len(h.AliasOf)}
	if !h.ReadAt.IsZero() && !h.Missing {
		e.file = c.parse(h.Body)
		e.bytes += e.file.Size()
	}
	e.Body = nil
	c.parsed.Set(origin, e)
	return e, nil
}

func (e *entry[F]) rules(w Windows, now time.Time) (Rules[F], error) {
	switch {
	case !e.failing() || e.usable(w, now):
		return Rules[F]{File: e.file, ReadAt: e.ReadAt, Stale: e.failing()}, nil
	case e.open(w, now):
		return Rules[F]{Open: true}, nil
	}
	return Rules[F]{}, &UnreachableError{Detail: e.Failure, RetryAt: e.nextRead(w, now)}
}
