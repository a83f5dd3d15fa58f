package runner

import (
	"fmt"
	"slices"
	"strings"

	"github.com/nodionbot/conformance/fakeweb"
	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/drive/play"
	"github.com/nodionbot/conformance/spec/internal/judge/optout"
	"github.com/nodionbot/conformance/spec/internal/judge/outcome"
	"github.com/nodionbot/conformance/spec/protocol"
)

// The reasons for which a case makes no sense under --crawl.
const (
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

// whyNotPlayed is the one place that leaves a case out. It gives the zero value for a case that is played.
func (r *Runner) whyNotPlayed(c *scenario.Case) outcome.Why {
	why := r.whyUnfit(c)
	if why.Reason == "" && r.affordable != nil && !r.affordable[c] && c.Class != scenario.Model {
		return overBudget
	}
	return why
}

// whyUnfit says why a case would not be played, whatever the budget.
func (r *Runner) whyUnfit(c *scenario.Case) outcome.Why {
	skipped := func(name string) bool { return c.Under(name) || c.Tests(name) && c.Class != scenario.Generated }
	if slices.ContainsFunc(r.options.Skip, skipped) {
		return outcome.Why{Reason: outcome.LeftOut, Detail: "It is named by --skip."}
	}
	if at := slices.IndexFunc(c.Rules, func(id string) bool { return !r.Profile().Has(id) }); at >= 0 {
		return outcome.Why{Reason: outcome.NotPromised, Detail: fmt.Sprintf(
			"It tests %s, which %s does not promise. Name the case's `profiles` in its file, or --skip it.", c.Rules[at], r.Profile())}
	}
	if detail := r.whyNotForCrawler(c); detail != "" {
		return outcome.Why{Reason: outcome.NotForCrawlers, Detail: detail}
	}
	if missing := r.Target().Lacks(c); len(missing) > 0 {
		return outcome.Why{Reason: outcome.Lacking, Missing: missing}
	}
	if detail := r.whyNotPublic(c); detail != "" {
		return outcome.Why{Reason: outcome.NotPublic, Detail: detail}
	}
	return r.whyNotInRealTime(c)
}

func (r *Runner) plays(c *scenario.Case) bool { return r.whyNotPlayed(c).Reason == "" }

func (r *Runner) whyNotForCrawler(c *scenario.Case) string {
	switch {
	case r.Crawler == nil:
		return ""
	case slices.Contains(c.Needs, scenario.NeedResults), slices.Contains(c.Needs, scenario.NeedMaxChars), aboutReplies(c):
		return judgesReply
	case c.Tests("demand.no-crawl"), c.Tests("demand.only-on-request"):
		return forbidsLinks
	}
	delivered := map[string]bool{}
	for _, step := range c.Steps {
		for _, call := range step.Calls {
			if why := whyNoSense(r.Crawler, call); why != "" {
				return why
			}
			if call.Expect.Outcome != protocol.Delivered {
				continue
			}
			if delivered[call.Expect.Page] && r.Target().Has(scenario.NeedMemory) {
				return asksTwice
			}
			delivered[call.Expect.Page] = true
		}
	}
	return ""
}

func whyNoSense(c *play.Crawler, call scenario.Call) string {
	url, err := fakeweb.Normalize(strings.TrimSpace(call.URL))
	switch e := call.Expect; {
	case err != nil:
		return noLink
	case e.Outcome == protocol.Withheld:
		return judgesReply
	case scenario.IsRobots(url) || e.Page != "" && scenario.IsRobots(e.Page):
		return asksForRobots
	case e.Outcome == protocol.Delivered && !c.FollowsRedirectsAway && scenario.Origin(e.Page) != scenario.Origin(url):
		return leavesTheSite
	}
	return ""
}
