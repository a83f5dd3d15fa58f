package fetch

import (
	"context"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/nodionbot/conformance/reference/internal/fetch/wire"
)

// Cached pages are sharded into shelves, so that no index of them grows long. A full shelf evicts
// its oldest page.
const (
	shelves       = 8
	maxShelfBytes = 8 << 20 // holds the largest page, as JSON
	minCopyBytes  = 8 << 10 // what a smaller copy counts as
	keepCopies    = 7 * 24 * time.Hour
)

// A pageCopy is a delivered page with a validator, kept so that the origin need not send it again unchanged.
type pageCopy struct {
	Header http.Header `json:"header"`
	Body   []byte      `json:"body"`
}

// A shelved names one copy in a shelf's list, where the oldest is first.
type shelved struct {
	Key   string `json:"key"`
	Bytes int    `json:"bytes"`
}

// loadCopy returns the kept copy of h's page, or the zero copy.
func (f *Fetcher) loadCopy(ctx context.Context, h *hop) pageCopy {
	if !f.profile.Revalidate {
		return pageCopy{}
	}
	kept, _, err := load[pageCopy](ctx, f.shared, f.urlKey("copy", h.URL))
	f.warnIf(err, "load the copy of a page", h)
	h.revalidated = kept.Header != nil
	return kept
}

// ifUnchanged returns the copy in place of an answer that says it is still current.
func (c pageCopy) ifUnchanged(answer wire.Response) wire.Response {
	if c.Header == nil || answer.Status != http.StatusNotModified {
		return answer
	}
	maps.Copy(c.Header, answer.Header)
	return wire.Response{Status: http.StatusOK, Header: c.Header, Body: c.Body}
}

// updateCopy keeps h's page if it was delivered and can be revalidated, and drops a copy that it has outdated.
func (f *Fetcher) updateCopy(ctx context.Context, h *hop, delivered bool) {
	resp := h.Response
	if !f.profile.Revalidate || resp.BodyErr != nil || isOutage(resp.Status) {
		return
	}
	key := f.urlKey("copy", h.URL)
	if delivered && resp.Status == http.StatusOK && len(resp.Body) <= wire.MaxBodyBytes && condition(resp.Header) != nil {
		kept := pageCopy{resp.Header.Clone(), resp.Body}
		kept.Header.Del("Set-Cookie")
		f.warnIf(f.shelve(ctx, key, kept), "store the copy of a page", h)
	} else if h.revalidated {
		f.warnIf(f.config.Store.PutValue(ctx, key, nil, 0), "drop the copy of a page", h)
	}
}

func (f *Fetcher) shelve(ctx context.Context, key string, kept pageCopy) error {
	raw, err := json.Marshal(kept)
	if err != nil {
		return err
	}
	var dropped []shelved
	shelfKey := fmt.Sprint("shelf ", crc32.ChecksumIEEE([]byte(key))%shelves)
	err = update(ctx, f.shared, shelfKey, func(shelf *[]shelved) time.Duration {
		all := slices.DeleteFunc(*shelf, func(s shelved) bool { return s.Key == key })
		all = append(all, shelved{key, max(len(raw), minCopyBytes)})
		oldest := len(all) - 1
		for bytes := all[oldest].Bytes; oldest > 0 && bytes+all[oldest-1].Bytes <= maxShelfBytes; oldest-- {
			bytes += all[oldest-1].Bytes
		}
		dropped, *shelf = all[:oldest], all[oldest:]
		return keepCopies
	})
	if err != nil {
		return err
	}
	// No list names the dropped copies any more, so they must go even if the caller has left.
	ctx = context.WithoutCancel(ctx)
	for _, s := range dropped {
		if err := f.config.Store.PutValue(ctx, s.Key, nil, 0); err != nil {
			return err
		}
	}
	return f.config.Store.PutValue(ctx, key, raw, keepCopies)
}

// condition returns the request header that revalidates a response, or nil if none can.
func condition(response http.Header) http.Header {
	if response == nil {
		return nil
	}
	if etag := response.Get("ETag"); etag != "" {
		return http.Header{"If-None-Match": {etag}}
	}
	if modified := response.Get("Last-Modified"); isDate(modified) {
		return http.Header{"If-Modified-Since": {modified}}
	}
	return nil
}

// isDate accepts HTTP's dates, and the one-digit day of Google's own example.
func isDate(value string) bool {
	_, err := http.ParseTime(value)
	if err != nil {
		_, err = time.Parse("Mon, 2 Jan 2006 15:04:05 MST", value)
	}
	return err == nil
}
