package model

import (
	"slices"

	"github.com/nodionbot/conformance/spec/internal/judge/optout"
	"github.com/nodionbot/conformance/spec/internal/rule"
)

// judged names the rules and families that the model knows, besides those of the opt-outs.
var judged = []string{
	"demand", "identity", "relay", "robots", "group", "match", "parse", "cache", "outage", "block", "signature",
	"apple.user-agent", "apple.googlebot-fallback", "apple.extended", "apple.render", "itms.identity",
	"google.user-agent", "google.special", "google.extended", "claude.crawl-delay", "pace.crawl-delay", "pace.retry-after",
}

// Rules gives the rules of a profile that the model judges. The others have written cases alone.
func Rules(p rule.Profile) []rule.Rule {
	known := slices.Clone(judged)
	for _, o := range optout.All() {
		known = append(known, o.RuleIDs()...)
	}
	return slices.DeleteFunc(p.Rules(), func(r rule.Rule) bool {
		return !r.Graded() || !slices.Contains(known, r.ID) && !slices.Contains(known, r.Family())
	})
}
