package main

import (
	"context"
	"fmt"

	"github.com/benbjohnson/clock"

	"github.com/nodionbot/conformance/reference/internal/fetch/robotscache"
	"github.com/nodionbot/conformance/reference/internal/state/store"
)

// visitOrigins fills a new memory-only cache with small robots.txt files, and calls done while it still stands.
func visitOrigins(count int, done func()) error {
	cache := robotscache.New(store.NewMemory(0), clock.New(), robotscache.Options{})
	defer cache.Close()
	for i := range count {
		path := fmt.Sprintf("/private/%d", i)
		rules, err := cache.Get(context.Background(), fmt.Sprintf("https://site-%d.test", i), func(context.Context, robotscache.Ask) robotscache.Reading {
			return robotscache.Reading{Kind: robotscache.Found, Body: []byte("User-agent: *\nDisallow: /*?q=\nDisallow: " + path)}
		})
		if err != nil {
			return err
		}
		if rules.File.For(token).Check(path).Allowed {
			return fmt.Errorf("origin %d got another's rules", i)
		}
	}
	done()
	return nil
}

func originGrowth(m meter) ([]row, error) {
	visit := func(count int) work {
		return func() error { return visitOrigins(count, func() {}) }
	}
	c, err := m.compare(visit(1000), visit(10_000))
	return growthRow("origins in the cache", "1,000", c), err
}

func millionOrigins(meter) ([]row, error) {
	const limit = 2 * store.DefaultCacheBytes // once for the parsed files, once for their text
	var held float64
	before := liveHeap()
	err := visitOrigins(1_000_000, func() { held = liveHeap() - before })
	return []row{{"memory held after a million origins", mebibytes(held), mebibytes(limit), verdict(held <= limit)}}, err
}
