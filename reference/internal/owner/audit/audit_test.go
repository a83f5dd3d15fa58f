package audit_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/reference/internal/fetch/robots"
	"github.com/nodionbot/conformance/reference/internal/owner/audit"
	"github.com/nodionbot/conformance/reference/internal/owner/crawler"
)

func TestAudit(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "audit")
}

const star = "User-agent: *\nDisallow: /account/\n"

func auditFile(text string, options audit.Options) *audit.Report {
	GinkgoHelper()
	report, err := audit.File(context.Background(), "robots.txt", strings.NewReader(text), "/", options)
	Expect(err).NotTo(HaveOccurred())
	return report
}

// found lists the findings as "level id", divided by commas.
func found(r *audit.Report) string {
	var all []string
	for _, f := range r.Findings {
		Expect(f.Advice).NotTo(BeEmpty(), f.ID)
		all = append(all, string(f.Level)+" "+f.ID)
	}
	return strings.Join(all, ", ")
}

func verdictOf(r *audit.Report, token string) audit.Verdict {
	GinkgoHelper()
	var v audit.Verdict
	Expect(r.Crawlers).To(ContainElement(HaveField("Token", token), &v))
	return v
}

var _ = DescribeTable("a file's findings", func(text, want string) {
	report := auditFile(text, audit.Options{})
	Expect(found(report)).To(Equal(want))
	Expect(report.Passed).To(Equal(!strings.Contains(want, "error")))
	Expect(auditFile(text, audit.Options{Strict: true}).Passed).To(Equal(want == "" || strings.HasPrefix(want, "note")))
},
	Entry("an empty one", "", ""),
	Entry("a sound one", "User-agent: OAI-SearchBot\nUser-agent: Claude-User\nAllow: /\nDisallow: /account/\n\nUser-agent: GPTBot\nDisallow: /\n\n"+star+"Sitemap: https://a.test/s.xml", ""),
	Entry("a group that forgets a private path", "User-agent: OAI-SearchBot\nAllow: /\n"+star, "error not-inherited"),
	Entry("or a private pattern", "User-agent: CCBot\nDisallow:\nUser-agent: *\nDisallow: *.pdf$", "error not-inherited"),
	Entry("a group that opens it on purpose", "User-agent: OAI-SearchBot\nAllow: /account/\n"+star, ""),
	Entry("a group that closes more", "User-agent: OAI-SearchBot\nDisallow: /acc\n"+star, ""),
	Entry("HTML", "\uFEFF\n<!DOCTYPE html>\n<p>Not found", "error robots-html"),
	Entry("HTML whose script has our keys", "<script>\nreport({\n  userAgent: navigator.userAgent,\n  allow: true\n})", "error robots-html"),
	Entry("rules in HTML", "<pre>\n"+star, "note line-ignored"),
	Entry("an error message", "Not Found", "warning robots-format, note line-ignored"),
	Entry("a delay that ends no group", "User-agent: CCBot\nCrawl-delay: 4\n\nUser-agent: GPTBot\nDisallow: /", "warning group-runs-on"),
	Entry("and its cure", "User-agent: CCBot\nCrawl-delay: 4\nDisallow:\n\nUser-agent: GPTBot\nDisallow: /", ""),
	Entry("a ban below a CDN's lines", "User-agent: *\nAllow: /\n\nUser-agent: *\nDisallow: /", "warning ban-lost"),
	Entry("and its cure", "User-agent: *\nAllow: /\n\nUser-agent: *\nDisallow: /*", "warning search-blocked, warning user-may-ignore"),
	Entry("a search crawler among the trainers", "User-agent: GPTBot\nUser-agent: PerplexityBot\nDisallow: /", "warning search-blocked"),
	Entry("a closed site", "User-agent: *\nDisallow: /", "warning search-blocked, warning user-may-ignore"),
	Entry("a ban on a user's fetcher", "User-agent: ChatGPT-User\nDisallow: /", "warning user-may-ignore"),
	Entry("too big", star+strings.Repeat("#", robots.MaxBytes), "error robots-too-big"),
	Entry("UTF-16", "\xff\xfe#\x00", "warning robots-format"),
	Entry("UTF-16 with a ban", "\xff\xfe"+strings.Join(strings.Split(star, ""), "\x00")+"\x00", "error robots-format"),
	Entry("a rule above the groups", "Disallow: /a\n"+star, "warning line-ignored"),
	Entry("a rule with no slash", star+"Disallow: admin", "warning line-ignored"),
	Entry("two names on a line", "User-agent: GPTBot, CCBot\nDisallow: /", "error name-misspelt"),
	Entry("two unknown ones", "User-agent: A, B\nDisallow: /", "warning line-ignored"),
	Entry("a licence", "License: https://a.test/rsl.xml\n"+star, ""),
	Entry("a licence without a host", "License: /rsl.xml\n"+star, "warning line-ignored"),
	Entry("an unknown key", star+"Host: a.test", "note line-ignored"),
	Entry("a signal above the groups", "Content-Signal: ai-input=no\n"+star, "warning signal-ignored"),
	Entry("a misspelt signal", star+"Content-Signal: aiinput=no", "warning signal-ignored"),
	Entry("Content-Usage", star+"Content-Usage: train-ai=n", "warning signal-ignored"),
	Entry("a hidden signal", "User-agent: *\nContent-Signal: ai-input=no\nAllow: /\nUser-agent: NodionBot\nAllow: /", "warning signal-hidden"),
)

