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
	// Shared is set if one program serves all instances on a fake web, however many are open.
	// Remote is set if the harness did not start that program.
	Shared, Remote bool
	// ClockSlack is how far the target's clock may be from the harness's. That
	// near to the edge of a window, the model accepts either side.
	ClockSlack time.Duration
	// Replicas is how many copies of a service answer the calls; 0 means 1. A call
	// can choose one only where the target offers replicas.
	Replicas int
	// BlockWithin is how long, on the target's clock, a live block may take to count on every replica.
	BlockWithin time.Duration
	// Mapping is set for a service with an API of its own.
	Mapping *Mapping
}

// Has reports whether the target offers what a case may need.
func (d Description) Has(need scenario.Need) bool { return slices.Contains(d.Offers, need) }

// A Mapping says which parts of the adapter protocol a service's own calls and replies stand for.
type Mapping struct {
	// Truncated is set if a reply tells whether its text was cut, and BatchLimit if a batch takes max_chars.
	Truncated, BatchLimit bool
}

// What a case may need of a [Mapping], and every adapter has.
const (
	NeedTruncated scenario.Need = "truncated"
	NeedPermits   scenario.Need = "permits"
)

// Lacks gives what a case needs and the target does not have.
func (d Description) Lacks(c *scenario.Case) []scenario.Need {
	missing := slices.DeleteFunc(slices.Clone(c.Needs), d.Has)
	if d.Mapping == nil {
		return missing
	}
	lacks := func(need scenario.Need, lacking bool) {
		if lacking && !slices.Contains(missing, need) {
			missing = append(missing, need)
		}
	}
	for _, step := range c.Steps {
		for _, call := range step.Calls {
			e := call.Expect
			lacks(scenario.NeedMaxChars, step.Kind == scenario.Batch && step.Limit(call) > 0 && !d.Mapping.BatchLimit && d.Has(scenario.NeedBatch))
			lacks(NeedTruncated, (e.Truncated != nil || e.Cut || e.LastWords != "" || step.Limit(call) > 0) && !d.Mapping.Truncated)
			lacks(NeedPermits, e.Permits != nil)
		}
	}
	return missing
}

// An Instance is one fetcher. Its calls may overlap. SetClock, Batch, Restart and
// Block are called only where the target offers them.
type Instance interface {
	SetClock(ctx context.Context, now time.Time) error
	// Fetch gives the cause of ctx if that ends first. Where the target offers
	// abandon, it then sees its caller hang up, and the instance stays usable.
	Fetch(ctx context.Context, request protocol.FetchRequest) (Reply, error)
	// Batch gives one reply for each URL.
	Batch(ctx context.Context, request protocol.BatchRequest) ([]Reply, error)
	// Restart ends every replica, and returns when new ones answer. What the
	// service has stored stays. No other call may be under way.
	Restart(ctx context.Context) error
	// Block adds domains to the blocklist, and returns when the service has accepted them.
	Block(ctx context.Context, domains []string) error
	Close(ctx context.Context) error
}

// fetchOnly completes an Instance with the optional calls that it lacks.
type fetchOnly struct{}

func (fetchOnly) SetClock(context.Context, time.Time) error { return errors.ErrUnsupported }

func (fetchOnly) Batch(context.Context, protocol.BatchRequest) ([]Reply, error) {
	return nil, errors.ErrUnsupported
}

func (fetchOnly) Restart(context.Context) error { return errors.ErrUnsupported }

func (fetchOnly) Block(context.Context, []string) error { return errors.ErrUnsupported }

// A Reply is what the client got for one URL. From a target that does not offer
// results, only Text counts.
type Reply struct {
	protocol.Result
	// Strings is every string that came with the reply, for the search for leaks.
	Strings []string
	// TextAbsent is set where the text was not at the path given for it, and Text is the whole reply.
	TextAbsent bool
	// TruncatedUnknown is set where a service's reply has no field for Truncated.
	TruncatedUnknown bool `json:"-"`
	// URLUnknown is set for a service whose file names no final_url. Any other result is judged on its URL.
	URLUnknown bool `json:"-"`
	// PutOff is set if the call may have come too soon for a target that paces itself, and the harness could not wait.
	PutOff bool `json:"-"`
	// API is how a service itself answered the call.
	API APIStatus `json:"-"`
	// Raw is a service's result as it was sent, in which to look for a field.
	Raw string `json:"-"`
	// Log is what a command wrote to standard error. It may hold secrets, so no report may show it.
	Log string `json:"-"`
}
