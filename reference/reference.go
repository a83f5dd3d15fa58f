package reference

import (
	"context"
	"crypto"
	"crypto/x509"
	"fmt"
	"log/slog"
	"net/url"
	"time"

	"github.com/benbjohnson/clock"

	"github.com/nodionbot/conformance/reference/internal/fetch"
	"github.com/nodionbot/conformance/reference/internal/fetch/botpolicy"
	"github.com/nodionbot/conformance/reference/internal/fetch/signing"
	"github.com/nodionbot/conformance/reference/internal/state/store"
	"github.com/nodionbot/conformance/reference/internal/text/render"
	"github.com/nodionbot/conformance/spec/policy"
	"github.com/nodionbot/conformance/spec/protocol"
)

// UserAgent is sent with every request, unless Config.Policy gives another.
const UserAgent = fetch.UserAgent

// MaxBatch is the most URLs that one Batch takes.
const MaxBatch = fetch.MaxBatch

// StateUnavailable is the Reason of a refusal while the Store is down: what
// cannot be checked or logged is not fetched.
const StateUnavailable = fetch.StateUnavailable

// DomainNotAllowed is the Reason of a refusal by Options.AllowedDomains or Options.BlockedDomains.
const DomainNotAllowed = fetch.DomainNotAllowed

// A Store keeps robots.txt copies, the blocklist and the request log beyond one
// process. Packages sqlitestore and redisstore open one.
type Store = store.Handle

// Config sets up a Fetcher. The zero value fetches from the public web, and keeps its state in memory.
type Config struct {
	// Policy, if set, replaces NodionBot's identity and promises; [policy.Load] reads one. It must
	// have its own token, user agent and contact, and name no other vendor's crawler.
	Policy *policy.Policy
	// SigningKey signs every request. A Policy with Signatures needs it, and must publish its public half.
	SigningKey crypto.Signer
	// Store, if set, is shared with all who opened it. It stays the caller's to close.
	Store *Store
	// BlockedDomains get no request, nor do their subdomains. They add to the Store's blocklist.
	BlockedDomains []string
	// Proxy is an http or https proxy that carries every request. It resolves the
	// names, so it must itself refuse private addresses. The environment's proxy is never used.
	Proxy *url.URL
	// RootCAs replaces the system's root certificates.
	RootCAs *x509.CertPool
	// AllowPrivate lets requests reach loopback, private and link-local addresses.
	AllowPrivate bool
	// Timeout limits each request, its body included, in real time. The default is 15 s.
	Timeout time.Duration
	// CacheBytes limits the memory of parsed robots.txt files and, without a Store,
	// again that of their text. The default is 64 MiB.
	CacheBytes int64
	// Clock times the robots.txt windows and the request log. The default is the real one.
	Clock clock.Clock
	// SiteRate, if set, is the most requests a second that one site (a registrable domain) gets from all
	// who share the Store: 0.1 or more. A request waits a few seconds for its turn, or is refused as too soon.
	SiteRate float64
	// Logger gets warnings, such as that of a wrong clock. The default is [slog.Default].
	Logger *slog.Logger
	// Parts add the reading of PDF files, and a browser.
	Parts Parts
}

// Parts are readers that a program links only if it wants them: package parts makes them. The zero value has none.
type Parts = fetch.Parts

// A Browser runs the scripts of pages, for a policy that renders. Package parts starts one.
type Browser = render.Browser

// Content names a part of a page.
type Content = fetch.Content

const (
	// ContentAll is every word of a page, menus included. It is the default.
	ContentAll = fetch.ContentAll
	// ContentMain is the page without its menus, banners and the like. It takes a 2xx status and
	// an HTML page in which such content is found; otherwise the result holds ContentAll.
	ContentMain = fetch.ContentMain
)

// Options are what one call asks for. Lengths count Unicode code points.
type Options struct {
	// MaxChars limits the text. The default is 100,000.
	MaxChars int
	// Offset skips the text's start. Each part is a fetch of its own, under every check.
	Offset int
	// Content chooses between the whole page and its main content.
	Content Content
	// NoLinks leaves out the addresses of links and images.
	NoLinks bool
	// AllowedDomains, unless nil, are the only domains that the call takes content from, with their
	// subdomains, on every redirect too. An empty list, or an entry that is no domain name or IP address, refuses the call.
	AllowedDomains []string
	// BlockedDomains are left alone in the same way, even within AllowedDomains.
	BlockedDomains []string
	// RequestID goes into the result and into the request log, which keeps its first 256 bytes.
	RequestID string
}

func (o Options) checked() (opts fetch.Options, err error) {
	opts = fetch.Options{MaxChars: o.MaxChars, Offset: o.Offset, Content: o.Content, NoLinks: o.NoLinks, RequestID: o.RequestID}
	if opts.Scope, err = opts.Scope.Allow(o.AllowedDomains); err != nil {
		return opts, fmt.Errorf("AllowedDomains %w", err)
	}
	if opts.Scope, err = opts.Scope.Block(o.BlockedDomains); err != nil {
		return opts, fmt.Errorf("BlockedDomains %w", err)
	}
	return opts, nil
}