var _ = Describe("a file's report", func() {
	It("gives each crawler its group and its line", func() {
		r := auditFile("User-agent: Googlebot\nDisallow: /\n\nUser-agent: *\nContent-Signal: ai-input=no, search=yes\nAllow: /", audit.Options{})
		Expect(r.Crawlers).To(HaveLen(len(crawler.BuiltIn())))
		Expect(verdictOf(r, "Applebot")).To(And(HaveField("Allowed", false), HaveField("Group", "Googlebot"), HaveField("Line.Number", 2)))
		Expect(verdictOf(r, "Google-Extended")).To(And(HaveField("Allowed", true), HaveField("Group", "*"), HaveField("Line.Text", "Allow: /")))
		Expect(verdictOf(r, "NodionBot")).To(And(HaveField("Allowed", false), HaveField("Line.Number", 5)))
		Expect(r.Signals).To(ConsistOf(And(HaveField("AIInput", "no"), HaveField("Search", "yes"), HaveField("Binds", true))))
	})

	It("shows Content-Usage among the signals", func() {
		r := auditFile(star+"Content-Usage: /a/ ai-use=n, search=y", audit.Options{})
		Expect(r.Signals).To(ConsistOf(And(HaveField("Usage", true), HaveField("Path", "/a/"), HaveField("AIInput", "no"), HaveField("Search", "yes"), HaveField("Binds", false))))
		Expect(r.Findings).To(ConsistOf(HaveField("Message", ContainSubstring("add Content-Signal: ai-input=no"))))
	})

	It("leaves out what the owner means", func() {
		r := auditFile("User-agent: PerplexityBot\nDisallow: /", audit.Options{Ignore: []string{"search-blocked"}})
		Expect(r.Findings).To(BeEmpty())
		Expect(r.Ignored).To(ConsistOf(HaveField("Message", "Search is closed to PerplexityBot.")))
		Expect(r.Passed).To(BeTrue())
	})

	It("lists every path that leaks, in a file of any size", func() {
		var rules strings.Builder
		for i := range 12_000 {
			fmt.Fprintf(&rules, "Disallow: /%d/\n", i)
		}
		leaking := func(repeated string) []audit.Line {
			return auditFile("User-agent: GPTBot\nAllow: /\n"+repeated+"User-agent: *\n"+rules.String()+"Disallow: /last/", audit.Options{}).Findings[0].Lines
		}
		Expect(leaking("")).To(HaveLen(12_001))
		Expect(leaking(rules.String())).To(ConsistOf(HaveField("Text", "Disallow: /last/")))
	})

	DescribeTable("passes a wish only if the table agrees", func(text, path, wish string, passed bool) {
		r, err := audit.File(context.Background(), "robots.txt", strings.NewReader(text), path, wanting(wish))
		Expect(err).NotTo(HaveOccurred())
		Expect(r.Passed).To(Equal(passed))
		Expect(verdictOf(r, "Googlebot").Allowed).To(Equal(passed))
		Expect(r.Diff).To(BeEmpty())
	},
		Entry("not for a list without the page", "User-agent: *\nAllow: /ads.txt\nDisallow: /", "/", "search=yes", false),
		Entry("for a list with it", "User-agent: *\nAllow: /blog/\nDisallow: /", "/blog/", "search=yes", true),
		Entry("not for a private page", star, "/account/", "search=yes", false),
	)
})

