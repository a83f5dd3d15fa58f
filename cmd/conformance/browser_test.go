package main_test

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"
	"time"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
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
		pages = map[string]string{"report": report, "matrix": tempFile("matrix.html", "an earlier page")}
		Expect(conformance("compare", "--behaviour", "--html", pages["matrix"], good, bad)).To(gexec.Exit(1))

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
	openAt := func(page, fragment string, width int64) {
		GinkgoHelper()
		// A URL that it has just seen would make Chromium reload, and put the form back as it was.
		address := url.URL{Scheme: "file", Path: filepath.ToSlash(pages[page]), RawQuery: rand.Text()}
		do(chromedp.EmulateViewport(width, 800), chromedp.Navigate(address.String()+fragment))
		Eventually(requests).Should(Receive(Equal(address.String())))
	}
	open := func(page string, width int64) {
		GinkgoHelper()
		openAt(page, "", width)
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

	It("filters by status, words, rule and cause", func() {
		open("report", 1280)
		click(`[name=status][value=passed]`)
		Eventually(visible).Should(ConsistOf("blocked", "soft", "later"))
		do(chromedp.SendKeys(chromedp.CSS(`[name=words]`), "Refused SUBDOMAIN"))
		Eventually(visible).Should(ConsistOf("soft"))
		click(`[data-rule="demand.delivers"]`)
		Eventually(visible).Should(ConsistOf("open-a", "open-b"))
		Expect(eval(`document.getElementById("shown").textContent`)).To(Equal("2 of 5"))
		click(`[data-cases^="gate-blocked"]`)
		Eventually(visible).Should(ConsistOf("blocked"))
		click(`[data-cases^="gate-blocked"] + button`)
		Eventually(visible).Should(ConsistOf("soft"))
		click(`[type=reset]`)
		Eventually(visible).Should(HaveLen(5))
	})

	choose := func(menu, value string) {
		GinkgoHelper()
		Expect(eval(fmt.Sprintf(`{const m = document.querySelector("[name=%s]"); m.value = %q; m.dispatchEvent(new Event("input", {bubbles: true}))}`, menu, value))).To(BeTrue())
	}

	It("lets a family or a rule replace the earlier choice, and searches the mismatches", func() {
		open("report", 1280)
		click(`[data-cases^="gate-later"]`)
		choose("family", "block")
		Expect(visible()).To(ConsistOf("blocked", "soft"))
		choose("rule", "demand.delivers")
		Expect(visible()).To(ConsistOf("open-a", "open-b"))
		openAt("report", "#words=onerror+www", 1280)
		Expect(visible()).To(ConsistOf("blocked", "soft"))
	})

	It("keeps the case and the filters in the address", func() {
		openAt("report", "#case-gate-open-b", 1280)
		Expect(eval(`[...document.querySelectorAll("details[open]")].map(d => d.id)`)).To(ConsistOf("case-gate-open-b"))
		choose("family", "demand")
		click(`[name=status][value=skipped]`)
		click(`#case-gate-open-a summary`)
		const fragment = "#case-gate-open-a&family=demand&hide=skipped"
		Expect(eval(`location.hash`)).To(Equal(fragment))
		openAt("report", fragment, 1280)
		Expect(visible()).To(ConsistOf("open-a", "open-b"))
		Expect(eval(`document.querySelector("details[open]").id`)).To(Equal("case-gate-open-a"))
	})

	It("opens the address of a note at its cases, and goes Back to the note", func() {
		open("report", 320)
		click(`[data-cases^="gate-blocked"]`)
		fragment, err := eval(`location.hash`)
		Expect(err).NotTo(HaveOccurred())
		Expect(eval(`history.back()`)).Error().NotTo(HaveOccurred())
		Eventually(visible).Should(HaveLen(5))
		openAt("report", fragment.(string), 320)
		// Without abs it could be -0, which Chromium hands over as no value.
		Eventually(eval).WithArguments(`Math.abs(document.getElementById("cases").getBoundingClientRect().top)`).Should(BeNumerically("<=", 40))
		Expect(eval(`document.querySelector("details[open] .rerun ~ .timeline") !== null`)).To(BeTrue())
	})

	It("shows as many cases, of each status, as a tile or a button says", func() {
		open("report", 1280)
		Expect(eval(`[...document.querySelectorAll(".tile, [data-cases]")].filter(button => {
			button.click();
			const badges = [...document.querySelectorAll("details:not([hidden]) .badge")];
			const passed = badges.filter(b => b.classList.contains("passed")).length;
			return !button.innerText.includes(button.dataset.rule ? passed + "/" + badges.length : " " + badges.length + " ");
		}).map(button => button.outerHTML)`)).To(BeEmpty())
	})

	It("reaches the search box in four presses of Tab, and the next tile by an arrow", func() {
		open("report", 1280)
		do(chromedp.KeyEvent("\t\t\t"), chromedp.KeyEvent(kb.ArrowRight))
		Expect(eval(`document.activeElement === document.querySelectorAll(".tile")[1]`)).To(BeTrue())
		do(chromedp.KeyEvent("\t"))
		Expect(eval(`document.activeElement.name`)).To(Equal("words"))
	})

	It("marks the wrong reply, and shows what was sent when asked", func() {
		openAt("report", "#case-gate-blocked", 1280)
		Expect(eval(`[...document.querySelectorAll("#case-gate-blocked .mismatched")].map(li => li.className)`)).To(ConsistOf("reply mismatched"))
		openAt("report", "#case-gate-open-a", 1280)
		click(`#case-gate-open-a .every input`)
		Expect(eval(`document.getElementById("case-gate-open-a").innerText`)).To(And(ContainSubstring("User-Agent: NodionBot"), ContainSubstring("<!doctype html>")))
	})

	It("opens the cases of a cell, and keeps the matrix's names in sight", func() {
		open("matrix", 320)
		Expect(eval(`document.querySelector(".subject").innerText`)).To(And(ContainSubstring("passes 2 of"), Not(ContainSubstring("regressed"))))
		Expect(eval(`{
			const grid = document.querySelector(".grid");
			grid.style.height = "150px";
			grid.scrollTo(1000, 1000);
			const box = grid.getBoundingClientRect(), at = s => grid.querySelector(s).getBoundingClientRect();
			[grid.scrollLeft > 0, grid.scrollTop > 0, at("tfoot th").left >= box.left, at("thead th:last-child").top >= box.top]
		}`)).To(HaveEach(true))
		open("matrix", 1280)
		click(`button.failed`)
		Expect(eval(`document.querySelector(":popover-open").innerText`)).To(And(
			ContainSubstring("Expected"), ContainSubstring(markup), ContainSubstring("--case gate-blocked")))
		Expect(eval(`document.activeElement.closest(":popover-open") !== null`)).To(BeTrue())
	})
})
