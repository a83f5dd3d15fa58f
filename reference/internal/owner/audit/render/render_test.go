package render_test

import (
	"bytes"
	"context"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/reference/internal/owner/audit"
	"github.com/nodionbot/conformance/reference/internal/owner/audit/render"
	"github.com/nodionbot/conformance/reference/internal/owner/audit/want"
	"github.com/nodionbot/conformance/reference/internal/owner/crawler"
	"github.com/nodionbot/conformance/reference/internal/testing/testenv"
)

func TestRender(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "render")
}

const markup = "</title></pre><img/src=x><script>document.title=1</script>"

func auditOf(text string, options audit.Options) *audit.Report {
	GinkgoHelper()
	report, err := audit.File(context.Background(), "robots.txt", strings.NewReader(text), "/", options)
	Expect(err).NotTo(HaveOccurred())
	return report
}

// hostileReport has markup, terminal commands and a long word wherever a site's text can stand.
func hostileReport() *audit.Report {
	hostile := markup + "\x1b[2J\u202e" + strings.Repeat("w", 150)
	file := "User-agent: CCBot\nAllow: /\nUser-agent: *\nContent-Signal: /" + hostile + " ai-input=no\nDisallow: /" + hostile
	log := `192.0.2.1 - - [t] "GET /a` + hostile + ` HTTP/1.1" 403 1 "-" "GPTBot"`
	policy, _ := want.ParsePolicy("training=yes,user=no")
	report, err := audit.File(context.Background(), hostile, strings.NewReader(file), "/"+hostile, audit.Options{Want: policy, AccessLog: strings.NewReader(log)})
	Expect(err).NotTo(HaveOccurred())
	report.Crawlers = append(report.Crawlers, audit.Verdict{Crawler: crawler.Crawler{Token: hostile, Vendor: hostile, Purpose: crawler.User, Note: hostile, Source: "javascript:1"}})
	report.Page = &audit.Page{URL: hostile, Detail: hostile}
	return report
}

var _ = Describe("a report", func() {
	It("commands no terminal", func() {
		var text strings.Builder
		Expect(render.Text(&text, hostileReport(), render.TextOptions{Change: true})).To(Succeed())
		Expect(text.String()).To(MatchRegexp(`GPTBot +OpenAI +training +forbidden +\* +line 5: Disallow: /</title>.*\\x1b\[2J\\u202e`))
		Expect(text.String()).To(HaveSuffix("Failed: 3 errors, 1 warning, 1 note.\n"))
		Expect(strings.ContainsAny(text.String(), "\x1b\u202e")).To(BeFalse())
	})

	It("names every crawler, but gives rows to the major ones unless asked", func() {
		report := auditOf("User-agent: Timpibot\nDisallow: /", audit.Options{})
		var short, long strings.Builder
		Expect(render.Text(&short, report, render.TextOptions{})).To(Succeed())
		Expect(render.Text(&long, report, render.TextOptions{AllRows: true})).To(Succeed())
		for _, c := range crawler.BuiltIn() {
			Expect(short.String()).To(ContainSubstring(c.Token))
			Expect(long.String()).To(MatchRegexp(`(?m)^  %s +%s +%s`, c.Token, c.Vendor, c.Purpose))
		}
		Expect(short.String()).To(MatchRegexp(`(?m)^  training +forbidden +Timpibot$`))
		Expect(strings.Count(short.String(), "\n")).To(BeNumerically("<", 60))
	})
})

