package trust

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing/iotest"
	"time"

	"github.com/andybalholm/brotli"
)

// wire sends single requests. It dials the proxy and nothing else.
type wire struct {
	proxy        *url.URL
	roots        *x509.CertPool
	http1, http2 *http.Transport
	http1Only    table[bool]

	timeout   time.Duration
	userAgent string
	codings   string
	decoders  map[string]decoder
	transport func(hop) http.RoundTripper
	readBody  func(io.Reader) ([]byte, error)
	send      func(hop) (*answer, error)
}

type decoder func(io.Reader) (io.Reader, error)

// An answer is a response with its content coding removed.
type answer struct {
	hop
	status int
	header http.Header
	body   []byte
	http2  bool
}

func (a *answer) redirects() bool {
	return oneOf(a.status, 301, 302, 303, 307, 308) && a.header.Get("Location") != ""
}

func (f *fetcher) buildWire() {
	f.userAgent = "NodionBot/1.0 (+https://nodion.com/bot)"
	f.codings = "gzip, deflate, br"
	f.decoders = map[string]decoder{
		"gzip":    func(r io.Reader) (io.Reader, error) { return gzip.NewReader(r) },
		"deflate": func(r io.Reader) (io.Reader, error) { return zlib.NewReader(r) },
		"br":      func(r io.Reader) (io.Reader, error) { return brotli.NewReader(r), nil },
	}
	f.roots = x509.NewCertPool()
	f.http1, f.http2 = f.newTransport(), f.newTransport()
	f.http2.Protocols.SetHTTP2(true)
	f.transport = func(h hop) http.RoundTripper {
		if f.http1Only.get(origin(h.url)) {
			return f.http1
		}
		return f.http2
	}
	f.readBody = io.ReadAll
	f.send = func(h hop) (*answer, error) {
		a, err := f.exchange(h)
		if err == nil && a.http2 && a.status == http.StatusMisdirectedRequest {
			f.http1Only.set(origin(h.url), true)
			return f.exchange(h)
		}
		return a, err
	}
}

func (f *fetcher) newTransport() *http.Transport {
	t := &http.Transport{
		Proxy:              func(*http.Request) (*url.URL, error) { return f.proxy, nil },
		TLSClientConfig:    &tls.Config{RootCAs: f.roots, CurvePreferences: []tls.CurveID{tls.X25519}},
		DisableCompression: true,
		Protocols:          new(http.Protocols),
	}
	t.Protocols.SetHTTP1(true)
	return t
}

// connect makes the fetcher use a proxy and trust its CA.
func (f *fetcher) connect(proxy, caPEM string) (err error) {
	if f.proxy, err = url.Parse(proxy); err != nil {
		return err
	}
	if f.proxy.Host == "" || !f.roots.AppendCertsFromPEM([]byte(caPEM)) {
		return errors.New("an instance needs a proxy and a CA")
	}
	return nil
}

func (f *fetcher) hangUp() {
	f.http1.CloseIdleConnections()
	f.http2.CloseIdleConnections()
}

func (f *fetcher) exchange(h hop) (*answer, error) {
	ctx, cancel := context.WithTimeout(f.life, f.timeout)
	defer cancel()
	request := (&http.Request{Method: http.MethodGet, URL: h.url, Header: http.Header{}}).WithContext(ctx)
	request.Header.Set("User-Agent", f.userAgent)
	if f.codings != "" {
		request.Header.Set("Accept-Encoding", f.codings)
	}
	for name, value := range h.header {
		request.Header.Set(name, value)
	}
	response, err := f.transport(h).RoundTrip(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err := f.readBody(response.Body)
	for _, coding := range slices.Backward(commaList(strings.ToLower(response.Header.Get("Content-Encoding")))) {
		if decode := f.decoders[coding]; decode != nil && err == nil && len(body) > 0 {
			var plain io.Reader
			if plain, err = decode(bytes.NewReader(body)); err == nil {
				body, err = io.ReadAll(plain)
			}
		}
	}
	if err != nil {
		return nil, err
	}
	return &answer{hop: h, status: response.StatusCode, header: response.Header, body: body, http2: response.ProtoMajor == 2}, nil
}

// tunnel reaches an address by CONNECT, whatever will be spoken to it.
func (f *fetcher) tunnel(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := new(net.Dialer).DialContext(ctx, network, f.proxy.Host)
	if err != nil {
		return nil, err
	}
	fmt.Fprintf(conn, "CONNECT %s HTTP/1.1\r\nHost: %[1]s\r\n\r\n", address)
	// Byte by byte, since an FTP server's greeting may follow at once.
	response, err := http.ReadResponse(bufio.NewReader(iotest.OneByteReader(conn)), &http.Request{Method: http.MethodConnect}) //nolint:bodyclose // Its body is the tunnel.
	if err != nil || response.StatusCode != http.StatusOK {
		conn.Close()
		return nil, errors.Join(errors.New("the proxy opened no tunnel"), err)
	}
	return conn, nil
}
