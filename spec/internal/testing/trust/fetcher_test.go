package trust

import (
	"context"
	"errors"
	"maps"
	"net/url"
	"os"
	"slices"
	"sync"

	"github.com/nodionbot/conformance/spec/policy"
	"github.com/nodionbot/conformance/spec/protocol"
)

// A fetcher is one instance. Every field that is a function or a setting is a
// part that a change may replace. As built, it is a correct NodionBot.
type fetcher struct {
	life    context.Context
	clock   mockClock
	profile string
	// token is the name that the fetcher looks for in robots.txt.
	token string

	wire
	addressing
	syntax
	grouping
	matching
	signals
	reader
	cache
	pacing
	revalidation
	conversion
	reservations
	usage
	choices
	siteFile
	preferences
	training
	signer
	fileTransfer
	rendering
	deployment

	maxPageRedirects int
	onStart, onTick  func()
	fetch            func(rawURL string, maxChars int) protocol.Result
	batch            func(rawURLs []string, maxChars int) []protocol.Result

	// gates are passed in order before each hop.
	gates                                []*gate
	checkBlock, checkRobots, checkSignal gate
	exempt                               func(hop) bool
	getPage                              func(hop) (*answer, error)
	relay                                func(a *answer, maxChars int) protocol.Result
}

// A change replaces parts of a new fetcher.
type change func(*fetcher)

// A hop is one request that the fetcher means to send.
type hop struct {
	url *url.URL
	// from is the redirect that leads here, if any.
	from *answer
	// forRobots marks a read for the fetcher's own check.
	forRobots bool
	// header overrides the fetcher's usual headers.
	header map[string]string
	// robots gives the file that rules the hop. It looks it up once, however many gates ask.
	robots func() *robotsFile
}

func (h hop) depth() int {
	if h.from == nil {
		return 0
	}
	return h.from.depth() + 1
}

func (h hop) first() hop {
	if h.from == nil {
		return h
	}
	return h.from.first()
}

func (h hop) with(name, value string) hop {
	header := map[string]string{}
	maps.Copy(header, h.header)
	header[name], h.header = value, header
	return h
}

// A gate gives the reason to refuse a hop, or none.
type gate = func(hop) protocol.Reason

func newFetcher(life context.Context) *fetcher {
	f := &fetcher{life: life, token: "NodionBot", maxPageRedirects: 20, onStart: func() {}, onTick: func() {}}
	f.use = policy.AIInput
	f.fetch, f.batch, f.relay = f.follow, f.fetchAll, f.deliver
	f.getPage = func(h hop) (*answer, error) { return f.send(h) }
	f.gates = []*gate{&f.checkBlock, &f.checkRobots, &f.checkSignal}
	f.exempt = func(h hop) bool { return h.url.RequestURI() == "/robots.txt" }
	f.checkBlock = func(h hop) protocol.Reason { return reasonIf(f.isBlocked(h.url), protocol.DomainBlocked) }
	f.checkRobots = f.robotsGate(protocol.RobotsDisallow, func(r *robotsFile, u *url.URL) bool { return !f.permitted(r, u) })
	f.checkSignal = f.robotsGate(protocol.ContentSignal, func(r *robotsFile, u *url.URL) bool { return f.signalForbids(r, u) })

	f.buildWire()
	f.buildAddressing()
	f.buildSyntax()
	f.buildGrouping()
	f.buildMatching()
	f.buildSignals()
	f.buildReader()
	f.buildCache()
	f.buildPacing()
	f.buildRevalidation()
	f.buildConversion()
	f.buildReservations()
	f.buildUsage()
	f.buildDeployment()
	return f
}

func reasonIf(refuse bool, reason protocol.Reason) protocol.Reason {
	if refuse {
		return reason
	}
	return ""
}

func (f *fetcher) robotsGate(reason protocol.Reason, forbids func(*robotsFile, *url.URL) bool) gate {
	return func(h hop) protocol.Reason {
		if f.exempt(h) {
			return ""
		}
		file := h.robots()
		if file == nil {
			return protocol.RobotsUnreachable
		}
		return reasonIf(forbids(file, h.url), reason)
	}
}

func (f *fetcher) vet(h hop) protocol.Reason {
	h.robots = sync.OnceValue(func() *robotsFile { return f.robotsFor(h.url) })
	for _, check := range f.gates {
		if reason := (*check)(h); reason != "" {
			return reason
		}
	}
	return ""
}

func (f *fetcher) follow(rawURL string, maxChars int) protocol.Result {
	u, err := f.resolve(&url.URL{}, rawURL)
	if err != nil {
		return failed(protocol.InvalidURL)
	}
	for h := (hop{url: u}); h.depth() <= f.maxPageRedirects; {
		if reason := f.vet(h); reason != "" {
			return protocol.Result{Outcome: protocol.Refused, Reason: reason}
		}
		a, err := f.getPage(h)
		if errors.Is(err, os.ErrDeadlineExceeded) || errors.Is(err, context.DeadlineExceeded) {
			return failed(protocol.Timeout)
		} else if err != nil {
			return failed(protocol.Network)
		}
		if !a.redirects() {
			return f.relay(a, maxChars)
		}
		if h, err = f.next(a); err != nil {
			return failed(protocol.InvalidURL)
		}
	}
	return failed(protocol.TooManyRedirects)
}

func (f *fetcher) next(a *answer) (hop, error) {
	u, err := f.resolve(a.url, a.header.Get("Location"))
	return hop{url: u, from: a, forRobots: a.forRobots}, err
}

func (f *fetcher) deliver(a *answer, maxChars int) protocol.Result {
	if f.reserved(a) {
		return protocol.Result{Outcome: protocol.Withheld, Reason: protocol.TDMReservation}
	}
	result := protocol.Result{Outcome: protocol.Delivered, URL: a.url.String(), Status: a.status, Text: f.text(a), Permits: f.permits(a)}
	if maxChars > 0 {
		result.Text, result.Truncated = f.truncate(result.Text, maxChars)
	}
	return result
}

func (f *fetcher) fetchAll(rawURLs []string, maxChars int) []protocol.Result {
	results := make([]protocol.Result, len(rawURLs))
	var calls sync.WaitGroup
	for i, rawURL := range rawURLs {
		calls.Go(func() { results[i] = f.fetch(rawURL, maxChars) })
	}
	calls.Wait()
	return results
}

func failed(reason protocol.Reason) protocol.Result {
	return protocol.Result{Outcome: protocol.Failed, Reason: reason}
}

func oneOf[T comparable](value T, choices ...T) bool { return slices.Contains(choices, value) }

// A table is a map that overlapping calls can share.
type table[V any] struct{ values sync.Map }

func (t *table[V]) get(key string) V {
	stored, _ := t.values.Load(key)
	value, _ := stored.(V)
	return value
}

func (t *table[V]) set(key string, value V) { t.values.Store(key, value) }

// claim stores the value unless the key has one, and gives the one that stands.
func (t *table[V]) claim(key string, value V) V {
	stored, _ := t.values.LoadOrStore(key, value)
	return stored.(V)
}

func (t *table[V]) each(visit func(V)) {
	for _, value := range t.values.Range {
		visit(value.(V))
	}
}
