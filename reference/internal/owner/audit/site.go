package audit

import (
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"github.com/nodionbot/conformance/reference/internal/fetch"
	"github.com/nodionbot/conformance/reference/internal/fetch/optout"
	"github.com/nodionbot/conformance/reference/internal/fetch/weburl"
	"github.com/nodionbot/conformance/reference/internal/text/page"
	"github.com/nodionbot/conformance/spec/protocol"
)

// Site audits the page at url and its robots.txt, and compares that file with those of other origins. Every
// request is NodionBot's, under its policy.
func Site(ctx context.Context, config fetch.Config, url weburl.URL, others []weburl.URL, options Options) (*Report, error) {
	p, err := newProbe(config)
	if err != nil {
		return nil, err
	}
	defer p.fetcher.Close()

	if url.IsRobotsTxt() {
		url = at(url, "/") // a URL of robots.txt itself means the home page
	}
	page, err := p.visit(ctx, url)
	if err != nil {
		return nil, err
	}
	options.Host = url.Host()
	a := newAuditor(url.String(), url.Target(), page.source, options)
	if strings.HasSuffix(strings.ToLower(url.Target()), "/robots.txt") {
		a.find(Warning, robotsLocation, nil, "%s is an ordinary page to crawlers.", shorten(url.String()))
	}
	a.checkPage(page.last)

	// A site that has just turned NodionBot away is not asked for more.
	if page.last.Sent && !isBlock(page.last) {
		reservations, err := p.visit(ctx, at(url, optout.TDMRep.SiteFile.Path))
		if err != nil {
			return nil, err
		}
		a.checkTDMRep(reservations, page.last)
	}
	if err := a.checkHosts(ctx, p, url, others, page); err != nil {
		return nil, err
	}
	return a.finish(ctx)
}

func at(site weburl.URL, path string) weburl.URL {
	url, _ := site.Resolve(path) // a short, plain path always resolves
	return url
}

func isBlock(e fetch.Event) bool { return turnsAway(e.Status) || fetch.IsChallenge(e.Response.Header) }

func isWithheld(e fetch.Event) bool { return e.Outcome == string(protocol.Withheld) }

func (a *auditor) checkPage(e fetch.Event) {
	a.Page = &Page{URL: e.URL, Outcome: e.Outcome, Reason: e.Reason, Status: e.Status, Detail: e.Detail}
	url, header := shorten(e.URL), e.Response.Header
	switch {
	case fetch.IsChallenge(header):
		a.find(Error, serverBlocks, nil, "robots.txt allows NodionBot, but %s answers with a bot challenge (status %d).", url, e.Status)
	case turnsAway(e.Status):
		a.find(Error, serverBlocks, nil, "robots.txt allows NodionBot, but %s answers %d.", url, e.Status)
	case e.Status >= http.StatusBadRequest:
		a.find(Warning, pageFailed, nil, "%s answers %d.", url, e.Status)
	case e.Outcome == string(protocol.Failed):
		a.find(Warning, pageFailed, nil, "%s gives no text: %s.", url, e.Detail)
	case e.Reason == string(protocol.RobotsUnreachable) && a.source.State != Unreachable:
		a.find(Error, robotsUnreachable, nil, "The page redirects to %s: %s.", url, e.Detail)
	}

	for _, name := range []string{"Content-Signal", "Content-Usage"} {
		for _, h := range []http.Header{header, a.source.header} {
			if value := h.Get(name); value != "" {
				a.find(Warning, signalIgnored, nil, "NodionBot does not obey the response header %s: %s", name, shorten(value))
				break
			}
		}
	}
	switch value := header.Get("Tdm-Reservation"); {
	case isWithheld(e):
		a.find(Note, reserved, nil, "At %s, %s", url, e.Detail)
	case optout.HeaderReservation(header) == page.Reserved:
		a.find(Warning, signalIgnored, nil, "The header tdm-reservation: 1 does not count at %s: a meta element overrides it, or it is on a redirect.", url)
	case value != "" && value != "0":
		a.find(Warning, signalIgnored, nil, "The header tdm-reservation: %s reserves nothing; only 1 does.", shorten(value))
	}
}

func (a *auditor) checkTDMRep(file visit, page fetch.Event) {
	type rule struct {
		Reservation json.Number `json:"tdm-reservation"`
	}
	var rules []rule
	if file.last.Status != http.StatusOK || isWithheld(page) || json.Unmarshal([]byte(file.text), &rules) != nil {
		return
	}
	if slices.Contains(rules, rule{"1"}) {
		a.find(Warning, signalIgnored, nil, "%s reserves rights, but NodionBot does not obey that file.", optout.TDMRep.SiteFile.Path)
	}
}
