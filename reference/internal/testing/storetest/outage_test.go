package storetest_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/fakeweb"
	"github.com/nodionbot/conformance/reference"
	"github.com/nodionbot/conformance/reference/internal/state/store"
	"github.com/nodionbot/conformance/reference/internal/testing/storetest"
	"github.com/nodionbot/conformance/reference/internal/testing/webtest"
	"github.com/nodionbot/conformance/spec/protocol"
)

func newFetcher(s store.Store, web webtest.Web) func(url string) reference.Result {
	GinkgoHelper()
	fetcher, err := reference.New(reference.Config{Store: store.Wrap(s), Proxy: web.Proxy})
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(fetcher.Close)
	return func(url string) reference.Result { return fetcher.Fetch(ctx, url, reference.Options{}) }
}

var _ = Describe("a fleet whose Redis fails", func() {
	var (
		server   *storetest.Redis
		location string
		state    store.Store
		web      webtest.Web
		fetch    func(string) reference.Result

		beDelivered = HaveField("Outcome", protocol.Delivered)
		beRefused   = And(HaveField("Outcome", protocol.Refused), HaveField("Reason", reference.StateUnavailable))
	)
	BeforeEach(func() {
		server, web = storetest.StartRedis(GinkgoTB()), newWeb()
		location = server.NewURL()
		state = inRedis.mustOpen(location)
		fetch = newFetcher(state, web)
	})
	logged := func(url string) (count int) {
		for _, entry := range search(state, store.Query{To: time.Now()}) {
			if entry.Sent && entry.URL == url {
				count++
			}
		}
		return count
	}

	It("sends nothing and says why, then goes on with its windows and blocks", func() {
		Expect(state.PutBlocks(ctx, []store.Block{{Domain: "blocked.test"}})).To(Succeed())
		Expect(fetch(pageURL)).To(beDelivered)
		server.Kill()

		Expect(fetch("http://new.test/")).To(And(beRefused, HaveField("Detail", ContainSubstring("state store is unavailable"))))
		Expect(fetch("http://blocked.test/")).To(beRefused)
		Expect(fetch(pageURL)).To(beRefused)
		Expect(web.Requests()).To(HaveLen(2))

		server.Restart()
		Eventually(fetch).WithArguments(pageURL).Should(beDelivered)
		restarted := newFetcher(inRedis.mustOpen(location), web)
		Expect(restarted(pageURL)).To(beDelivered)
		Expect(restarted("http://blocked.test/").Reason).To(Equal(protocol.DomainBlocked))
		Expect(web.Count(robotsURL)).To(Equal(1))
	})

	It("stores and logs afterwards a read that ended during the outage", func() {
		hold := web.Hold(robotsURL, fakeweb.Text("User-agent: *\nDisallow: /private"))
		other := newFetcher(inRedis.mustOpen(location), web)
		result := make(chan reference.Result, 1)
		go func() { result <- fetch(pageURL) }()
		Eventually(hold.Arrived()).Should(BeClosed())
		server.Kill()
		hold.Release()
		Eventually(result).Should(Receive(beRefused))

		server.Restart()
		Eventually(other).WithArguments("http://a.test/private").Should(HaveField("Reason", protocol.RobotsDisallow))
		Eventually(state.LogReady).Should(Succeed())
		Expect(web.Count(robotsURL)).To(Equal(1))
		Expect(logged(robotsURL)).To(Equal(1))
	})

	It("stops when Redis still reads but is too full to log", func() {
		admin := server.Admin()
		Expect(fetch(pageURL)).To(beDelivered)

		Expect(admin.ConfigSet(ctx, "maxmemory", "1").Err()).To(Succeed())
		Expect(fetch(pageURL)).To(And(beRefused, HaveField("Detail", ContainSubstring("maxmemory"))))
		Expect(state.Ping(ctx)).To(MatchError(ContainSubstring("maxmemory")))

		Expect(admin.ConfigSet(ctx, "maxmemory", "0").Err()).To(Succeed())
		Eventually(fetch).WithArguments(pageURL).Should(beDelivered)
		Expect(logged(pageURL)).To(Equal(web.Count(pageURL)))
	})
})
