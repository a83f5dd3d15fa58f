package main_test

import (
	"context"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"
	"time"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"

	"github.com/nodionbot/conformance/spec/protocol"
)

var _ = Describe("the HTML pages in Chromium", Ordered, func() {
	const markup = `</title></pre><img src=//x.test onerror=alert(1)><script>alert(1)</script>`
	var browser context.Context
	var pages map[string]string
	requests := make(chan string, 100)

	BeforeAll(func() {
		chromium := need("chromium")
		good, bad, report := tempPath("good.json"), tempPath("bad.json"), tempPath("report.html")
		gate("--json", good)
		// The first two cases pass, and the next two fail with markup and an endless word.
		reply := fmt.Sprintf(`{"outcome": "refused", "detail": %q}`, markup+strings.Repeat("w", 300))
		target := flawedTarget(declares(markup, protocol.CapBlocklist), afterFetches(2, says(reply)))
		Expect(gate("--target", target, "--jobs", "1", "--json", bad, "--html", report)).To(gexec.Exit(1))
		pages = map[string]string{"report": report, "matrix": tempFile("matrix.html", stdout(conformance("compare", "--format", "html", good, bad)))}

		patience, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
		DeferCleanup(cancel)
		launcher, stop := chromedp.NewExecAllocator(patience, append(chromedp.DefaultExecAllocatorOptions[:],
			chromedp.ExecPath(chromium), chromedp.NoSandbox, chromedp.WSURLReadTimeout(time.Minute),
			chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND"))...)
		DeferCleanup(stop)
		browser, cancel = chromedp.NewContext(launcher, chromedp.WithListener(func(event any) {
			if sent, ok := event.(*network.EventRequestWillBeSent); ok {
				requests <- sent.Request.URL
			}
		}))
		DeferCleanup(cancel)
	})

	do := func(steps ...chromedp.Action[chromedp.Void]) {
		GinkgoHelper()
		Expect(chromedp.Do(browser, steps...)).To(Succeed())
	}
	open := func(page string, width int64) {
		GinkgoHelper()
		address := url.URL{Scheme: "file", Path: filepath.ToSlash(pages[page])}
		do(chromedp.EmulateViewport(width, 800), chromedp.Navigate(address.String()))
		Eventually(requests).Should(Receive(Equal(address.String())))
	}
	eval := func(expression string) (any, error) { return chromedp.Run(browser, chromedp.Evaluate[any](expression)) }
	click := func(selector string) {
		GinkgoHelper()
		do(chromedp.Click(chromedp.CSS(selector)))
	}
	visible := func() (any, error) {
		return eval(`[...document.querySelectorAll("details")].filter(d => d.checkVisibility()).map(d => d.id.slice("case-gate-".length))`)
	}

	DescribeTable("keeps markup as text, fits the window and asks for nothing",
		func(page string, width, scripts int) {
			open(page, int64(width))
			Expect(eval(`document.querySelectorAll("details").forEach(d => d.open = true), document.body.innerText`)).To(ContainSubstring(markup))
			Expect(eval(`document.querySelectorAll("script, img").length`)).To(BeEquivalentTo(scripts))
			Expect(eval(`[document.documentElement, ...document.querySelectorAll(".card:not(.scroll)")].filter(e => e.scrollWidth > e.clientWidth).length`)).To(BeZero())
			Expect(requests).NotTo(Receive())
		},
		EntryDescription("%[1]s at %[2]d px"),
		Entry(nil, "report", 1280, 1), Entry(nil, "report", 320, 1), Entry(nil, "matrix", 1280, 0), Entry(nil, "matrix", 320, 0),
	)

	It("shows the first column of the matrix whole on a phone", func() {
		open("matrix", 360)
		Expect(eval(`document.querySelector("tfoot td").getBoundingClientRect().right`)).To(BeNumerically("<=", 360))
	})

	It("lists the failures first, and draws each timeline", func() {
		open("report", 1280)
		Expect(visible()).To(HaveExactElements("blocked", "soft", "later", "open-a", "open-b"))
		Expect(eval(`document.querySelector("details[open]").innerText`)).To(ContainSubstring(markup + "www"))
		Expect(eval(`[...document.querySelectorAll("#case-gate-open-a .timeline li")].map(li => li.className)`)).
			To(HaveExactElements("call", "request", "request", "reply"))
	})

	It("filters by status, words, rule and fault", func() {
		open("report", 1280)
		click(`[name=status][value=passed]`)
		Eventually(visible).Should(ConsistOf("blocked", "soft", "later"))
		do(chromedp.SendKeys(chromedp.CSS(`[name=words]`), "Refused SUBDOMAIN"))
		Eventually(visible).Should(ConsistOf("soft"))
		click(`[data-rule="demand.delivers"]`)
		Eventually(visible).Should(ConsistOf("open-a", "open-b"))
		Expect(eval(`document.getElementById("shown").textContent`)).To(Equal("2 of 5"))
		click(`[data-cases^="gate-blocked"]`)
		Eventually(visible).Should(ConsistOf("blocked", "soft"))
		click(`[type=reset]`)
		Eventually(visible).Should(HaveLen(5))
	})
})
