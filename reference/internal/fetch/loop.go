package fetch

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/nodionbot/conformance/reference/internal/store"
	"github.com/nodionbot/conformance/reference/internal/weburl"
	"github.com/nodionbot/conformance/reference/internal/wire"
	"github.com/nodionbot/conformance/spec/protocol"
)

// Options choose the part of a page's text to return. See reference.Options.
type Options struct {
	MaxChars int
	Offset   int
}

// A hop is one URL of a chain of redirects, and what became of it.
type hop struct {
	Event
	url weburl.URL
	// first is where the chain began, and redirects how many have led here.
	first     string
	redirects int
	// deadline ends the whole chain, in real time. Each wait takes it up, since a
	// context for the chain would cost a small fetch a thirtieth of its time.
	deadline time.Time
	// release gives back the place that Config.Admit gave to the request.
	release func()
}

// end lets go of the response and of its place together, so that the places bound the bodies in memory.
func (h *hop) end() {
	h.Response = wire.Response{}
	if h.release != nil {
		h.release()
		h.release = nil
	}
}

func firstHop(kind store.Kind, url weburl.URL, via string) hop {
	return hop{Event: Event{Entry: store.Entry{Kind: kind, URL: url.String(), Via: via}}, url: url, first: url.String()}
}

// Fetch gets one page. Whatever goes wrong is told in the Result.
func (f *Fetcher) Fetch(ctx context.Context, rawURL string, opts Options) Result {
	url, err := weburl.Parse(rawURL)
	h := firstHop(store.KindPage, url, "")
	if err != nil {
		h.URL = rawURL
		return f.finish(&h, failure(protocol.InvalidURL, err.Error()).result())
	}
	if f.pacer != nil {
		h = f.pacer.resume(h)
	}
	h.deadline = f.newDeadline()
	defer h.end()

	for {
		rules, err := f.check(ctx, &h)
		if err == nil {
			err = f.requestPage(ctx, &h)
		}
		if err == nil && h.Response.Location == "" {
			return f.finish(&h, f.relay(&h, rules.File, opts))
		}
		if err == nil {
			err = f.follow(&h)
		}
		if err != nil {
			return f.finish(&h, stopFor(err).result())
		}
	}
}

// Batch fetches several pages at once, and returns their results in order. Its
// only error is for too many URLs.
func (f *Fetcher) Batch(ctx context.Context, urls []string, opts Options) ([]Result, error) {
	return Each(urls, func(url string) Result { return f.Fetch(ctx, url, opts) })
}

// Each is Batch for a caller that puts work of its own around each fetch.
func Each(urls []string, fetch func(url string) Result) ([]Result, error) {
	if len(urls) > MaxBatch {
		return nil, fmt.Errorf("a batch takes at most %d URLs, not %d", MaxBatch, len(urls))
	}
	results := make([]Result, len(urls))
	var fetches errgroup.Group
	fetches.SetLimit(batchConcurrency)
	for i, url := range urls {
		fetches.Go(func() error {
			results[i] = fetch(url)
			return nil
		})
	}
	return results, fetches.Wait()
}

func (f *Fetcher) newDeadline() time.Time {
	return time.Now().Add(max(fetchTimeout, f.config.Timeout))
}

func (f *Fetcher) requestPage(ctx context.Context, h *hop) error {
	kept := f.kept.get(h.URL)
	if err := f.request(ctx, h, wire.Request{URL: h.url, Header: condition(kept.Header)}); err != nil {
		return err
	}
	if f.profile.BackOff {
		f.pacer.observe(h.url.Origin(), h.Response, h.Time, h.Took)
	}
	if f.profile.Revalidate {
		h.Response = f.kept.update(h.URL, kept, h.Response)
	}
	return nil
}

// request sends h's request. No request leaves by any other way.
func (f *Fetcher) request(ctx context.Context, h *hop, req wire.Request) (err error) {
	if err := f.admit(ctx, h); err != nil {
		return err
	}
	// A page's host was checked before, but a block may have come while it waited.
	if err := f.checkHost(ctx, h); err != nil {
		return err
	}
	if err := f.config.Store.LogReady(); err != nil {
		return err
	}
	h.Time = f.config.Clock.Now()
	req.Deadline = h.deadline
	h.Response, err = f.client.Get(ctx, req)
	h.Took = f.config.Clock.Now().Sub(h.Time)
	h.Status = h.Response.Status
	h.Sent = wire.MayHaveArrived(err)
	return err
}

func (f *Fetcher) admit(ctx context.Context, h *hop) (err error) {
	if f.config.Admit == nil {
		return nil
	}
	ctx, cancel := context.WithDeadline(ctx, h.deadline)
	defer cancel()
	if h.release, err = f.config.Admit(ctx, h.url.Origin()); err != nil {
		return cmp.Or[error](ctx.Err(), refusal(protocol.TooSoon, "", err.Error()))
	}
	return nil
}

// follow logs a redirect and moves h on to its target.
func (f *Fetcher) follow(h *hop) error {
	if h.redirects == MaxRedirects {
		return errTooManyRedirects
	}
	next, err := h.url.Resolve(h.Response.Location)
	if err != nil {
		return failure(protocol.InvalidURL, "the redirect cannot be followed: "+err.Error())
	}
	h.Outcome = "redirected"
	if h.Kind == store.KindRobots {
		h.Rule = "robots.redirected"
	}
	f.log(h)
	h.end()
	h.Event = Event{Entry: store.Entry{Kind: h.Kind, URL: next.String(), Via: h.URL}}
	h.url = next
	h.redirects++
	return nil
}

// finish logs the last hop of a fetch.
func (f *Fetcher) finish(h *hop, result Result) Result {
	result.URL = h.url.String()
	h.Outcome, h.Reason = string(result.Outcome), string(result.Reason)
	// A request that was sent keeps the rule that allowed it, unless another decided later.
	if !h.Sent || result.Rule != "" {
		h.Rule = result.Rule
	}
	h.Detail = cmp.Or(result.Detail, h.Detail)
	f.log(h)
	return result
}

func (f *Fetcher) log(h *hop) {
	if h.Time.IsZero() {
		h.Time = f.config.Clock.Now()
	}
	f.config.Store.AppendLog(h.Entry)
	if f.config.Observe != nil {
		f.config.Observe(h.Event)
	}
}
