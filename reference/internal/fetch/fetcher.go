// Package fetch is the reference's one loop: check, request, follow, relay.
// Package reference is its public API.
package fetch

import (
	"cmp"
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"time"

	"github.com/benbjohnson/clock"
	"golang.org/x/sync/semaphore"

	"github.com/nodionbot/conformance/reference/internal/fetch/optout"
	"github.com/nodionbot/conformance/reference/internal/fetch/pdfqueue"
	"github.com/nodionbot/conformance/reference/internal/fetch/robots"
	"github.com/nodionbot/conformance/reference/internal/fetch/robotscache"
	"github.com/nodionbot/conformance/reference/internal/fetch/wire"
	"github.com/nodionbot/conformance/reference/internal/state/blocklist"
	"github.com/nodionbot/conformance/reference/internal/state/store"
	"github.com/nodionbot/conformance/reference/internal/text/page"
	"github.com/nodionbot/conformance/reference/internal/text/render"
)

// Defaults and limits. Those on URLs and responses are in weburl and wire.
const (
	DefaultTimeout  = 15 * time.Second
	DefaultMaxChars = 100_000
	MaxRedirects    = 10
	MaxBatch        = 50

	batchConcurrency = 8
	// fetchTimeout covers all the requests of one fetch, unless one alone may take longer.
	fetchTimeout = time.Minute
)

// Config sets up a Fetcher. The zero value is NodionBot on the public web, with
// its state in memory. reference.Config documents the fields that it shares.
type Config struct {
	Proxy          *url.URL
	RootCAs        *x509.CertPool
	AllowPrivate   bool
	Timeout        time.Duration
	BlockedDomains []string
	CacheBytes     int64
	Clock          clock.Clock
	SiteRate       float64
	Logger         *slog.Logger
	Parts          Parts
	// Store stays the caller's to close.
	Store store.Runtime

	// Profile replaces NodionBot's.
	Profile *Profile
	// VetHost, if set, is asked before any request. An error refuses the host as the address guard does.
	VetHost func(host string) error
	// Admit is called before each request, for robots.txt too, and may wait. An error
	// refuses the request as too soon; otherwise release is called once its body has been used.
	Admit func(ctx context.Context, origin string) (release func(), err error)
	// Lend is called when an admitted request must pause. Until takeBack is called, other origins may use its slot.
	Lend func(origin string) (takeBack func())
	// Observe is called for each entry of the request log, from many goroutines.
	Observe func(Event)
}

// An Event is one request, sent or stopped, with the decision on it.
type Event struct {
	store.Entry
	// Response is the origin's answer, if any. Its body may be reserved: never pass it on or change it.
	Response wire.Response
	// Took is how long the request ran, on the Fetcher's clock.
	Took time.Duration
}

// A Fetcher is safe for concurrent use.
type Fetcher struct {
	config    Config
	profile   *Profile
	client    *wire.Client
	blocklist *blocklist.List
	robots    *robotscache.Cache[*robots.File]
	siteFiles map[*optout.OptOut]*robotscache.Cache[optout.Parsed]
	shared    *sharedValues
	// prefix starts the profile's own keys in the store.
	prefix     string
	converters converters
	// pdfs queues the PDFs that wait for a reader. waitingPDFs limits the bytes of those that have given up
	// their request's slot.
	pdfs        pdfqueue.Queue
	waitingPDFs *semaphore.Weighted
}

// New returns a Fetcher, which must be closed. It sends nothing until it is asked to.
func New(config Config) (*Fetcher, error) {
	if config.Timeout < 0 {
		return nil, errors.New("the timeout is negative")
	}
	if err := checkProxy(config.Proxy); err != nil {
		return nil, err
	}
	if err := CheckSiteRate(config.SiteRate); err != nil {
		return nil, err
	}
	config.Timeout = cmp.Or(config.Timeout, DefaultTimeout)
	config.Logger = cmp.Or(config.Logger, slog.Default())
	if config.Clock == nil {
		config.Clock = clock.New()
	}
	if config.Store == nil {
		config.Store = store.NewMemory(config.CacheBytes)
	}
	blocked, err := blocklist.New(config.Store, config.BlockedDomains...)
	if err != nil {
		return nil, fmt.Errorf("blocked domains: %w", err)
	}

	profile := cmp.Or(config.Profile, nodionBot)
	if profile.Render && config.Parts.Browser == nil {
		return nil, errNoBrowser
	}
	f := &Fetcher{
		config:      config,
		profile:     profile,
		blocklist:   blocked,
		converters:  newConverters(),
		waitingPDFs: semaphore.NewWeighted(maxWaitingPDFBytes),
		siteFiles:   map[*optout.OptOut]*robotscache.Cache[optout.Parsed]{},
		shared:      newSharedValues(config.Store),
		prefix:      profile.keyPrefix(),
	}
	f.client = wire.New(wire.Config{
		UserAgent: profile.UserAgent, HTTP2: profile.HTTP2, Sign: profile.signing(config.Clock.Now),
		Timeout: config.Timeout, Proxy: config.Proxy, RootCAs: config.RootCAs, AllowPrivate: config.AllowPrivate,
	})
	caching := robotscache.Options{Windows: &profile.Windows, KeyPrefix: f.prefix, MaxBytes: config.CacheBytes, Logger: config.Logger}
	f.robots = robotscache.New(config.Store, config.Clock, caching)
	for _, o := range profile.OptOuts {
		if o.SiteFile != nil {
			caching.KeyPrefix = f.prefix + o.Name + " "
			f.siteFiles[o] = robotscache.NewOf(o.SiteFile.Parse, config.Store, config.Clock, caching)
		}
	}
	return f, nil
}

// Renders reports whether the Fetcher runs the scripts of pages.
func (f *Fetcher) Renders() bool { return f.profile.Render }

// Token returns the name that the Fetcher goes by in robots.txt.
func (f *Fetcher) Token() string { return f.profile.token() }

// ReloadBlocks makes the store's new blocks count at once.
func (f *Fetcher) ReloadBlocks() { f.blocklist.Forget() }

// Close ends the fetches in flight and closes every connection.
func (f *Fetcher) Close() {
	// The caches first, so that they do not take a broken read for an origin's outage.
	for _, cache := range f.siteFiles {
		cache.Close()
	}
	f.robots.Close()
	f.client.Close()
}

// ParseProxy reads a proxy's URL. Its error never quotes raw, which may hold a password.
func ParseProxy(raw string) (*url.URL, error) {
	proxy, err := url.Parse(raw)
	if err != nil {
		return nil, errBadProxy
	}
	return proxy, checkProxy(proxy)
}

var errBadProxy = errors.New("the proxy must be an http or https URL, such as http://127.0.0.1:3128")

func checkProxy(proxy *url.URL) error {
	if proxy != nil && (proxy.Hostname() == "" || proxy.Scheme != "http" && proxy.Scheme != "https") {
		return errBadProxy
	}
	return nil
}

// Parts are the readers that are too heavy to link into every program. Each may be nil.
// Package parts makes them, and nothing that this package imports may import theirs.
type Parts struct {
	// PDF reads PDF files. Without it, they are unsupported content.
	PDF page.PDFReader
	// Browser runs the scripts of pages, for a policy that renders. It stays the caller's to close.
	Browser render.Browser
}

// readsAsPDF also decides whether a body may pass the usual limit on size.
func (p Parts) readsAsPDF(body []byte, contentType string) bool {
	return p.PDF != nil && page.IsPDF(body, contentType)
}
