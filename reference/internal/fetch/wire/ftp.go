package wire

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/textproto"
	"net/url"
	"strings"

	"github.com/jlaffaye/ftp"
)

const (
	ftpPort = "21"
	// On this port, ftps starts with TLS. On any other it asks for it, as RFC 4217 says.
	implicitTLSPort = "990"
	maxListingBytes = 1 << 20
)

// retrieve gets a file, or the names in a folder, in one anonymous FTP session that
// ends with ctx. A refusal becomes the status that HTTP has for it.
func (c *Client) retrieve(ctx context.Context, req Request) (Response, error) {
	session := &ftpSession{client: c, url: req.URL.Std()}
	if session.url.Scheme == "ftps" {
		// Many servers take only a data connection that resumes the control connection's TLS session.
		session.tls = &tls.Config{RootCAs: c.config.RootCAs, ServerName: session.url.Hostname(), ClientSessionCache: tls.NewLRUClientSessionCache(1)}
	}
	body, err := session.get(ctx, req.Prefix)
	answer := Response{Status: http.StatusOK, Header: http.Header{}}
	reply, refused := errors.AsType[*textproto.Error](err)
	switch {
	case err == nil:
		answer.Body = body
	case errors.Is(err, ErrTooLarge), errors.Is(err, errCutShort):
		answer.BodyErr = c.explain(ctx, err)
	case !refused:
		return Response{}, c.explain(ctx, err)
	case reply.Code == ftp.StatusFileUnavailable:
		answer.Status = http.StatusNotFound
	case reply.Code == ftp.StatusNotLoggedIn:
		answer.Status = http.StatusForbidden
	case reply.Code/100 == 4:
		answer.Status = http.StatusServiceUnavailable
	default:
		return Response{}, fmt.Errorf("the FTP server gave reply %d", reply.Code)
	}
	return answer, nil
}

type ftpSession struct {
	client *Client
	url    *url.URL
	tls    *tls.Config // nil for ftp
	// data bounds what is read from the data connection.
	data      io.LimitedReader
	connected bool
	// login records the exchange in which the session logs in.
	login recorder
}

func (s *ftpSession) get(ctx context.Context, prefix int) ([]byte, error) {
	port := cmp.Or(s.url.Port(), ftpPort)
	secure := ftp.DialWithExplicitTLS(s.tls)
	if s.tls == nil || port == implicitTLSPort {
		secure = ftp.DialWithTLS(s.tls)
	}
	server, err := ftp.Dial(net.JoinHostPort(s.url.Hostname(), port), secure, ftp.DialWithDebugOutput(&s.login), ftp.DialWithDialFunc(func(_, address string) (net.Conn, error) {
		if s.connected {
			return s.openData(ctx, address)
		}
		s.connected = true
		return s.openControl(ctx, address, port == implicitTLSPort)
	}))
	if reply, ok := errors.AsType[*textproto.Error](err); ok && reply.Code/100 == 5 {
		// That says nothing of the file, so it must not pass for a missing robots.txt.
		return nil, fmt.Errorf("the FTP server refused the connection or its TLS, with reply %d", reply.Code)
	}
	if err != nil {
		return nil, err
	}
	defer func() { _ = server.Quit() }()
	if err := s.logIn(server); err != nil {
		return nil, err
	}
	// A URL's path starts at the folder in which a session begins (RFC 1738).
	name := strings.TrimPrefix(s.url.Path, "/")
	if name == "" || strings.HasSuffix(name, "/") {
		return s.list(server, name)
	}
	return s.download(server, name, prefix)
}

// logIn logs in anonymously, and returns a refusal as a *textproto.Error. The library drops the code of a reply
// to USER, so that is read from the recorded exchange.
func (s *ftpSession) logIn(server *ftp.ServerConn) error {
	s.login.on = true
	err := server.Login("anonymous", "anonymous@")
	s.login.on = false
	if err == nil {
		return nil
	}
	exchange := textproto.NewReader(bufio.NewReader(&s.login.text))
	_, _ = exchange.ReadLine() // the command; if it is missing, so is the reply
	if code, _, readErr := exchange.ReadResponse(0); readErr == nil && code != ftp.StatusUserOK && code != ftp.StatusLoggedIn {
		return &textproto.Error{Code: code}
	}
	return err
}

// A recorder keeps what is written to it while it is on.
type recorder struct {
	on   bool
	text bytes.Buffer
}

func (r *recorder) Write(p []byte) (int, error) {
	if r.on {
		r.text.Write(p)
	}
	return len(p), nil
}

func (s *ftpSession) list(server *ftp.ServerConn, folder string) ([]byte, error) {
	if folder != "" { // as an argument of NLST, its name could be read as a pattern or an option
		if err := server.ChangeDir(folder); err != nil {
			return nil, err
		}
	}
	s.data.N = maxListingBytes
	names, err := server.NameList("")
	if s.data.N == 0 {
		return nil, fmt.Errorf("the folder's listing is longer than %d MiB", maxListingBytes>>20)
	}
	return []byte(strings.Join(names, "\n")), err
}

func (s *ftpSession) download(server *ftp.ServerConn, name string, prefix int) ([]byte, error) {
	limit := cmp.Or(prefix, MaxBodyBytes+1)
	s.data.N = int64(limit)
	file, err := server.Retr(name)
	if err != nil {
		return nil, err
	}
	body, err := io.ReadAll(file)
	switch {
	case len(body) > MaxBodyBytes:
		return nil, ErrTooLarge
	case len(body) == limit:
		return body, nil
	case err != nil || file.Close() != nil: // only the last reply tells a whole file from a part
		return nil, errCutShort
	}
	return body, nil
}

func (s *ftpSession) openControl(ctx context.Context, address string, startsWithTLS bool) (net.Conn, error) {
	conn, err := s.client.connect(ctx, address)
	if err != nil {
		return nil, err
	}
	conn = readFrom{conn, io.LimitReader(conn, MaxHeaderBytes)}
	if s.tls != nil && startsWithTLS {
		conn = tls.Client(conn, s.tls)
	}
	return conn, nil
}

// openData opens a passive data connection. The library ignores the IP address in the server's offer and uses
// the control connection's peer, which the address guard checks again.
func (s *ftpSession) openData(ctx context.Context, address string) (net.Conn, error) {
	if s.client.config.Proxy != nil { // that peer is the proxy
		_, port, _ := net.SplitHostPort(address)
		address = net.JoinHostPort(s.url.Hostname(), port)
	}
	conn, err := s.client.connect(ctx, address)
	if err != nil {
		return nil, err
	}
	if s.tls != nil {
		conn = tls.Client(conn, s.tls)
	}
	s.data.R = conn
	return readFrom{conn, &s.data}, nil
}