var _ = Describe("a page, in Chromium", Ordered, ContinueOnFailure, func() {
	var browser context.Context
	BeforeAll(func() {
		launcher, stop := chromedp.NewExecAllocator(context.Background(), append(chromedp.DefaultExecAllocatorOptions[:],
			chromedp.ExecPath(testenv.Program(GinkgoTB(), "chromium")), chromedp.NoSandbox, chromedp.WSURLReadTimeout(time.Minute),
			chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))...)
		DeferCleanup(stop)
		var closeBrowser context.CancelFunc
		browser, closeBrowser = chromedp.NewContext(launcher)
		DeferCleanup(closeBrowser)
		browser, closeBrowser = context.WithTimeout(browser, 5*time.Minute)
		DeferCleanup(closeBrowser)
	})
	open := func(report *audit.Report, width int64) {
		GinkgoHelper()
		var page bytes.Buffer
		Expect(render.HTML(&page, report)).To(Succeed())
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(page.Bytes()) }))
		DeferCleanup(server.Close)
		Expect(chromedp.Do(browser, chromedp.EmulateViewport(width, 800), chromedp.Navigate(server.URL))).To(Succeed())
	}
	ask := func(script string) string {
		GinkgoHelper()
		answer, err := chromedp.Run(browser, chromedp.Evaluate[string]("String("+script+")"))
		Expect(err).NotTo(HaveOccurred())
		return answer
	}

	It("shows markup as text, and fits a wide and a narrow window", func() {
		for _, width := range []int64{1280, 360} {
			report := hostileReport()
			open(report, width)
			Expect(ask(`document.querySelectorAll("#crawlers tbody tr").length`)).To(Equal(strconv.Itoa(len(report.Crawlers))))
			Expect(ask(`document.querySelectorAll("script, img, link, [href^=javascript]").length`)).To(Equal("0"))
			Expect(ask(`document.documentElement.scrollWidth - document.documentElement.clientWidth`)).To(Equal("0"), "at %d px", width)
			Expect(ask(`document.body.innerText`)).To(And(ContainSubstring("+Disallow: /"+markup+`\x1b[2J\u202e`), ContainSubstring("a copy would differ")))
		}
	})

	It("begins with who may come in, tells of --want, and shows what was ignored", func() {
		open(auditOf("User-agent: PerplexityBot\nDisallow: /", audit.Options{Ignore: []string{"search-blocked"}}), 1280)
		Expect(ask(`document.querySelector("h2").innerText`)).To(HavePrefix("Who may come in"))
		Expect(ask(`document.querySelector(".sides .failed ul").innerText`)).To(Equal("PerplexityBot"))
		Expect(ask(`document.body.innerText`)).To(ContainSubstring("--want search=yes"))
		Expect(ask(`document.querySelector("#ignored + ol").innerText`)).To(ContainSubstring("Search is closed to PerplexityBot."))
	})

	It("leads from a name to its line, and says what the finished file changes and leaves", func() {
		open(auditOf("User-agent: GPT-Bot\nDisallow: /\nUser-agent: *\nAllow: /$\nUser agent: CCBot\nDisallow: /a\n", audit.Options{}), 1280)
		ask(`[...document.querySelectorAll(".sides a")].find(a => a.innerText == "ClaudeBot").click()`)
		Expect(ask(`document.querySelector(":target").innerText`)).To(And(ContainSubstring("ClaudeBot"), ContainSubstring("line 4: Allow: /$")))
		Expect(ask(`document.querySelector("#changes").innerText`)).To(MatchRegexp(`GPTBot\s+Closes paths such as /`))
		Expect(ask(`document.querySelector("#withheld + section").innerText`)).To(ContainSubstring("it would open /a to"))
		Expect(ask(`document.querySelector("#remaining + ol").innerText`)).To(ContainSubstring("key-misspelt"))
	})

	DescribeTable("gives a file and a diff, to copy or to save", func(before string) {
		policy, _ := want.ParsePolicy("training=no")
		report := auditOf(before, audit.Options{Want: policy})
		open(report, 1280)
		copied := func(id string) string {
			return ask(`(getSelection().selectAllChildren(document.getElementById("` + id + `")), getSelection())`)
		}
		folder := GinkgoT().TempDir()
		Expect(chromedp.Call(browser, cdpbrowser.SetDownloadBehavior, cdpbrowser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: folder})).Error().NotTo(HaveOccurred())
		saved := func(id, name string) string {
			ask(`document.getElementById("` + id + `").click()`)
			var text []byte
			Eventually(func() []byte { text, _ = os.ReadFile(filepath.Join(folder, name)); return text }, time.Minute).ShouldNot(BeEmpty())
			return string(text)
		}
		Expect(saved("save-file", "robots.txt")).To(Equal(report.Changed))
		Expect(strings.TrimSpace(copied("changed"))).To(Equal(strings.TrimSpace(report.Changed)))
		for _, diff := range []string{saved("save-diff", "robots.diff"), copied("diff")} {
			file := filepath.Join(GinkgoT().TempDir(), "robots.txt")
			Expect(os.WriteFile(file, []byte(before), 0o600)).To(Succeed())
			patch := exec.Command(testenv.Program(GinkgoTB(), "patch"), "--batch", "--fuzz=0", file)
			patch.Stdin = strings.NewReader(diff)
			output, err := patch.CombinedOutput()
			Expect(err).NotTo(HaveOccurred(), "%s\n%q", output, diff)
			Expect(os.ReadFile(file)).To(BeEquivalentTo(report.Changed))
		}
	},
		Entry("with LF", "\nUser-agent: *\n\tDisallow: /a&lt;b \n\n"),
		Entry("with a BOM and CRLF", "\uFEFFUser-agent: *\r\nDisallow: /ż\r\n"),
		Entry("with no last line end", "User-agent: *\r\nDisallow: /a"),
	)
})
