package fetch_test

import (
	"context"
	"errors"
	"net/http"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/fakeweb"
	"github.com/nodionbot/conformance/reference/internal/fetch"
	"github.com/nodionbot/conformance/reference/internal/fetch/directive"
	"github.com/nodionbot/conformance/reference/internal/fetch/optout"
	"github.com/nodionbot/conformance/reference/internal/fetch/robotscache"
	"github.com/nodionbot/conformance/reference/internal/state/store"
	"github.com/nodionbot/conformance/reference/internal/text/render"
	"github.com/nodionbot/conformance/spec/protocol"
)

// A browserFunc stands in for a browser: it loads what it likes, and gives the rendered page.
type browserFunc func(context.Context, render.Loader) (render.Rendered, error)

func (b browserFunc) Render(ctx context.Context, _ string, _ render.Response, load render.Loader) (render.Rendered, error) {
	return b(ctx, load)
}

func (browserFunc) Close() {}

func shows(html string) browserFunc {
	return func(context.Context, render.Loader) (render.Rendered, error) {
		return render.Rendered{HTML: []byte(html)}, nil
	}
}

// loads shows the answer to one request.
func loads(request render.Request) browserFunc {
	return func(ctx context.Context, load render.Loader) (render.Rendered, error) {
		response, err := load(ctx, request)
		if err != nil {
			return render.Rendered{HTML: []byte("nothing"), Unanswered: 1}, nil //nolint:nilerr // A page outlasts its requests.
		}
		return render.Rendered{HTML: append(response.Body, response.Header.Get("Location")...)}, nil
	}
}

