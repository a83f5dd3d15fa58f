package backup

import (
	"context"
	"io"
	"slices"
	"time"

	"github.com/nodionbot/conformance/reference/internal/state/store"
)

// Each batch is one write, which holds up the servers that share the store.
const (
	batchItems  = 2000
	batchRobots = 50 // one can have half a megabyte
)

// Restore adds a backup to s, and removes nothing from it. So it can be run again
// after a failure. Check the backup first, since items are stored as they are read.
func Restore(ctx context.Context, r io.Reader, s store.Store) error {
	b := batch{store: s, robots: map[string]store.Record{}}
	if _, err := read(r, func(l line) error { return b.add(ctx, l) }); err != nil {
		return err
	}
	return b.flush(ctx)
}

type batch struct {
	store   store.Store
	blocks  []store.Block
	robots  map[string]store.Record
	entries []store.Entry
}

func (b *batch) add(ctx context.Context, l line) error {
	// Keep entries with the same time in one batch. Otherwise the later ones would be skipped as duplicates of
	// those already restored.
	logIsFull := len(b.entries) >= batchItems && l.Entry != nil && !l.Entry.Time.Equal(b.entries[len(b.entries)-1].Time)
	if logIsFull || len(b.blocks) >= batchItems || len(b.robots) >= batchRobots {
		if err := b.flush(ctx); err != nil {
			return err
		}
	}
	switch {
	case l.Block != nil:
		b.blocks = append(b.blocks, *l.Block)
	case l.Token != nil && time.Now().After(l.Token.Expires): // skip an expired token, or one with no date
	case l.Token != nil:
		if present, err := b.store.LoadToken(ctx, l.Token.Domain); err != nil || present.Value != "" {
			return err
		}
		return b.store.PutToken(ctx, l.Token.Domain, l.Token.Token)
	case l.Robots != nil:
		b.robots[l.Robots.Origin] = store.Record(l.Robots.record)
	case time.Since(l.Entry.Time) < store.LogRetention:
		b.entries = append(b.entries, *l.Entry)
	}
	return nil
}

func (b *batch) flush(ctx context.Context) (err error) {
	if len(b.blocks) > 0 {
		err = restoreBlocks(ctx, b.store, b.blocks)
	}
	if err == nil && len(b.robots) > 0 {
		err = b.store.ImportRobots(ctx, b.robots)
	}
	if err == nil && len(b.entries) > 0 {
		err = restoreEntries(ctx, b.store, b.entries)
	}
	b.blocks, b.entries = nil, nil
	clear(b.robots)
	return err
}

// restoreBlocks merges the backup's blocks with any that the store has for the same domains.
func restoreBlocks(ctx context.Context, s store.Blocks, blocks []store.Block) error {
	return s.UpdateBlocks(ctx, store.Domains(blocks), func(listed []store.Block) []store.Block {
		present, merged := store.ByDomain(listed), slices.Clone(blocks)
		for i, block := range blocks {
			if since, ok := present[block.Domain]; ok {
				merged[i] = block.Merge(since)
			}
		}
		return merged
	})
}

// A request identifies a log entry, by the fields that do not change when a pending entry is completed.
type request struct {
	time int64
	kind store.Kind
	url  string
}

func requestOf(e store.Entry) request { return request{e.Time.UnixNano(), e.Kind, e.URL} }

// restoreEntries leaves out those that the log has already.
func restoreEntries(ctx context.Context, log store.Log, entries []store.Entry) error {
	slices.SortStableFunc(entries, func(a, b store.Entry) int { return a.Time.Compare(b.Time) })
	missing := map[request]int{}
	for _, entry := range entries {
		missing[requestOf(entry)]++
	}
	for present, err := range log.SearchLog(ctx, store.Query{From: entries[0].Time, To: entries[len(entries)-1].Time}) {
		if err != nil {
			return err
		}
		if r := requestOf(present); missing[r] > 0 {
			missing[r]--
		}
	}
	return log.ImportLog(slices.DeleteFunc(entries, func(e store.Entry) bool {
		missing[requestOf(e)]--
		return missing[requestOf(e)] < 0
	}))
}
