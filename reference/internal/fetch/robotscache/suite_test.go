package robotscache_test

import (
	"context"
	"errors"
	"log/slog"
	"sync/atomic"
	"testing"
	"time"

	"github.com/benbjohnson/clock"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/reference/internal/fetch/robots"
	"github.com/nodionbot/conformance/reference/internal/fetch/robotscache"
	"github.com/nodionbot/conformance/reference/internal/state/store"
)

func TestRobotsCache(t *testing.T) {
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(30 * time.Second)
	RunSpecs(t, "robotscache")
}

type robotsCache = robotscache.Cache[*robots.File]

const (
	originURL = "https://a.test"
	day       = 24 * time.Hour
)

var (
	ctx = context.Background()

	forbids = robotscache.Reading{Kind: robotscache.Found, Body: []byte("User-agent: *\nDisallow: /")}
	allows  = robotscache.Reading{Kind: robotscache.Found}
	missing = robotscache.Reading{Kind: robotscache.Missing}
	down    = robotscache.Reading{Kind: robotscache.Unreachable, Detail: "status 503"}

	errDisk = errors.New("the disk is gone")
)

// An origin counts its reads. With a gate, it answers only once that is closed.
type origin struct {
	answer robotscache.Reading
	gate   chan struct{}
	reads  atomic.Int32
}

func (o *origin) read(ctx context.Context, _ robotscache.Ask) robotscache.Reading {
	o.reads.Add(1)
	if o.gate != nil {
		select {
		case <-o.gate:
		case <-ctx.Done():
			return robotscache.Reading{Kind: robotscache.Unreachable, Detail: "cancelled"}
		}
	}
	return o.answer
}

func (o *origin) count() int { return int(o.reads.Load()) }

// verdict says what cache makes of o's front page.
func (o *origin) verdict(ctx context.Context, cache *robotsCache) string {
	rules, err := cache.Get(ctx, originURL, o.read)
	if _, ok := errors.AsType[*robotscache.UnreachableError](err); ok {
		return "unreachable"
	}
	if err != nil {
		return err.Error()
	}
	verdict := "forbidden"
	if rules.File.For("NodionBot").Check("/").Allowed {
		verdict = "allowed"
	}
	if rules.Stale {
		verdict += ", stale"
	}
	return verdict
}

func (o *origin) startVerdict(ctx context.Context, cache *robotsCache) <-chan string {
	verdict := make(chan string, 1)
	go func() { verdict <- o.verdict(ctx, cache) }()
	return verdict
}

// A flakyStore counts its loads, and fails while it is broken.
type flakyStore struct {
	store.Robots
	broken atomic.Bool
	loads  atomic.Int32
}

func (s *flakyStore) LoadRobots(ctx context.Context, origin string) (store.Record, store.Lease, error) {
	s.loads.Add(1)
	if s.broken.Load() {
		return store.Record{}, store.Lease{}, errDisk
	}
	return s.Robots.LoadRobots(ctx, origin)
}

func (s *flakyStore) LeaseRobots(ctx context.Context, origin, holder string, seen int64) error {
	if s.broken.Load() {
		return errDisk
	}
	return s.Robots.LeaseRobots(ctx, origin, holder, seen)
}

func (s *flakyStore) SaveRobots(ctx context.Context, origin, holder string, record store.Record) error {
	if s.broken.Load() {
		return errDisk
	}
	return s.Robots.SaveRobots(ctx, origin, holder, record)
}

func newCache(s store.Robots, clk clock.Clock, opts robotscache.Options) *robotsCache {
	opts.Logger = slog.New(slog.DiscardHandler)
	cache := robotscache.New(s, clk, opts)
	DeferCleanup(cache.Close)
	return cache
}
