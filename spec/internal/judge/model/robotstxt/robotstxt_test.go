package robotstxt_test

import (
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/spec/internal/judge/model/robotstxt"
)

func TestRobotsTxt(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "The model's robots.txt")
}

const forbids, allows, open = "forbids", "allows", "open"

func answer(reader robotstxt.Reader, file, path string) string {
	r := reader.Parse(file).Access(path)
	return map[[2]bool]string{{true, false}: forbids, {false, true}: allows, {true, true}: open}[[2]bool{r.MayForbid, r.MayAllow}]
}

const star = "User-agent: *\n"

var _ = DescribeTable("A file", func(file, path, byMust, byShould string) {
	Expect(answer(robotstxt.Reader{Token: "NodionBot"}, file, path)).To(Equal(byMust), "by the MUST rules")
	Expect(answer(robotstxt.Reader{Token: "NodionBot", Strict: true}, file, path)).To(Equal(byShould), "by all rules")
},
	Entry("with no rule", "", "/a", allows, allows),
	Entry("by a prefix", star+"Disallow: /a", "/ab?x", forbids, forbids),
	Entry("by the longer rule", star+"Allow: /a/b\nDisallow: /a", "/a/b", allows, allows),
	Entry("in a tie", star+"Allow: /a\nDisallow: /a", "/a", open, allows),
	Entry("in another letter case", star+"Disallow: /A", "/a", open, allows),
	Entry("by a wildcard that must go back", star+"Disallow: /*.php$", "/a.php/b.php", forbids, forbids),
	Entry("by an anchor", star+"Disallow: /a$", "/ab", allows, allows),
	Entry("by an anchor whose text overlaps the prefix", star+"Disallow: /ab*b$", "/ab", allows, allows),
	Entry("where a wildcard's length decides", star+"Allow: /a*****\nDisallow: /abc", "/abc", open, allows),
	Entry("by raw UTF-8", star+"Disallow: /ż", "/%c5%bc", forbids, forbids),
	Entry("by a needless escape", star+"Disallow: /~a", "/%7Ea", forbids, forbids),
	Entry("by an escaped slash", star+"Disallow: /a/b", "/a%2Fb", allows, allows),
	Entry("by an escaped slash in the query", star+"Disallow: /?a/b", "/?a%2Fb", open, open),
	Entry("by an escaped star", star+"Disallow: /a%2A", "/a*", open, forbids),
	Entry("by the named group alone", star+"Disallow: /\nUser-agent: nodionbot\nDisallow: /b", "/a", allows, allows),
	Entry("by a longer name", "User-agent: NodionBot-News\nDisallow: /", "/a", allows, allows),
	Entry("by a name with a version", "User-agent: NodionBot/1.0\nDisallow: /", "/a", open, forbids),
	Entry("by a name with a digit", "User-agent: NodionBot2\nDisallow: /", "/a", open, open),
	Entry("across other records", star+"\nSitemap: /s\nUser-agent: Other\rDISALLOW\t: /a # no", "/a", forbids, forbids),
	Entry("by a misspelt key", star+"Dissallow: /", "/a", open, open),
	Entry("by a rule above the first group", "Disallow: /\n"+star+"Disallow: /b", "/a", open, allows),
	Entry("after a byte order mark", "\uFEFF"+star+"Disallow: /", "/a", open, forbids),
	Entry("by its 512,000th byte", star+strings.Repeat("#", 512_000-len(star)-13)+"\nDisallow: /\n#", "/a", forbids, forbids),
	Entry("by a later line", star+strings.Repeat("#", 512_000)+"\nDisallow: /", "/a", open, open),
)

var _ = DescribeTable("A crawler with ways of its own", func(reader robotstxt.Reader, file, expected string) {
	reader.Token = "Bot"
	Expect(answer(reader, file, "/a")).To(Equal(expected))
},
	Entry("ignores *", robotstxt.Reader{IgnoresStar: true}, star+"Disallow: /", allows),
	Entry("falls back on another group", robotstxt.Reader{Fallback: "Other"}, star+"Allow: /\nUser-agent: other\nDisallow: /", forbids),
	Entry("may obey * beside its own group", robotstxt.Reader{MayAddStar: true}, star+"Disallow: /\nUser-agent: Bot\nAllow: /a", open),
)

var _ = It("names the line that decides, and the rule that it takes to read it", func() {
	r := robotstxt.Reader{Token: "Bot"}.Parse(star + "\r\nDisallow: /*b").Access("/ab")
	Expect(r.Why).To(Equal("line 3: Disallow: /*b"))
	Expect(r.Rules).To(HaveExactElements("match.wildcards"))
})

var _ = DescribeTable("A mention of a key", func(file string, found bool) {
	Expect(robotstxt.Reader{Token: "Bot"}.Parse(file).Mentions("content-signal")).To(Equal(found))
},
	Entry("as the whole file, in capitals", "CONTENT-SIGNAL", true),
	Entry("in a comment, among other hyphens", star+"# -Content-Signal- a-b", true),
	Entry("cut off at either end", "t-signal content-sig", false),
)

func FuzzAccess(f *testing.F) {
	f.Add(star+"Disallow: /*%2a$\nAllow: /ż", "/%C5%BC?%")
	f.Fuzz(func(t *testing.T, file, path string) {
		must := robotstxt.Reader{Token: "Bot"}.Parse(file).Access(path)
		all := robotstxt.Reader{Token: "Bot", Strict: true}.Parse(file).Access(path)
		if !all.MayAllow && !all.MayForbid || !must.MayAllow && !must.MayForbid {
			t.Fatal("no answer is right")
		}
	})
}
