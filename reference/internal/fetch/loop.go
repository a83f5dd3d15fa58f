package fetch

import (
	"cmp"
	"context"

	"github.com/nodionbot/conformance/reference/internal/fetch/wire"
	"github.com/nodionbot/conformance/reference/internal/state/store"
	"github.com/nodionbot/conformance/spec/protocol"
)

// Fetch gets one page. Whatever goes wrong is told in the Result.
func (f *Fetcher) Fetch(ctx context.Context, rawURL string, opts Options) Result {
	url, err := f.profile.parseURL(rawURL)
	h := firstHop(store.KindPage, url, "", opts)
	if err != nil {
		h.URL = rawURL
		return f.finish(&h, failure(protocol.InvalidURL, err.Error()).result())
	}
	ctx, cancel := f.withTimeLimit(ctx)
	defer cancel()
	defer h.end()

	f.resume(ctx, &h)
	if err := f.get(ctx, &h); err != nil {
		return f.finish(&h, stopFor(err).result())
	}
	result := f.render(ctx, &h, f.relay(ctx, &h, opts), opts)
	f.updateCopy(ctx, &h, result.Outcome == protocol.Delivered)
	return f.finish(&h, result)
}

// withTimeLimit bounds a whole chain of redirects, in real time.
func (f *Fetcher) withTimeLimit(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(ctx, max(fetchTimeout, f.config.Timeout))
}

// get checks and requests each hop, and leaves h at the one that answered or was stopped.
func (f *Fetcher) get(ctx context.Context, h *hop) error {
	for {
		if err := f.check(ctx, h); err != nil {
			return err
		}
		if err := f.requestPage(ctx, h); err != nil {
			return err
		}
		if h.Response.Location == "" {
			return nil
		}
		f.updateCopy(ctx, h, false)
		if err := f.follow(h); err != nil {
			return err
		}
	}
}

// check decides whether h's page may be requested.
func (f *Fetcher) check(ctx context.Context, h *hop) error {
	if err := h.scope.check(h.url.Host()); err != nil {
		return err
	}
	if err := f.checkHost(ctx, h); err != nil {
		return err
	}
	if err := f.checkRobots(ctx, h); err != nil {
		return err
	}
	if err := f.checkOptOuts(h); err != nil {
		return err
	}
	if err := f.checkPace(ctx, h); err != nil {
		return err
	}
	return f.readSiteFiles(ctx, h)
}

func (f *Fetcher) requestPage(ctx context.Context, h *hop) error {
	kept := f.loadCopy(ctx, h)
	req := wire.Request{
		URL: h.url, Header: joinHeaders(h.header, condition(kept.Header)), Page: true,
		IsDocument: f.config.Parts.readsAsPDF, OnPause: func() func() { return f.lendSlot(h) },
	}
	if err := f.request(ctx, h, req); err != nil {
		return err
	}
	f.backOff(ctx, h)
	h.Response = kept.ifUnchanged(h.Response)
	return nil
}

// request sends h's request. No request leaves by any other way.
func (f *Fetcher) request(ctx context.Context, h *hop, req wire.Request) (err error) {
	if err := f.awaitSite(ctx, h); err != nil {
		return err
	}
	if err := f.admit(ctx, h); err != nil {
		return err
	}
	// Check again: while the request waited, its host may have been blocked, or another request may have
	// restarted the Crawl-delay.
	if err := f.checkHost(ctx, h); err != nil {
		return err
	}
	if err := f.takeTurn(ctx, h); err != nil {
		return err
	}
	h.Time = f.config.Clock.Now()
	// The entry comes first, so that the request can be traced even if this process dies.
	if err := f.config.Store.BeginLog(&h.Entry); err != nil {
		return err
	}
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
	if h.release, err = f.config.Admit(ctx, h.url.Origin()); err != nil {
		return cmp.Or[error](ctx.Err(), refusal(protocol.TooSoon, "", err.Error()))
	}
	return nil
}
