package robots_test

import (
	"strings"
	"sync"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"golang.org/x/text/encoding/unicode"

	"github.com/nodionbot/conformance/reference/internal/fetch/robots"
)

func TestRobots(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "robots")
}

const (
	all = "User-agent: *\n"
	own = "User-agent: NodionBot\n"
)

func group(file string) *robots.Group { return robots.Parse([]byte(file)).For("NodionBot") }

// expectVerdicts takes paths divided by spaces.
func expectVerdicts(decide func(string) robots.Verdict, refused, allowed string) {
	GinkgoHelper()
	for path := range strings.FieldsSeq(refused) {
		Expect(decide(path).Allowed).To(BeFalse(), "%s must be refused", path)
	}
	for path := range strings.FieldsSeq(allowed) {
		Expect(decide(path).Allowed).To(BeTrue(), "%s must be allowed", path)
	}
}

func expectRules(file, refused, allowed string) {
	GinkgoHelper()
	expectVerdicts(group(file).Check, refused, allowed)
}

var _ = DescribeTable("groups", expectRules,
	Entry("no file", "", "", "/"),
	Entry("only another bot's", "User-agent: Other\nDisallow: /", "", "/"),
	Entry("the own one inherits nothing", all+"Disallow: /a\nUser-agent: nODIONbOT\nDisallow: /b", "/b", "/a"),
	Entry("similar names", "User-agent: Bot\nUser-agent: Nodion\nUser-agent: NodionBot-News\nUser-agent: NodionBot2\nUser-agent: *bot\nDisallow: /", "", "/"),
	Entry("a version", "User-agent: NodionBot/1.0 (+https://nodion.com/bot)\nDisallow: /", "/", ""),
	Entry("an empty Disallow first", own+"Disallow:\n\n"+all+"Disallow: /", "", "/"),
	Entry("an empty Disallow last", all+"Disallow: /\n\n"+own+"Disallow:", "", "/"),
	Entry("an own one without rules", all+"Disallow: /\n"+own, "", "/"),
	Entry("merged", own+"User-agent: Other\nDisallow: /a\n\n"+all+"Disallow: /c\n\n"+own+"Disallow: /b", "/a /b", "/c"),
	Entry("other records end nothing", own+"Crawl-delay: 4\nSitemap: /s\nContent-Signal: search=no\n#\n\nUser-agent: Other\nDisallow: /", "/", ""),
	Entry("a nameless agent starts one", own+"Disallow: /a\nUser-agent:\nDisallow: /b", "/a", "/b"),
	Entry("rules above the first", "Disallow: /old\n"+all+"Crawl-delay: soon\nDisallow: /x#why", "/x", "/old"),
	Entry("a CDN's lines above the site's", "# ai-input: content-signal = no\n"+all+"Content-Signal: search=yes,ai-train=no,use=reference\nAllow: /\n"+
		"User-agent: GPTBot\nDisallow: /\n\uFEFF"+all+"Disallow: /\nDisallow: /own", "/own", "/ /a"),
)

