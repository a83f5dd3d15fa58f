package want_test

import (
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/reference/internal/fetch/robots"
	"github.com/nodionbot/conformance/reference/internal/owner/audit/want"
	"github.com/nodionbot/conformance/reference/internal/owner/crawler"
)

func TestWant(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "want")
}

// crawlers are a fixed few, so that the results below stay as the built-in list grows.
var crawlers, _ = crawler.Parse(`{"OAI-SearchBot": {}, "GPTBot": {}, "ChatGPT-User": {}, "Claude-SearchBot": {}, "ClaudeBot": {}, "Claude-User": {},
	"PerplexityBot": {}, "Perplexity-User": {}, "Google-Extended": {}, "Applebot-Extended": {}, "meta-externalagent": {}, "CCBot": {}}`)

func rewrite(policy, text string) (string, error) {
	GinkgoHelper()
	p, err := want.ParsePolicy(policy)
	Expect(err).NotTo(HaveOccurred())
	return p.Rewrite(text, crawlers)
}

const (
	trainers = "User-agent: GPTBot\nUser-agent: ClaudeBot\nUser-agent: Google-Extended\nUser-agent: Applebot-Extended\nUser-agent: meta-externalagent\nUser-agent: CCBot\n"
	users    = "User-agent: NodionBot\nUser-agent: ChatGPT-User\nUser-agent: Claude-User\nUser-agent: Perplexity-User\n"
	star     = "User-agent: *\nDisallow: /account/\n"
)

var _ = DescribeTable("a rewrite", func(policy, before, after string) {
	Expect(rewrite(policy, before)).To(Equal(after))
},
	Entry("starts a file", "search=yes,training=no", "", trainers+"Disallow: /\n"),
	Entry("leaves a file that is right", " Search = YES, user=yes,", star, star),
	Entry("keeps a BOM and CRLF", "user=no", "\uFEFFUser-agent: *\r\nAllow: /",
		"\uFEFFUser-agent: *\r\nAllow: /\r\n\r\n"+strings.ReplaceAll(users+"Disallow: /\n", "\n", "\r\n")),
	Entry("opens a group in place, but not its private paths", "training=yes",
		"User-agent: GPTBot\nDisallow: / # since May\n\n"+star, "User-agent: GPTBot\n# since May\nDisallow: /account/\n\n"+star),
	Entry("repeats what a named group forgot", "search=yes",
		"User-agent: OAI-SearchBot\nAllow: /\n"+star, "User-agent: OAI-SearchBot\nAllow: /\nDisallow: /account/\n"+star),
	Entry("takes a crawler out of a shared group", "search=yes",
		star+"User-agent: PerplexityBot\nUser-agent: GPTBot\nDisallow: /\n",
		star+"User-agent: GPTBot\nDisallow: /\n\nUser-agent: PerplexityBot\nDisallow: /account/\n"),
	Entry("ends a last group that has no rule", "user=no", "User-agent: *\nCrawl-delay: 1\n",
		"User-agent: *\nCrawl-delay: 1\nDisallow:\n\n"+users+"Disallow: /\n"),
	Entry("turns the signal that stops NodionBot", "user=yes", star+"Content-Signal: ai-input=no, ai-train=no\n",
		star+"Content-Signal: ai-input=no, ai-train=no\n\nUser-agent: NodionBot\nDisallow: /account/\nContent-Signal: ai-input=yes, ai-train=no\n"),
	Entry("opens no more than the paths that * lists", "training=yes",
		"User-agent: CCBot\nDisallow: /\nUser-agent: *\nDisallow: /\nAllow: /blog/\n",
		"User-agent: CCBot\nDisallow: /\nAllow: /blog/\nUser-agent: *\nDisallow: /\nAllow: /blog/\n"),
)

var _ = DescribeTable("no rewrite", func(text, message string) {
	Expect(rewrite("training=no", text)).Error().To(MatchError(ContainSubstring(message)))
},
	Entry("of UTF-16", "\xff\xfeU\x00", "save it as UTF-8"),
	Entry("past the size limit", strings.Repeat("#", robots.MaxBytes-9), "shorten the file"),
)

var _ = DescribeTable("a policy with a mistake", func(policy, message string) {
	Expect(want.ParsePolicy(policy)).Error().To(MatchError(ContainSubstring(message)))
},
	Entry(nil, "", "give pairs"),
	Entry(nil, "serch=yes", `"serch=yes" is not`),
	Entry(nil, "search", `"search" is not`),
	Entry(nil, "user=yes,user=no", "both yes and no"),
)
