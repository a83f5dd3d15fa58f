package fetch_test

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/fakeweb"
	"github.com/nodionbot/conformance/reference/internal/fetch"
	"github.com/nodionbot/conformance/spec/protocol"
)

var _ = Describe("robots.txt", func() {
	const forbidAll = "User-agent: *\nDisallow: /\n"
	var w *world
	BeforeEach(func() { w = newWorld(fetch.Config{BlockedDomains: []string{"blocked.test"}}) })

	It("refuses with the deciding line and the rule", func() {
		w.Script(robotsTxt, fakeweb.Text("User-agent: *\nDisallow: /private\nContent-Signal: /page ai-input=no\n"))
		w.Script(site+"/moved", fakeweb.Redirect(302, "/private"))
		Expect(w.fetch(site + "/private")).To(And(refuse(protocol.RobotsDisallow), explain("match.longest", `line 2: "Disallow: /private"`)))
		Expect(w.fetch(site + "/moved")).To(And(explain("robots.each-hop", robotsTxt), HaveField("URL", site+"/private")))
		Expect(w.fetch(pageURL)).To(And(refuse(protocol.ContentSignal), explain("signal.ai-input", "line 3")))
		Expect(w.URLs()).To(Equal([]string{robotsTxt, site + "/moved"}))
	})

	It("says when a refusal rests on a stale copy", func() {
		w.Script(robotsTxt, fakeweb.Text(forbidAll), fakeweb.Response{Status: 503})
		Expect(w.fetch(pageURL).Detail).NotTo(ContainSubstring("unreachable"))
		w.clock.Add(25 * time.Hour)
		Expect(w.fetch(pageURL)).To(And(refuse(protocol.RobotsDisallow), explain("match.longest", "unreachable since")))
	})

	DescribeTable("is checked against the URL that is sent",
		func(rule, path string) {
			w.Script(robotsTxt, fakeweb.Text("User-agent: *\nDisallow: "+rule))
			Expect(w.fetch(site + path)).To(refuse(protocol.RobotsDisallow))
		},
		EntryDescription("%s forbids %s"),
		Entry(nil, "/b", "/a/../b"), Entry(nil, "/b", "/a/%2e%2e/b"), Entry(nil, "/b$", "/b#x"), Entry(nil, "/a/b", `/a\b`),
		Entry(nil, "/a|b", "/a|b"), Entry(nil, "/a^b", "/a^b"), Entry(nil, "/100%$", "/100%"), Entry(nil, "/a%zz", "/a%zz"),
		Entry(nil, "/?a'b", "/?a'b"), Entry(nil, "/?u=http://x/", "/?u=http%3A%2F%2Fx%2F"),
	)

	DescribeTable("follows ten redirects, and then counts as missing",
		func(redirects int, outcome protocol.Outcome) {
			from := robotsTxt
			for i := range redirects {
				to := fmt.Sprintf("http://hop%d.test/rules", i)
				w.Script(from, fakeweb.Redirect(301, to))
				from = to
			}
			w.Script(from, fakeweb.Text(forbidAll))
			Expect(w.fetch(pageURL).Outcome).To(Equal(outcome))
		},
		EntryDescription("%d redirects"),
		Entry(nil, 10, protocol.Refused), Entry(nil, 11, protocol.Delivered),
	)

	DescribeTable("is unreachable, for five minutes, after",
		func(answer fakeweb.Response, cause string) {
			w.Script(robotsTxt, answer, fakeweb.Text(""))
			for range 2 {
				Expect(w.fetch(pageURL)).To(And(refuse(protocol.RobotsUnreachable), explain("outage.closed", cause)))
			}
			Expect(w.URLs()).To(Equal([]string{robotsTxt}))
		},
		Entry("a redirect into a blocked domain", fakeweb.Redirect(302, "https://www.blocked.test/robots.txt"), "blocklist"),
		Entry("a redirect to a private address", fakeweb.Redirect(302, "http://10.0.0.1/robots.txt"), "not a public address"),
		Entry("a redirect to ftp", fakeweb.Redirect(302, "ftp://site.test/robots.txt"), "cannot be followed"),
		Entry("a redirect with no Location", fakeweb.Response{Status: 302}, "status 302"),
		Entry("an AWS challenge", with(fakeweb.Response{Status: 202}, "x-amzn-waf-action", "challenge"), "challenge"),
		Entry("a Cloudflare challenge", status(200, fakeweb.Challenge("Wait")), "challenge"),
		Entry("a body cut short", fakeweb.Response{Body: []byte("User-agent: *\n"), Fault: fakeweb.Cut}, "cut short"),
		Entry("a coding that cannot be read", with(fakeweb.Text("?"), "Content-Encoding", "zstd"), "coding"),
	)

	It("keeps good rules when a challenge answers 200", func() {
		w.Script(robotsTxt, fakeweb.Text(forbidAll), status(200, fakeweb.Challenge("Wait")))
		w.fetch(pageURL)
		w.clock.Add(25 * time.Hour)
		Expect(w.fetch(pageURL)).To(refuse(protocol.RobotsDisallow))
	})

	It("does not keep the fragment of a file that stalls", func() {
		w = newWorld(fetch.Config{Timeout: 300 * time.Millisecond})
		w.Script(robotsTxt, fakeweb.Response{Body: []byte("User-agent: *\nAllow: /\n"), Fault: fakeweb.StallBody})
		Expect(w.fetch(pageURL)).To(And(refuse(protocol.RobotsUnreachable), explain("outage.closed", "in time")))
	})

	DescribeTable("drops what lies past 512,000 bytes, in a file larger than any page may be",
		func(encoding string) {
			file := fakeweb.Text("User-agent: *\nDisallow: /first\n" + strings.Repeat("# padding\n", 600_000) + "Disallow: /page\n")
			file.Encoding = encoding
			w.Script(robotsTxt, file)
			Expect(w.fetch(site + "/first")).To(refuse(protocol.RobotsDisallow))
			Expect(w.fetch(pageURL)).To(deliver("words"))
		},
		Entry("plain", ""), Entry("compressed", "gzip"),
	)

	It("is a live page for a client, which leaves the cache alone", func() {
		w.Script(robotsTxt, fakeweb.Text("# first"), fakeweb.Text(forbidAll), fakeweb.Text("# third"), fakeweb.Redirect(302, "/page"))
		Expect(w.fetch(robotsTxt)).To(deliver("# first"))
		Expect(w.fetch(pageURL)).To(refuse(protocol.RobotsDisallow))
		Expect(w.fetch(robotsTxt)).To(deliver("# third"))
		Expect(w.fetch(robotsTxt)).To(And(refuse(protocol.RobotsDisallow), HaveField("URL", pageURL)))
	})

	It("is checked for a page on another origin that a client's /robots.txt redirects to", func() {
		w.Script("https://other.test/robots.txt", fakeweb.Redirect(302, pageURL))
		w.Script(robotsTxt, fakeweb.Text("User-agent: *\nContent-Signal: ai-input=no"))
		Expect(w.fetch("https://other.test/robots.txt")).To(refuse(protocol.ContentSignal))
		Expect(w.URLs()).To(Equal([]string{"https://other.test/robots.txt", robotsTxt}))
	})

	Describe("that redirects to another origin's", func() {
		const secure, www = "https://site.test", "https://www.site.test"
		BeforeEach(func() {
			for from, to := range map[string]string{site: secure, secure: www} {
				w.Script(from+"/robots.txt", fakeweb.Redirect(301, to+"/robots.txt"))
				w.Script(from+"/page", fakeweb.Redirect(301, to+"/page"))
			}
			w.Script(www+"/page", fakeweb.Text("words"))
		})
		reads := func() (urls []string) {
			return slices.DeleteFunc(w.URLs(), func(url string) bool { return !strings.HasSuffix(url, "/robots.txt") })
		}
		chain := []string{robotsTxt, secure + "/robots.txt", www + "/robots.txt"}

		It("is read once a day for every origin on the way, by a whole fleet", func() {
			w.Script(www+"/robots.txt", fakeweb.Response{Status: 404}, fakeweb.Text(forbidAll))
			Expect(w.fetch(pageURL)).To(deliver("words"))
			w.clock.Add(24*time.Hour - time.Second)
			Expect(w.replica().fetch(www + "/page")).To(deliver("words"))
			Expect(reads()).To(Equal(chain))
			w.clock.Add(2 * time.Second)
			Expect(w.fetch(pageURL)).To(refuse(protocol.RobotsDisallow))
			Expect(w.fetch(www + "/page")).To(refuse(protocol.RobotsDisallow))
			Expect(reads()).To(Equal(slices.Concat(chain, chain)))
		})

		It("asks each alias once in its own day, and obeys the target's current copy", func() {
			w.Script(www+"/robots.txt", fakeweb.Text(""), fakeweb.Text(forbidAll))
			Expect(w.fetch(www + "/page")).To(deliver("words"))
			w.clock.Add(22 * time.Hour)
			Expect(w.fetch(secure + "/page")).To(deliver("words"))
			Expect(w.replica().fetch(pageURL)).To(deliver("words"))
			Expect(reads()).To(ConsistOf(chain))

			w.clock.Add(2 * time.Hour)
			Expect(w.fetch(pageURL)).To(And(refuse(protocol.RobotsDisallow), HaveField("URL", pageURL)))
			Expect(w.replica().fetch(secure + "/page")).To(refuse(protocol.RobotsDisallow))
			Expect(reads()[3:]).To(Equal(chain[2:]))

			w.clock.Add(22 * time.Hour)
			w.Script(robotsTxt, fakeweb.Text(""))
			w.Script(site+"/own", fakeweb.Text("words"))
			Expect(w.fetch(site + "/own")).To(deliver("words"))
		})

		It("shares one read among aliases that are asked at once", func() {
			w.Script(www+"/robots.txt", fakeweb.Text(""))
			var all sync.WaitGroup
			for _, origin := range []string{site, secure, www} {
				replica := w.replica()
				all.Go(func() { replica.fetch(origin + "/page") })
			}
			all.Wait()
			Expect(reads()).To(ConsistOf(chain))
		})

		It("shares the target's outage, and asks the alias again after five minutes", func() {
			w.Script(www+"/robots.txt", fakeweb.Response{Status: 503})
			Expect(w.fetch(pageURL)).To(And(refuse(protocol.RobotsUnreachable), explain("outage.closed", "status 503")))
			Expect(w.fetch(www + "/page")).To(refuse(protocol.RobotsUnreachable))
			Expect(reads()).To(Equal(chain))
			w.Script(robotsTxt, fakeweb.Text(forbidAll))
			w.clock.Add(5 * time.Minute)
			Expect(w.fetch(pageURL)).To(refuse(protocol.RobotsDisallow))
		})

		It("keeps the target's latest copy through an outage of the alias", func() {
			w.Script(www+"/robots.txt", fakeweb.Text(""), fakeweb.Text(forbidAll))
			Expect(w.fetch(pageURL)).To(deliver("words"))
			w.clock.Add(24 * time.Hour)
			Expect(w.fetch(www + "/page")).To(refuse(protocol.RobotsDisallow))
			w.Script(robotsTxt, fakeweb.Response{Status: 503})
			Expect(w.fetch(pageURL)).To(And(refuse(protocol.RobotsDisallow), HaveField("URL", pageURL)))
		})

		It("finds the file when a site turns its redirect round", func() {
			w.Script(www+"/robots.txt", fakeweb.Text(""))
			Expect(w.fetch(www + "/page")).To(deliver("words"))
			w.clock.Add(22 * time.Hour)
			Expect(w.fetch(secure + "/page")).To(deliver("words"))
			w.Script(www+"/robots.txt", fakeweb.Redirect(301, secure+"/robots.txt"))
			w.Script(secure+"/robots.txt", fakeweb.Text(forbidAll))
			w.clock.Add(2 * time.Hour)
			Expect(w.fetch(secure + "/page")).To(And(refuse(protocol.RobotsDisallow), HaveField("URL", secure+"/page")))
		})

		It("does not bind an origin that served it at another path", func() {
			w.Script(robotsTxt, fakeweb.Redirect(301, www+"/robots.txt?for=site"))
			w.Script(www+"/robots.txt?for=site", fakeweb.Text(forbidAll))
			Expect(w.fetch(pageURL)).To(refuse(protocol.RobotsDisallow))
			Expect(w.fetch(www + "/page")).To(deliver("words"))
		})
	})

	It("obeys no signal that the policy does not name", func() {
		w.Script(robotsTxt, fakeweb.Text("Content-Signal: ai-input=no\nUser-agent: *\nContent-Usage: ai=n\nAllow: /"))
		w.Script(site+"/.well-known/tdmrep.json", fakeweb.Text(`[{"location": "/", "tdm-reservation": 1}]`))
		w.Script(pageURL, with(fakeweb.Text("words"), "Content-Signal", "ai-input=no"))
		Expect(w.fetch(pageURL)).To(deliver("words"))
		Expect(w.URLs()).To(Equal([]string{robotsTxt, pageURL}))
	})

})
