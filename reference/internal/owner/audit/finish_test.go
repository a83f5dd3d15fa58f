package audit_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/reference/internal/fetch/robots"
	"github.com/nodionbot/conformance/reference/internal/owner/audit"
	"github.com/nodionbot/conformance/reference/internal/owner/audit/mend"
	"github.com/nodionbot/conformance/reference/internal/owner/audit/want"
	"github.com/nodionbot/conformance/reference/internal/owner/crawler"
)

const wordPress = "User-agent: *\nDisallow: /wp-admin/\nAllow: /wp-admin/ajax\n\n"

var _ = DescribeTable("the finished file", func(text, finished, withheld, remaining string) {
	r := auditFile(text, audit.Options{Fix: true})
	Expect(r.Changed).To(Equal(finished))
	if withheld == "" {
		Expect(r.Withheld).To(BeEmpty())
	} else {
		Expect(r.Withheld).To(ConsistOf(HaveField("Reason", HavePrefix(withheld))))
	}
	Expect(found(&audit.Report{Findings: r.Remaining})).To(Equal(remaining))
},
	Entry("repeats the private paths, with their exceptions", wordPress+"User-agent: Bingbot\nCrawl-delay: 5\n\nSitemap: https://a.test/s\n",
		wordPress+"User-agent: Bingbot\nCrawl-delay: 5\nDisallow: /wp-admin/\nAllow: /wp-admin/ajax\n\nSitemap: https://a.test/s\n", "", ""),
	Entry("leaves out an exception that would open a path", wordPress+"User-agent: CCBot\nDisallow: /*.php$\n",
		wordPress+"User-agent: CCBot\nDisallow: /*.php$\nDisallow: /wp-admin/\n", "", ""),
	Entry("ends no group that runs on", wordPress+"User-agent: Bingbot\nCrawl-delay: 5\n\nUser-agent: A\nDisallow: /\n", "", "", ""),
	Entry("keeps the private paths from a crawler whose key it mends", "User agent: GPTBot\nDisallow: /b\n\n"+star,
		"User-agent: GPTBot\nDisallow: /b\nDisallow: /account/\n\n"+star, "", ""),
	Entry("mends no key that closes a path to others today", wordPress+"User agent: GPTBot\nDisallow: /a\n", "", "it would open /a to OAI-SearchBot", ""),
	Entry("mends no name that would lift a ban", "User-agent: *\nDisallow: /\n\nUser-agent: Google-bot\nAllow: /\n", "", "it would open / to Googlebot, Applebot and ImagesiftBot", ""),
	Entry("makes the other mends all the same", "User-agent: GPT-Bot\nDisallow: /\n"+star+"User agent: CCBot\nDisallow: /a\n",
		"User-agent: GPTBot\nDisallow: /\n"+star+"User agent: CCBot\nDisallow: /a\n", "it would open /a", "error key-misspelt"),
	Entry("keeps a line that binds another crawler", "User-agent: Applebot Extended\nDisallow: /\n",
		"User-agent: Applebot Extended\nUser-agent: Applebot-Extended\nDisallow: /\n", "", "error name-misspelt, warning search-blocked"),
)

