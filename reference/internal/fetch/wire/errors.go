package wire

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
)

// The failures that callers tell apart. Any other counts as a failure of the network.
var (
	ErrClosed   = errors.New("the fetcher is closed")
	ErrProxy    = errors.New("the proxy cannot be used")
	ErrTimeout  = errors.New("no complete answer in time")
	ErrTooLarge = errors.New("the body is too large")
	ErrCoding   = errors.New("the body has a content coding that was not asked for")
)

var errProxyLogin = fmt.Errorf("%w: it wants a valid user name and password", ErrProxy)

// tooLarge names the highest limit that a body of that size has passed.
func tooLarge(size int64) error {
	limit := MaxBodyBytes
	if size > MaxDocumentBytes {
		limit = MaxDocumentBytes
	}
	return fmt.Errorf("%w: it has more than %d MiB", ErrTooLarge, limit>>20)
}

// stricter lists what Go refuses though browsers take it, by words in Go's error, which may also quote the answer.
var stricter = []struct{ symptom, cause string }{
	{"malformed MIME header: missing colon", "the answer is not valid HTTP: a header line has no colon"},
	{"malformed MIME header", "the answer is not valid HTTP: a header line is malformed"},
	{`unsupported transfer encoding: "identity"`, "the answer is not valid HTTP: Transfer-Encoding is identity, where only chunked is allowed"},
	{"transfer encoding", "the answer is not valid HTTP: its Transfer-Encoding is not a single chunked"},
	{"tls: handshake failure", "TLS handshake failure: the site shares no cipher suite with this client; it may offer only RSA key exchange, which is not accepted"},
	{"tls: protocol version not supported", "TLS handshake failure: the site offers neither TLS 1.2 nor 1.3"},
}

// MayHaveArrived reports whether the origin may have seen a request for which Get gave err.
func MayHaveArrived(err error) bool {
	return err == nil || !errors.Is(err, ErrPrivateAddress) && !errors.Is(err, ErrProxy)
}

func checkTunnel(_ context.Context, _ *url.URL, _ *http.Request, resp *http.Response) error {
	switch resp.StatusCode {
	case http.StatusOK:
		return nil
	case http.StatusProxyAuthRequired:
		return errProxyLogin
	}
	return fmt.Errorf("the proxy answered CONNECT with status %d", resp.StatusCode)
}

// explain names the cause of a failure, where err is only its symptom, and
// leaves out the addresses of the operator's network.
func (c *Client) explain(ctx context.Context, err error) error {
	switch {
	case c.life.Err() != nil:
		return ErrClosed
	case errors.Is(ctx.Err(), context.Canceled):
		return context.Canceled
	case ctx.Err() != nil:
		return ErrTimeout
	}
	if op, ok := errors.AsType[*net.OpError](err); ok && op.Op == "proxyconnect" {
		return fmt.Errorf("%w: %w", ErrProxy, c.explain(ctx, op.Err))
	}
	if netErr, ok := errors.AsType[net.Error](err); ok && netErr.Timeout() {
		return ErrTimeout
	}
	if dns, ok := errors.AsType[*net.DNSError](err); ok {
		return fmt.Errorf("the name %s does not resolve", dns.Name)
	}
	for _, s := range stricter {
		if strings.Contains(err.Error(), s.symptom) {
			return errors.New(s.cause)
		}
	}
	if op, ok := errors.AsType[*net.OpError](err); ok {
		return op.Err
	}
	if errors.Is(err, io.EOF) {
		return errors.New("the connection closed with no answer")
	}
	// net/http quotes what it cannot parse. That may be part of a reserved page, even
	// of the one before on this connection, if its Content-Length was too short.
	if symptom, _, quotes := strings.Cut(err.Error(), `"`); quotes && !strings.HasPrefix(symptom, "tls: ") {
		symptom = strings.TrimPrefix(symptom, "net/http: HTTP/1.x transport connection broken: ")
		return errors.New("the answer is not valid HTTP: " + strings.TrimRight(symptom, ": "))
	}
	return err
}