var _ = DescribeTable("matching", func(rules, refused, allowed string) { expectRules(all+rules, refused, allowed) },
	Entry("the longest", "Disallow: /a/b/c\nAllow: /a/b\nDisallow: /a", "/a /ab /a/b/cd", "/a/b /a/b/d /A /x/a"),
	Entry("a tie", "Disallow: /a\nAllow: /a\nAllow: /b*\nDisallow: /bc", "", "/a /bc"),
	Entry("wildcards count as length", "Disallow: /*.csv$\nDisallow: /*.pdf\nAllow: /open/a", "/a.csv/b.csv /a.pdf", "/b.csv?v=1 /open/a.pdf /apdf"),
	Entry("a query", "Disallow: /*?", "/a?x=1 /? ?x", "/a /a%3F"),
	Entry("an anchor", "Disallow: /\nAllow: /$\nAllow: /a*$", "/b /?", "/ /a /ab"),
	Entry("a dollar within", "Disallow: /a$b", "/a$b /a%24b", "/a /ab"),
	Entry("pieces do not overlap", "Disallow: /ab*ba*a$\nDisallow: /*/x", "/abbaa //x", "/aba /abba /x /c/abbaa"),
	Entry("a leading wildcard", "Disallow: */x", "/x /a/x", "/ax"),
	Entry("no leading slash", "Disallow: a\nDisallow: https://a.test/b\nDisallow: $", "", "/ /a /b"),
	Entry("escapes", "Disallow: /żółw/\nDisallow: /~ola/\nDisallow: /n-%2A.txt", "/%C5%BC%C3%B3%C5%82w/1 /%c5%bcółw/ /%7Eola/a /n-*.txt", "/n-1.txt"),
	Entry("spellings tie", "Disallow: /%C5%BC%7E\nAllow: /ż~", "", "/ż~"),
	Entry("an escaped slash", "Disallow: /a%2fb\nDisallow: /c/d", "/a%2Fb /a%2fb", "/a/b /c%2Fd"),
	Entry("a URL in the query", "Disallow: /a?u=https://b\nDisallow: /c?u=x%3A%2F", "/a?u=https%3A%2F%2Fb /c?u=x:/", "/a?u%3Dhttps://b"),
	Entry("an escaped slash after a wildcard", "Disallow: /*a%2Fb", "/a%2Fb /?a%2Fb /?a/b", "/a/b /a/b?"),
	Entry("what browsers escape", "Disallow: /a b\nDisallow: /*?q='|", "/a%20b /?q=%27%7C", "/a"),
	Entry("a lone percent sign", "Disallow: /*%", "/a%20 /100%", "/a"),
	Entry("a percent sign that escapes nothing", "Disallow: /5%off\nDisallow: /9%$", "/5%off /5%25off /9%25", "/9%20"),
	Entry("one unescaping only", "Disallow: /a", "/%61", "/%2561"),
	Entry("Latin-1", "Disallow: /caf\xe9", "/caf%E9", "/caf%C3%A9"),
)

var _ = DescribeTable("reading", func(file string) { expectRules(file, "/a", "/b") },
	Entry("a BOM", "\uFEFF"+all+"Disallow: /a"),
	Entry("CR", "User-agent: *\rDisallow: /a\rAllow: /b\r"),
	Entry("spaces", " \tUSER-AGENT\t: * \r\n disallow :\u00a0/a\t# no\r\n"),
	Entry("misspellings", "useragent: *\nDissallow: /a"),
	Entry("no colon", "User-agent *\nDisallow /a\nDisallow /b and more"),
	Entry("prose", own+"Allow cookies\nUser-agent: Other\nDisallow: /a"),
	Entry("HTML around", "<html><pre>\n"+all+"\x00\xff\nDisallow: /a\n</pre>Disallow: /b"),
	Entry("UTF-16", func() string {
		s, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(all + "Disallow: /a\r\n")
		return s
	}()),
)

var _ = DescribeTable("the size limit", func(within, beyond, refused, allowed string) {
	padding := strings.Repeat("#", robots.MaxBytes-len(all)-len(within)-1) + "\n"
	expectRules(all+padding+within+beyond, refused, allowed)
},
	Entry("a file that just fits", "Disallow: /a", "", "/a", "/b"),
	Entry("a line that just fits", "Disallow: /a", "\nDisallow: /b\n", "/a", "/b"),
	Entry("a line cut", "Disallow: /a\nDisallow: /", "b\n", "/a", "/b /c"),
)

var _ = DescribeTable("Content-Signal", func(file, refused, allowed string) { expectVerdicts(group(file).AIInput, refused, allowed) },
	Entry("no", all+"Content-Signal: search=yes, ai-input=no\nAllow: /", "/ /a", ""),
	Entry("other keys", all+"Content-Signal: search=no, ai-train=no, not-ai-input=no, ai-input=nope, ai-input", "", "/"),
	Entry("hidden by a named group", all+"Content-Signal: ai-input=no\nAllow: /\n\n"+own+"Allow: /", "", "/"),
	Entry("paths", all+"Content-Signal: /docs/ ai-input=yes\nContent-Signal: ai-input=no\nContent-Signal: /docs/*.pdf$ ai-input=no", "/ /docs/a.pdf", "/docs/a"),
	Entry("a tie", all+"Content-Signal: /a ai-input=yes\nContent-Signal: /a ai-input=no\nContent-Signal: /b ai-input=no,ai-input=yes", "/a /b", "/c"),
	Entry("a longer path that is silent", all+"Content-Signal: ai-input=no\nContent-Signal: /a search=yes", "/a", ""),
	Entry("above the first group", "Content-Signal: ai-input=no\n"+all+"Allow: /", "", "/"),
	Entry("between agents, for the one above", own+"Content-Signal: ai-input=no\n"+all+"Allow: /", "/", ""),
	Entry("between agents, for the one below", all+"Content-Signal: ai-input=no\n"+own+"Allow: /", "", "/"),
	Entry("a comment", all+"Content-Signal: search=yes # ai-input=no", "", "/"),
	Entry("as owners write it", all+"CONTENT-SIGNALS:/a search=yes;AI-Input = False\nContent-Signal /b ai-input=n search=y\nContent-Signal: /c, ai-input=disallow", "/a /b /c", "/d"),
)

