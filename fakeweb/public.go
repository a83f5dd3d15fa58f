package fakeweb

import (
	"context"
	"crypto/tls"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// PublicOptions configure a [Public].
type PublicOptions struct {
	// HTTP and HTTPS are where ports 80 and 443 of the names arrive. The Public closes them. HTTPS may be nil.
	HTTP, HTTPS net.Listener
	// Certificate is shown to every client of HTTPS.
	Certificate *tls.Certificate
	// Route gives the Web that answers for a host name, in the form of [Request.Host], or nil if none does.
	Route func(host string) *Web
	// Greeted, if set, is called at the start of each TLS handshake for a name that Route knows.
	Greeted func(host string)
}

// The bounds of a Public, which anyone may reach.
const (
	maxPublicConnections = 900 // under the usual limit of 1024 open files
	maxPublicHeader      = 32 << 10
	maxPublicLog         = 20_000
	publicReadTime       = 10 * time.Second
	publicAnswerTime     = 2 * time.Minute
	publicIdleTime       = time.Minute
)

// A Public serves the origins of Webs as a real server does, to clients that use no proxy.
// It is no proxy itself. A request for any other name gets an empty 404, and is logged nowhere.
type Public struct {
	options     PublicOptions
	server      *http.Server
	connections *connections
}

// NewPublic starts serving. The caller must call [Public.Close].
func NewPublic(options PublicOptions) (*Public, error) {
	if options.HTTP == nil || options.Route == nil || options.HTTPS != nil && options.Certificate == nil {
		return nil, errors.New("fakeweb: a Public needs HTTP and Route, and for HTTPS a Certificate")
	}
	p := &Public{options: options, connections: newConnections(maxPublicConnections)}
	p.server = &http.Server{
		Handler:                      http.HandlerFunc(p.serve),
		ConnContext:                  withConn,
		ConnState:                    p.connections.track,
		DisableGeneralOptionsHandler: true,
		MaxHeaderBytes:               maxPublicHeader,
		ReadTimeout:                  publicReadTime,
		WriteTimeout:                 publicAnswerTime,
		IdleTimeout:                  publicIdleTime,
		ErrorLog:                     slog.NewLogLogger(slog.DiscardHandler, slog.LevelError),
	}
	listeners := []net.Listener{options.HTTP}
	if options.HTTPS != nil {
		listeners = append(listeners, tls.NewListener(options.HTTPS, &tls.Config{GetConfigForClient: p.tlsConfig}))
	}
	for _, l := range listeners {
		go func() { _ = p.server.Serve(l) }() // ends with Close
	}
	return p, nil
}

// Close frees the ports, and closes all connections.
func (p *Public) Close() {
	_ = p.server.Close()
	for _, l := range []net.Listener{p.options.HTTP, p.options.HTTPS} {
		if l != nil {
			_ = l.Close() // the server may not have taken it yet
		}
	}
}

func (p *Public) tlsConfig(hello *tls.ClientHelloInfo) (*tls.Config, error) {
	config := &tls.Config{Certificates: []tls.Certificate{*p.options.Certificate}, NextProtos: []string{"http/1.1"}}
	host := normalizeHost(hello.ServerName)
	if web := p.options.Route(host); web != nil {
		config.NextProtos = web.tlsConfig(host).NextProtos
		if p.options.Greeted != nil {
			p.options.Greeted(host)
		}
	}
	return config, nil
}

// serve goes by each request's Host, since one connection may carry requests for all names of a wildcard certificate.
func (p *Public) serve(rw http.ResponseWriter, r *http.Request) {
	web := p.options.Route(normalizeHost((&url.URL{Host: r.Host}).Hostname()))
	if web == nil || r.Method == http.MethodConnect || web.Logged() >= maxPublicLog {
		rw.Header().Set("Connection", "close")
		rw.WriteHeader(http.StatusNotFound)
		return
	}
	defer p.connections.use(connOf(r).socket)()
	ctx, cancel := context.WithTimeout(r.Context(), publicAnswerTime)
	defer cancel()
	r = r.Clone(ctx)
	if r.URL.Scheme, r.URL.Host = "http", r.Host; r.TLS != nil {
		r.URL.Scheme = "https"
	}
	// web.proxy strips a fragment by parsing RequestURI again, which must then be an absolute URL.
	if strings.HasPrefix(r.RequestURI, "/") && strings.Contains(r.RequestURI, "#") {
		r.RequestURI = r.URL.Scheme + "://" + r.Host + r.RequestURI
	}
	web.proxy(rw, r)
}
