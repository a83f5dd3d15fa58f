package fetch

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"

	"github.com/nodionbot/conformance/reference/internal/fetch/weburl"
	"github.com/nodionbot/conformance/reference/internal/fetch/wire"
	"github.com/nodionbot/conformance/reference/internal/state/store"
	"github.com/nodionbot/conformance/reference/internal/text/render"
	"github.com/nodionbot/conformance/spec/protocol"
)

// notGET is the reason, in the log alone, for a page's request by another method.
const notGET protocol.Reason = "method"

var errNoBrowser = errors.New("the policy has `render: true`, which needs a Browser in Config.Parts")

// render gives the result of h's page after its scripts have run. served is its result as
// the origin sent it, which stands if there is nothing to run or the browser gives up.
func (f *Fetcher) render(ctx context.Context, h *hop, served Result, opts Options) Result {
	resp := h.Response
	page := render.Response{Status: resp.Status, Header: resp.Header, Body: resp.Body}
	// To run the scripts of a block or a challenge would be to work around it.
	if !f.profile.Render || served.Outcome != protocol.Delivered ||
		resp.Status/100 != 2 || IsChallenge(resp.Header) || !render.HasScripts(page) {
		return served
	}
	// The page's requests need slots too, and would wait for ever if pages held them all.
	h.freeSlot()
	ctx, cancel := f.client.UntilClosed(ctx)
	defer cancel()
	rendered, err := f.config.Parts.Browser.Render(ctx, h.URL, page, func(ctx context.Context, req render.Request) (render.Response, error) {
		return f.loadResource(ctx, h.URL, req, opts)
	})
	if err != nil {
		served.addNote(fmt.Sprintf("This is the page before its scripts ran: %s.", stopFor(err).detail))
		return served
	}

	shown := *h
	shown.Response = wire.Response{Status: resp.Status, Header: resp.Header.Clone(), Body: rendered.HTML}
	shown.Response.Header.Set("Content-Type", "text/html; charset=utf-8")
	result := f.relay(ctx, &shown, opts)
	if result.Permits != nil {
		result.Permits = new(bothPermit(*served.Permits, *result.Permits))
	}
	if result.Outcome == protocol.Delivered && rendered.Unanswered > 0 {
		result.addNote(fmt.Sprintf("Words may be missing: %d of the page's own requests were refused or failed.", rendered.Unanswered))
	}
	return result
}

// bothPermit keeps the rights that a and b both give, so that a script can remove a right but not add one.
func bothPermit(a, b protocol.Permits) protocol.Permits {
	return protocol.Permits{
		Index: a.Index && b.Index, Snippet: a.Snippet && b.Snippet, Follow: a.Follow && b.Follow,
		AIInput: a.AIInput && b.AIInput, AITrain: a.AITrain && b.AITrain,
	}
}

// loadResource checks, sends and logs one request of the page at via, as it would a page's own.
// A redirect goes back to the browser, which asks for its target in turn.
func (f *Fetcher) loadResource(ctx context.Context, via string, req render.Request, opts Options) (render.Response, error) {
	url, err := weburl.Parse(req.URL)
	h := firstHop(store.KindResource, url, via, opts)
	defer h.end()
	h.header = req.Header
	switch {
	case err != nil:
		h.URL, err = req.URL, failure(protocol.InvalidURL, err.Error())
	case req.Method != http.MethodGet:
		err = refusal(notGET, "", fmt.Sprintf("a page may send GET, and not %.20s", req.Method))
	default:
		err = f.getResource(ctx, &h)
	}
	if err != nil {
		f.finish(&h, stopFor(err).result())
		return render.Response{}, err
	}
	resp, outcome := h.Response, protocol.Delivered
	if resp.Location != "" {
		outcome = "redirected"
	}
	f.updateCopy(ctx, &h, true)
	f.finish(&h, Result{Result: protocol.Result{Outcome: outcome}})
	if resp.Status >= http.StatusBadRequest || IsChallenge(resp.Header) {
		resp.Body = nil // in a frame, its scripts would run
	}
	return render.Response{Status: resp.Status, Header: resp.Header, Body: resp.Body}, nil
}

func (f *Fetcher) getResource(ctx context.Context, h *hop) error {
	if err := f.check(ctx, h); err != nil {
		return err
	}
	if err := f.requestPage(ctx, h); err != nil || h.Response.Location != "" {
		return err
	}
	if h.Response.BodyErr != nil || len(f.profile.OptOuts) == 0 {
		return h.Response.BodyErr
	}
	// A script could copy a reserved file's words into the page.
	if read := f.relay(ctx, h, Options{MaxChars: 1}); read.Outcome == protocol.Withheld {
		return &stop{outcome: read.Outcome, reason: read.Reason, rule: read.Rule, detail: read.Detail}
	}
	return nil
}

// joinHeaders changes neither of its arguments.
func joinHeaders(a, b http.Header) http.Header {
	if len(a) == 0 {
		return b
	}
	joined := a.Clone()
	maps.Copy(joined, b)
	return joined
}