var _ = Describe("a change", func() {
	It("lists whose access it changes", func() {
		r := auditFile(star+"User-agent: PerplexityBot\nDisallow: /\n\nUser-agent: CCBot\nAllow: /\n", wanting("search=yes"))
		Expect(r.Changes).To(Equal([]audit.Change{
			{Tokens: []string{"PerplexityBot"}, Opened: []string{"/"}},
			{Tokens: []string{"CCBot"}, Closed: []string{"/account/"}},
		}))
		Expect(r.Remaining).To(BeEmpty())
	})

	It("keeps the ban that a removed line meant", func() {
		r := auditFile("User-agent: Applebot Extended\nDisallow: /\n", wanting("search=yes"))
		Expect(r.Changed).To(Equal("User-agent: Applebot-Extended\nDisallow: /\n\nUser-agent: Applebot\nAllow: /\n"))
	})

	It("is not made where a misspelt key would let it hit others", func() {
		r := auditFile(star+"User agent: GPTBot\nDisallow: /a\n", wanting("training=no"))
		Expect(r.Diff).To(BeEmpty())
		Expect(r.Findings).To(ContainElement(HaveField("Message", ContainSubstring("until line 3 is mended"))))
	})

	DescribeTable("turns a signal that contradicts the wish", func(wish, before, after string) {
		options := wanting(wish)
		right := cmp.Or(auditFile(star+after, options).Changed, star+after)
		Expect(right).To(ContainSubstring(after))
		Expect(found(auditFile(right, options))).NotTo(ContainSubstring("error"))
		r := auditFile(strings.Replace(right, after, before, 1), options)
		Expect(found(r)).To(HavePrefix("error want-unmet"))
		Expect(r.Changed).To(Equal(right))
	},
		Entry(nil, "training=no", "Content-Signal: search=yes,AI-Train = Yes, use=reference # a\n", "Content-Signal: search=yes,AI-Train = no, use=reference # a\n"),
		Entry(nil, "training=no", "Content-Usage: /a/ train-ai=y, ai-use=y\n", "Content-Usage: /a/ train-ai=n, ai-use=y\n"),
		Entry(nil, "search=yes", "Content-Signal: search=no\nContent-Signal: /a search=no\n", "Content-Signal: search=yes\nContent-Signal: /a search=no\n"),
	)

	It("keeps its exact bytes in JSON", func() {
		r := auditFile("User-agent: CCBot\nAllow: /\nUser-agent: *\nDisallow: /caf\xe9\n", audit.Options{})
		text, err := json.Marshal(r)
		Expect(err).NotTo(HaveOccurred())
		var decoded struct {
			Diff  string
			Exact []byte `json:"diff_base64"`
		}
		Expect(json.Unmarshal(text, &decoded)).To(Succeed())
		Expect(decoded.Diff).To(BeEmpty())
		Expect(string(decoded.Exact)).To(And(Equal(r.Diff), ContainSubstring("+Disallow: /caf\xe9")))
	})
})

var _ = Describe("the shared training token", func() {
	const token = "User-agent: __usage_ai-training\n"

	It("has a verdict of its own, which * does not give", func() {
		Expect(verdictOf(auditFile("User-agent: *\nDisallow: /", audit.Options{}), robots.TrainingToken)).To(And(HaveField("Allowed", true), HaveField("Group", "")))
		r := auditFile(star+token+"Disallow: /$", audit.Options{})
		Expect(verdictOf(r, robots.TrainingToken)).To(And(HaveField("Allowed", false), HaveField("Line.Number", 4)))
		Expect(r.Findings).To(BeEmpty())
	})

	It("is added for training=no, beside the named crawlers", func() {
		Expect(auditFile(star, wanting("training=no")).Changed).To(And(ContainSubstring(token), ContainSubstring("User-agent: GPTBot\n")))
		Expect(auditFile("User-agent: *\nDisallow: /\n", wanting("training=no")).Changed).To(HaveSuffix("\n\n" + token + "Disallow: /\n"))
		Expect(auditFile(star, wanting("training=yes")).Diff).To(BeEmpty())
	})

	It("is known by its near misses", func() {
		for name := range strings.FieldsSeq("__usage_ai_training _usage_ai-training usage-ai-training __usage_ai-traxning __usage_ai-train __usage_train-ai ai-training") {
			r := auditFile("User-agent: "+name+"\nDisallow: /\n", audit.Options{})
			Expect(found(r)).To(Equal("error name-misspelt"), name)
			Expect(r.Changed).To(Equal(token+"Disallow: /\n"), name)
		}
	})
})

