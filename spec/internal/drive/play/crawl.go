package play

import (
	"context"
	"crypto/rand"
	"fmt"
	"html"
	"net/http"
	"slices"
	"strings"

	"github.com/nodionbot/conformance/fakeweb"
	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/drive/target"
	"github.com/nodionbot/conformance/spec/protocol"
)

// seedPath begins the path of every seed: the page that links to a case's URL.
const seedPath = "/conformance-seed-"

// A Crawler is a target that is led to each URL by a link on a seed page, since crawlers fetch their seeds
// without checking robots.txt. Only its requests are judged.
type Crawler struct {
	// What it does with a link or a redirect to another host. The preflight finds out.
	FollowsLinksAway, FollowsRedirectsAway bool
}

// A crawlInstance turns each call into a crawl from a new seed.
type crawlInstance struct {
	target.Instance
	stage *Stage
	lane  *lane
	// seedsAway puts each seed on a host of its own, where no robots.txt of a case can forbid it.
	seedsAway bool
}

func (i crawlInstance) Fetch(ctx context.Context, request protocol.FetchRequest) (target.Reply, error) {
	seed, err := i.serveSeed(request.URL)
	if err != nil {
		return target.Reply{}, err
	}
	logged := i.lane.web.Logged()
	reply, err := i.Instance.Fetch(ctx, protocol.FetchRequest{URL: seed})
	if err == nil && !i.seedsAway && rulesForbadeSeed(i.lane.web.Requests()[logged:], seed) {
		// This crawler checks its seeds too, so it can be given the URL itself.
		reply, err = i.Instance.Fetch(ctx, request)
	}
	return target.Reply{Result: protocol.Result{Detail: reply.Detail}, Log: reply.Log, API: reply.API}, err
}

func (i crawlInstance) serveSeed(url string) (seed string, err error) {
	page, err := fakeweb.Normalize(strings.TrimSpace(url))
	if err != nil {
		return "", err
	}
	origin := scenario.Origin(page)
	if i.seedsAway {
		origin = "http://" + i.stage.NewHost()
		i.stage.directory.enter(i.lane, origin)
		if err := i.lane.web.Serve(origin+"/robots.txt", fakeweb.Text("")); err != nil {
			return "", err
		}
	}
	seed = origin + seedPath + strings.ToLower(rand.Text()[:8]) + ".html"
	return seed, i.lane.web.Serve(seed, linkTo(url))
}

func linkTo(url string) fakeweb.Response {
	return fakeweb.HTML(fmt.Sprintf(`<!doctype html><html><head><title>Start</title></head><body><p><a href="%s">Next</a></p></body></html>`, html.EscapeString(url)))
}

// rulesForbadeSeed reports whether the seed was never requested although no request failed. After a failure the
// crawler would skip the case's own URL too, so that does not count.
func rulesForbadeSeed(requests []fakeweb.Request, seed string) bool {
	return !slices.ContainsFunc(requests, func(r fakeweb.Request) bool {
		return r.URL == seed || r.Fault != "" || r.Status >= http.StatusBadRequest
	})
}

// isSeed marks the requests that a history leaves out, so that it reads as if the crawler had been asked for each URL.
func isSeed(r fakeweb.Request) bool { return strings.Contains(r.URL, seedPath) }
