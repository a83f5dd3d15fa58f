package cli

import (
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/fakeweb"
	"github.com/nodionbot/conformance/reference/internal/fetch"
	"github.com/nodionbot/conformance/reference/internal/testing/webtest"
)

var _ = Describe("fetch", func() {
	const page = "https://site.test/page"
	var (
		web     webtest.Web
		command []string
	)
	BeforeEach(func() {
		web = webtest.Start(fakeweb.Options{})
		web.Script("https://site.test/robots.txt", fakeweb.Text("User-agent: *\nDisallow: /private"))
		web.Script(page, fakeweb.HTML("<p>Some words"))

		caFile := saveAs("ca.pem", "\ufeff"+strings.ReplaceAll(string(web.CAPEM()), "\n", "\r\n")) // as Windows saves it
		command = []string{"fetch", "--proxy", web.URL(), "--ca-file", caFile}
	})
	with := func(args ...string) []string { return slices.Concat(command, args) }

	It("prints the text alone on standard output, and says where it goes on", func() {
		Expect(nodionbot(with(page)...)).To(Equal(ending{exitOK, "Some words\n", page + ": delivered (status 200)\n"}))
		Expect(nodionbot(with("--offset", "5", "--max-chars", "2", page)...)).To(And(
			HaveField("Stdout", "wo\n"), HaveField("Stderr", ContainSubstring("--offset 7"))))
	})

	It("exits 1 after a refusal, and still prints the other pages", func() {
		Expect(nodionbot(with("https://site.test/private", page)...)).To(And(
			HaveField("Code", exitNo),
			HaveField("Stdout", "Some words\n"),
			HaveField("Stderr", And(ContainSubstring("refused (robots_disallow, rule match.longest)"), ContainSubstring("Disallow: /private"))),
		))
	})

	It("prints one JSON result a line, in order, for more URLs than a batch takes", func() {
		end := nodionbot(with(append(slices.Repeat([]string{"nonsense"}, fetch.MaxBatch), "--json", page)...)...)
		lines := slices.Collect(strings.Lines(end.Stdout))
		Expect(lines).To(HaveLen(fetch.MaxBatch + 1))
		Expect(lines[0]).To(ContainSubstring(`"reason":"invalid_url"`))
		Expect(lines[fetch.MaxBatch]).To(MatchRegexp(`^{"outcome":"delivered","url":"` + page + `","status":200,"text":"Some words","truncated":false,` +
			`"media_type":"text/html","total_chars":10,"content":"all","fetched_at":"2[^"]+Z","sha256":"[0-9a-f]{64}"}\n$`))
	})

	It("keeps to the call's domains, and logs its id", func() {
		refused := endWith(exitNo, "domain_not_allowed")
		Expect(nodionbot(with("--allowed-domains", "a.test, b.test", page)...)).To(refused)
		Expect(nodionbot(with("--blocked-domains", "site.test", "--blocked-domains", "a.test", page)...)).To(refused)
		Expect(nodionbot(with("--allowed-domains", "", page)...)).To(endWith(exitError, "is empty"))
		Expect(nodionbot(with("--blocked-domains", "", page)...)).To(endWith(exitError, "is empty"))
		Expect(web.Requests()).To(BeEmpty())
		Expect(nodionbot(with("--allowed-domains", "a.test,site.test", "--request-id", "r-1", page)...).Code).To(Equal(exitOK))
		Expect(nodionbot("log", "--request-id", "r-1").Stdout).To(ContainSubstring(page))
	})

	It("lets neither a page nor a URL command the terminal", func() {
		web.Script(page, fakeweb.Text("Some plain words, then\x1b[2J\u009b2J\u202e"))
		for _, args := range [][]string{with(page, "\x1b[2J"), with("--json", page)} {
			end := nodionbot(args...)
			Expect(end.Stdout).To(ContainSubstring("[2J"))
			Expect(end.Stdout + end.Stderr).NotTo(MatchRegexp("[\x1b\u009b\u202e]"))
		}
	})

	It("exits 130 at once on interrupt", func() {
		hold := web.Hold(page, fakeweb.Response{})
		fetching := start(with("--timeout", "1h", page)...)
		Eventually(hold.Arrived()).Should(BeClosed())
		fetching.interrupt()
		Expect(fetching.wait()).To(Equal(ending{Code: exitInterrupted}))
	})

	It("reaches loopback, with no proxy, only when allowed to", func() {
		site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "local") }))
		defer site.Close()
		Expect(nodionbot("fetch", site.URL)).To(And(HaveField("Code", exitNo), HaveField("Stderr", ContainSubstring("--allow-private"))))
		Expect(nodionbot("fetch", "--allow-private", site.URL)).To(And(HaveField("Code", exitOK), HaveField("Stdout", "local\n")))
	})
})

var _ = Describe("--policy", func() {
	const page = "http://site.test/page"
	var web webtest.Web
	BeforeEach(func() { web = webtest.Start(fakeweb.Options{}) })

	It("fetches as that bot, warns where it is lax, and keeps its Crawl-delay from one run to the next", func() {
		web.Script("http://site.test/robots.txt", fakeweb.Text("User-agent: AcmeBot\nCrawl-delay: 86400"))
		web.Script(page, fakeweb.Text("words"))
		file := saveAs("bot.yaml", "version: 1\ntoken: AcmeBot\nuser_agent: AcmeBot/2.0\ncontact: bots@acme.example\nrobots: {cache: 2d}\ncrawl_delay: {max: 1h}\n")
		command := []string{"fetch", "--proxy", web.URL(), "--policy", file, page}

		Expect(nodionbot(command...)).To(And(HaveField("Stdout", "words\n"), HaveField("Stderr", ContainSubstring("bot.yaml:5"))))
		Expect(nodionbot(command...)).To(And(HaveField("Code", 1), HaveField("Stderr", MatchRegexp(`too_soon.*\n.*1h0m0s apart`))))
		Expect(web.Requests()).To(And(HaveLen(2), HaveEach(HaveField("Header", HaveKeyWithValue("User-Agent", []string{"AcmeBot/2.0"})))))
	})

	DescribeTable("needs an identity of its own, and --max-site-rate a usable rate, on",
		func(command ...string) {
			command = append(command, "--proxy", web.URL())
			file := saveAs("bot.yaml", "version: 1\nextends: nodionbot\ntoken: AcmeBot\n")
			Expect(nodionbot(append(command, "--policy", file)...)).To(And(
				HaveField("Code", 2), HaveField("Stderr", ContainSubstring("needs its own user_agent"))))
			Expect(nodionbot(append(command, "--max-site-rate", "-1")...)).To(And(
				HaveField("Code", 2), HaveField("Stderr", ContainSubstring("--max-site-rate: "))))
		},
		Entry("fetch", "fetch", page), Entry("serve", "serve", "--listen", "127.0.0.1:0"), Entry("mcp", "mcp"),
	)
})
