package reference_test

import (
	"context"
	"net/url"
	"testing"
	"time"

	"github.com/benbjohnson/clock"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/fakeweb"
	"github.com/nodionbot/conformance/reference"
	"github.com/nodionbot/conformance/reference/internal/state/store"
	"github.com/nodionbot/conformance/reference/internal/testing/storetest"
	"github.com/nodionbot/conformance/reference/internal/testing/webtest"
	"github.com/nodionbot/conformance/spec/policy"
	"github.com/nodionbot/conformance/spec/protocol"
)

func TestReference(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "reference")
}

var _ = Describe("the public API", func() {
	var (
		web    webtest.Web
		config reference.Config
	)
	BeforeEach(func() {
		web = webtest.Start(fakeweb.Options{})
		config = reference.Config{RootCAs: web.RootCAs, Proxy: web.Proxy}
	})
	It("runs a team's own policy, and refuses NodionBot's as one", func() {
		own, err := policy.BuiltIn("nodionbot")
		Expect(err).NotTo(HaveOccurred())
		config.Policy = &own
		Expect(reference.New(config)).Error().To(MatchError(ContainSubstring("needs its own token")))

		own.Token, own.UserAgent, own.Contact = "AcmeBot", "AcmeBot/2.0", "bots@acme.example"
		fetcher, err := reference.New(config)
		Expect(err).NotTo(HaveOccurred())
		defer fetcher.Close()
		web.Script("http://site.test/robots.txt", fakeweb.Text("User-agent: AcmeBot\nDisallow: /"))
		Expect(fetcher.Fetch(context.Background(), "http://site.test/", reference.Options{}).Reason).To(Equal(protocol.RobotsDisallow))
		Expect(web.Requests()).To(ConsistOf(HaveField("Header", HaveKeyWithValue("User-Agent", []string{"AcmeBot/2.0"}))))
	})

	open := func() *reference.Fetcher {
		GinkgoHelper()
		fetcher, err := reference.New(config)
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(fetcher.Close)
		return fetcher
	}

	It("fetches a batch as NodionBot, with the guard on", func(ctx context.Context) {
		web.Script("https://site.test/", fakeweb.Text("words"))
		config.BlockedDomains = []string{"blocked.test"}
		urls := []string{"https://site.test/", "https://blocked.test/", "https://localhost/"}
		Expect(open().Batch(ctx, urls, reference.Options{MaxChars: 2, Offset: 1})).To(HaveExactElements(
			And(HaveField("Text", "or"), HaveField("NextOffset", 3)),
			HaveField("Reason", protocol.DomainBlocked),
			HaveField("Reason", protocol.AddressBlocked),
		))
		Expect(web.Requests()).To(HaveEach(HaveField("Header", HaveKeyWithValue("User-Agent", []string{reference.UserAgent}))))
		Expect(open().Batch(ctx, make([]string, reference.MaxBatch+1), reference.Options{})).Error().To(HaveOccurred())
	})

	It("keeps to a call's domains, and fetches nothing if it cannot read them", func(ctx context.Context) {
		for _, opts := range []reference.Options{
			{AllowedDomains: []string{"other.test"}}, {BlockedDomains: []string{"site.test"}},
			{AllowedDomains: []string{}}, {BlockedDomains: []string{"https://site.test/"}},
		} {
			opts.RequestID = "r-1"
			refused := And(HaveField("Reason", reference.DomainNotAllowed), HaveField("RequestID", "r-1"))
			Expect(open().Fetch(ctx, "http://site.test/", opts)).To(refused)
			Expect(open().Batch(ctx, []string{"http://site.test/"}, opts)).To(ConsistOf(refused))
		}
		Expect(web.Requests()).To(BeEmpty())
	})

	It("shares robots.txt through a Store, for a day on its Clock", func(ctx context.Context) {
		web.Script("http://site.test/robots.txt", fakeweb.Text("User-agent: *\nDisallow: /"), fakeweb.Text(""))
		mock := clock.NewMock()
		config.Store, config.Clock = store.Wrap(storetest.NewSQLite(GinkgoTB())), mock
		outcome := func() protocol.Outcome { return open().Fetch(ctx, "http://site.test/", reference.Options{}).Outcome }
		Expect([]protocol.Outcome{outcome(), outcome()}).To(HaveEach(protocol.Refused))
		mock.Add(24*time.Hour + time.Second)
		Expect(outcome()).To(Equal(protocol.Delivered))
	})

	DescribeTable("refuses a Config with",
		func(config reference.Config, cause string) {
			Expect(reference.New(config)).Error().To(MatchError(ContainSubstring(cause)))
		},
		Entry("a negative timeout", reference.Config{Timeout: -1}, "timeout"),
		Entry("a proxy with no host", reference.Config{Proxy: &url.URL{Scheme: "proxy.test", Opaque: "3128"}}, "proxy"),
		Entry("a blocked domain that is none", reference.Config{BlockedDomains: []string{"a b"}}, "blocked domains"),
	)
})
