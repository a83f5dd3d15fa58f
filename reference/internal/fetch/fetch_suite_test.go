package fetch_test

import (
	"cmp"
	"context"
	"log/slog"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/benbjohnson/clock"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"

	"github.com/nodionbot/conformance/fakeweb"
	"github.com/nodionbot/conformance/reference/internal/fetch"
	"github.com/nodionbot/conformance/reference/internal/fetch/botpolicy"
	"github.com/nodionbot/conformance/reference/internal/state/store"
	"github.com/nodionbot/conformance/reference/internal/testing/webtest"
	"github.com/nodionbot/conformance/spec/policy"
	"github.com/nodionbot/conformance/spec/protocol"
)

func TestFetch(t *testing.T) {
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(20 * time.Second)
	RunSpecs(t, "fetch")
}

const (
	site      = "http://site.test"
	robotsTxt = site + "/robots.txt"
	pageURL   = site + "/page"
	meta      = `<meta name="tdm-reservation" content="1">`
)

// A world is a Fetcher on a fake web and a mock clock.
type world struct {
	fetcher *fetch.Fetcher
	webtest.Web
	clock    *clock.Mock
	config   fetch.Config
	warnings *gbytes.Buffer

	mu     sync.Mutex
	events []fetch.Event
}

// newWorld serves "words" at pageURL, and 404 at every other URL.
func newWorld(config fetch.Config) *world {
	GinkgoHelper()
	w := &world{clock: clock.NewMock()}
	w.clock.Set(time.Now())
	w.Web = webtest.Start(fakeweb.Options{Now: w.clock.Now})
	w.Script(pageURL, fakeweb.Text("words"))

	config.Proxy, config.RootCAs, config.Clock = w.Proxy, w.RootCAs, w.clock
	config.Observe = func(event fetch.Event) {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.events = append(w.events, event)
	}
	config.Store = cmp.Or(config.Store, store.NewMemory(0))
	w.warnings = gbytes.NewBuffer()
	config.Logger = slog.New(slog.NewTextHandler(w.warnings, nil))
	w.config = config
	w.fetcher = w.replica().fetcher
	return w
}

// replica returns a second Fetcher on the same web and store.
func (w *world) replica(changes ...func(*fetch.Config)) *world {
	GinkgoHelper()
	config := w.config
	for _, change := range changes {
		change(&config)
	}
	fetcher, err := fetch.New(config)
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(fetcher.Close)
	return &world{fetcher: fetcher, config: config, Web: w.Web, clock: w.clock, warnings: w.warnings}
}

// bot returns the profile of a policy file for AcmeBot that ends with lines.
func bot(lines string) *fetch.Profile {
	GinkgoHelper()
	p, err := policy.Parse("bot.yaml", []byte("version: 1\ntoken: AcmeBot\nuser_agent: AcmeBot/2.0\ncontact: bots@acme.example\n"+lines))
	Expect(err).NotTo(HaveOccurred())
	profile, err := botpolicy.Own(p)
	Expect(err).NotTo(HaveOccurred())
	return profile
}

func (w *world) fetch(url string) fetch.Result {
	return w.fetcher.Fetch(context.Background(), url, fetch.Options{})
}

// start runs a fetch in the background.
func (w *world) start(ctx context.Context, url string) <-chan fetch.Result {
	result := make(chan fetch.Result, 1)
	go func() { result <- w.fetcher.Fetch(ctx, url, fetch.Options{}) }()
	return result
}

func with(response fakeweb.Response, name string, values ...string) fakeweb.Response {
	if response.Header == nil {
		response.Header = http.Header{}
	}
	response.Header[name] = values
	return response
}

func status(code int, response fakeweb.Response) fakeweb.Response {
	response.Status = code
	return response
}

func deliver(text string) OmegaMatcher {
	return And(HaveField("Outcome", protocol.Delivered), HaveField("Text", text))
}

func endAs(outcome protocol.Outcome, reason protocol.Reason) OmegaMatcher {
	return And(HaveField("Outcome", outcome), HaveField("Reason", reason), HaveField("Detail", Not(BeEmpty())), HaveField("Text", ""))
}

func refuse(reason protocol.Reason) OmegaMatcher { return endAs(protocol.Refused, reason) }
func fail(reason protocol.Reason) OmegaMatcher   { return endAs(protocol.Failed, reason) }
func withhold() OmegaMatcher                     { return endAs(protocol.Withheld, protocol.TDMReservation) }

func explain(rule, detail string) OmegaMatcher {
	return And(HaveField("Rule", rule), HaveField("Detail", ContainSubstring(detail)))
}
