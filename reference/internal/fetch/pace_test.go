package fetch_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"

	"github.com/nodionbot/conformance/fakeweb"
	"github.com/nodionbot/conformance/reference/internal/fetch"
	"github.com/nodionbot/conformance/reference/internal/state/store"
	"github.com/nodionbot/conformance/spec/protocol"
)

func comeTooSoon(by time.Duration) OmegaMatcher {
	return And(refuse(protocol.TooSoon), HaveField("RetryAfter", int(by.Seconds())))
}

// fleet returns two replicas of the bot whose policy ends with lines.
func fleet(lines string) (a, b *world) {
	a = newWorld(fetch.Config{Profile: bot(lines)})
	return a, a.replica()
}

type noValues struct{ store.Runtime }

func (noValues) LoadValue(context.Context, string) ([]byte, error) {
	return nil, errors.New("disk full")
}

var _ = Describe("a fleet", func() {
	delay := func(seconds int) fakeweb.Response {
		return fakeweb.Text(fmt.Sprint("User-agent: AcmeBot\nCrawl-delay: ", seconds))
	}

	DescribeTable("keeps a Crawl-delay",
		func(policy string, seconds int, gap time.Duration) {
			a, b := fleet("crawl_delay: " + policy)
			a.Script(robotsTxt, delay(seconds))
			Expect(a.fetch(pageURL)).To(deliver("words"))
			Expect(b.fetch(pageURL)).To(comeTooSoon(gap))
			a.clock.Add(gap - time.Millisecond)
			Expect(b.fetch(pageURL)).To(comeTooSoon(time.Second))
			a.clock.Add(time.Millisecond)
			Expect(b.fetch(pageURL)).To(deliver("words"))
		},
		Entry("below the cap", "{max: 30s}", 10, 10*time.Second),
		Entry("above it, as the cap", "{max: 30s}", 600, 30*time.Second),
		Entry("with no cap", "{max: null}", 600, 10*time.Minute),
	)

	It("lets one of many overlapping calls through", func() {
		a, b := fleet("crawl_delay: {max: 30s}")
		a.Script(robotsTxt, delay(10))
		var results []<-chan fetch.Result
		for range 8 {
			results = append(results, a.start(context.Background(), pageURL), b.start(context.Background(), pageURL))
		}
		for _, result := range results {
			Eventually(result).Should(Receive())
		}
		Expect(a.Count(pageURL)).To(Equal(1))
	})

	It("goes on from a redirect at which another replica had to stop", func() {
		a, b := fleet("crawl_delay: {max: 30s}")
		a.Script(robotsTxt, delay(10))
		a.Script(site+"/old", fakeweb.Redirect(301, "/page"))
		Expect(a.fetch(site + "/old")).To(comeTooSoon(10 * time.Second))
		a.clock.Add(10 * time.Second)
		Expect(b.fetch(site + "/old")).To(deliver("words"))
		Expect(a.URLs()).To(Equal([]string{robotsTxt, site + "/old", pageURL}))
	})

	It("heeds Retry-After, which binds no other bot or origin", func() {
		a, b := fleet("back_off: true")
		a.Script(pageURL, with(status(429, fakeweb.Text("later")), "Retry-After", "3600"))
		Expect(a.fetch(pageURL)).To(deliver("later"))
		Expect(b.fetch(site + "/other")).To(comeTooSoon(time.Hour))
		Expect(b.fetch("http://other.test/")).To(HaveField("Status", 404))
		Expect(a.replica(func(c *fetch.Config) { c.Profile = nil }).fetch(pageURL)).To(deliver("later"))
		a.clock.Add(time.Hour)
		Expect(b.fetch(pageURL)).To(deliver("later"))
	})

	It("backs off once for errors that were in flight together", func() {
		a, b := fleet("back_off: true")
		hold := a.Hold(pageURL, outage, outage)
		first := a.start(context.Background(), pageURL)
		Eventually(hold.Arrived()).Should(BeClosed())
		Expect(b.fetch(pageURL).Status).To(Equal(503))
		hold.Release()
		Eventually(first).Should(Receive())
		Expect(a.fetch(pageURL)).To(comeTooSoon(10 * time.Second))
	})

	DescribeTable("is not held up by a replica whose clock is ahead, and says so",
		func(lines string, rate float64) {
			w := newWorld(fetch.Config{Profile: bot(lines), SiteRate: rate})
			w.Script(robotsTxt, outage, delay(10))
			w.aYearAhead().fetch(robotsTxt)
			Expect(w.fetch(robotsTxt).Status).To(Equal(200))
			Expect(w.warnings).To(gbytes.Say("time from the future"))
		},
		Entry("Crawl-delay", "crawl_delay: {max: 30s}", 0.0),
		Entry("back-off", "back_off: true", 0.0),
		Entry("a site's rate", "", 1.0),
	)

	DescribeTable("sends nothing while it cannot read",
		func(lines string, rate float64) {
			w := newWorld(fetch.Config{Profile: bot(lines), SiteRate: rate, Store: noValues{store.NewMemory(0)}})
			Expect(w.fetch(pageURL)).To(refuse(fetch.StateUnavailable))
			Expect(w.Count(pageURL)).To(BeZero())
		},
		Entry("an origin's pace", "back_off: true", 0.0),
		Entry("a site's rate", "", 1.0),
	)

	Describe("that revalidates", func() {
		tagged := func(body string) fakeweb.Response { return with(fakeweb.Text(body), "Etag", `"1"`) }
		condition := func(w *world) string { return w.Last().Header.Get("If-None-Match") }

		It("answers a 304 with the copy that another replica kept", func() {
			a, b := fleet("revalidate: true")
			a.Script(pageURL, tagged("words"), fakeweb.Response{Status: 304})
			a.fetch(pageURL)
			Expect(b.fetch(pageURL)).To(And(deliver("words"), HaveField("Status", 200)))
			Expect(condition(a)).To(Equal(`"1"`))
		})

		It("keeps no page that it withholds, though only a 304 reserves it", func() {
			a, _ := fleet("revalidate: true\nopt_outs: [tdm]")
			a.Script(pageURL, tagged("words"), with(fakeweb.Response{Status: 304}, "Tdm-Reservation", "1"), with(tagged("words"), "Tdm-Reservation", "1"))
			Expect(a.fetch(pageURL)).To(deliver("words"))
			Expect(a.fetch(pageURL)).To(withhold())
			for range 2 {
				Expect(a.fetch(pageURL)).To(withhold())
				Expect(condition(a)).To(BeEmpty())
			}
		})

		It("drops its oldest copies once they pass their bound", func() {
			a, _ := fleet("revalidate: true")
			// Each shelf holds one page this large, so nine cannot all stay.
			large := tagged(strings.Repeat("word ", 700_000))
			for i := range 9 {
				a.Script(fmt.Sprint(pageURL, i), large, outage)
				a.fetch(fmt.Sprint(pageURL, i))
			}
			var conditions []string
			for i := range 9 {
				a.fetch(fmt.Sprint(pageURL, i))
				conditions = append(conditions, condition(a))
			}
			Expect(conditions).To(ContainElement(BeEmpty()))
			Expect(conditions[8]).To(Equal(`"1"`))
		})
	})
})

