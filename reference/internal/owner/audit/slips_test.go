package audit_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/reference/internal/owner/audit"
	"github.com/nodionbot/conformance/reference/internal/owner/audit/want"
	"github.com/nodionbot/conformance/reference/internal/owner/crawler"
)

func wanting(text string) audit.Options {
	GinkgoHelper()
	policy, err := want.ParsePolicy(text)
	Expect(err).NotTo(HaveOccurred())
	return audit.Options{Want: policy}
}

const (
	banned = "User-agent: ClaudeBot\nDisallow: /\n"
	runsOn = "User-agent: *\nCrawl-delay: 1\n\nUser-agent: SemrushBot\nDisallow: /\n"
)

var _ = DescribeTable("a slip is an error, which the diff mends", func(text, id, mended string) {
	for _, saved := range []func(string) string{
		func(s string) string { return s },
		func(s string) string { return "\uFEFF" + strings.ReplaceAll(s, "\n", "\r\n") },
	} {
		r := auditFile(saved(text), audit.Options{})
		Expect(found(r)).To(HavePrefix("error " + id))
		Expect(r.Changed).To(Equal(saved(mended)))
		Expect(auditFile(r.Changed, audit.Options{Strict: true})).To(And(HaveField("Passed", true), HaveField("Diff", "")))
		Expect(auditFile(saved(text), audit.Options{Ignore: []string{id}}).Diff).To(BeEmpty())
	}
},
	EntryDescription("%q: %s, mended as %q"),
	Entry(nil, "User-agent: ClaudeBot\nDissallow: /\n", "key-misspelt", banned),
	Entry(nil, "User agent: ClaudeBot\nDisallow: /\n", "key-misspelt", banned),
	Entry(nil, "User-agent: ClaudeBot\nDisallow /\n", "key-misspelt", banned),
	Entry(nil, "User-agnet: ClaudeBot\nDis-allow = /\n", "key-misspelt", banned),
	Entry(nil, "User agent ClaudeBot\nDisallow;/\n", "key-misspelt", banned),
	Entry(nil, "User–agent：ClaudeBot\nDisallow:\u00a0/\n", "key-misspelt", banned),
	Entry(nil, "#\n\uFEFFUser-agent: ClaudeBot\n  Disalow: /a:b # why\n", "key-misspelt", "#\nUser-agent: ClaudeBot\n  Disallow: /a:b # why\n"),
	Entry(nil, "User-agent: Claude-Bot\nDisallow: /\n", "name-misspelt", banned),
	Entry(nil, "User-agent: Claude Bot/1.0\nDisallow: /\n", "name-misspelt", banned),
	Entry(nil, "User-agent: \"ClaudeBot\"\nDisallow: /\n", "name-misspelt", banned),
	Entry(nil, "User-agent: ClaudBot\nDisallow: /\n", "name-misspelt", banned),
	Entry(nil, "User-agent: Mozilla/5.0 (compatible; ClaudeBot/1.0)\nDisallow: /\n", "name-misspelt", banned),
	Entry(nil, "User-agent: GPT-Bot\nDisallow: /", "name-misspelt", "User-agent: GPTBot\nDisallow: /"),
	Entry(nil, "User-agent: GTPBot\nDisallow: /", "name-misspelt", "User-agent: GPTBot\nDisallow: /"),
	Entry(nil, "User-agent: anthropic-ai # old\nUser-agent: Claude-Web\nDisallow: /\n", "name-retired",
		"User-agent: anthropic-ai # old\nUser-agent: ClaudeBot\nUser-agent: Claude-Web\nDisallow: /\n"),
	Entry(nil, "User-agent: GPTBot Other, ClaudeBot # all\nDisallow: /\n", "name-misspelt", "User-agent: GPTBot # all\nUser-agent: Other\n"+banned),
	Entry(nil, "User-agent: Googlebot-Extended\nDisallow: /\n", "name-misspelt", "User-agent: Google-Extended\nDisallow: /\n"),
	Entry(nil, "User-agent: ClaudeBot\nDisallow: /a\nUser-agent: Claude-Bot\nDisallow: /\n", "name-misspelt", "User-agent: ClaudeBot\nDisallow: /a\n"+banned),
	Entry(nil, "User-agent: ClaudeBot\nDisallow: / // block AI\n", "path-mistyped", "User-agent: ClaudeBot\nDisallow: / # // block AI\n"),
	Entry(nil, "User-agent: ClaudeBot\nDisallow: /;\n", "path-mistyped", banned),
	Entry(nil, "User-agent: *\nDisallow: /a/ /b, /c/,/d\n", "path-mistyped", "User-agent: *\nDisallow: /a/\nDisallow: /b\nDisallow: /c/\nDisallow: /d\n"),
	Entry(nil, "User-agent: CCBot\nAllow: /\n"+star, "not-inherited", "User-agent: CCBot\nAllow: /\nDisallow: /account/\n"+star),
)

