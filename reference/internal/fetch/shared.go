package fetch

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"hash/maphash"
	"time"

	"github.com/nodionbot/conformance/reference/internal/state/store"
)

// sharedValues reads and changes, as JSON, the values that all who use a store share.
type sharedValues struct {
	store store.Values
	// queues are locks, chosen by a key's hash. Without them this process's own calls would keep failing each other's compare-and-swap.
	queues [64]chan struct{}
	seed   maphash.Seed
}

func newSharedValues(s store.Values) *sharedValues {
	v := &sharedValues{store: s, seed: maphash.MakeSeed()}
	for i := range v.queues {
		v.queues[i] = make(chan struct{}, 1)
	}
	return v
}

// load returns the value under key, and the bytes that it was read from. One that is absent or unreadable is zero.
func load[T any](ctx context.Context, v *sharedValues, key string) (value T, raw []byte, err error) {
	if raw, err = v.store.LoadValue(ctx, key); err != nil {
		return value, nil, storeError(ctx, err)
	}
	if json.Unmarshal(raw, &value) != nil {
		value = *new(T)
	}
	return value, raw, nil
}

// update changes the value under key in one step. change says for how long to keep it, or
// 0 to leave it as it was, and runs again if another process came in between.
func update[T any](ctx context.Context, v *sharedValues, key string, change func(*T) (keep time.Duration)) error {
	queue := v.queues[maphash.String(v.seed, key)%uint64(len(v.queues))]
	select {
	case queue <- struct{}{}:
		defer func() { <-queue }()
	case <-ctx.Done():
		return ctx.Err()
	}
	for {
		value, old, err := load[T](ctx, v, key)
		if err != nil {
			return err
		}
		keep := change(&value)
		if keep == 0 {
			return nil
		}
		raw, err := json.Marshal(value)
		if err != nil {
			return err
		}
		if swapped, err := v.store.SwapValue(ctx, key, old, raw, keep); err != nil || swapped {
			return storeError(ctx, err)
		}
	}
}

// storeError blames the store for err, unless the caller gave up.
func storeError(ctx context.Context, err error) error {
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	}
	return store.Unavailable(err)
}

// warnIf logs a failure of the store that the fetch can do without.
func (f *Fetcher) warnIf(err error, doing string, h *hop) {
	if err != nil {
		f.config.Logger.Warn("cannot "+doing, "origin", h.url.Origin(), "error", err)
	}
}

// fromFuture reports, and logs, that a stored time of a past event is well ahead of now.
func (f *Fetcher) fromFuture(stored, now time.Time, h *hop) bool {
	if !store.InFuture(stored, now) {
		return false
	}
	f.config.Logger.Warn(store.FutureWarning, "origin", h.url.Origin(), "stored", stored, "now", now)
	return true
}

// urlKey is the key of this profile's value of a kind for url, which may be long or a secret.
func (f *Fetcher) urlKey(kind, url string) string {
	return fmt.Sprintf("%s %s%x", kind, f.prefix, sha256.Sum256([]byte(url)))
}
