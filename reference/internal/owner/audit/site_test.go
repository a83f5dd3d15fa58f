package audit_test

import (
	"context"
	"net/http"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/fakeweb"
	"github.com/nodionbot/conformance/reference/internal/fetch"
	"github.com/nodionbot/conformance/reference/internal/fetch/weburl"
	"github.com/nodionbot/conformance/reference/internal/owner/audit"
	"github.com/nodionbot/conformance/reference/internal/owner/audit/want"
	"github.com/nodionbot/conformance/reference/internal/state/store"
	"github.com/nodionbot/conformance/reference/internal/testing/storetest"
	"github.com/nodionbot/conformance/reference/internal/testing/webtest"
)

var _ = Describe("a site", func() {
	const home, robotsTxt, tdmRep = "http://a.test/", "http://a.test/robots.txt", "http://a.test/.well-known/tdmrep.json"
	var (
		web     webtest.Web
		config  fetch.Config
		options audit.Options
	)
	with := func(r fakeweb.Response, name, value string) fakeweb.Response {
		r.Header.Set(name, value)
		return r
	}
	try := func(urls ...string) (*audit.Report, error) {
		var parsed []weburl.URL
		for _, raw := range urls {
			u, err := weburl.Parse(raw)
			Expect(err).NotTo(HaveOccurred())
			parsed = append(parsed, u)
		}
		return audit.Site(context.Background(), config, parsed[0], parsed[1:], options)
	}
	run := func(urls ...string) *audit.Report {
		GinkgoHelper()
		report, err := try(urls...)
		Expect(err).NotTo(HaveOccurred())
		return report
	}

	BeforeEach(func() {
		web = webtest.Start(fakeweb.Options{})
		config, options = fetch.Config{Proxy: web.Proxy}, audit.Options{}
		web.Script(robotsTxt, fakeweb.Text(star))
		web.Script(home, fakeweb.HTML("<p>Hello"))
	})

	It("names no time before which an unreachable robots.txt is left alone", func() {
		web.Script(home, fakeweb.Redirect(302, "http://b.test/"))
		web.Script("http://b.test/robots.txt", fakeweb.Response{Status: 503})
		Expect(run(home).Page.Detail).To(Equal("robots.txt cannot be read: status 503"))
	})

	DescribeTable("findings", func(url string, answer fakeweb.Response, want string) {
		web.Script(url, answer)
		Expect(found(run(home))).To(Equal(want))
	},
		Entry("a sound one", home, fakeweb.Text("Hello"), ""),
		Entry("no robots.txt", robotsTxt, fakeweb.Response{Status: 404}, "note robots-missing"),
		Entry("a forbidden one", robotsTxt, fakeweb.Response{Status: 403}, "warning robots-missing"),
		Entry("a loop", robotsTxt, fakeweb.Redirect(302, robotsTxt), "warning robots-missing"),
		Entry("a failing one", robotsTxt, fakeweb.Response{Status: 503}, "error robots-unreachable"),
		Entry("a broken connection", robotsTxt, fakeweb.Response{Fault: fakeweb.Reset}, "error robots-unreachable"),
		Entry("the home page for it", robotsTxt, fakeweb.Redirect(302, "/"), "error robots-html"),
		Entry("rules labelled as HTML", robotsTxt, fakeweb.HTML(star), "warning robots-format"),
		Entry("a 403", home, fakeweb.Response{Status: 403}, "error server-blocks"),
		Entry("a challenge with a 2xx", home, fakeweb.Response{Status: 202, Header: http.Header{"X-Amzn-Waf-Action": {"challenge"}}}, "error server-blocks"),
		Entry("a 500", home, fakeweb.Response{Status: 500}, "warning page-failed"),
		Entry("a reservation", home, fakeweb.HTML(`<meta name=tdm-reservation content=1>`), "note reserved"),
		Entry("an overridden one", home, with(fakeweb.HTML(`<meta name=tdm-reservation content=0>`), "Tdm-Reservation", "1"), "warning signal-ignored"),
		Entry("a misspelt one", home, with(fakeweb.Text("a"), "Tdm-Reservation", "true"), "warning signal-ignored"),
		Entry("a signal in a header", home, with(fakeweb.Text("a"), "Content-Signal", "ai-input=no"), "warning signal-ignored"),
		Entry("tdmrep.json", tdmRep, fakeweb.Text(`[{"location": "/", "tdm-reservation": 1}]`), "warning signal-ignored"),
	)

	It("is asked for its rules once, and for no link", func() {
		web.Script(robotsTxt, fakeweb.Text(star+"Sitemap: http://maps.a.test/s.xml"))
		web.Script(home, fakeweb.HTML(`<a href="//shop.a.test/">Shop</a> <a href="http://b.test/">Friend</a>`))
		Expect(run(robotsTxt).Findings).To(ConsistOf(HaveField("Message", ContainSubstring("links to maps.a.test and shop.a.test,"))))
		Expect(web.URLs()).To(Equal([]string{robotsTxt, home, tdmRep}))
		Expect(web.Requests()).To(HaveEach(HaveField("Header", HaveKeyWithValue("User-Agent", []string{fetch.UserAgent}))))
	})

	It("is asked for nothing that it forbids", func() {
		web.Script(robotsTxt, fakeweb.Text("User-agent: NodionBot\nDisallow: /"))
		Expect(run(home).Page.Reason).To(Equal("robots_disallow"))
		Expect(web.URLs()).To(Equal([]string{robotsTxt}))
	})

	It("is left alone after it blocks", func() {
		web.Script(home, fakeweb.Challenge("Are you human?"))
		Expect(run(home).Passed).To(BeFalse())
		Expect(web.URLs()).To(Equal([]string{robotsTxt, home}))
	})

	It("is closed to all while robots.txt fails", func() {
		web.Script(robotsTxt, fakeweb.Response{Status: 500})
		Expect(run(home).Crawlers).To(HaveEach(HaveField("Allowed", false)))
	})

	It("is read afresh, but under the store's blocklist", func(ctx SpecContext) {
		state := storetest.NewSQLite(GinkgoTB())
		config.Store = state
		Expect(verdictOf(run(home+"account/"), "GPTBot").Allowed).To(BeFalse())
		web.Script(robotsTxt, fakeweb.Text(""))
		Expect(verdictOf(run(home+"account/"), "GPTBot").Allowed).To(BeTrue())

		Expect(state.PutBlocks(ctx, []store.Block{{Domain: "a.test"}})).To(Succeed())
		web.Reset()
		Expect(try(home)).Error().To(MatchError(ContainSubstring("blocklist")))
		Expect(web.URLs()).To(BeEmpty())
	})

	It("starts no window in the store, and is logged as an audit", func(ctx SpecContext) {
		state := storetest.NewSQLite(GinkgoTB())
		config.Store = state
		run(home)
		record, _, err := state.LoadRobots(ctx, "http://a.test")
		Expect(record, err).To(BeZero())
		var logged []string
		for e, err := range state.SearchLog(ctx, store.Query{To: time.Now().Add(time.Hour)}) {
			Expect(err).NotTo(HaveOccurred())
			logged = append(logged, string(e.Kind)+" "+e.Rule)
		}
		Expect(logged).To(Equal([]string{"audit robots.exempt", "audit match.longest", "audit match.longest"}))
	})

	It("is compared with the subdomains that are named or redirected to", func() {
		const rules = "User-agent: GPTBot\nDisallow: /"
		web.Script(robotsTxt, fakeweb.Text(rules))
		web.Script("http://blog.a.test/robots.txt", fakeweb.Redirect(301, robotsTxt))
		web.Script(home, fakeweb.Redirect(301, "http://www.a.test/"))
		web.Script("http://www.a.test/", fakeweb.Text("Hello"))
		Expect(run(home, "http://blog.a.test", "http://shop.a.test").Findings).To(HaveExactElements(
			HaveField("Message", "http://shop.a.test lets in GPTBot, which this host shuts out."),
			HaveField("Message", HavePrefix("http://www.a.test lets in")),
			HaveField("Message", "The page redirects to http://www.a.test, which has other rules. The verdicts are for http://a.test."),
		))

		web.Script("http://www.a.test/robots.txt", fakeweb.Text(rules))
		Expect(run(home).Findings).To(BeEmpty())
	})

	It("gets a new file for a catch-all page", func() {
		web.Script(robotsTxt, fakeweb.HTML("<html>Not found"))
		options.Want, _ = want.ParsePolicy("training=no")
		Expect(run(home).Diff).To(HavePrefix("--- a/robots.txt\n+++ b/robots.txt\n@@ -0,0 +1,"))
	})
})
