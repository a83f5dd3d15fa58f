package adapter

import (
	"context"
	"slices"
	"sync"

	"github.com/nodionbot/conformance/reference/internal/fetch"
	"github.com/nodionbot/conformance/reference/internal/state/blocklist"
	"github.com/nodionbot/conformance/reference/internal/state/store"
)

// replicas is how many fetchers an instance has.
const replicas = 2

// A fleet is fetchers that have nothing in common but their store and their clock.
type fleet struct {
	config fetch.Config
	blocks *addedBlocks

	mu sync.Mutex
	// fetchers are made when they are first called, since most cases need one.
	fetchers [replicas]*fetch.Fetcher
	closed   bool
}

// newFleet fails if no fetcher can be made from config.
func newFleet(config fetch.Config) (*fleet, error) {
	if config.Store == nil {
		config.Store = store.NewMemory(config.CacheBytes)
	}
	f := &fleet{config: config, blocks: &addedBlocks{Runtime: config.Store}}
	f.config.Store = f.blocks
	_, err := f.replica(1)
	return f, err
}

// replica counts from 1, and gives the first for 0.
func (f *fleet) replica(n int) (fetcher *fetch.Fetcher, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	slot := &f.fetchers[max(n-1, 0)]
	if f.closed {
		return nil, errDeleted
	} else if *slot == nil {
		*slot, err = fetch.New(f.config)
	}
	return *slot, err
}

// stop closes the fetchers. Unless forGood is set, later calls create new ones, as after a restart.
func (f *fleet) stop(forGood bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, fetcher := range f.fetchers {
		if fetcher != nil {
			fetcher.Close()
		}
	}
	f.fetchers, f.closed = [replicas]*fetch.Fetcher{}, f.closed || forGood
}

// block adds all of the domains, or none.
func (f *fleet) block(domains []string) (err error) {
	names := make([]string, len(domains))
	for i, domain := range domains {
		if names[i], err = blocklist.Normalize(domain); err != nil {
			return err
		}
	}
	for _, name := range names {
		f.blocks.domains.Store(name, true)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, fetcher := range f.fetchers {
		if fetcher != nil {
			fetcher.ReloadBlocks() // it would reload by itself, but only after a second of real time
		}
	}
	return nil
}

// addedBlocks wraps a store with the domains that one instance has blocked. The in-memory store has
// no blocklist of its own.
type addedBlocks struct {
	store.Runtime
	domains sync.Map
}

func (b *addedBlocks) FindBlocks(ctx context.Context, domains []string) ([]store.Block, error) {
	at := slices.IndexFunc(domains, func(domain string) bool {
		_, added := b.domains.Load(domain)
		return added
	})
	if at >= 0 {
		return []store.Block{{Domain: domains[at]}}, nil
	}
	return b.Runtime.FindBlocks(ctx, domains)
}
