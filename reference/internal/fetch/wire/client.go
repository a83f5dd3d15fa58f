// Package wire sends one GET at a time: through the address guard, under limits
// on time and size, with the body decoded. It follows no redirect and keeps no cookie.
package wire

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/maypok86/otter/v2"
	"golang.org/x/sync/semaphore"

	"github.com/nodionbot/conformance/reference/internal/fetch/weburl"
)

// Limits on a response.
const (
	MaxBodyBytes     = 4 << 20  // as sent, and again after decoding
	MaxDocumentBytes = 32 << 20 // the same, where Request.IsDocument holds
	MaxHeaderBytes   = 256 << 10
)

const (
	maxIdleConns       = 512
	maxIdleConnsToHost = 64
	maxHTTP1Origins    = 10_000
	maxHeldDocuments   = 4 * MaxDocumentBytes
	maxDecoders        = 2 // each may take a 16 MiB window for br

	// A redirect's body is read only to keep its connection, which is not worth a wait.
	drainBytes = 64 << 10
	drainTime  = 100 * time.Millisecond
)

// Config says how a Client reaches the web.
type Config struct {
	UserAgent string
	// Timeout limits each request, its body included, in real time.
	Timeout time.Duration
	// Proxy, if set, carries every request. The environment's proxy is never used.
	Proxy *url.URL
	// RootCAs replaces the system's roots, if set.
	RootCAs *x509.CertPool
	// AllowPrivate turns the address guard off.
	AllowPrivate bool
	// HTTP2 offers HTTP/2 to each https origin until it answers 421.
	HTTP2 bool
	// Sign, if set, adds headers to each HTTP request just before it is sent.
	Sign func(*http.Request) error
}

// A Client is safe for concurrent use.
type Client struct {
	config Config
	socket dialFunc
	header http.Header // shared by all requests, so never changed

	http1     *http.Transport
	http2     *http.Transport // nil unless Config.HTTP2
	http1Only *otter.Cache[string, struct{}]

	// decoding bounds the memory that many small, highly compressed bodies can claim at once.
	decoding chan struct{}
	// documents bounds the bytes of all bodies above MaxBodyBytes, until their responses are freed.
	documents *semaphore.Weighted

	life context.Context
	end  context.CancelFunc
}

// New returns a Client, which must be closed.
func New(config Config) *Client {
	c := &Client{
		config: config,
		socket: dialSocket,
		header: http.Header{
			"User-Agent": {config.UserAgent},
			// Never text/markdown: that variant of a page has no head to hold a reservation.
			"Accept":          {"text/html, application/xhtml+xml, */*;q=0.8"},
			"Accept-Encoding": {"gzip, deflate, br"},
		},
		decoding:  make(chan struct{}, maxDecoders),
		documents: semaphore.NewWeighted(maxHeldDocuments),
	}
	c.life, c.end = context.WithCancel(context.Background())
	c.http1 = c.newTransport(false)
	if config.HTTP2 {
		c.http2 = c.newTransport(true)
		c.http1Only = otter.Must(&otter.Options[string, struct{}]{MaximumSize: maxHTTP1Origins})
	}
	return c
}

func (c *Client) newTransport(http2 bool) *http.Transport {
	return &http.Transport{
		Proxy:                  http.ProxyURL(c.config.Proxy),
		ProxyConnectHeader:     http.Header{"User-Agent": {c.config.UserAgent}},
		OnProxyConnectResponse: checkTunnel,
		DialContext:            c.dial,
		TLSClientConfig:        &tls.Config{RootCAs: c.config.RootCAs},
		TLSHandshakeTimeout:    c.config.Timeout,
		ForceAttemptHTTP2:      http2,
		DisableCompression:     true,
		MaxResponseHeaderBytes: MaxHeaderBytes,
		MaxIdleConns:           maxIdleConns,
		MaxIdleConnsPerHost:    maxIdleConnsToHost,
		IdleConnTimeout:        time.Minute,
	}
}

// Close ends the requests in flight and closes every connection. Get then gives ErrClosed.
func (c *Client) Close() {
	c.end()
	c.http1.CloseIdleConnections()
	if c.http2 != nil {
		c.http2.CloseIdleConnections()
	}
}

