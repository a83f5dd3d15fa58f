package fetch

import (
	"cmp"
	"net/http"

	"github.com/nodionbot/conformance/reference/internal/fetch/optout"
	"github.com/nodionbot/conformance/reference/internal/fetch/robots"
	"github.com/nodionbot/conformance/reference/internal/fetch/robotscache"
	"github.com/nodionbot/conformance/reference/internal/fetch/weburl"
	"github.com/nodionbot/conformance/reference/internal/fetch/wire"
	"github.com/nodionbot/conformance/reference/internal/state/store"
	"github.com/nodionbot/conformance/spec/protocol"
)

// A hop is one URL of a chain of redirects, and what became of it.
type hop struct {
	Event
	url weburl.URL
	// header is what a rendered page adds to a request of its own.
	header http.Header
	// scope limits the hosts of the call that the hop belongs to.
	scope *Scope
	// first is where the chain began, and redirects how many have led here.
	first     string
	redirects int

	// The checks leave here what the origin has said: its robots.txt, the group
	// in it that binds us, and the site files of our opt-outs.
	rules     robotscache.Rules[*robots.File]
	group     *robots.Group
	siteFiles map[*optout.OptOut]optout.Parsed

	// revalidated says that the request asked whether a kept copy had changed.
	revalidated bool
	// release frees the slot that Config.Admit gave to the request.
	release func()
}

// firstHop starts a chain of redirects for the call that has opts.
func firstHop(kind store.Kind, url weburl.URL, via string, opts Options) hop {
	entry := store.Entry{Kind: kind, URL: url.String(), Via: via, RequestID: opts.RequestID}
	return hop{Event: Event{Entry: entry}, url: url, first: entry.URL, scope: opts.Scope}
}

// end frees the response and its slot together, so that the number of slots limits the bodies in memory.
func (h *hop) end() {
	h.Response.Free()
	h.Response = wire.Response{}
	h.freeSlot()
}

func (h *hop) freeSlot() {
	if h.release != nil {
		h.release()
		h.release = nil
	}
}

// follow logs a redirect and moves h on to its target.
func (f *Fetcher) follow(h *hop) error {
	if h.redirects == MaxRedirects {
		return errTooManyRedirects
	}
	url, err := h.url.Resolve(h.Response.Location)
	if err != nil {
		return failure(protocol.InvalidURL, "the redirect cannot be followed: "+err.Error())
	}
	h.Outcome = "redirected"
	if h.Kind == store.KindRobots {
		h.Rule = "robots.redirected"
	}
	f.log(h)
	h.end()
	next := firstHop(h.Kind, url, h.URL, Options{Scope: h.scope, RequestID: h.RequestID})
	next.first, next.redirects = h.first, h.redirects+1
	*h = next
	return nil
}

// finish logs the last hop of a fetch.
func (f *Fetcher) finish(h *hop, result Result) Result {
	result.URL, result.RequestID = h.url.String(), h.RequestID
	h.Outcome, h.Reason = string(result.Outcome), string(result.Reason)
	// A request that was sent keeps the rule that allowed it, unless another decided later.
	if !h.Sent || result.Rule != "" {
		h.Rule = result.Rule
	}
	h.Detail = cmp.Or(result.Detail, h.Detail)
	f.log(h)
	return result
}

// log records what became of h, sent or not.
func (f *Fetcher) log(h *hop) {
	if h.Time.IsZero() {
		h.Time = f.config.Clock.Now()
	}
	f.config.Store.AppendLog(h.Entry)
	if f.config.Observe != nil {
		f.config.Observe(h.Event)
	}
}
