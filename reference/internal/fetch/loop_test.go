package fetch_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"sync/atomic"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/fakeweb"
	"github.com/nodionbot/conformance/reference/internal/fetch"
	"github.com/nodionbot/conformance/reference/internal/state/store"
	"github.com/nodionbot/conformance/reference/internal/testing/dnstest"
	"github.com/nodionbot/conformance/reference/internal/testing/webtest"
	"github.com/nodionbot/conformance/spec/protocol"
)

var _ = Describe("the loop", func() {
	var w *world
	BeforeEach(func() { w = newWorld(fetch.Config{BlockedDomains: []string{"Blocked.Test", "faß.test"}}) })

	It("sends one identity on every hop, with no Referer or cookie", func() {
		w.Script("https://from.test/", with(fakeweb.Redirect(302, pageURL), "Set-Cookie", "a=b; Domain=test"))
		Expect(w.fetch("https://from.test")).To(And(deliver("words"), HaveField("URL", pageURL), HaveField("Status", 200)))
		Expect(w.Requests()).To(HaveEach(HaveField("Header", And(
			HaveKeyWithValue("User-Agent", []string{fetch.UserAgent}),
			Not(HaveKey("Referer")), Not(HaveKey("Cookie")),
			Not(HaveKeyWithValue("Accept", ContainElement(ContainSubstring("markdown")))),
		))))
	})

	DescribeTable("stops a redirect to",
		func(location string, outcome protocol.Outcome, reason protocol.Reason, rule string) {
			w.Script(pageURL, fakeweb.Redirect(307, location))
			Expect(w.fetch(pageURL)).To(And(endAs(outcome, reason), HaveField("Rule", rule), HaveField("Detail", Not(ContainSubstring("secret")))))
			Expect(w.Requests()).To(HaveLen(2))
		},
		Entry("a blocked domain", `/\BLOCKED.test./`, protocol.Refused, protocol.DomainBlocked, "block.redirect"),
		Entry("localhost", "http://localhost/", protocol.Refused, protocol.AddressBlocked, ""),
		Entry("a private address", "https://0xa.1/", protocol.Refused, protocol.AddressBlocked, ""),
		Entry("credentials", "http://me:secret@site.test/", protocol.Failed, protocol.InvalidURL, ""),
		Entry("another scheme", "file:///secret", protocol.Failed, protocol.InvalidURL, ""),
	)

	It("names the block that covers a host, and reads ß as browsers do", func() {
		Expect(w.fetch("https://blocked.test.:8443/")).To(And(refuse(protocol.DomainBlocked), explain("block.domain", "blocked.test")))
		Expect(w.fetch("http://www.faß.test/")).To(explain("block.subdomains", "xn--fa-hia.test"))
		Expect(w.Requests()).To(BeEmpty())
		Expect(w.fetch("http://fass.test/")).To(HaveField("Status", 404))
	})

	It("follows ten redirects and no more", func() {
		w.Script(pageURL, append(slices.Repeat([]fakeweb.Response{fakeweb.Redirect(302, "/page")}, 10), fakeweb.Text("end"))...)
		Expect(w.fetch(pageURL)).To(deliver("end"))
		w.Script(pageURL, fakeweb.Redirect(302, "/page"))
		Expect(w.fetch(pageURL)).To(fail(protocol.TooManyRedirects))
		Expect(w.URLs()).To(HaveLen(1 + 11 + 11))
	})

	It("delivers a redirect that leads nowhere", func() {
		w.Script(pageURL, status(302, fakeweb.Text("moved")))
		Expect(w.fetch(pageURL)).To(And(deliver("moved"), HaveField("Status", 302)))
	})

	It("gives all hops of a fetch one minute between them", func() {
		var deadlines []time.Time
		w = newWorld(fetch.Config{Admit: func(ctx context.Context, _ string) (func(), error) {
			deadline, _ := ctx.Deadline()
			deadlines = append(deadlines, deadline)
			return func() {}, nil
		}})
		w.Script(site+"/old", fakeweb.Redirect(302, pageURL))
		before := time.Now()
		Expect(w.fetch(site + "/old")).To(deliver("words"))
		Expect(deadlines).To(HaveLen(3)) // robots.txt, and two hops
		Expect(deadlines).To(HaveEach(And(BeTemporally(">=", before.Add(time.Minute)), BeTemporally("<=", time.Now().Add(time.Minute)))))
		Expect(deadlines[2]).To(Equal(deadlines[1]))
	})

	It("tells a timeout from a broken connection", func() {
		w.Script(pageURL, fakeweb.Response{Fault: fakeweb.Reset})
		Expect(w.fetch(pageURL)).To(fail(protocol.Network))
		w.Script(pageURL, fakeweb.Response{Body: []byte("words"), Fault: fakeweb.StallBody})
		ctx, cancel := context.WithTimeout(context.Background(), 100*time.Millisecond)
		defer cancel()
		Expect(w.fetcher.Fetch(ctx, pageURL, fetch.Options{})).To(fail(protocol.Timeout))
	})

	It("ends the fetches in flight on Close", func() {
		pageHold, fileHold := w.Hold(pageURL, fakeweb.Text("words")), w.Hold("https://other.test/robots.txt", fakeweb.Text(""))
		results := []<-chan fetch.Result{w.start(context.Background(), pageURL), w.start(context.Background(), "https://other.test/")}
		Eventually(pageHold.Arrived()).Should(BeClosed())
		Eventually(fileHold.Arrived()).Should(BeClosed())
		w.fetcher.Close()
		for _, result := range append(results, w.start(context.Background(), pageURL)) {
			Eventually(result).Should(Receive(And(fail(protocol.Network), explain("", "closed"))))
		}
	})

	It("fetches a batch at once and answers in order", func() {
		hold := w.Hold(site+"/slow", fakeweb.Text("slow"))
		go func() {
			defer GinkgoRecover()
			defer hold.Release()
			Eventually(w.URLs).Should(ContainElement(pageURL))
		}()
		Expect(w.fetcher.Batch(context.Background(), []string{site + "/slow", "nonsense", "http://blocked.test", pageURL}, fetch.Options{})).To(
			HaveExactElements(deliver("slow"), fail(protocol.InvalidURL), refuse(protocol.DomainBlocked), deliver("words")))
	})

	It("refuses a batch that is too long, whole", func() {
		_, err := w.fetcher.Batch(context.Background(), slices.Repeat([]string{pageURL}, fetch.MaxBatch+1), fetch.Options{})
		Expect(err).To(MatchError(ContainSubstring("at most 50")))
		Expect(w.Requests()).To(BeEmpty())
	})
})

