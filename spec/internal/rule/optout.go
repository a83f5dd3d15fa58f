package rule

import "github.com/nodionbot/conformance/spec/internal/judge/optout"

func optOutRules() []Rule {
	var rules []Rule
	for _, o := range optout.All() {
		for _, own := range o.Rules {
			r := Rule{ID: own.ID, Level: Must, Statement: own.Statement, Soft: own.Soft, Source: own.Source, BuildsOn: own.BuildsOn}
			if own.Should {
				r.Level = Should
			}
			if own.NeedsMemory {
				r.Needs = memory
			}
			rules = append(rules, r)
		}
	}
	return rules
}

func optOutFamilies() []Family {
	var families []Family
	for _, o := range optout.All() {
		families = append(families, Family{Rule{ID: o.Rules[0].ID}.Family(), o.Title})
	}
	return families
}
