package policy_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"golang.org/x/text/encoding/unicode"

	"github.com/nodionbot/conformance/spec/policy"
)

func TestPolicy(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "policy")
}

const acme = `version: 1
extends: nodionbot # the base
token: AcmeBot
user_agent: AcmeBot/2.0 (+https://acme.example/bot)
contact: bots@acme.example
use: ai-input
robots:
  cache: 12h
  stale: 7d
  retry: 2m
  retry_stale: 20m
  open_after: 30d
crawl_delay: {max: 30s}
back_off: true
render: false
opt_outs: [content-signal, tdm]
`

const day = 24 * time.Hour

func parse(text string) policy.Policy {
	GinkgoHelper()
	p, err := policy.Parse("bot.yaml", []byte(text))
	Expect(err).NotTo(HaveOccurred())
	return p
}

func asJSON(p policy.Policy) string {
	GinkgoHelper()
	data, err := json.Marshal(p)
	Expect(err).NotTo(HaveOccurred())
	return string(data)
}

var _ = Describe("a policy file", func() {
	It("is read key by key", func() {
		p := parse(acme)
		Expect(p.Robots).To(Equal(policy.Robots{
			Cache: policy.Duration(12 * time.Hour), Stale: policy.Duration(7 * day), OpenAfter: policy.Duration(30 * day),
			Retry: policy.Duration(2 * time.Minute), RetryStale: policy.Duration(20 * time.Minute),
		}))
		Expect(p.CrawlDelay.Max).To(Equal(policy.Duration(30 * time.Second)))
		Expect(p.UserAgent).To(Equal("AcmeBot/2.0 (+https://acme.example/bot)"))
		Expect(p.BackOff).To(BeTrue())
		Expect(p.Honours(policy.TDM)).To(BeTrue())
		Expect(p.Honours(policy.NoAI)).To(BeFalse())
		Expect(p.IsBuiltIn()).To(BeFalse())
		Expect(p.Warnings()).To(BeEmpty())
	})

	It("inherits what is absent, merges a mapping, replaces a list, and turns off what is null", func() {
		p := parse("version: 1\nextends: nodionbot\nrobots: {cache: 1h, stale: null}\nopt_outs: [noai]\nuser_agent: ~\n")
		Expect(p.Robots).To(Equal(policy.Robots{Cache: policy.Duration(time.Hour), Retry: policy.Duration(5 * time.Minute)}))
		Expect(p.OptOuts).To(Equal([]policy.OptOut{policy.NoAI}))
		Expect([]string{p.Token, p.UserAgent}).To(Equal([]string{"NodionBot", ""}))
		Expect(p.TurnsOff("robots.stale")).To(BeTrue())
		Expect(p.TurnsOff("crawl_delay")).To(BeFalse())
	})

	It("extends RFC 9309 unless it names another base", func() {
		Expect(parse("version: 1\ntoken: MJ12bot\n").Extends).To(Equal("rfc9309"))
	})

	It("comes back whole from its JSON", func() {
		sent := asJSON(parse(acme))
		Expect(sent).To(ContainSubstring(`"robots":{"cache":"12h","stale":"7d","retry":"2m","retry_stale":"20m","open_after":"30d"}`))
		var received policy.Policy
		Expect(json.Unmarshal([]byte(sent), &received)).To(Succeed())
		Expect(received.Check()).To(Succeed())
		Expect(asJSON(received)).To(Equal(sent))
		Expect(asJSON(parse(sent))).To(Equal(sent))
	})

	DescribeTable("reads the same however it was saved",
		func(save func(string) string) { Expect(asJSON(parse(save(acme)))).To(Equal(asJSON(parse(acme)))) },
		Entry("with a byte order mark", func(s string) string { return "\uFEFF" + s }),
		Entry("with CRLF", strings.NewReplacer("\n", "\r\n").Replace),
		Entry("with CR", strings.NewReplacer("\n", "\r").Replace),
		Entry("with blank lines and stray spaces", strings.NewReplacer("\n", "  \n\n").Replace),
		Entry("in other letter case", strings.NewReplacer("robots:", "Robots:", "12h", "12H", "true", "TRUE", "tdm", "TDM", "nodionbot", "NodionBot").Replace),
		Entry("as UTF-16", func(s string) string {
			saved, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(s)
			return saved
		}),
	)

	DescribeTable("gets the file, line and cause of a mistake",
		func(text, want string) {
			_, err := policy.Parse("bot.yaml", []byte("version: 1\n"+text))
			Expect(err).To(MatchError(HavePrefix("bot.yaml:" + want)))
		},
		func(_, want string) string { return want },
		Entry(nil, "extends: nobody", `2: no profile is called "nobody"`),
		Entry(nil, "tokn: A", `2: a policy has no key "tokn"`),
		Entry(nil, "token: Acme Bot", `2: "Acme Bot" is not a product token`),
		Entry(nil, "token: Aa\nToken: Bb", `3: a policy has the key "token" twice`),
		Entry(nil, `user_agent: "a\nb"`, "2: user_agent must be one line"),
		Entry(nil, `contact: "a\e[2J"`, "2: contact has a control character"),
		Entry(nil, "robots:\n  cache: 12", `3: "12" is not a time`),
		Entry(nil, "robots:\n  cache: 0s", `3: "0s" is not a time`),
		Entry(nil, "robots:\n  cache: 400d", "3: robots.cache is 400d, and may be 365d at most"),
		Entry(nil, "robots:\ncache: 1h", "2: robots has no value"),
		Entry(nil, "crawl_delay: 30s", "2: crawl_delay is {max: 30s}"),
		Entry(nil, "opt_outs: [tdm, no-ai]", `2: "no-ai" is not one of`),
		Entry(nil, "rules:\n- {id: cookies, statement: None.}", "3: a rule needs an `id`"),
		Entry(nil, "rules:\n- {id: a.b, statement: X}\n- {id: a.b, statement: Y}", "4: the id a.b is already used on line 3"),
		Entry(nil, "robots:\n  cache: 2d\n  stale: 1d", "4: robots.stale (1d) is shorter than robots.cache (2d)"),
		Entry(nil, "extends: nodionbot\nrobots: {open_after: 7d}", "3: robots.open_after (7d) is shorter than robots.stale (30d)"),
		Entry(nil, "robots: {retry_stale: 1m}", "2: robots.retry_stale is the gap while an earlier copy rules"),
		Entry(nil, "opt_outs: [content-signal]", "2: which signals concern the bot depends on `use`"),
	)

	It("refuses a version that it does not know", func() {
		_, err := policy.Parse("bot.yaml", []byte("version: 2\nfuture: true"))
		Expect(err).To(MatchError(HavePrefix("bot.yaml:1: format version 2 is newer")))
	})

	It("gets a warning for each point that is laxer than RFC 9309", func() {
		Expect(parse("version: 1\nuser_agent: Mozilla/5.0\nrobots:\n  cache: 25h\n  open_after: 29d\n").Warnings()).To(ConsistOf(
			HavePrefix("bot.yaml:2: the user agent"), HavePrefix("bot.yaml:4: robots.cache"), HavePrefix("bot.yaml:5: robots.open_after")))
	})
})

