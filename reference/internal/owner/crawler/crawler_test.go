package crawler_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/reference/internal/fetch/robots"
	"github.com/nodionbot/conformance/reference/internal/owner/accesslog"
	"github.com/nodionbot/conformance/reference/internal/owner/crawler"
)

func TestCrawler(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "crawler")
}

const foreign = `{
	"AcmeBot": {"operator": "[Acme](https://acme.example/bot), a maker of anvils", "respect": "[No](https://acme.example/why)", "function": "AI Search Crawlers"},
	"gptbot": {"operator": "Somebody", "function": "AI Assistants", "frequency": "Often."},
	"Acme Reader": {"operator": "Acme that reads", "respect": "Not known", "function": "AI Assistants"},
	"anvil.ai": {"operator": "Unclear at this time.", "function": "AI research"},
	"Hammer/2.0": {"function": "Trains models for search."},
	"HAMMER": {},
	"CCBot": {"operator": "Common Crawl", "function": " Search "},
	"NodionBot": {"function": "training"}
}`

var _ = Describe("a list", func() {
	It("is built in with a source for each crawler, and loses none when it is read as a file", func() {
		var entries map[string]struct{ Function crawler.Purpose }
		Expect(json.Unmarshal([]byte(crawler.BuiltInJSON), &entries)).To(Succeed())
		Expect(entries).To(HaveEach(HaveField("Function", BeElementOf(crawler.Purposes))))
		Expect(crawler.BuiltIn()).To(And(HaveLen(len(entries)+1), HaveEach(HaveField("Source", HavePrefix("https://")))))
		Expect(crawler.Parse(crawler.BuiltInJSON)).To(Equal(crawler.BuiltIn()))
	})

	It("is read from the prose of ai.robots.txt", func() {
		list, err := crawler.Parse(foreign)
		Expect(err).NotTo(HaveOccurred())
		var rows []string
		for _, c := range list {
			rows = append(rows, fmt.Sprintf("%s|%s|%s|%t", c.Token, c.Vendor, c.Purpose, c.MayIgnore))
		}
		Expect(rows).To(Equal([]string{
			"NodionBot|Nodion|user-triggered|false", "AcmeBot|Acme|search|true", "GPTBot|OpenAI|training|false", "Acme Reader|Acme|user-triggered|false",
			"anvil.ai|unknown|training|false", "Hammer/2.0|unknown|training|false", "CCBot|Common Crawl|search|false",
		}))
		Expect(list[1].Source).To(Equal("https://acme.example/why"))
	})

	It("finds names that are no tokens, in robots.txt and in user agents", func() {
		list, _ := crawler.Parse(foreign)
		index := crawler.NewIndex(list)
		for agent, token := range map[string]string{"Mozilla/5.0 (Acme Reader 2)": "Acme Reader", "anvil.ai/1": "anvil.ai", "Hammer/3.1": "Hammer/2.0", "Acme Browser": ""} {
			c, ok := index.Claimed(accesslog.Entry{UserAgent: agent})
			Expect(c.Token).To(Equal(token), agent)
			if ok {
				Expect(c.Check(robots.Parse([]byte("User-agent: "+token+"\nDisallow: /")), "/").Allowed).To(BeFalse(), token)
			}
		}
	})

	DescribeTable("is refused", func(text, message string) {
		Expect(crawler.Parse(text)).Error().To(MatchError(ContainSubstring(message)))
	},
		Entry("as a robots.txt", "User-agent: GPTBot", "not JSON of the form"),
		Entry("as an array", `["GPTBot"]`, "not JSON of the form"),
		Entry("when empty", `{}`, "lists no crawler"),
		Entry("with a malformed entry", `{"A": "b"}`, `the entry "A"`),
		Entry("with a name that would add a line", `{"A\nAllow: /": {}}`, "not a crawler's name"),
		Entry("with a name for all", `{"*": {}}`, "not a crawler's name"),
		Entry("with an unknown gap", `{"A": {"unnamed": "all"}}`, "neither"),
	)
})

// FuzzParse holds that each name of a list can be written to robots.txt as one line, which binds no other crawler.
func FuzzParse(f *testing.F) {
	f.Add(foreign)
	f.Fuzz(func(t *testing.T, text string) {
		list, _ := crawler.Parse(text)
		crawler.NewIndex(list)
		for _, c := range list {
			file := robots.Parse([]byte("User-agent: " + c.Token))
			if strings.ContainsAny(c.Token, "\r\n#") || len(file.Records()) != 1 || file.Records()[0].Token() == "*" {
				t.Fatalf("%q is no name", c.Token)
			}
		}
	})
}
