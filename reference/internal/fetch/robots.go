package fetch

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/nodionbot/conformance/reference/internal/robots"
	"github.com/nodionbot/conformance/reference/internal/robotscache"
	"github.com/nodionbot/conformance/reference/internal/store"
	"github.com/nodionbot/conformance/reference/internal/weburl"
	"github.com/nodionbot/conformance/reference/internal/wire"
)

// rulesFor gives the rules of h's origin, and reads them first if that is due.
func (f *Fetcher) rulesFor(ctx context.Context, h *hop) (robotscache.Rules, error) {
	page := h.url
	if rules, ok := f.robots.AtHand(page.Origin()); ok {
		return rules, nil
	}
	ctx, cancel := context.WithDeadline(ctx, h.deadline)
	defer cancel()
	return f.robots.Get(ctx, page.Origin(), func(ctx context.Context) robotscache.Reading { return f.readRobots(ctx, page) })
}

// readRobots requests the robots.txt that rules page, and follows its redirects.
func (f *Fetcher) readRobots(ctx context.Context, page weburl.URL) robotscache.Reading {
	h := firstHop(store.KindRobots, page.RobotsTxt(), page.String())
	h.deadline = f.newDeadline()
	defer h.end()
	for {
		err := f.request(ctx, &h, wire.Request{URL: h.url, Prefix: robots.MaxBytes + 1})
		if err == nil && h.Response.Location != "" {
			if err = f.follow(&h); err == nil {
				continue
			}
		}
		reading := classify(&h, err)
		h.Detail = reading.Detail
		f.log(&h)
		return reading
	}
}

// classify says what the last hop of a robots.txt means, and notes that in h for the log.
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
		// The origin was not asked, so this is no outage of its own.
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
		// It has no rules, and would wipe out good ones.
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
