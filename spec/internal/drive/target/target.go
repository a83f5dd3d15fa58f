// Package target reaches the implementations under test. An error from any of
// its calls means that there is no verdict: a broken rule is a Reply.
package target

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/protocol"
)

// The causes of an error for which a caller may have advice.
var (
	ErrHangs    = errors.New("the target hangs")
	ErrProtocol = errors.New("the target breaks the protocol")
)

// A Target is a fetcher under test. It is safe for concurrent use.
type Target interface {
	Describe(ctx context.Context) (Description, error)
	// Open makes a fetcher with an empty cache and a clock of its own.
	Open(ctx context.Context, config protocol.InstanceConfig) (Instance, error)
}

// A Description is what a target says of itself. Its text is untrusted.
type Description struct {
	Name, Version string
	// MaxInstances is how many may be open at once; 0 means any number.
	MaxInstances int
	Offers       []scenario.Need
	// ClockSlack is how far the target's clock may be from the harness's. That
	// near to the edge of a window, the model accepts either side.
	ClockSlack time.Duration
}

// Has reports whether the target offers what a case may need.
func (d Description) Has(need scenario.Need) bool { return slices.Contains(d.Offers, need) }

// An Instance is one fetcher. Its calls may overlap. SetClock and Batch are
// called only where the target offers them.
type Instance interface {
	SetClock(ctx context.Context, now time.Time) error
	Fetch(ctx context.Context, request protocol.FetchRequest) (Reply, error)
	// Batch gives one reply for each URL.
	Batch(ctx context.Context, request protocol.BatchRequest) ([]Reply, error)
	Close(ctx context.Context) error
}

// A Reply is what the client got for one URL. From a target that does not offer
// results, only Text counts.
type Reply struct {
	protocol.Result
	// Strings is every string that came with the reply, for the search for leaks.
	Strings []string
	// TextAbsent is set where the text was not at the path given for it, and Text is the whole reply.
	TextAbsent bool
}