var _ = Describe("a site's rate", func() {
	It("spaces the requests of a fleet to all hosts of a site, and refuses those that would wait long", func() {
		a := newWorld(fetch.Config{SiteRate: 0.25})
		b := a.replica(func(c *fetch.Config) { c.Profile = bot("") })
		Expect(a.fetch(robotsTxt)).To(HaveField("Status", 404))
		results := []<-chan fetch.Result{
			a.start(context.Background(), "http://www.site.test/robots.txt"),
			b.start(context.Background(), "http://a.b.site.test.:8080/robots.txt"),
		}
		var refused fetch.Result
		var waiting <-chan fetch.Result
		select {
		case refused = <-results[0]:
			waiting = results[1]
		case refused = <-results[1]:
			waiting = results[0]
		}
		Expect(refused).To(And(comeTooSoon(8*time.Second), explain("", "site.test gets at most 0.25 requests a second")))
		Expect(b.fetch("http://other.test/robots.txt")).To(HaveField("Status", 404))
		a.clock.Add(3 * time.Second)
		Consistently(a.URLs).Should(HaveLen(2))
		Eventually(func() <-chan fetch.Result { a.clock.Add(time.Second); return waiting }).Should(Receive(HaveField("Status", 404)))
	})

	It("starts no outage for a robots.txt that had no turn", func() {
		w := newWorld(fetch.Config{SiteRate: 0.1})
		w.fetch(robotsTxt)
		gone, cancel := context.WithCancel(context.Background())
		defer cancel()
		// Of two calls, one takes the last turn within reach, and the other is refused.
		ended := make(chan fetch.Result, 2)
		for range 2 {
			go func() { ended <- w.fetcher.Fetch(gone, robotsTxt, fetch.Options{}) }()
		}
		Eventually(ended).Should(Receive(refuse(protocol.TooSoon)))
		cancel()
		Eventually(ended).Should(Receive(explain("", "cancelled")))
		Expect(w.fetch(pageURL)).To(refuse(protocol.TooSoon))
		Expect(w.replica(func(c *fetch.Config) { c.SiteRate = 0 }).fetch(pageURL)).To(deliver("words"))
	})

	DescribeTable("is refused at",
		func(rate float64) {
			Expect(fetch.New(fetch.Config{SiteRate: rate})).Error().To(MatchError(ContainSubstring("at least 0.1")))
		},
		EntryDescription("%g"), Entry(nil, -1.0), Entry(nil, 0.01), Entry(nil, math.NaN()),
	)
})
