package backup

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"time"

	"github.com/nodionbot/conformance/reference/internal/state/store"
)

// Write copies s, which may be in use, to w. The blocks come first.
func Write(ctx context.Context, w io.Writer, s store.Store, withLog bool) (counts Counts, err error) {
	buffer := bufio.NewWriter(w)
	encoder := json.NewEncoder(buffer)
	put := func(l line) error {
		counts.add(l)
		return encoder.Encode(l)
	}
	if err = putState(ctx, s, put); err == nil && withLog {
		err = putLog(ctx, s, put)
	}
	if err == nil {
		err = put(line{End: &counts})
	}
	return counts, cmp.Or(err, buffer.Flush())
}

func putState(ctx context.Context, s store.Store, put func(line) error) error {
	blocks, blocksErr := s.ListBlocks(ctx)
	tokens, tokensErr := s.ListTokens(ctx)
	err := cmp.Or(blocksErr, tokensErr, put(line{Header: &header{Version: formatVersion, Made: time.Now().UTC()}}))
	for i := 0; i < len(blocks) && err == nil; i++ {
		err = put(line{Block: &blocks[i]})
	}
	for domain, t := range tokens {
		if err == nil && time.Now().Before(t.Expires) {
			err = put(line{Token: &token{domain, t}})
		}
	}
	if err != nil {
		return err
	}
	return s.EachRobots(ctx, func(origin string, r store.Record) error { return put(line{Robots: &robots{origin, record(r)}}) })
}

func putLog(ctx context.Context, log store.Log, put func(line) error) error {
	for entry, err := range log.SearchLog(ctx, store.Query{To: store.EndOfTime}) {
		if err == nil {
			err = put(line{Entry: &entry})
		}
		if err != nil {
			return err
		}
	}
	return nil
}