// flakyStore fails the parts that a test turns off.
type flakyStore struct {
	store.Runtime
	blocks, log error
}

func (s flakyStore) BeginLog(*store.Entry) error { return s.log }

func (s flakyStore) FindBlocks(context.Context, []string) ([]store.Block, error) {
	return nil, s.blocks
}

var _ = Describe("the operator's side", func() {
	It("reports each request and decision", func() {
		w := newWorld(fetch.Config{})
		w.Script(robotsTxt, fakeweb.Redirect(301, "/rules"))
		w.Script(site+"/rules", fakeweb.Text("User-agent: *\nDisallow: /private"))
		w.Script(pageURL, fakeweb.Redirect(302, "/private"))
		w.fetch(pageURL)

		var lines []string
		for _, e := range w.events {
			lines = append(lines, fmt.Sprintf("%s %s via %s sent=%t %d %s %s", e.Kind, e.URL, e.Via, e.Sent, e.Status, e.Outcome, e.Rule))
		}
		Expect(lines).To(Equal([]string{
			"robots http://site.test/robots.txt via http://site.test/page sent=true 301 redirected robots.redirected",
			"robots http://site.test/rules via http://site.test/robots.txt sent=true 200 read robots.before-page",
			"page http://site.test/page via  sent=true 302 redirected match.longest",
			"page http://site.test/private via http://site.test/page sent=false 0 refused robots.each-hop",
		}))
		Expect(w.events[1].Response.Body).To(ContainSubstring("Disallow"))
	})

	DescribeTable("sends nothing",
		func(state flakyStore) {
			state.Runtime = store.NewMemory(0)
			w := newWorld(fetch.Config{Store: state})
			Expect(w.fetch(pageURL)).To(And(refuse(fetch.StateUnavailable), explain("", "disk full")))
			Expect(w.fetch(robotsTxt)).To(refuse(fetch.StateUnavailable))
			Expect(w.Requests()).To(BeEmpty())
		},
		Entry("while the blocklist cannot be read", flakyStore{blocks: errors.New("disk full")}),
		Entry("while the log cannot be written", flakyStore{log: store.Unavailable(errors.New("disk full"))}),
	)

	It("asks Admit before every request, and blames no origin for its refusal", func() {
		var busy atomic.Bool
		var admitted, released atomic.Int32
		w := newWorld(fetch.Config{Admit: func(_ context.Context, origin string) (func(), error) {
			if busy.Load() {
				return nil, errors.New(origin + " is busy")
			}
			admitted.Add(1)
			return func() { released.Add(1) }, nil
		}})
		busy.Store(true)
		Expect(w.fetch(pageURL)).To(And(refuse(protocol.TooSoon), explain("", site+" is busy")))
		busy.Store(false)
		Expect(w.fetch(pageURL)).To(deliver("words"))
		Expect([]int32{admitted.Load(), released.Load()}).To(HaveEach(int32(2)))
	})

	// An outage would make the second reason robots_unreachable.
	twice := func(config fetch.Config, url string) []fetch.Result {
		GinkgoHelper()
		fetcher, err := fetch.New(config)
		Expect(err).NotTo(HaveOccurred())
		defer fetcher.Close()
		return []fetch.Result{fetcher.Fetch(context.Background(), url, fetch.Options{}), fetcher.Fetch(context.Background(), url, fetch.Options{})}
	}

	It("starts no outage for a name that resolves to a private address", func() {
		web, dns := webtest.Start(fakeweb.Options{}), dnstest.Start(GinkgoTB())
		dns.Add("site.test. A " + web.Proxy.Hostname())
		DeferCleanup(func(usual *net.Resolver) { net.DefaultResolver = usual }, net.DefaultResolver)
		net.DefaultResolver = dnstest.Resolver(dns.Addr)
		Expect(twice(fetch.Config{}, site+":"+web.Proxy.Port())).To(HaveEach(refuse(protocol.AddressBlocked)))
	})

	It("starts no outage while the proxy is down", func() {
		web := webtest.Start(fakeweb.Options{})
		web.Close()
		Expect(twice(fetch.Config{Proxy: web.Proxy}, pageURL)).To(HaveEach(fail(protocol.Network)))
	})
})
