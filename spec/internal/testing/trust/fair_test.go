package trust

import (
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/judge/outcome"
	"github.com/nodionbot/conformance/spec/internal/rule"
	"github.com/nodionbot/conformance/spec/protocol"
)

// handMade gives the profiles for which the second fetcher, and so its variants, were written.
func handMade() []rule.Profile {
	return keep(rule.Profiles(), func(p rule.Profile) bool { return profiles[p.Name] != nil })
}

var _ = Describe("A correct fetcher passes", func() {
	for _, p := range everyProfile() {
		It(label(p)+" as it is", Label("plain"), func(ctx SpecContext) {
			expectPass(ctx, changed(), p, casesOf(p))
		})
	}

	for _, p := range handMade() {
		It(p.Name+" with all variants at once", Label("variants"), func(ctx SpecContext) {
			expectPass(ctx, changed(allVariants), p, casesOf(p))
		})

		It(p.Name+" with one cache, proxy and clock for all instances", Label("variants"), func(ctx SpecContext) {
			expectPass(ctx, &adapter{global: true}, p, casesOf(p))
		})
	}

	for _, token := range []string{"Ab", "my_crawler", "Other-Bot", "MJ12bot"} {
		It("rfc9309 under the token "+token, Label("variants"), func(ctx SpecContext) {
			p, err := profile("rfc9309").WithToken(token)
			Expect(err).NotTo(HaveOccurred())
			expectPass(ctx, changed(), p, casesOf(p))
		})
	}

	for _, v := range variants {
		It("when it "+v.name, Label("variants"), func(ctx SpecContext) {
			played := 0
			for _, p := range handMade() {
				// The cases that a profile takes from its base are played there.
				cases := keep(casesAbout(p, v.scope...), func(c *scenario.Case) bool {
					return v.profile == p.Name || !oneOf(p.Base, c.Profiles...)
				})
				if *thorough {
					cases = casesOf(p)
				}
				if len(cases) > 0 && oneOf(v.profile, "", p.Name) {
					expectPass(ctx, changed(v.change), p, cases)
					played += len(cases)
				}
			}
			Expect(played).To(BeNumerically(">", 0))
		})
	}
})

var _ = Describe("A fetcher that breaks only a SHOULD passes the MUST cases", func() {
	for _, p := range []rule.Profile{profile("nodionbot"), profile("rfc9309"), profile("applebot"), profile("googlebot"), profile("google-user-fetcher"), profile("ai-training")} {
		for _, m := range keep(mutantsOf(p), func(m *mutant) bool { return m.level(p) == rule.Should && !m.broad }) {
			It("in "+p.Name+": "+m.String(), Label("soft"), func(ctx SpecContext) {
				cases := casesAbout(p, before(m.rule, "."), "demand.delivers")
				if *thorough {
					cases = casesOf(p)
				}
				expectPassAt(ctx, rule.Must, changed(m.change), p, keep(cases, func(c *scenario.Case) bool { return c.Level(p) == rule.Must && !mayStopShort(c) }))
			})
		}
	}
})

// mayStopShort reports whether a fetcher that breaks only a SHOULD may get no verdict on a case.
func mayStopShort(c *scenario.Case) bool {
	return c.Throughout.Reaches != nil || slices.ContainsFunc(c.Steps, func(s scenario.Step) bool { return s.Traffic.Reaches != nil })
}

var _ = Describe("Blame", Label("blame"), func() {
	nodionbot := profile("nodionbot")

	DescribeTable("falls on every case when a fetcher sends no request", func(ctx SpecContext, result protocol.Result) {
		idle := func(f *fetcher) { f.fetch = func(string, int) protocol.Result { return result } }
		for _, p := range rule.Profiles() {
			Expect(failures(ctx, changed(idle), p, casesOf(p))).To(HaveLen(len(casesOf(p))), p.Name)
		}
	},
		Entry("and refuses", protocol.Result{Outcome: protocol.Refused}),
		Entry("and claims to deliver", protocol.Result{Outcome: protocol.Delivered, Status: 200, URL: "http://site.test/", Text: "A page."}),
	)

	It("falls on identity.user-agent alone when only the user agent is wrong", func(ctx SpecContext) {
		other := changed(func(f *fetcher) { f.userAgent = "OtherBot/2.0" })
		Expect(brokenRules(failures(ctx, other, nodionbot, casesOf(nodionbot)))).To(ConsistOf("identity.user-agent"))
	})

	It("falls on Apple's rules when NodionBot is offered as Applebot", func(ctx SpecContext) {
		impostor := &adapter{playsAs: "nodionbot"}
		Expect(brokenRules(failures(ctx, impostor, profile("applebot"), casesOf(profile("applebot"))))).To(
			ContainElements("apple.user-agent", "apple.googlebot-fallback", "apple.meta", "group.named"))
	})
})

func brokenRules(cases []outcome.Case) (ids []string) {
	for _, c := range cases {
		ids = append(ids, keep(c.Broken(), func(id string) bool { return !oneOf(id, ids...) })...)
	}
	return ids
}