var _ = DescribeTable("the training token", func(file, refused, allowed string) {
	expectVerdicts(robots.Parse([]byte(file)).Training().Check, refused, allowed)
},
	Entry("in any letter case, by the longest match", "User-agent: __USAGE_AI-Training\nDisallow: /\nAllow: /press/", "/ /a", "/press/a"),
	Entry("never by *", all+"Disallow: /", "", "/"),
	Entry("not by * where it has no matching rule", all+"Disallow: /\nUser-agent: __usage_ai-training\nDisallow: /a", "/a", "/b"),
	Entry("only whole", "User-agent: __usage_ai\nUser-agent: __usage_ai-training-x\nUser-agent: __usage_ai_training\nDisallow: /", "", "/"),
	Entry("beside a crawler and a licence", own+"License: https://a.test/l.xml\nUser-agent: __usage_ai-training\nDisallow: /", "/", ""),
)

var _ = DescribeTable("Crawl-delay", func(lines string, want time.Duration) {
	Expect(group(all + lines).CrawlDelay()).To(Equal(want))
},
	Entry("a fraction", "Crawl-delay: 0.5", 500*time.Millisecond),
	Entry("the longest", "Crawl-delay: 9\nCrawl-delay: 2", 9*time.Second),
	Entry("no numbers", "Crawl-delay: soon\nCrawl-delay: -1\nCrawl-delay: inf\nCrawl-delay: NaN\nCrawl-delay:", time.Duration(0)),
	Entry("more than a Duration holds", "Crawl-delay: 1e30", 1e9*time.Second),
)

var _ = Describe("a file", func() {
	It("names the first of the lines that decide", func() {
		g := group("# hello\r\n" + all + "\r  Disallow: /a # why\nDisallow: /a")
		Expect(g.Check("/a").Line).To(Equal(robots.Line{Number: 4, Text: "Disallow: /a"}))
		Expect(g.Check("/b")).To(Equal(robots.Verdict{Allowed: true}))
	})

	It("cites a line briefly and without control characters", func() {
		line := robots.Line{Number: 2, Text: "\x1b" + strings.Repeat("a", 999)}
		Expect(line.String()).To(Equal(`line 2: "\x1b` + strings.Repeat("a", 199) + `"`))
	})

	It("refuses, and says why, where trying every wildcard rule would take too long", func() {
		rules := strings.Repeat("Disallow: /*ba\nAllow: /*b*a\n", 5000)
		Expect(group(all + rules).Check("/" + strings.Repeat("a", 1000) + "b").Allowed).To(BeTrue())
		long := "/" + strings.Repeat("a", 8000) + "b"
		Expect(group(all + rules).Check(long)).To(And(HaveField("Allowed", false), HaveField("Line.String()", ContainSubstring("presumed to match"))))
		Expect(group(all + rules + "Disallow: /*b\n").Check(long).Allowed).To(BeFalse())
		Expect(group(all + rules + "Allow: /aaaaaaaa\n").Check(long).Allowed).To(BeTrue())
	})

	It("allows everything when nil", func() {
		var f *robots.File
		Expect(f.For("a").Check("/").Allowed).To(BeTrue())
		Expect(f.For("a").AIInput("/").Allowed).To(BeTrue())
		Expect(f.For("a").CrawlDelay()).To(BeZero())
	})

	It("serves many goroutines from its first use", func() {
		f := robots.Parse([]byte(all + "Disallow: /*a*b"))
		var wg sync.WaitGroup
		for range 8 {
			wg.Go(func() {
				defer GinkgoRecover()
				expectVerdicts(f.For("NodionBot").Check, "/ab", "/ba")
			})
		}
		wg.Wait()
	})
})
