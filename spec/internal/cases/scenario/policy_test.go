package scenario_test

import (
	"testing/fstest"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/rule"
	"github.com/nodionbot/conformance/spec/policy"
)

var _ = Describe("a case under a policy", func() {
	var profile rule.Profile
	BeforeEach(func() {
		p, err := policy.Parse("bot.yaml", []byte("version: 1\nrobots: {cache: 1h, stale: 2h}\ncrawl_delay: {max: 9s}\nrules: [{id: acme.quiet, statement: Hush.}]"))
		Expect(err).NotTo(HaveOccurred())
		profile, err = rule.For(p)
		Expect(err).NotTo(HaveOccurred())
	})
	file := func(keys, wait string) string {
		return "version: 1\ncases:\n- {id: a, title: After $policy_cache, " + keys + ",\n  steps: [{wait: '" + wait + "'}, {fetch: {/a: delivered}}]}"
	}
	read := func(keys, wait string) *scenario.Case {
		GinkgoHelper()
		cases, err := scenario.ParseFor(profile, "a.yaml", file(keys, wait))
		Expect(err).NotTo(HaveOccurred())
		return cases[0]
	}

	DescribeTable("works out its times",
		func(wait string, want time.Duration, short bool) {
			c := read("rules: [acme.quiet]", wait)
			Expect(c.Steps[0]).To(And(HaveField("Wait", want), HaveField("Short", short)))
			Expect(c.Title).To(Equal("After 1 hour"))
			Expect(c.In(profile)).To(BeTrue())
		},
		Entry(nil, "23h 59m 59s", 24*time.Hour-time.Second, false),
		Entry(nil, "cache - 1s", time.Hour-time.Second, true),
		Entry(nil, "Stale - cache / 7 + retry", 2*time.Hour-514*time.Second, false),
		Entry(nil, "min(30s, max_delay) + 1s", 10*time.Second, false),
	)

	DescribeTable("runs only where it means something",
		func(keys, wait string, runs bool) {
			Expect(read("rules: [cache.expires], "+keys, wait).In(profile)).To(Equal(runs))
		},
		Entry(nil, "if: []", "stale - cache - cache", false),
		Entry(nil, "if: []", "open_after - 1s", false),
		Entry(nil, "if: stale > cache + 1s", "1s", true),
		Entry(nil, "if: [open_after > 999d, not render, outage.stale, profile rfc9309]", "1s", true),
		Entry(nil, "if: outage.retry-5m", "1s", false),
		Entry(nil, "each: {row: {if: use search}}", "1s", false),
	)

	It("starts with the probe of a rule that it is given, and blames that rule for it", func() {
		c := read("rules: [group.merge], given: match.longest, should_if: paces", "1s")
		Expect(c.Rules).To(Equal([]string{"group.merge", "match.longest"}))
		Expect(c.Steps[0]).To(HaveField("Rules", c.Given))
		Expect(c.Steps[len(c.Steps)-1].Rules).To(Equal([]string{"group.merge"}))
		Expect(c.Level(profile)).To(Equal(rule.Should))
	})

	It("adds no probe for a given rule that is one of its own", func() {
		c := read("rules: [cache.per-origin, cache.once-a-day], given: cache.once-a-day", "1s")
		Expect(c.Given).To(ConsistOf("cache.once-a-day"))
		Expect(c.Steps).To(HaveLen(len(read("rules: [cache.per-origin]", "1s").Steps)))
	})

	DescribeTable("gets the line and cause of a mistake",
		func(keys, wait, want string) {
			Expect(scenario.ParseFor(profile, "a.yaml", file(keys, wait))).Error().To(MatchError(HavePrefix("a.yaml:" + want)))
		},
		Entry(nil, "rules: [cache.expires]", "cash + 1s", "4: expected a duration"),
		Entry(nil, "rules: [cache.expires]", "1s - 2s", `4: "1s - 2s" is not a time above zero`),
		Entry(nil, "rules: [cache.expires], if: sunny", "1s", `3: "sunny" is no condition`),
		Entry(nil, "rules: [tdm.header], profiles: [nodionbot, rfc9309]", "1s", "3: the case would never run in profile rfc9309, which lacks the rule tdm.header"),
	)

	It("is left out with a warning where it is for any profile, and the policy does not promise its rule", func() {
		folder := scenario.Folder{FS: fstest.MapFS{"a.yaml": {Data: []byte(file("rules: [tdm.header], profiles: any", "1s"))}}}
		suite, err := scenario.Query{Policy: &profile.Policy, Folders: []scenario.Folder{folder}}.Select()
		Expect(err).NotTo(HaveOccurred())
		Expect(suite.Warnings).To(ConsistOf(HavePrefix("a.yaml:3: the case a is left out")))
	})
})

var _ = Describe("the built-in cases", func() {
	It("pad no robots.txt with blank lines, which some parsers take for the end of a group", func() {
		suite, err := scenario.Query{Rules: []string{"parse.size"}}.Select()
		Expect(err).NotTo(HaveOccurred())
		for _, c := range suite.Cases {
			body := c.Web[0].Answers[0].Response(c.Web[0].URL, func(text string) string { return text }).Body
			Expect(string(body)).NotTo(ContainSubstring("\n\n"), c.ID)
		}
	})
})
