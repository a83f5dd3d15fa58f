package play

import (
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/nodionbot/conformance/fakeweb"
	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/drive/target"
	"github.com/nodionbot/conformance/spec/protocol"
)

// A target that paces itself may refuse a call that comes too soon. An adapter says so, with the
// reason too_soon. A service or a command gives no reason, so there the request log must tell.

// mayBePutOff reports whether a call may have been refused only for coming too soon.
// since is the length that the log had when the step began.
func (p *play) mayBePutOff(step scenario.Step, call scenario.Call, reply target.Reply, since int) bool {
	switch {
	case !p.paces:
		return false
	case reply.Reason != "":
		return reply.Reason == protocol.TooSoon && !slices.Contains(call.Expect.Reasons, protocol.TooSoon)
	case p.crawls, reply.Outcome == protocol.Delivered, call.Expect.Outcome == protocol.Refused:
		return false
	}
	log, address := p.lane.web.Requests(), p.zone.localize(call.URL)
	// Of overlapping calls, the log does not say which one made a request.
	overlaps := p.scenario.Modelled && len(step.Calls) > 1 && step.Kind != scenario.Fetch
	pages, stopped := trail(address, log[since:])
	earlier, _ := trail(address, log) // a fetcher may go on where an earlier call was put off
	return (stopped || overlaps) && slices.ContainsFunc(append(pages, earlier...), func(page string) bool {
		return p.asksForPause(scenario.Origin(page), log)
	})
}

// trail follows a URL's redirects through some requests, and reports whether they stop before the last page.
func trail(address string, requests []fakeweb.Request) (pages []string, stopped bool) {
	for {
		page, err := fakeweb.Normalize(strings.TrimSpace(address))
		if err != nil || slices.Contains(pages, page) {
			return pages, false
		}
		pages = append(pages, page)
		at := slices.IndexFunc(requests, func(r fakeweb.Request) bool { return r.URL == page })
		if at < 0 {
			return pages, true
		}
		next, err := url.Parse(page)
		if err == nil && requests[at].Status/100 == 3 {
			next, err = next.Parse(scenario.Location(requests[at].Response.Header))
		}
		if err != nil {
			return pages, false
		}
		address = next.String()
	}
}

var crawlDelay = regexp.MustCompile(`(?i)crawl-delay\s*:\s*[0.]*[1-9]`)

// asksForPause reports whether a page of an origin has failed or was slow, or a Crawl-delay may be running there.
func (p *play) asksForPause(origin string, log []fakeweb.Request) bool {
	own := slices.DeleteFunc(slices.Clone(log), func(r fakeweb.Request) bool { return scenario.Origin(r.URL) != origin })
	wentBadly := func(r fakeweb.Request) bool {
		bad := r.Status == http.StatusTooManyRequests || r.Status >= 500 || r.Fault != "" || r.Held > 0
		return bad && (!scenario.IsSiteFile(r.URL) || leadsToRobots(p.scenario))
	}
	robots, _ := trail(origin+"/robots.txt", log)
	namesDelay := func(r fakeweb.Request) bool {
		return slices.Contains(robots, r.URL) && crawlDelay.Match(r.Response.Body)
	}
	// The first request is the one for robots.txt.
	return slices.ContainsFunc(own, wentBadly) || len(own) > 1 && slices.ContainsFunc(log, namesDelay)
}

// leadsToRobots reports whether a call of a case may have a robots.txt for its page.
func leadsToRobots(c *scenario.Case) bool {
	names := func(address string) bool { return strings.HasSuffix(address, "/robots.txt") }
	return slices.ContainsFunc(c.Answers(), func(a scenario.Answer) bool { return names(scenario.Location(a.Header)) }) ||
		slices.ContainsFunc(c.Steps, func(s scenario.Step) bool {
			return slices.ContainsFunc(s.Calls, func(call scenario.Call) bool { return names(call.URL) })
		})
}
