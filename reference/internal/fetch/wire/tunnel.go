package wire

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
)

// connect opens a connection for another protocol than HTTP: through the address
// guard, or through the proxy by CONNECT. It is closed when ctx ends.
func (c *Client) connect(ctx context.Context, address string) (net.Conn, error) {
	proxy := c.config.Proxy
	if proxy == nil {
		return c.dialUntilDone(ctx, address)
	}
	defaultPort := map[string]string{"http": "80", "https": "443"}[proxy.Scheme]
	conn, err := c.dialUntilDone(ctx, net.JoinHostPort(proxy.Hostname(), cmp.Or(proxy.Port(), defaultPort)))
	if err != nil {
		return nil, &net.OpError{Op: "proxyconnect", Err: err}
	}
	if proxy.Scheme == "https" {
		conn = tls.Client(conn, &tls.Config{RootCAs: c.config.RootCAs, ServerName: proxy.Hostname()})
	}
	request := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: address}, Host: address, Header: http.Header{"User-Agent": {c.config.UserAgent}}}
	if proxy.User != nil {
		password, _ := proxy.User.Password()
		request.Header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(proxy.User.Username()+":"+password)))
	}
	if err := request.Write(conn); err != nil {
		return nil, &net.OpError{Op: "proxyconnect", Err: err}
	}
	head := bufio.NewReader(io.LimitReader(conn, MaxHeaderBytes))
	answer, err := http.ReadResponse(head, request) //nolint:bodyclose // Its body is the tunnel.
	if err != nil {
		return nil, errors.New("the proxy did not answer CONNECT")
	}
	// The buffer may already hold the origin's greeting.
	early := io.LimitReader(head, int64(head.Buffered()))
	return readFrom{conn, io.MultiReader(early, conn)}, checkTunnel(ctx, proxy, request, answer)
}

func (c *Client) dialUntilDone(ctx context.Context, address string) (net.Conn, error) {
	conn, err := c.dial(ctx, "tcp", address)
	if err == nil {
		context.AfterFunc(ctx, func() { conn.Close() })
	}
	return conn, err
}

// readFrom is a connection whose reads go through another reader.
type readFrom struct {
	net.Conn
	reader io.Reader
}

func (r readFrom) Read(p []byte) (int, error) { return r.reader.Read(p) }
