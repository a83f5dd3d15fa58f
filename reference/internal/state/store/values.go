package store

import (
	"context"
	"time"
)

// Values is a key-value store with expiry, for short-lived state that replicas share, such as when a site's next
// request is due. Losing a value breaks no lasting promise, so backups leave them out.
//
// An empty value and an absent one are the same.
type Values interface {
	// LoadValue returns the value under key, which the caller must not change.
	LoadValue(ctx context.Context, key string) ([]byte, error)
	// PutValue keeps value under key for the time keep, in real time.
	PutValue(ctx context.Context, key string, value []byte, keep time.Duration) error
	// SwapValue is PutValue, if key still holds old. It reports whether it did.
	SwapValue(ctx context.Context, key string, old, value []byte, keep time.Duration) (bool, error)
}
