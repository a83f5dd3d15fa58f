package specdoc_test

import (
	"regexp"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/rule"
	"github.com/nodionbot/conformance/spec/internal/show/specdoc"
)

// storyOf tells a case, given as the rest of its keys in flow style.
func storyOf(keys string) string {
	GinkgoHelper()
	cases, err := scenario.ParseFor(rule.Default(), "case.yaml", "version: 1\ncases:\n  - {id: a, title: A, rules: [outage.stale], "+keys+"}\n")
	Expect(err).NotTo(HaveOccurred())
	return specdoc.Story(cases[0])
}

var _ = Describe("a story", func() {
	It("tells the web, each step, and what holds throughout", func() {
		Expect(storyOf(`blocked: [a.test, b.test], robots: "User-agent: *\nDisallow: /x\n", throughout: {never: [a.test]}, steps: [` +
			`{serve: {/robots.txt: "Allow: /"}}, {wait: 1d1s}, {fetch: /x, expect: {refused: [robots_disallow, content_signal]}}]`,
		)).To(Equal("The blocklist holds `a.test` and `b.test`.\n\n" +
			"`/robots.txt` answers 200:\n\n    User-agent: *\n    Disallow: /x\n\n" +
			"1. `/robots.txt` now answers 200:\n\n       Allow: /\n" +
			"2. The clock moves on by 24 hours and 1 second.\n" +
			"3. A client asks for `/x`. The page is refused and never requested, because robots.txt forbids it or a signal forbids it.\n" +
			"4. As a control, a page of another site is delivered.\n\n" +
			"Over the whole case, no request goes to `a.test`.\n"))
	})

	DescribeTable("tells an answer",
		func(answer, want string) {
			Expect(storyOf(`web: {/a: ` + answer + `}, steps: [{fetch: /b, expect: delivered}]`)).To(HavePrefix("`/a` " + want + "\n\n1."))
		},
		Entry("a redirect", `{status: 308, redirect: /b}`, "redirects (308) to `/b`."),
		Entry("a fault", `{fault: stall}`, "never answers."),
		Entry("a sequence", `[503, 200]`, "answers 503.\n\nAsked again, it answers 200."),
		Entry("an added head", `{head: <meta>, type: ""}`, "answers 200 with no Content-Type and with `<meta>` in the page's head."),
		Entry("a cut body", `{fault: cut, body: $marker}`, "answers 200 then drops the connection before the end of the body:\n\n    WORD"),
		Entry("bytes and repeats", `{body: [{hex: EF BB}, {repeat: ab, times: 9}]}`, "answers 200:\n\n    [bytes EF BB][\"ab\", 9 times]"),
		Entry("control characters, spelt out", `"a\e[2J\rb"`, "answers 200:\n\n    a\\x1b[2J\\rb"),
		Entry("backticks, kept inside the code span", "{headers: {X: \"a``b\"}}", "answers 200 with ``` X: a``b ```."),
	)

	DescribeTable("tells a step",
		func(step, want string) {
			Expect(storyOf(`steps: [` + step + `]`)).To(HavePrefix("1. " + want + "\n"))
		},
		Entry("a page behind a redirect", `{fetch: /a, expect: {outcome: withheld, at: other.test/b}}`,
			"A client asks for `/a`. None of `http://other.test/b` reaches the client."),
		Entry("permits", `{fetch: /a, expect: {permits: {index: true, ai_train: false}}}`,
			"A client asks for `/a`. The page is delivered; it may not be used for training; it may be listed in search."),
		Entry("overlapping calls", `{together: {/a: any, /b: delivered}, expect: {at_most: {/robots.txt: 1}}}`,
			"Clients ask at the same time for `/a` and `/b`. For `/b`, the page is delivered. At most 1 request may go to `/robots.txt`."),
		Entry("silence", `{wait: 30d, expect: {only: []}}`, "The clock moves on by 30 days. No request is sent."),
		Entry("a header", `{fetch: /a, expect: {sent_to: /a, headers: {Cookie: {absent: true}}}}`,
			"A client asks for `/a`. No request for `/a` has the header `Cookie`."),
	)

	It("tells every built-in case, with no gap where a value should be", func() {
		cases, err := scenario.LoadFor(rule.Default(), scenario.BuiltIn)
		Expect(err).NotTo(HaveOccurred())
		gap := regexp.MustCompile("%!|<nil>|``\\.| be [.;]")
		for _, c := range cases {
			Expect(specdoc.Story(c)).To(And(ContainSubstring("1. "), Not(Satisfy(gap.MatchString))), c.ID)
		}
	})
})
