package audit

import (
	"context"
	"fmt"
	"sync"

	"github.com/nodionbot/conformance/reference/internal/fetch"
	"github.com/nodionbot/conformance/reference/internal/fetch/weburl"
	"github.com/nodionbot/conformance/reference/internal/state/store"
	"github.com/nodionbot/conformance/spec/protocol"
)

// A probe is a NodionBot fetcher that records what the origins answered. It makes one fetch at a time.
type probe struct {
	fetcher *fetch.Fetcher

	mu sync.Mutex
	// answers and redirects hold, by URL, what each request for a robots.txt led to.
	answers   map[string]*source
	redirects map[string]string
	// last is the latest hop of a page.
	last fetch.Event
}

// auditStore shares a store's blocklist and request log, but not its cached robots.txt, since the owner wants
// the current file. The policy allows that: a client's own request for robots.txt bypasses the cache, and does
// not refresh it.
type auditStore struct {
	store.Robots
	store.BlockFinder
	store.Recorder
	store.Values
}

// AppendLog marks the entry as an audit's, so that its read of robots.txt is not mistaken for a
// refresh of the cache.
func (s auditStore) AppendLog(entry store.Entry) {
	if entry.Kind == store.KindRobots && entry.Sent {
		entry.Rule = "robots.exempt"
	}
	entry.Kind = store.KindAudit
	s.Recorder.AppendLog(entry)
}

func newProbe(config fetch.Config) (p *probe, err error) {
	p = &probe{answers: map[string]*source{}, redirects: map[string]string{}}
	config.Observe, config.Profile = p.observe, nil
	if s := config.Store; s != nil {
		config.Store = auditStore{store.NewMemory(0), s, s, s}
	}
	p.fetcher, err = fetch.New(config)
	return p, err
}

func (p *probe) observe(e fetch.Event) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if e.Kind == store.KindPage {
		p.last = e
		return
	}
	switch state := State(e.Outcome); state {
	case Read, Missing, Unreachable:
		s := &source{Robots: Robots{e.URL, state, e.Status, e.Detail}, name: "robots.txt", header: e.Response.Header}
		if state == Read {
			s.parse(e.Response.Body)
		}
		p.answers[e.URL] = s
	case "redirected":
		url, _ := weburl.Parse(e.URL) // the loop has parsed both before
		next, _ := url.Resolve(e.Response.Location)
		p.redirects[e.URL] = next.String()
	}
}

// A visit is one fetch: the robots.txt of the URL asked for, and the last hop.
type visit struct {
	source *source
	last   fetch.Event
	text   string
}

// visit fails if NodionBot may not contact url's host at all.
func (p *probe) visit(ctx context.Context, url weburl.URL) (visit, error) {
	result := p.fetcher.Fetch(ctx, url.String(), fetch.Options{})
	if err := ctx.Err(); err != nil {
		return visit{}, err
	}
	v := visit{source: p.source(url), text: result.Text}
	if v.source == nil {
		return v, &NotAskedError{url.Origin(), result.Reason, result.Detail}
	}
	p.mu.Lock()
	v.last = p.last
	p.mu.Unlock()
	if last, err := weburl.Parse(v.last.URL); err == nil && result.Reason == protocol.RobotsUnreachable && p.source(last) != nil {
		// The fetcher's message says when it will try again, which is not true of an audit.
		v.last.Detail = "robots.txt cannot be read: " + p.source(last).Detail
	}
	return v, nil
}

// source returns the robots.txt that applies to url, or nil if it was not requested. It follows the recorded
// redirects, since the fetcher requests a file once, however many origins redirect to it.
func (p *probe) source(url weburl.URL) *source {
	p.mu.Lock()
	defer p.mu.Unlock()
	at := url.RobotsTxt().String()
	for hops := 0; p.answers[at] == nil && hops <= len(p.redirects); hops++ {
		at = p.redirects[at]
	}
	return p.answers[at]
}

// A NotAskedError says why an origin's robots.txt was not even requested.
type NotAskedError struct {
	Origin string
	Reason protocol.Reason
	Detail string
}

func (e *NotAskedError) Error() string {
	return fmt.Sprintf("%s was not asked: %s", e.Origin, e.Detail)
}