var _ = Describe("an access log", func() {
	line := func(addr, path, status, agent string) string {
		return addr + ` - - [10/Oct/2026:13:55:36 +0000] "GET ` + path + ` HTTP/1.1" ` + status + " 1" + agent + "\n"
	}
	withLog := func(lines ...string) *audit.Report {
		return auditFile(star+"User-agent: GPTBot\nDisallow: /", audit.Options{AccessLog: strings.NewReader(strings.Join(lines, ""))})
	}

	It("shows who was blocked though allowed, and who came though forbidden", func() {
		const gpt, claude = ` "-" "Mozilla/5.0 (compatible; GPTBot/1.2)"`, ` "-" "Claude-SearchBot/1.0"`
		r := withLog(
			line("192.0.2.1", "/robots.txt", "200", gpt), line("192.0.2.1", "/a", "403", gpt),
			line("192.0.2.2", "/a", "403", claude), line("192.0.2.2", "/b", "429", claude), line("192.0.2.2", "/c", "404", claude),
			line("192.0.2.3", "/account/", "403", ` "http://gptbot.test/" "Firefox"`), "cut sho",
		)
		Expect(found(r)).To(Equal("error log-blocked, warning log-forbidden, warning log-incomplete"))
		Expect(r.Log.Visitors).To(Equal([]audit.Visitor{
			{Token: "GPTBot", Requests: 2, Forbidden: audit.Tally{Count: 1, Path: "/a", Status: 403, Line: 2}},
			{Token: "Claude-SearchBot", Requests: 3, Blocked: audit.Tally{Count: 2, Path: "/b", Status: 429, Line: 4}},
		}))
	})

	It("does not fail for stray requests, or for a scanner under a crawler's name", func() {
		const google = ` "-" "Googlebot/2.1"`
		refused := func(paths ...string) (log string) {
			for _, path := range paths {
				log += line("192.0.2.9", path, "403", google)
			}
			return log
		}
		served := line("192.0.2.1", "/", "200", google)
		Expect(found(withLog(refused("/.env")))).To(Equal("note log-blocked"))
		Expect(found(withLog(refused("/.git/config", "/wp-login.php?a", "/db.sql", "/api/.env.local", "/admin/")))).To(Equal("note log-blocked"))
		Expect(found(withLog(refused("/", "/.env")))).To(Equal("warning log-blocked"))
		Expect(found(withLog(refused("/a", "/b"), strings.Repeat(served, 19)))).To(Equal("warning log-blocked"))
		Expect(found(withLog(refused("/a", "/b"), strings.Repeat(served, 18)))).To(Equal("error log-blocked"))
		Expect(withLog(refused("/admin-tips", "/.well-known/a", "/.env")).Findings).To(ConsistOf(
			And(HaveField("Level", audit.Error), HaveField("Message", ContainSubstring("for /.well-known/a ")))))
	})

	It("is read for one host", func() {
		log := "www.a.test:443 " + line("192.0.2.1", "/", "200", ` "-" "CCBot"`) + "b.test:443 " + line("192.0.2.1", "/account/", "200", ` "-" "CCBot"`)
		of := func(host string) string {
			return found(auditFile(star, audit.Options{Host: host, AccessLog: strings.NewReader(log)}))
		}
		Expect(of("a.test")).To(BeEmpty())
		Expect(of("b.test")).To(Equal("warning log-forbidden"))
		Expect(of("c.test")).To(Equal("warning log-incomplete"))
		Expect(of("")).To(Equal("warning log-forbidden, warning log-incomplete"))
	})

	It("holds the readers of robots.txt to * where it has no user agents", func() {
		r := withLog(line("192.0.2.1", "/robots.txt", "200", ""), line("192.0.2.1", "/account/", "200", ""), line("192.0.2.2", "/account/", "200", ""))
		Expect(found(r)).To(Equal("warning log-forbidden, note log-incomplete"))
		Expect(r.Log.Visitors).To(ConsistOf(HaveField("Forbidden.Count", 1)))
	})
})
