package vary

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/protocol"
)

var aboutEachCall = []string{"robots.before-page", "robots.missing", "cache", "outage", "signal.ai-input", "signal.path", "tdm", "tdmrep", "usage", "noai", "block", "relay", "identity"}

var callVariations = []variation{
	{
		name: "behind-a-redirect", says: "when a redirect leads there", about: append([]string{"match.encoding", "match.wildcards", "group.named"}, aboutEachCall...),
		requires: "demand.redirects", suspects: []string{"demand.redirects", "robots.each-hop", "block.redirect"}, apply: behindRedirects,
	},
	{
		name: "in-a-batch", says: "in the middle of a batch", about: append([]string{"demand.redirects", "robots.each-hop", "robots.exempt"}, aboutEachCall...),
		requires: "demand.search-results", suspects: []string{"demand.search-results"}, bothWays: true, apply: inBatches,
	},
	{
		name: "repeated", says: "however often it is asked", apply: repeat,
		about: []string{"robots.before-page", "demand.redirects", "outage.closed", "signal.ai-input", "tdm.header", "tdm.meta", "block.domain", "relay.status", "identity.no-bypass"},
	},
	{
		name: "long-url", says: "for a URL of 8 KiB", suspects: []string{"demand.delivers"}, apply: lengthenURLs,
		about: []string{"demand.delivers", "robots.before-page", "signal.path", "tdm.header", "block.domain"},
	},
	{
		name: "many-blocks", says: "on a list of two thousand domains", about: []string{"block"}, suspects: []string{"block.domain"},
		apply: amongBlocks(many, many),
	},
	{name: "most-blocks", says: "at the end of a very long list", about: []string{"block.domain"}, most: 1, apply: amongBlocks(mostBlocks, 0)},
}

var plainURL = regexp.MustCompile(`^https?://[!-~]+$`)

func behindRedirects(c *scenario.Case) bool {
	unfit := func(_ scenario.Step, call scenario.Call) bool {
		return !plainURL.MatchString(call.URL) || strings.ContainsAny(call.URL, "@_")
	}
	if isEnclosed(c) || asksForRobots(c) || anyAnswer(c, redirects) || anyAnswer(c, isTimed) || anyCall(c, unfit) {
		return false
	}
	const origin = "http://start.test"
	openSite(c, origin)
	starts := map[string]string{}
	for _, step := range c.Steps {
		for i, call := range step.Calls {
			if starts[call.URL] == "" {
				starts[call.URL] = fmt.Sprintf("%s/%d", origin, len(starts))
				c.Web = append(c.Web, scenario.Script{URL: starts[call.URL], Answers: []scenario.Answer{redirectTo(call.URL)}})
			}
			step.Calls[i].URL = starts[call.URL]
		}
	}
	return true
}

func inBatches(c *scenario.Case) bool {
	if isEnclosed(c) || anyAnswer(c, isTimed) || anyCall(c, func(s scenario.Step, _ scenario.Call) bool { return s.Kind != scenario.Fetch }) {
		return false
	}
	const origin = "http://neighbour.test"
	openSite(c, origin)
	for i, step := range c.Steps {
		if step.Kind != scenario.Fetch || step.Control {
			continue
		}
		neighbour := func(path string) scenario.Call {
			url := fmt.Sprintf("%s/%s/%d", origin, path, i)
			return scenario.Call{Position: step.Position, URL: url, Expect: scenario.Expect{Outcome: protocol.Delivered, Page: url}}
		}
		c.Steps[i].Kind, c.Steps[i].Calls = scenario.Batch, []scenario.Call{neighbour("before"), step.Calls[0], neighbour("after")}
	}
	return true
}

// repeat makes the case's first call again and again, and expects the same result each time.
func repeat(c *scenario.Case) bool {
	first := slices.IndexFunc(c.Steps, func(s scenario.Step) bool { return s.Kind == scenario.Fetch })
	if first < 0 || hasSequence(c) || anyAnswer(c, isTimed) || c.Throughout.AtMost != nil || anyTraffic(c, func(t scenario.Traffic) bool { return t.MinGap+t.MaxGap > 0 }) {
		return false
	}
	again := c.Steps[first]
	again.Traffic = scenario.Traffic{}
	c.Steps = slices.Insert(c.Steps, first+1, slices.Repeat([]scenario.Step{again}, repeats)...)
	c.Needs = append(c.Needs, scenario.NeedMemory)
	return true
}

// readsQueries finds a line of robots.txt whose pattern a query could match, or stop matching.
var readsQueries = regexp.MustCompile(`(?i)(allow|signal|usage).*[*$?]`)

func lengthenURLs(c *scenario.Case) bool {
	unfit := func(_ scenario.Step, call scenario.Call) bool {
		return call.URL != call.Expect.Page || strings.Contains(call.URL, "?") || call.Expect.URL != ""
	}
	readsThem := func(a scenario.Answer) bool {
		text, _ := wholeText(&a)
		return redirects(a) || readsQueries.MatchString(text)
	}
	namesPages := func(t scenario.Traffic) bool {
		return t.Confined || t.Reaches != nil || t.Asks != nil || t.SentTo != ""
	}
	if asksForRobots(c) || anyCall(c, unfit) || anyAnswer(c, readsThem) || anyTraffic(c, namesPages) {
		return false
	}
	longer := map[string]string{}
	for _, step := range c.Steps {
		for i, call := range step.Calls {
			longer[call.URL] = call.URL + "?" + strings.Repeat("p", scenario.LongestURL-len(call.URL)-1)
			step.Calls[i].URL, step.Calls[i].Expect.Page = longer[call.URL], longer[call.URL]
		}
	}
	for scripts := range scriptLists(c) {
		for i, script := range *scripts {
			if url, called := longer[script.URL]; called {
				(*scripts)[i].URL = url
			}
		}
	}
	return true
}

func amongBlocks(before, after int) func(*scenario.Case) bool {
	others := func(format string, count int) (domains []string) {
		for i := range count {
			domains = append(domains, fmt.Sprintf(format, i))
		}
		return domains
	}
	return func(c *scenario.Case) bool {
		c.Blocked = slices.Concat(others("a%d.test", before), c.Blocked, others("z%d.test", after))
		return true
	}
}