// UntilClosed returns a context that also ends when the Client is closed.
func (c *Client) UntilClosed(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	stop := context.AfterFunc(c.life, cancel)
	return ctx, func() { stop(); cancel() }
}

// A Request is one GET.
type Request struct {
	URL weburl.URL
	// Header is sent beside the client's own headers, and cannot replace them.
	Header http.Header
	// Prefix, if set, asks for no more than that many decoded bytes of the body, however long it is.
	Prefix int
	// Page asks for Response.Start: the part of an incomplete body that a browser would still show.
	Page bool
	// IsDocument, if set, is shown the start of a page that passes MaxBodyBytes, and may let it go on
	// to MaxDocumentBytes. The caller must then Free the response.
	IsDocument func(start []byte, contentType string) bool
	// OnPause, if set, is called when such a document must wait for room, and resume when that wait is over.
	OnPause func() (resume func())
}

// A Response is an origin's answer.
type Response struct {
	Status int
	Header http.Header
	// Location is set if the answer is a redirect, which has no Body.
	Location string
	Body     []byte
	// BodyErr says why there is no Body. It never quotes what the origin sent.
	BodyErr error
	// Start is what there is of a Request.Page's body that is too large, or whose compression lacks its end.
	Start []byte

	free func()
}

// Free makes room for the next large body, once this one has been used. It may be called again.
func (r Response) Free() {
	if r.free != nil {
		r.free()
	}
}

// ContentType joins the lines of that header, of which sites send more than one.
func ContentType(header http.Header) string {
	return strings.Join(header["Content-Type"], ",")
}

// Get sends req. It gives an error only if no status and headers arrived.
//
// When a kept connection turns out to be dead, net/http sends the request again
// on another. That is left on: without it, an origin that merely closed an idle
// connection would count as down.
func (c *Client) Get(ctx context.Context, req Request) (Response, error) {
	if c.life.Err() != nil {
		return Response{}, ErrClosed
	}
	if err := c.CheckHost(req.URL.Host()); err != nil {
		return Response{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, c.config.Timeout)
	defer cancel()

	if req.URL.IsFTP() {
		return c.retrieve(ctx, req)
	}
	resp, err := c.roundTrip(ctx, req)
	if err != nil {
		return Response{}, c.explain(ctx, err)
	}
	defer resp.Body.Close()

	answer := Response{Status: resp.StatusCode, Header: resp.Header}
	switch resp.StatusCode {
	case http.StatusSwitchingProtocols: // its body is the bare connection, which no deadline covers
		return Response{}, errors.New("the origin switched to another protocol")
	case http.StatusProxyAuthRequired:
		if c.config.Proxy != nil && resp.TLS == nil && resp.Header.Get("Proxy-Authenticate") != "" {
			return Response{}, errProxyLogin
		}
	case http.StatusMovedPermanently, http.StatusFound, http.StatusSeeOther,
		http.StatusTemporaryRedirect, http.StatusPermanentRedirect:
		answer.Location = resp.Header.Get("Location")
	}
	if answer.Location != "" {
		defer time.AfterFunc(drainTime, cancel).Stop()
		_, _ = io.CopyN(io.Discard, resp.Body, drainBytes)
	} else if err = c.readBody(ctx, resp, req, &answer); err != nil {
		answer.BodyErr = c.explain(ctx, err)
	}
	return answer, nil
}

func (c *Client) roundTrip(ctx context.Context, req Request) (*http.Response, error) {
	header := c.header
	if len(req.Header) > 0 || c.config.Sign != nil {
		header = http.Header{}
		maps.Copy(header, req.Header)
		maps.Copy(header, c.header)
	}
	get := (&http.Request{Method: http.MethodGet, URL: req.URL.Std(), Header: header}).WithContext(ctx)
	if c.config.Sign != nil {
		if err := c.config.Sign(get); err != nil {
			return nil, err
		}
	}
	if c.http2 == nil {
		return c.http1.RoundTrip(get)
	}
	if _, declined := c.http1Only.GetIfPresent(req.URL.Origin()); !declined {
		resp, err := c.http2.RoundTrip(get)
		if err != nil || resp.ProtoMajor != 2 || resp.StatusCode != http.StatusMisdirectedRequest {
			return resp, err
		}
		resp.Body.Close()
		c.http1Only.Set(req.URL.Origin(), struct{}{})
	}
	return c.http1.RoundTrip(get)
}
