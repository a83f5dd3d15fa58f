package render_test

import (
	"bytes"
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/reference/internal/audit"
	"github.com/nodionbot/conformance/reference/internal/audit/render"
	"github.com/nodionbot/conformance/reference/internal/audit/want"
	"github.com/nodionbot/conformance/reference/internal/testenv"
)

func TestRender(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "render")
}

const markup = "</title></pre><img/src=x><script>document.title=1</script>"

// hostileReport has markup, terminal commands and a long word wherever a site's text can stand.
func hostileReport() *audit.Report {
	hostile := markup + "\x1b[2J\u202e" + strings.Repeat("w", 150)
	file := "User-agent: CCBot\nAllow: /\nUser-agent: *\nContent-Signal: /" + hostile + " ai-input=no\nDisallow: /" + hostile
	log := `192.0.2.1 - - [t] "GET /a` + hostile + ` HTTP/1.1" 403 1 "-" "GPTBot"`
	policy, _ := want.ParsePolicy("training=yes,user=no")
	report, err := audit.File(context.Background(), hostile, strings.NewReader(file), "/"+hostile, audit.Options{Want: policy, AccessLog: strings.NewReader(log)})
	Expect(err).NotTo(HaveOccurred())
	report.Page = &audit.Page{URL: hostile, Detail: hostile}
	return report
}

var _ = Describe("a report", func() {
	It("commands no terminal", func() {
		var text strings.Builder
		Expect(render.Text(&text, hostileReport())).To(Succeed())
		Expect(text.String()).To(MatchRegexp(`GPTBot +OpenAI +training +forbidden +\* +line 5: Disallow: /</title>.*\\x1b\[2J\\u202e`))
		Expect(text.String()).To(HaveSuffix("Failed: 3 errors, 0 warnings, 1 note.\n"))
		Expect(strings.ContainsAny(text.String(), "\x1b\u202e")).To(BeFalse())
	})

	It("shows markup as text, and fits a wide and a narrow window", func(ctx SpecContext) {
		chromium := testenv.Program(GinkgoTB(), "chromium")
		var page bytes.Buffer
		Expect(render.HTML(&page, hostileReport())).To(Succeed())
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(page.Bytes()) }))
		defer server.Close()

		launcher, stop := chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:],
			chromedp.ExecPath(chromium), chromedp.NoSandbox, chromedp.WSURLReadTimeout(time.Minute),
			chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))...)
		defer stop()
		browser, closeBrowser := chromedp.NewContext(launcher)
		defer closeBrowser()
		for _, width := range []int64{1280, 360} {
			type view struct {
				Text                    string
				Rows, Foreign, Overflow int
			}
			Expect(chromedp.Do(browser, chromedp.EmulateViewport(width, 800), chromedp.Navigate(server.URL))).To(Succeed())
			seen, err := chromedp.Run(browser, chromedp.Evaluate[view](`({
				Text: document.body.innerText,
				Rows: document.querySelectorAll("#crawlers tbody tr").length,
				Foreign: document.querySelectorAll("script, img, link").length,
				Overflow: document.documentElement.scrollWidth - document.documentElement.clientWidth,
			})`))
			Expect(seen, err).To(And(HaveField("Rows", 16), HaveField("Foreign", 0), HaveField("Overflow", 0)), "at %d px", width)
			Expect(seen.Text).To(ContainSubstring("+Disallow: /" + markup + `\x1b[2J\u202e`))
		}
	}, SpecTimeout(3*time.Minute))
})
