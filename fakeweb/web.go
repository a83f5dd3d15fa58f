package fakeweb

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/nodionbot/conformance/internal/handoff"
)

// Options configure a [Web]. The zero value is ready to use.
type Options struct {
	// Listen is the proxy's HOST:PORT. The default is a free port on loopback.
	Listen string
	// Now stamps the log and the Date header. The default is [time.Now].
	Now func() time.Time
	// Unscripted answers for a URL, in the form of [Normalize], that has no
	// script. The default is an empty 404.
	Unscripted func(url string) Response
	// CA signs the https origins. The default is a new one from [NewCA].
	CA *tls.Certificate
	// Route, if set, may name another Web that answers for a host in this one's place, so that
	// several share one proxy. They need the same CA.
	Route func(host string) *Web
}

// A Web is a running proxy with its scripts and its log.
type Web struct {
	now        func() time.Time
	unscripted func(url string) Response
	route      func(host string) *Web
	authority  *authority
	server     *http.Server
	tunnels    *handoff.Listener // feeds tunnels to the server as if they were new connections
	transport  *http.Transport
	url        string
	// life is cancelled by Close.
	life context.Context
	end  context.CancelFunc

	mu    sync.Mutex
	scene *scene
	// dataPorts wait for FTP's data connections, by number.
	dataPorts       map[int]*dataPort
	dataPortsOpened int
}

// A scene holds the scripts and the log: all that [Web.Reset] discards.
type scene struct {
	scripts  map[string]*script
	handlers map[string]http.Handler // by origin
	origins  map[string]bool         // those that have a script or a handler
	http2    map[string]HTTP2
	log      []Request
	// ended is closed to abort the answers that are still stalled or held.
	ended chan struct{}
}

func newScene() *scene {
	return &scene{
		scripts: map[string]*script{}, handlers: map[string]http.Handler{}, origins: map[string]bool{},
		http2: map[string]HTTP2{}, ended: make(chan struct{}),
	}
}

// New starts a Web. The caller must call [Web.Close].
func New(opts Options) (*Web, error) {
	authority, err := newAuthority(opts.CA)
	if err != nil {
		return nil, fmt.Errorf("fakeweb: the CA: %w", err)
	}
	// TCP keep-alive is off: it costs four system calls for each connection, and Close ends them all anyway.
	listener, err := (&net.ListenConfig{KeepAlive: -1}).Listen(context.Background(), "tcp", cmp.Or(opts.Listen, "127.0.0.1:0"))
	if err != nil {
		return nil, fmt.Errorf("fakeweb: %w", err)
	}
	if opts.Now == nil {
		opts.Now = time.Now
	}
	if opts.Unscripted == nil {
		opts.Unscripted = func(string) Response { return Response{Status: http.StatusNotFound} }
	}
	proxy := &url.URL{Scheme: "http", Host: listener.Addr().String()}
	roots := x509.NewCertPool()
	roots.AddCert(authority.cert)
	life, end := context.WithCancel(context.Background())
	w := &Web{
		now:        opts.Now,
		unscripted: opts.Unscripted,
		route:      opts.Route,
		authority:  authority,
		tunnels:    handoff.NewListener(life, listener.Addr()),
		url:        proxy.String(),
		life:       life,
		end:        end,
		scene:      newScene(),
		dataPorts:  map[int]*dataPort{},
		transport: &http.Transport{
			Proxy:             http.ProxyURL(proxy),
			TLSClientConfig:   &tls.Config{RootCAs: roots},
			ForceAttemptHTTP2: true,
		},
	}
	w.server = &http.Server{
		Handler:     http.HandlerFunc(w.proxy),
		ConnContext: withConn,
		// Failed handshakes and dropped connections are what clients under test do.
		ErrorLog: slog.NewLogLogger(slog.DiscardHandler, slog.LevelError),
	}
	for _, l := range []net.Listener{listener, w.tunnels} {
		go func() { _ = w.server.Serve(l) }() // ends with Close
	}
	return w, nil
}

// URL is the proxy's URL, such as http://127.0.0.1:40123.
func (w *Web) URL() string { return w.url }

// CAPEM is the certificate that signs every https origin. One from [NewCA], and
// the origins' certificates, are valid at any date that a mock clock may show.
func (w *Web) CAPEM() []byte { return w.authority.pem() }

// Client returns a client that goes through the proxy and trusts its CA.
func (w *Web) Client() *http.Client { return &http.Client{Transport: w.transport} }

// Reset forgets all scripts and the log, and drops the answers that are stalled
// or held. The URL, the CA and idle connections stay.
func (w *Web) Reset() {
	w.mu.Lock()
	defer w.mu.Unlock()
	close(w.scene.ended)
	w.scene = newScene()
}

// Close stops the proxy and closes its connections. The log stays readable.
func (w *Web) Close() {
	w.end()
	w.transport.CloseIdleConnections()
	_ = w.server.Close()
}
