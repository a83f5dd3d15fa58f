package fetch_test

import (
	"context"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/fakeweb"
	"github.com/nodionbot/conformance/reference/internal/fetch"
	"github.com/nodionbot/conformance/spec/protocol"
)

type list = []string

func scope(allowed, blocked list) (s *fetch.Scope) {
	GinkgoHelper()
	s, err := s.Allow(allowed)
	Expect(err).NotTo(HaveOccurred())
	s, err = s.Block(blocked)
	Expect(err).NotTo(HaveOccurred())
	return s
}

var _ = Describe("a call's domains", func() {
	within := func(w *world, url string, allowed, blocked list) fetch.Result {
		return w.fetcher.Fetch(context.Background(), url, fetch.Options{Scope: scope(allowed, blocked), RequestID: "r-1"})
	}

	DescribeTable("decide before any request",
		func(url string, allowed, blocked list, passes bool) {
			w := newWorld(fetch.Config{})
			if result := within(w, url, allowed, blocked); passes {
				Expect(result.Outcome).To(Equal(protocol.Delivered))
			} else {
				Expect(result).To(refuse(fetch.DomainNotAllowed))
				Expect(w.Requests()).To(BeEmpty())
			}
		},
		EntryDescription("%s, allowing %q and blocking %q: %t"),
		Entry(nil, "http://a.site.test:8080/", list{"other.test", "Site.Test."}, nil, true),
		Entry(nil, "http://site.test/", list{"a.site.test"}, nil, false),
		Entry(nil, "http://offsite.test/", list{"site.test"}, nil, false),
		Entry(nil, "http://site.test.other.test/", list{"site.test"}, nil, false),
		Entry(nil, "http://offsite.test/", nil, list{"site.test"}, true),
		Entry(nil, "http://A.SITE.test./", nil, list{"site.test"}, false),
		Entry(nil, "http://xn--bcher-kva.test/", nil, list{"bücher.test"}, false),
		Entry(nil, "http://a.site.test/", list{"site.test"}, list{"a.site.test"}, false),
		Entry(nil, "http://a.site.test/", list{"a.site.test"}, list{"site.test"}, false),
	)

	DescribeTable("cannot include", func(domain string) {
		Expect((*fetch.Scope)(nil).Block(list{domain})).Error().To(MatchError(ContainSubstring("bare domains")))
	}, EntryDescription("%q"), Entry(nil, ""), Entry(nil, "*.site.test"), Entry(nil, "site.test:80"), Entry(nil, "https://site.test"), Entry(nil, "a.test,b.test"))

	It("stop a redirect, log every hop with the call's id, and bind no other call", func() {
		w := newWorld(fetch.Config{})
		w.Script("http://link.test/", fakeweb.Redirect(302, pageURL))
		Expect(within(w, "http://link.test/", list{"link.test"}, nil)).To(And(refuse(fetch.DomainNotAllowed), HaveField("URL", pageURL)))
		Expect(w.URLs()).To(Equal(list{"http://link.test/robots.txt", "http://link.test/"}))
		Expect(w.events).To(And(HaveLen(3), HaveEach(HaveField("RequestID", "r-1"))))
		Expect(w.fetch("http://link.test/")).To(deliver("words"))
	})

	It("let a site keep its robots.txt elsewhere", func() {
		w := newWorld(fetch.Config{})
		w.Script(robotsTxt, fakeweb.Redirect(302, "http://cdn.test/rules"))
		w.Script("http://cdn.test/rules", fakeweb.Text("User-agent: *\nDisallow: /"))
		Expect(within(w, pageURL, list{"site.test"}, nil)).To(refuse(protocol.RobotsDisallow))
	})

	It("hold for a URL whose redirect an earlier call left unfinished", func() {
		w := newWorld(fetch.Config{Profile: bot("crawl_delay: {max: 1h}")})
		w.Script(robotsTxt, fakeweb.Text("User-agent: *\nCrawl-delay: 10"))
		w.Script("http://link.test/", fakeweb.Redirect(302, pageURL))
		Expect(w.fetch(pageURL)).To(deliver("words"))
		Expect(w.fetch("http://link.test/")).To(refuse(protocol.TooSoon))
		w.clock.Add(time.Minute)
		Expect(within(w, "http://link.test/", nil, list{"link.test"})).To(refuse(fetch.DomainNotAllowed))
		Expect(within(w, "http://link.test/", nil, list{"site.test"})).To(refuse(fetch.DomainNotAllowed))
	})
})