// sloppyCase returns a file with every kind of slip, and the options to audit it with.
func sloppyCase(seed int, crawlers crawler.List) (string, audit.Options) {
	r := rand.New(rand.NewPCG(uint64(seed), 24))
	sloppy := func(right string, wrong ...string) string {
		if r.IntN(7) == 0 {
			return pick(r, wrong...)
		}
		return right
	}
	var lines []string
	for range 1 + r.IntN(4) {
		for range 1 + r.IntN(2)*r.IntN(3) {
			lines = append(lines, sloppy("User-agent: ", "User agent: ", "User-agnet: ", "User-agent ")+pick(r, "*", "*", "*", "*", "Other", "NodionBot", "GPTBot", "Googlebot",
				"Bingbot", "msnbot", "Google-bot", "GPT-Bot", "ChatGPT User", "Applebot Extended", "anthropic-ai", "GPTBot Other ClaudeBot", "__usage_ai_training"))
		}
		for range r.IntN(4) {
			rule := pick(r, sloppy("Disallow: ", "Dissallow: ", "Disallow "), "Disallow: ", sloppy("Allow: ", "Alow: ", "Allow "))
			path := sloppy(pick(r, "", "/", "/", "/$", "/admin/", "/admin/", "/admin/open", "/blog", "/*.pdf$", "/*open"), "/;", "/ // no", "/admin/ /blog")
			lines = append(lines, sloppy(rule+path, "Crawl-delay: 2", "", "Content-Signal: ai-input=no, ai-train=yes", "Content-Signl: /blog ai-input=yes"))
		}
	}
	options := audit.Options{Crawlers: crawlers, Fix: r.IntN(2) == 0}
	if r.IntN(2) == 0 {
		options.Want = want.Policy{}
		for _, purpose := range crawler.Purposes {
			options.Want[purpose] = pick(r, robots.Yes, robots.No, robots.Unstated)
		}
	}
	return strings.Join(lines, "\n") + "\n", options
}

// isPrivate reports whether "*" is kept from a path by a rule for a part of the site, which is longer than the Allow that opens it.
func isPrivate(file *robots.File, path string, opening robots.Verdict) bool {
	verdict := file.Named("*").Check(path)
	return !verdict.Allowed && verdict.Length > max(len("/$"), opening.Length)
}

var _ = It("opens no path to any crawler unless --want asks for it, and lists every change, for random files", func() {
	crawlers, err := crawler.Parse(`{"GPTBot": {}, "ClaudeBot": {}, "ChatGPT-User": {}, "Googlebot": {}, "Bingbot": {}, "Applebot": {}, "Applebot-Extended": {},
		"ImagesiftBot": {}, "__usage_ai-training": {}}`)
	Expect(err).NotTo(HaveOccurred())
	everyone := slices.Clone(crawlers)
	for _, token := range []string{"*", "Other", "msnbot", "anthropic-ai"} {
		everyone = append(everyone, crawler.Crawler{Token: token}, crawler.Crawler{Token: token, Traits: crawler.Traits{Tolerant: true}})
	}
	paths := append([]string{"/blog", "/blog/open", "/admin/open.pdf", "/admin/x/open", "/open"}, samplePaths...)
	diffs := 0
	for seed := range 1000 {
		text, options := sloppyCase(seed, crawlers)
		r := auditFile(text, options)
		if len(mend.Keys(text)) == 0 { // only a misspelt key may keep a wish from being met
			Expect(r.Findings).NotTo(ContainElement(HaveField("Message", HavePrefix("There is no diff"))), "seed %d", seed)
		}
		if r.Diff == "" {
			continue
		}
		diffs++
		before, after := mend.Read(text), mend.Read(r.Changed)
		for _, c := range everyone {
			fail := func(what, path string) {
				Fail(fmt.Sprintf("seed %d, want %q: %s %s for %s:\n%s\nbecame\n%s", seed, options.Want, what, path, c.Token, text, r.Changed))
			}
			listed := slices.ContainsFunc(r.Changes, func(change audit.Change) bool {
				return slices.Contains(change.Tokens, c.Token) || c.Purpose == "" && slices.Contains(change.Tokens, "*")
			})
			for _, path := range paths {
				now := c.Check(after.By(c), path)
				was, is := c.Check(before.By(c), path).Allowed, now.Allowed
				own, _ := c.Group(before.By(c))
				private := (isPrivate(before.Strict, path, now) || isPrivate(before.Tolerant, path, now)) && !own.Check(path).Allowed
				if !was && is && (options.Want[c.Purpose] != robots.Yes || private) {
					fail("opened", path)
				}
				if was != is && !listed {
					fail("did not list the change of", path)
				}
			}
		}
		again := auditFile(r.Changed, options)
		Expect(again.Passed).To(Equal(!strings.Contains(found(&audit.Report{Findings: r.Remaining}), "error")), "seed %d", seed)
	}
	Expect(diffs).To(BeNumerically(">", 500))
})
