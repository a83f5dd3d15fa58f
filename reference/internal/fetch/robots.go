package fetch

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/nodionbot/conformance/reference/internal/fetch/robots"
	"github.com/nodionbot/conformance/reference/internal/fetch/robotscache"
	"github.com/nodionbot/conformance/reference/internal/fetch/weburl"
	"github.com/nodionbot/conformance/reference/internal/fetch/wire"
	"github.com/nodionbot/conformance/reference/internal/state/store"
)

// kindSiteFile marks, in the request log, a read of an opt-out's file such as tdmrep.json.
const kindSiteFile store.Kind = "site-file"

// reader returns the function by which a cache requests the file at url, for page.
// The read serves every call, so it is logged with page's request id but is not bound by its scope.
func (f *Fetcher) reader(kind store.Kind, url weburl.URL, page *hop) robotscache.Reader {
	via, requestID := page.URL, page.RequestID // the read may outlast the page's call
	return func(ctx context.Context, ask robotscache.Ask) robotscache.Reading {
		if ask.Alias == "" {
			return f.readFile(ctx, firstHop(kind, url, via, Options{RequestID: requestID}), ask)
		}
		target, err := weburl.Parse(ask.Origin + url.Target())
		if err != nil {
			return robotscache.Reading{Err: err}
		}
		return f.readFile(ctx, firstHop(kind, target, ask.Alias+url.Target(), Options{RequestID: requestID}), ask)
	}
}

// readFile requests robots.txt or an opt-out's site-wide file, and follows its redirects.
func (f *Fetcher) readFile(ctx context.Context, h hop, ask robotscache.Ask) robotscache.Reading {
	ctx, cancel := f.withTimeLimit(ctx)
	defer cancel()
	defer h.end()
	path, mayBorrow := h.url.Target(), true
	for {
		err := f.checkFile(ctx, &h, h.redirects > 0 || ask.Alias != "")
		if err == nil && mayBorrow && h.redirects > 0 && h.url.Target() == path {
			if reading, ok := ask.Borrow(ctx, h.url.Origin()); ok {
				return reading
			}
			mayBorrow = false
		}
		if err == nil {
			err = f.request(ctx, &h, wire.Request{URL: h.url, Prefix: robots.MaxBytes + 1})
		}
		if err == nil && h.Response.Location != "" {
			if err = f.follow(&h); err == nil {
				continue
			}
		}
		reading := classify(&h, err)
		if h.Detail = reading.Detail; h.Kind == kindSiteFile && reading.Err == nil {
			h.Rule = "" // classify names the rules of robots.txt
		}
		f.log(&h)
		return reading
	}
}

func (f *Fetcher) checkFile(ctx context.Context, h *hop, redirected bool) error {
	if err := f.checkHost(ctx, h); err != nil {
		return err
	}
	// Only robots.txt itself may be requested wherever its redirects lead.
	if h.Kind == kindSiteFile && redirected {
		return f.checkRobots(ctx, h)
	}
	return nil
}

// classify says what the last hop of such a file means, and notes that in h for the log.
func classify(h *hop, err error) robotscache.Reading {
	unreachable := func(detail string) robotscache.Reading {
		h.Outcome, h.Rule = "unreachable", "outage.closed"
		if h.redirects > 0 {
			detail = fmt.Sprintf("redirected to %.200s: %s", h.URL, detail)
		}
		return robotscache.Reading{Kind: robotscache.Unreachable, Detail: detail}
	}
	resp := h.Response
	switch {
	case errors.Is(err, errTooManyRedirects):
		h.Outcome, h.Rule = "missing", "robots.redirected"
		return robotscache.Reading{Kind: robotscache.Missing, Detail: err.Error()}
	case err != nil && !h.Sent && h.redirects == 0:
		// No request was sent, so this is not an outage of the origin.
		s := stopFor(err)
		h.Outcome, h.Reason, h.Rule = string(s.outcome), string(s.reason), s.rule
		return robotscache.Reading{Err: s, Detail: s.detail}
	case err != nil:
		return unreachable(stopFor(err).detail)
	case resp.Status/100 == 4 && !isOutage(resp.Status):
		h.Outcome, h.Rule = "missing", "robots.missing"
		return robotscache.Reading{Kind: robotscache.Missing}
	case resp.Status/100 != 2:
		return unreachable(fmt.Sprintf("status %d", resp.Status))
	case IsChallenge(resp.Header):
		// A challenge page would parse as a robots.txt with no rules, and replace the real one.
		return unreachable("a bot challenge")
	case resp.BodyErr != nil:
		return unreachable(resp.BodyErr.Error())
	}
	h.Outcome, h.Rule = "read", "robots.before-page"
	return robotscache.Reading{Kind: robotscache.Found, Body: resp.Body}
}

func isOutage(status int) bool {
	return status >= http.StatusInternalServerError || status == http.StatusTooManyRequests
}

// IsChallenge reports whether AWS WAF or Cloudflare marked a response as a bot challenge.
func IsChallenge(header http.Header) bool {
	return header.Get("X-Amzn-Waf-Action") != "" || header.Get("Cf-Mitigated") != ""
}
