package rule_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/spec/internal/rule"
	"github.com/nodionbot/conformance/spec/policy"
)

func profileOf(text string) (rule.Profile, error) {
	GinkgoHelper()
	p, err := policy.Parse("bot.yaml", []byte("version: 1\n"+text))
	Expect(err).NotTo(HaveOccurred())
	return rule.For(p)
}

var _ = Describe("the profile of a policy", func() {
	DescribeTable("has the rules that its keys stand for",
		func(text string, has, lacks []string) {
			p, err := profileOf(text)
			Expect(err).NotTo(HaveOccurred())
			Expect(ids(p.Rules())).To(ContainElements(has))
			Expect(ids(p.Rules())).NotTo(ContainElement(BeElementOf(lacks)))
		},
		Entry("RFC 9309 with Crawl-delay and TDM", "crawl_delay: {max: 9s}\nopt_outs: [tdm]",
			[]string{"match.tie", "pace.crawl-delay", "pace.crawl-delay-cap", "tdm.meta", "identity.token"}, []string{"signal.path", "cache.once-a-day"}),
		Entry("null windows", "extends: nodionbot\nrobots: {stale: null, retry: null}",
			[]string{"outage.no-stale", "cache.once-a-day"}, []string{"outage.stale", "outage.retry-5m", "outage.retry-10m", "outage.recovers"}),
		Entry("keys left unsaid", "token: Acme", []string{"outage.closed"}, []string{"outage.no-stale", "pace.no-crawl-delay"}),
		Entry("a vendor's promise turned off", "extends: claudebot\ncrawl_delay: null", []string{"pace.no-crawl-delay"}, []string{"claude.crawl-delay"}),
		Entry("a vendor's profile under another name", "extends: applebot\ntoken: Acme", []string{"pace.back-off"}, []string{"apple.backoff", "apple.user-agent"}),
		Entry("a crawler that trains", "extends: ai-training", []string{"training.group"}, []string{"relay.text"}),
		Entry("the same opt-outs for another use", "extends: ai-training\nuse: ai-input", []string{"usage.header"}, []string{"training.group"}),
		Entry("a family by name", "promises: [rfc9309, block]", []string{"block.domain"}, []string{"relay.text"}),
		Entry("a rule of its own", "rules: [{id: acme.quiet, statement: Hush.}]", []string{"acme.quiet"}, []string{"relay.text"}),
	)

	It("states them with its own name and numbers, and knows what it left out", func() {
		p, err := profileOf("extends: nodionbot\ntoken: Acme\nuser_agent: Acme/1\nuse: search\nrobots: {cache: 12h, retry: null}")
		Expect(err).NotTo(HaveOccurred())
		Expect(p.Rules()).To(ContainElements(
			HaveField("Statement", ContainSubstring("at most once in 12 hours")), HaveField("Statement", HavePrefix("`Content-Signal: search=no`"))))
		Expect(p.Rules()).NotTo(ContainElement(HaveField("Statement", MatchRegexp(`Nodion|24 hours|5 minutes`))))
		Expect(p.LeftOut()).To(Equal([]string{"outage.retry-5m"}))
	})

	DescribeTable("names the line that asks for what cannot be",
		func(text, want string) {
			Expect(profileOf(text)).Error().To(MatchError(HavePrefix("bot.yaml:" + want)))
		},
		Entry(nil, "promises: [rfc9309, blok]", `2: no rule or family is called "blok"`),
		Entry(nil, "rules:\n- {id: cache.mine, statement: X}", `3: the family "cache" is built in`),
		Entry(nil, "extends: itms\nrobots: {cache: 1h}", "3: robots, crawl_delay"),
	)
})

var _ = DescribeTable("a time in words",
	func(d time.Duration, want string) { Expect(rule.Words(policy.Duration(d))).To(Equal(want)) },
	Entry(nil, time.Second, "1 second"),
	Entry(nil, 24*time.Hour, "24 hours"),
	Entry(nil, 36*time.Hour, "36 hours"),
	Entry(nil, 48*time.Hour, "2 days"),
	Entry(nil, 49*time.Hour+30*time.Minute, "2 days, 1 hour and 30 minutes"),
)
