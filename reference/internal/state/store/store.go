package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"
)

// Runtime is the part of a Store that a running fetcher uses. Its methods are safe for
// concurrent use, and each ends within seconds even if its context has no deadline.
type Runtime interface {
	Robots
	BlockFinder
	Recorder
	Values
}

// A Store also has what its operator uses.
type Store interface {
	Runtime
	Monitor
	Blocks
	Tokens
	Log
	Archive
	// Sync returns once the changes of blocks and tokens that this Store has made would
	// survive a power cut. Call it before telling anyone of them. It may take seconds.
	Sync(ctx context.Context) error
	io.Closer
}

// An Archive has what a backup needs beside the blocks and the log.
type Archive interface {
	// EachRobots calls visit for each record, until that fails. A record that is
	// written meanwhile may be left out, or visited twice.
	EachRobots(ctx context.Context, visit func(origin string, record Record) error) error
	// ImportRobots stores the records of the origins that have none.
	ImportRobots(ctx context.Context, records map[string]Record) error
	// ListTokens returns the tokens by domain. Some may have expired.
	ListTokens(ctx context.Context) (map[string]Token, error)
}

// ErrUnavailable marks a check that could not be made because the store failed.
var ErrUnavailable = errors.New("the state store is unavailable")

// Unavailable wraps a store's error in ErrUnavailable.
func Unavailable(cause error) error {
	return fmt.Errorf("%w: %w", ErrUnavailable, cause)
}

// A NewerFormatError says that a later release wrote the state.
type NewerFormatError struct{ Found, Known int }

func (e *NewerFormatError) Error() string {
	return fmt.Sprintf("the state has format version %d, but this program knows only version %d: upgrade it", e.Found, e.Known)
}

// A Handle carries a Store through the public API without making the Store's
// methods part of it.
type Handle struct{ store Store }

// Wrap hides s in a Handle.
func Wrap(s Store) *Handle { return &Handle{s} }

// Unwrap returns the Store that h hides.
func Unwrap(h *Handle) Store { return h.store }

// Close releases the store. Close the fetchers that use it first.
func (h *Handle) Close() error { return h.store.Close() }

// MaxSkew is how far the clocks of those who share a store may differ.
const MaxSkew = time.Minute

// InFuture reports whether a stored time of a past event is so far ahead that the clock which gave it was wrong.
func InFuture(stored, now time.Time) bool { return stored.After(now.Add(MaxSkew)) }

// FutureWarning is logged by whoever finds such a time.
const FutureWarning = "ignoring a stored time from the future: a clock is or was wrong"