var _ = Describe("a built-in profile", func() {
	for _, name := range policy.Names() {
		It("is a policy file like any other: "+name, func() {
			p, err := policy.BuiltIn(name)
			Expect(err).NotTo(HaveOccurred())
			Expect(p.Extends).To(Equal(name))
			Expect(p.Warnings()).To(BeEmpty())
			copied, err := policy.Load("profiles/" + name + ".yaml")
			Expect(err).NotTo(HaveOccurred())
			Expect(copied.IsBuiltIn()).To(BeTrue())
		})
	}
})

func FuzzParse(f *testing.F) {
	f.Add([]byte(acme))
	f.Add([]byte("version: 1\nrobots: null\ncrawl_delay: {}\nrules: [{id: a.b, statement: &s c, source: *s}]"))
	f.Fuzz(func(t *testing.T, data []byte) {
		g := NewWithT(t)
		p, err := policy.Parse("bot.yaml", data)
		if err != nil {
			g.Expect(err.Error()).To(MatchRegexp(`^bot\.yaml:\d+: `))
			return
		}
		sent, err := json.Marshal(p)
		g.Expect(err).NotTo(HaveOccurred())
		var received policy.Policy
		g.Expect(json.Unmarshal(sent, &received)).To(Succeed())
		g.Expect(received.Check()).To(Succeed())
		g.Expect(json.Marshal(received)).To(Equal(sent))
	})
}
