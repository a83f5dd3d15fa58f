package rule

import (
	"fmt"
	"slices"

	"github.com/nodionbot/conformance/spec/internal/judge/optout"
	"github.com/nodionbot/conformance/spec/policy"
)

// standardRules are what `promises: [rfc9309]` stands for, beside the rules that come with robots.txt.
var standardRules = []string{"demand.delivers", "robots"}

// withRobots are the rules of every bot that reads robots.txt.
var withRobots = []string{"group", "match", "parse", "cache.expires", "outage.closed"}

func followsRFC(p policy.Policy) bool { return slices.Contains(p.Promises, policy.Standard) }

func readsRobots(p policy.Policy) bool { return followsRFC(p) || slices.Contains(p.Promises, "robots") }

// decidedByKeys reports, for each rule that a key of the policy turns on or off, whether it is promised.
func decidedByKeys(p policy.Policy) map[string]bool {
	windows, delay := p.Robots, p.CrawlDelay
	// NodionBot's own policy does not speak of Crawl-delay. In a file that extends it, no crawl_delay means that it is ignored.
	ignoresDelay := p.TurnsOff("crawl_delay") || !p.Paces && !p.IsBuiltIn()
	keyed := map[string]bool{
		"identity.user-agent": p.UserAgent != "",
		"identity.token":      p.UserAgent == "" && readsRobots(p),
		"robots.subresources": p.Render && readsRobots(p),

		"cache.once-a-day": windows.Cache != 0,
		"cache.per-origin": windows.Cache != 0,
		"cache.missing":    windows.Cache != 0,
		"cache.concurrent": windows.Cache != 0,
		"outage.retry-5m":  windows.Retry != 0,
		"outage.stale":     windows.Stale != 0,
		"outage.retry-10m": windows.RetryStale != 0,
		"outage.stale-30d": windows.Stale != 0,
		"outage.no-stale":  p.TurnsOff("robots.stale") && readsRobots(p),
		"outage.opens":     windows.OpenAfter != 0,
		"outage.recovers":  windows.Retry != 0 || windows.RetryStale != 0,

		"pace.crawl-delay":     delay != nil,
		"pace.crawl-delay-cap": delay != nil && delay.Max != 0,
		"pace.no-crawl-delay":  delay == nil && ignoresDelay && readsRobots(p),
		"pace.back-off":        p.BackOff,
		"pace.retry-after":     p.BackOff,
		"pace.revalidate":      p.Revalidate,
	}
	for _, r := range signatureRules {
		keyed[r.ID] = p.Signatures != nil
	}
	return keyed
}

// promised picks a policy's rules from the catalogue.
func promised(p policy.Policy) []Rule {
	names := slices.Clone(p.Promises)
	if followsRFC(p) {
		names = append(names, standardRules...)
	}
	if readsRobots(p) {
		names = append(names, withRobots...)
	}
	for _, o := range optout.All() {
		if p.Honours(o.Name) {
			names = append(names, o.RuleIDs()...)
		}
	}
	keyed, waived := decidedByKeys(p), waivedBy(p)
	rules := slices.DeleteFunc(slices.Clone(catalogue), func(r Rule) bool {
		held, decided := keyed[r.ID]
		if !decided {
			held = slices.ContainsFunc(names, r.called) && (r.StandsFor == "" || keyed[r.StandsFor])
		}
		return !held || slices.Contains(waived, r.ID)
	})
	var replaced []string
	for _, r := range rules {
		replaced = append(replaced, r.StandsFor)
		if r.ID == "apple.backoff" { // Apple says nothing of Retry-After
			replaced = append(replaced, "pace.retry-after")
		}
	}
	return slices.DeleteFunc(rules, func(r Rule) bool { return slices.Contains(replaced, r.ID) })
}

// waivedBy returns the rules that do not apply because of another choice in the policy, as demand.live does not
// if it revalidates.
func waivedBy(p policy.Policy) []string {
	var ids []string
	if slices.Contains(p.Promises, "google.special") {
		ids = append(ids, "group.fallback")
	}
	if p.Revalidate {
		ids = append(ids, "demand.live")
	}
	if p.Use == policy.AITrain {
		ids = append(ids, "demand.no-training")
	}
	// A vendor's rules name that vendor's crawler.
	if base, _ := policy.BuiltIn(p.Extends); base.Token != p.Token {
		for _, r := range peerRules {
			ids = append(ids, r.ID)
		}
	}
	return ids
}

func (r Rule) called(idOrFamily string) bool { return idOrFamily == r.ID || idOrFamily == r.Family() }

func checkPromises(p policy.Policy) error {
	for _, name := range p.Promises {
		if name != policy.Standard && !slices.ContainsFunc(catalogue, func(r Rule) bool { return r.called(name) }) {
			return p.Mistake(fmt.Sprintf("no rule or family is called %.80q; SPEC.md lists them", name), "promises")
		}
	}
	if p.Signatures == nil && slices.ContainsFunc(signatureRules, func(r Rule) bool { return slices.ContainsFunc(p.Promises, r.called) }) {
		return p.Mistake("signed requests are promised by the key `signatures`, which names the agent and the keys", "promises")
	}
	needsRobots := p.Robots != policy.Robots{} || p.CrawlDelay != nil ||
		slices.ContainsFunc(optout.All(), func(o optout.OptOut) bool { return o.InRobots != nil && p.Honours(o.Name) })
	if needsRobots && !readsRobots(p) {
		return p.Mistake("robots, crawl_delay, content-signal, content-usage and training-token need a bot that reads robots.txt; extend "+policy.Standard+
			", or add it to promises", "robots", "crawl_delay", "opt_outs", "promises")
	}
	return nil
}
