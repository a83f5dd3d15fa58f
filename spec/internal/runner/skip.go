package runner

import (
	"slices"
	"strings"

	"github.com/nodionbot/conformance/fakeweb"
	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/judge/optout"
	"github.com/nodionbot/conformance/spec/protocol"
)

// The reasons for which a case is left out.
const (
	skippedByUser = "It is named by --skip."
	judgesReply   = "It judges what the client gets, and --crawl judges requests alone."
	forbidsLinks  = "It forbids following links, which is a crawler's job."
	asksForRobots = "It asks for robots.txt as a page, which a crawler's log cannot tell from a check."
	noLink        = "Its URL is not one that a link can lead to."
	asksTwice     = "It asks twice for one URL, and a crawler may remember where it has been."
	leavesTheSite = "It redirects to another host, and this crawler stays on its own."
)

// aboutReplies reports whether a case tests a rule that no request shows.
func aboutReplies(c *scenario.Case) bool {
	return c.Tests("relay") || slices.ContainsFunc(optout.All(), func(o optout.OptOut) bool {
		return (o.InRobots == nil || o.MayFetch) && slices.ContainsFunc(o.RuleIDs(), c.Tests)
	})
}

// whyLeftOut says why a case is not played whatever the target offers, or is empty.
func (r *Runner) whyLeftOut(c *scenario.Case) string {
	switch {
	case slices.ContainsFunc(r.options.Skip, func(name string) bool { return c.Under(name) || c.Tests(name) && c.Class != scenario.Generated }):
		return skippedByUser
	case r.crawler == nil:
		return ""
	case slices.Contains(c.Needs, scenario.NeedResults), slices.Contains(c.Needs, scenario.NeedMaxChars), aboutReplies(c):
		return judgesReply
	case c.Tests("demand.no-crawl"), c.Tests("demand.only-on-request"):
		return forbidsLinks
	}
	delivered := map[string]bool{}
	for _, step := range c.Steps {
		for _, call := range step.Calls {
			if why := r.crawler.whyNoSense(call); why != "" {
				return why
			}
			if call.Expect.Outcome != protocol.Delivered {
				continue
			}
			if delivered[call.Expect.Page] && r.description.Has(scenario.NeedMemory) {
				return asksTwice
			}
			delivered[call.Expect.Page] = true
		}
	}
	return ""
}

func (c *crawler) whyNoSense(call scenario.Call) string {
	url, err := fakeweb.Normalize(strings.TrimSpace(call.URL))
	switch e := call.Expect; {
	case err != nil:
		return noLink
	case e.Outcome == protocol.Withheld:
		return judgesReply
	case scenario.IsRobots(url) || e.Page != "" && scenario.IsRobots(e.Page):
		return asksForRobots
	case e.Outcome == protocol.Delivered && !c.followsRedirectsAway && scenario.Origin(e.Page) != scenario.Origin(url):
		return leavesTheSite
	}
	return ""
}

// Undecided reports whether a case was skipped in this run, though another run
// of the same target might judge it.
func (r Verdict) Undecided() bool {
	forCrawl := []string{judgesReply, forbidsLinks, asksForRobots, noLink, asksTwice, leavesTheSite}
	return r.Status == Skipped && !r.Hung && r.SkipReason != "" && !slices.Contains(forCrawl, r.SkipReason)
}

// plays reports whether a case is played and not skipped.
func (r *Runner) plays(c *scenario.Case) bool { return r.whyLeftOut(c) == "" && len(r.Missing(c)) == 0 }