var _ = Describe("rendering", func() {
	const scripted, dataURL = "<script>run()</script>served", "http://cdn.test/data"
	getData := render.Request{Method: http.MethodGet, URL: dataURL, Header: http.Header{"Origin": {site}}}
	var config fetch.Config
	BeforeEach(func() {
		config = fetch.Config{Profile: &fetch.Profile{
			UserAgent: "AcmeBot/1.0", Tokens: []string{"AcmeBot"}, Windows: robotscache.NodionBot, Render: true,
			Use: optout.AIInput, OptOuts: []*optout.OptOut{optout.ContentSignal, optout.TDM}, MaxCrawlDelay: fetch.AnyCrawlDelay,
		}}
	})
	renderedBy := func(browser browserFunc) *world {
		config.Parts.Browser = browser
		w := newWorld(config)
		w.Script(pageURL, fakeweb.HTML(scripted))
		w.Script(dataURL, fakeweb.Text("data"))
		return w
	}
	resourceEntry := func(w *world) (entry store.Entry) {
		GinkgoHelper()
		var event fetch.Event
		Expect(w.events).To(ContainElement(HaveField("Kind", store.KindResource), &event))
		Expect(event.Via).To(Equal(pageURL))
		return event.Entry
	}

	It("is refused at the start without a browser", func() {
		Expect(fetch.New(config)).Error().To(MatchError(ContainSubstring("render: true")))
	})

	It("sends a page's request after robots.txt, under the bot's name, and logs it", func() {
		w := renderedBy(loads(getData))
		Expect(w.fetch(pageURL)).To(And(deliver("data"), HaveField("Note", "")))
		Expect(w.URLs()).To(Equal([]string{robotsTxt, pageURL, "http://cdn.test/robots.txt", dataURL}))
		Expect(w.Requests()[3].Header).To(And(HaveKeyWithValue("User-Agent", []string{"AcmeBot/1.0"}), HaveKeyWithValue("Origin", []string{site})))
		Expect(resourceEntry(w)).To(And(HaveField("URL", dataURL), HaveField("Sent", true), HaveField("Status", 200), HaveField("Outcome", "delivered")))
	})

	DescribeTable("sends no request, and logs why, for",
		func(method, url, robots string, reason protocol.Reason) {
			config.BlockedDomains = []string{"blocked.test"}
			w := renderedBy(loads(render.Request{Method: method, URL: url}))
			w.Script(robotsTxt, fakeweb.Text("User-agent: *\n"+robots))
			Expect(w.fetch(pageURL)).To(And(deliver("nothing"), HaveField("Note", ContainSubstring("1 of the page's own requests"))))
			Expect(w.URLs()).To(Equal([]string{robotsTxt, pageURL}))
			Expect(resourceEntry(w)).To(And(HaveField("URL", url), HaveField("Sent", false), HaveField("Reason", string(reason))))
		},
		Entry("a forbidden path", "GET", site+"/data", "Disallow: /data", protocol.RobotsDisallow),
		Entry("a signal", "GET", site+"/data", "Content-Signal: /data ai-input=no", protocol.ContentSignal),
		Entry("a Crawl-delay", "GET", site+"/data", "Crawl-delay: 10", protocol.TooSoon),
		Entry("a blocked domain", "GET", "http://blocked.test/data", "", protocol.DomainBlocked),
		Entry("another scheme", "GET", "ftp://site.test/data", "", protocol.InvalidURL),
		Entry("another method", "POST", site+"/data", "", protocol.Reason("method")),
	)

	It("holds a page's requests to the call's domains, and logs them with its id", func(ctx context.Context) {
		w := renderedBy(loads(getData))
		Expect(w.fetcher.Fetch(ctx, pageURL, fetch.Options{Scope: scope(list{"site.test"}, nil), RequestID: "r-1"})).To(deliver("nothing"))
		Expect(w.URLs()).To(Equal([]string{robotsTxt, pageURL}))
		Expect(resourceEntry(w)).To(And(HaveField("Reason", "domain_not_allowed"), HaveField("RequestID", "r-1")))
	})

	DescribeTable("keeps from the browser",
		func(response fakeweb.Response, text, outcome string) {
			w := renderedBy(loads(getData))
			w.Script(dataURL, response)
			Expect(w.fetch(pageURL)).To(deliver(text))
			Expect(resourceEntry(w)).To(HaveField("Outcome", outcome))
		},
		Entry("a file reserved by its header", with(fakeweb.Text("secret"), "Tdm-Reservation", "1"), "nothing", "withheld"),
		Entry("a frame reserved by its head", fakeweb.HTML(meta+"secret"), "nothing", "withheld"),
		Entry("a challenge's scripts", fakeweb.Challenge("secret"), "", "delivered"),
		Entry("a redirect's target, until it asks", fakeweb.Redirect(302, "/next"), "/next", "redirected"),
	)

	DescribeTable("starts no browser for",
		func(response fakeweb.Response) {
			w := renderedBy(shows("rendered"))
			w.Script(pageURL, response)
			Expect(w.fetch(pageURL).Text).NotTo(ContainSubstring("rendered"))
		},
		Entry("a block", status(403, fakeweb.HTML(scripted))),
		Entry("a challenge with status 200", status(200, fakeweb.Challenge("wait"))),
		Entry("a reserved page", fakeweb.HTML(meta+scripted)),
		Entry("plain text", fakeweb.Text(scripted)),
		Entry("data in a script element", fakeweb.HTML(`<script type="application/ld+json">{}</script><!-- <script> -->`)),
	)

	It("withholds a page that a script reserves", func() {
		Expect(renderedBy(shows(meta + "secret")).fetch(pageURL)).To(withhold())
	})

	It("lets a script take a permit away, and give none back", func() {
		config.Profile.Permits = func(d directive.Set, _ bool) protocol.Permits {
			return protocol.Permits{Index: !d.NoIndex, Snippet: !d.NoSnippet, Follow: !d.NoFollow}
		}
		w := renderedBy(shows(`<meta name="robots" content="nosnippet">`))
		w.Script(pageURL, fakeweb.HTML(`<meta name="robots" content="noindex">`+scripted))
		Expect(w.fetch(pageURL).Permits).To(Equal(&protocol.Permits{Follow: true}))
	})

	It("delivers the page as it was served if the browser gives up", func() {
		w := renderedBy(func(context.Context, render.Loader) (render.Rendered, error) {
			return render.Rendered{}, errors.New("it took too long")
		})
		Expect(w.fetch(pageURL)).To(And(deliver("served"), HaveField("Note", "This is the page before its scripts ran: it took too long.")))
	})

	It("leaves the page's slot to its requests", func() {
		slot := make(chan struct{}, 1)
		config.Admit = func(context.Context, string) (func(), error) {
			select {
			case slot <- struct{}{}:
				return func() { <-slot }, nil
			default:
				return nil, errors.New("full")
			}
		}
		Expect(renderedBy(loads(getData)).fetch(pageURL)).To(deliver("data"))
	})

	It("ends with the Fetcher", func() {
		var w *world
		w = renderedBy(func(ctx context.Context, _ render.Loader) (render.Rendered, error) {
			w.fetcher.Close()
			<-ctx.Done()
			return render.Rendered{}, ctx.Err()
		})
		Expect(w.fetch(pageURL).Note).To(ContainSubstring("cancelled"))
	})
})