// A Result says how a fetch ended. Unless its Outcome is [protocol.Delivered], it
// has a Reason and a Detail, and nothing of the page. Its URL is the last hop's.
type Result struct {
	protocol.Result
	// Rule is the id of the rule that refused or withheld the page, such as "tdm.meta".
	Rule string `json:"rule,omitempty"`
	// NextOffset is the Offset at which a truncated text goes on.
	NextOffset int `json:"next_offset,omitempty"`
	// Note tells a reader why a delivered page has little or no text, or lacks some.
	Note string `json:"note,omitempty"`
	// RetryAfter is the number of seconds after which to ask again: for a page that came
	// too soon, or as the Retry-After header of a delivered page says.
	RetryAfter int `json:"retry_after,omitempty"`
	// MediaType is the type that the body was read as, such as "text/html" or "application/pdf".
	MediaType string `json:"media_type,omitempty"`
	// TotalChars is the length of the whole text, of which Text may be a part.
	TotalChars int `json:"total_chars,omitempty"`
	// Content says what the text holds. It can be ContentAll though ContentMain was asked for.
	Content Content `json:"content,omitempty"`
	// Title is the one that the page gives itself.
	Title string `json:"title,omitempty"`
	// Cut reports that the body passed a limit, and that no Offset reaches its end.
	Cut bool `json:"cut,omitempty"`

	// RequestID is the call's own.
	RequestID string `json:"request_id,omitempty"`
	// FetchedAt is when a delivered page was requested, in UTC. Its entry in the request log has the same time.
	FetchedAt time.Time `json:"fetched_at,omitzero"`
	// SHA256 is the hash of the whole text as UTF-8, in hex. Parts with the same hash are of the same text.
	SHA256 string `json:"sha256,omitempty"`
	// CanonicalURL is the address that the page claims as its own. It has not been fetched or checked.
	CanonicalURL string `json:"canonical_url,omitempty"`
	// Author is the one that the page names.
	Author string `json:"author,omitempty"`
	// Published is the date of publication that the page gives, in ISO 8601. It may lack a time.
	Published string `json:"published,omitempty"`
	// Language is the one that the page declares, such as "en-GB".
	Language string `json:"language,omitempty"`
}

// A Fetcher is safe for concurrent use. Share one: it holds the robots.txt cache and the connections.
type Fetcher struct {
	loop *fetch.Fetcher
}

// New returns a Fetcher, which must be closed.
func New(config Config) (*Fetcher, error) {
	inner := fetch.Config{
		BlockedDomains: config.BlockedDomains,
		Proxy:          config.Proxy,
		RootCAs:        config.RootCAs,
		AllowPrivate:   config.AllowPrivate,
		Timeout:        config.Timeout,
		CacheBytes:     config.CacheBytes,
		Clock:          config.Clock,
		SiteRate:       config.SiteRate,
		Logger:         config.Logger,
		Parts:          config.Parts,
	}
	var keys []crypto.Signer
	if config.SigningKey != nil {
		keys = append(keys, config.SigningKey)
	}
	if config.Policy != nil {
		var err error
		if inner.Profile, err = botpolicy.Own(*config.Policy, keys...); err != nil {
			return nil, err
		}
	} else if keys != nil {
		return nil, signing.ErrNotPromised
	}
	if config.Store != nil {
		inner.Store = store.Unwrap(config.Store)
	}
	loop, err := fetch.New(inner)
	if err != nil {
		return nil, err
	}
	return &Fetcher{loop}, nil
}

// Fetch gets one page as text, following redirects. It returns no error: a refusal
// or a failure is a Result. Cancelling ctx ends this call and harms no other.
func (f *Fetcher) Fetch(ctx context.Context, url string, opts Options) Result {
	return Result(f.with(ctx, opts)(url))
}

// with returns the function that fetches a URL under opts. If their domains cannot be read, it refuses every URL.
func (f *Fetcher) with(ctx context.Context, opts Options) func(url string) fetch.Result {
	checked, err := opts.checked()
	return func(url string) fetch.Result {
		if err != nil {
			refused := protocol.Result{Outcome: protocol.Refused, Reason: DomainNotAllowed, Detail: err.Error()}
			return fetch.Result{Result: refused, RequestID: opts.RequestID}
		}
		return f.loop.Fetch(ctx, url, checked)
	}
}

// Batch fetches several pages at once, each as Fetch does, and returns their results
// in order. Its only error is for more than MaxBatch URLs, and then it fetches none.
func (f *Fetcher) Batch(ctx context.Context, urls []string, opts Options) ([]Result, error) {
	fetched, err := fetch.Each(urls, f.with(ctx, opts))
	if err != nil {
		return nil, err
	}
	results := make([]Result, len(fetched))
	for i, result := range fetched {
		results[i] = Result(result)
	}
	return results, nil
}

// Close ends the fetches in flight and closes every connection. Later fetches fail.
func (f *Fetcher) Close() { f.loop.Close() }
