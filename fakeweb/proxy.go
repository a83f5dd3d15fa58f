package fakeweb

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"net/url"
	"strings"
)

// proxy handles the three kinds of request that reach the server: a CONNECT, an
// absolute-form request, and a request inside a tunnel.
func (w *Web) proxy(rw http.ResponseWriter, r *http.Request) {
	if w.route != nil && r.URL.Host != "" {
		w = cmp.Or(w.route(normalizeHost(r.URL.Hostname())), w)
	}
	target := *r.URL
	// Some clients leave a URL's fragment in what they send to a proxy, and real ones drop it.
	if sent, _, hasFragment := strings.Cut(r.RequestURI, "#"); hasFragment {
		if bare, err := url.ParseRequestURI(sent); err == nil {
			target = *bare
		}
	}
	conn := connOf(r)
	switch {
	case conn.tunnel != nil:
		target.Scheme, target.Host = conn.tunnel.scheme, conn.tunnel.authority
	case r.Method == http.MethodConnect:
		w.connect(rw, r)
		return
	}
	url, host, err := normalize(&target)
	if err != nil {
		http.Error(rw, "This is a forward proxy: send an absolute http, https or ftp URL, or CONNECT.", http.StatusBadRequest)
		return
	}
	if x := w.admit(r, url, host); x.handler != nil {
		w.delegate(rw, r, x)
	} else {
		w.respond(rw, r, x)
	}
}

// connect accepts a tunnel, and hands its far end to whatever serves that port.
func (w *Web) connect(rw http.ResponseWriter, r *http.Request) {
	host, port := normalizeHost(r.URL.Hostname()), r.URL.Port()
	data := w.claimDataPort(host, port)
	if data == nil { // a data connection is part of its transfer's entry
		w.begin(w.admit(r, net.JoinHostPort(host, port), host), nil)
	}
	conn, buffered, err := http.NewResponseController(rw).Hijack()
	if err != nil {
		return
	}
	t := &tunnel{Conn: conn, reader: buffered.Reader, scheme: "http", authority: r.URL.Host}
	_, _ = t.Write([]byte("HTTP/1.1 200 Connection established\r\n\r\n")) // if it fails, so does the next read or write
	switch {
	case data != nil:
		w.serveData(t, data)
	case w.speaksFTP(host, port):
		w.serveFTP(t, host, port)
	default:
		w.serveHTTP(t, host)
	}
}

// serveHTTP hands a tunnel back to the server.
func (w *Web) serveHTTP(t *tunnel, host string) {
	keep := w.closeWithWeb(t)
	first, err := t.reader.Peek(1)
	keep()
	// Some clients tunnel plain http too, so the first byte decides, not the port.
	const tlsHandshake = 0x16
	switch {
	case err != nil:
		_ = t.Close()
	case first[0] == tlsHandshake:
		t.scheme = "https"
		w.tunnels.Offer(tls.Server(t, w.tlsConfig(host)))
	default:
		w.tunnels.Offer(t)
	}
}

// closeWithWeb makes [Web.Close] close a hijacked connection too, until stop is called.
func (w *Web) closeWithWeb(conn net.Conn) (stop func() bool) {
	return context.AfterFunc(w.life, func() { _ = conn.Close() })
}

func (w *Web) tlsConfig(host string) *tls.Config {
	config := &tls.Config{
		GetCertificate:         func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return w.authority.issue(host) },
		NextProtos:             []string{"http/1.1"},
		CurvePreferences:       []tls.CurveID{tls.X25519, tls.CurveP256}, // the cheapest handshakes; nothing here is secret
		SessionTicketsDisabled: true,
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.scene.http2[host] != "" {
		config.NextProtos = []string{"h2", "http/1.1"}
	}
	return config
}

// A tunnel is a client's connection after CONNECT.
type tunnel struct {
	net.Conn
	reader            *bufio.Reader
	scheme, authority string
}

func (t *tunnel) Read(p []byte) (int, error) { return t.reader.Read(p) }

// connection is what a request arrived on.
type connection struct {
	socket net.Conn
	tunnel *tunnel // nil outside one
}

type connectionKey struct{}

func withConn(ctx context.Context, conn net.Conn) context.Context {
	if secured, ok := conn.(*tls.Conn); ok {
		conn = secured.NetConn()
	}
	c := connection{socket: conn}
	if t, ok := conn.(*tunnel); ok {
		c = connection{socket: t.Conn, tunnel: t}
	}
	return context.WithValue(ctx, connectionKey{}, c)
}

func connOf(r *http.Request) connection { return r.Context().Value(connectionKey{}).(connection) }