var _ = DescribeTable("a slip that only the owner can mend", func(text, want string) {
	r := auditFile(text, audit.Options{})
	Expect(found(r)).To(HavePrefix(want))
	Expect(r.Diff).To(BeEmpty())
},
	EntryDescription("%q: %s"),
	Entry(nil, runsOn, "error group-runs-on"),
	Entry(nil, "User-agent: *\n\nUser-agent: A\nDisallow: /\n", "error group-runs-on"),
	Entry(nil, "User-agent: msnbot\nUser-agent: bingbot\nCrawl-delay: 5\nUser-agent: A\nDisallow: /\n", "error group-runs-on"),
	Entry(nil, "User-agent: ChatGPT\nDisallow: /\n", "warning name-misspelt"),
	Entry(nil, "User-agent: GPTBot\nAllow: /\nUser-agent: GPT-Bot\nDisallow: /\n", "error name-misspelt"),
	Entry(nil, "User-agent: GPTBot\nDisallow: /\nUser-agent: GPT-Bot\nDisallow: /\n", "warning name-misspelt"),
	Entry(nil, "User-agent: Googlebot News\nDisallow: /a\n", "warning line-ignored"),
	Entry(nil, "User-agent: *\nDisallow: / admin/\n", "error path-mistyped"),
	Entry(nil, star+"Allow: /account/a /account/b\n", "warning path-mistyped"),
)

var _ = DescribeTable("what is no slip, or a harmless one", func(text, want string) {
	Expect(found(auditFile(text, audit.Options{}))).To(Equal(want))
},
	Entry("letter case and spaces", "\tUSER-AGENT :gptbot\ndisallow\t:  /", ""),
	Entry("marks and spaces that paths have", star+"Disallow: /*;\nDisallow: /a,b;c\nDisallow: /my files/a (1).pdf", ""),
	Entry("a vendor's name beside its crawler's", "User-agent: OpenAI\nUser-agent: GPTBot\nDisallow: /", ""),
	Entry("prose", star+"Allow all\nAll: a\nFollow: /", "note line-ignored"),
	Entry("a key that forbids nothing", star+"Site map: https://a.test/s.xml", "warning key-misspelt"),
	Entry("other bots with like names", "User-agent: Pingbot\nUser-agent: CCBox\nUser-agent: Googlebot-News\nUser-agent: omgilibot\nDisallow: /", ""),
	Entry("wrong names beside the right one", "User-agent: anthropic-ai\nUser-agent: Claude-Bot\n"+banned, ""),
	Entry("a wrong name above a few paths", "User-agent: GPT-Bot\nDisallow: /a", "warning name-misspelt"),
	Entry("a run-on into a few paths", "User-agent: *\nCrawl-delay: 1\nUser-agent: A\nDisallow: /a", "warning group-runs-on"),
	Entry("a ban on * and a name at once", "User-agent: *\nUser-agent: A\nDisallow: /", "warning search-blocked, warning user-may-ignore"),
)

var _ = Describe("a slip", func() {
	It("binds only the crawlers that are known to forgive it", func() {
		r := auditFile("User-agent: *\nDissallow: /", audit.Options{})
		Expect(verdictOf(r, "NodionBot").Allowed).To(BeFalse())
		Expect(verdictOf(r, "Googlebot").Allowed).To(BeFalse())
		Expect(verdictOf(r, "GPTBot").Allowed).To(BeTrue())
		Expect(verdictOf(auditFile(star+"User agent: ClaudeBot\nDisallow: /", audit.Options{}), "GPTBot").Allowed).To(BeFalse())
	})

	It("is read one way in a report", func() {
		r, err := audit.File(GinkgoT().Context(), "robots.txt", strings.NewReader(star+"User agent: GPTBot\nAllow: /a"), "/account/", audit.Options{})
		Expect(err).NotTo(HaveOccurred())
		Expect(verdictOf(r, "GPTBot").Allowed).To(BeFalse())
		Expect(found(r)).NotTo(ContainSubstring("not-inherited"))

		r = auditFile(star+"User-agent: GPTBot\nUser-agent: Googlebot\nDissallow: /account/", audit.Options{})
		Expect(r.Findings).To(ContainElement(HaveField("Message", "Paths that are closed to * are open to GPTBot, Applebot and ImagesiftBot.")))
	})

	It("is told with the right name", func() {
		Expect(auditFile("User-agent: GPT-Bot\nDisallow: /", audit.Options{}).Findings).To(ConsistOf(HaveField("Message", ContainSubstring("The right name is GPTBot"))))
	})

	It("is found with a list that holds the retired name too", func() {
		list, err := crawler.Parse(`{"anthropic-ai": {}, "ClaudeBot": {}}`)
		Expect(err).NotTo(HaveOccurred())
		Expect(found(auditFile("User-agent: anthropic-ai\nDisallow: /", audit.Options{Crawlers: list}))).To(Equal("error name-retired"))
	})

	It("meets no wish until the diff is applied", func() {
		r := auditFile("User-agent: *\nDisallow /\n", wanting("training=no"))
		Expect(found(r)).To(HavePrefix("error key-misspelt, error want-unmet"))
		Expect(r.Changed).To(HavePrefix("User-agent: *\nDisallow: /\n"))
	})

	It("is not mended for crawlers that the wishes leave out, unless asked", func() {
		const text = "User-agent: GPT-Bot\nDisallow: /\n"
		options := wanting("search=yes")
		Expect(auditFile(text, options).Diff).To(BeEmpty())
		options.Fix = true
		Expect(auditFile(text, options).Changed).To(Equal("User-agent: GPTBot\nDisallow: /\n"))
		Expect(auditFile(text, wanting("training=no")).Changed).To(HavePrefix("User-agent: GPTBot\nDisallow: /\n"))
		Expect(found(auditFile(runsOn, wanting("training=no")))).To(HavePrefix("error group-runs-on"))
	})
})
