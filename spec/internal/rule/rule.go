// Package rule is the catalogue of what is judged: every rule with its level
// and source, and the profiles that hold them. Its prose is Markdown, written
// for a site owner. Ids are public, and never change.
package rule

import (
	"slices"
	"strings"
	"sync"
)

// A Level says what breaking a rule costs.
type Level string

const (
	// Must is a promise that a document makes. Breaking it fails the run.
	Must Level = "MUST"
	// Should is our reading where the documents leave room. Breaking it warns.
	Should Level = "SHOULD"
	// Ungraded is a promise that no request or result can show.
	Ungraded Level = ""
)

// A Rule is one promise.
type Rule struct {
	ID        string
	Level     Level
	Statement string
	// Soft describes the edge cases of a MUST rule that are only a SHOULD.
	Soft string
	// Source cites a document's title and section.
	Source string
	// Untested says why the rule has no case.
	Untested string
	// Needs names the capabilities without which no case can show that the rule holds.
	Needs []string
	// BuildsOn names the rules whose total failure explains this one's.
	BuildsOn []string
	// StandsFor names the general rule that a vendor's rule replaces.
	StandsFor string
}

// Family is the part of the id before the dot.
func (r Rule) Family() string {
	family, _, _ := strings.Cut(r.ID, ".")
	return family
}

// OfAVendor reports whether the rule is another company's promise for its own crawler.
func (r Rule) OfAVendor() bool {
	return slices.ContainsFunc(peerRules, func(peer Rule) bool { return peer.ID == r.ID })
}

// Presumes gives the part of Needs without which the rule does not even apply: a
// command that keeps nothing cannot be blamed for reading robots.txt again.
func (r Rule) Presumes() []string {
	return slices.DeleteFunc(slices.Clone(r.Needs), func(need string) bool { return need != "memory" && need != "results" })
}

// Graded reports whether cases test the rule.
func (r Rule) Graded() bool { return r.Untested == "" }

// catalogue holds the rules, with placeholders such as {cache} for a policy's values.
var catalogue = slices.Concat(fetchRules, robotsRules, cacheRules, paceRules, optOutRules(), signatureRules, ownerRules, peerRules)

// stated holds each rule as the first profile that has it states it.
var stated = sync.OnceValue(func() (all Profile) {
	profiles := slices.Concat(Profiles(), Samples())
	for _, r := range catalogue {
		first, _ := find(profiles, func(p Profile) bool { return p.Has(r.ID) })
		all.rules = append(all.rules, r.filled(gapsOf(first.Policy)))
	}
	all.byID = index(all.rules)
	return all
})

// All returns every rule, in reading order, as the first profile that has it states it.
func All() []Rule { return stated().Rules() }

// Find returns the rule of [All] with this id.
func Find(id string) (Rule, bool) { return stated().Find(id) }

func index(rules []Rule) map[string]*Rule {
	byID := make(map[string]*Rule, len(rules))
	for i := range rules {
		byID[rules[i].ID] = &rules[i]
	}
	return byID
}

func find[T any](items []T, match func(T) bool) (item T, found bool) {
	i := slices.IndexFunc(items, match)
	if i < 0 {
		return item, false
	}
	return items[i], true
}

// The documents, as a Source begins. NodionBot's policy has no headings, so it is cited by topic.
const (
	nodion = "{publisher} policy, on "
	rfc    = "RFC 9309, section "
	guide  = "“robots.txt for AI crawlers”, "
	apple  = "“About Applebot”, "
	google = "“Overview of Google crawlers and fetchers”, "
)

// Values that many rules share.
var (
	memory     = []string{"memory"}
	clock      = []string{"clock"}
	timeWindow = []string{"clock", "memory"}
	blocklist  = []string{"blocklist"}
	results    = []string{"results"}
	onDelivery = []string{"demand.delivers"}
	onRobots   = []string{"robots.before-page"}
)
