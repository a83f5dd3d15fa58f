package wire

import (
	"cmp"
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/reference/internal/fetch/weburl"
)

func TestWire(t *testing.T) {
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(20 * time.Second)
	RunSpecs(t, "wire")
}

func newClient(config Config) *Client {
	config.UserAgent = "Test/1.0"
	config.Timeout = cmp.Or(config.Timeout, time.Minute)
	client := New(config)
	DeferCleanup(client.Close)
	return client
}

// dialling returns a client whose resolver and sockets are replaced.
func dialling(socket dialFunc, config Config) *Client {
	client := newClient(config)
	client.socket = socket
	return client
}

func serve(handler http.HandlerFunc) *httptest.Server {
	server := httptest.NewServer(handler)
	DeferCleanup(server.Close)
	return server
}

// serveRaw answers with bytes that net/http would not write, and hangs up.
func serveRaw(answer string) *httptest.Server {
	return serve(func(w http.ResponseWriter, _ *http.Request) {
		if conn, _, err := http.NewResponseController(w).Hijack(); err == nil {
			_, _ = io.WriteString(conn, answer)
			conn.Close()
		}
	})
}

func request(rawURL string) Request {
	GinkgoHelper()
	u, err := weburl.Parse(rawURL)
	Expect(err).NotTo(HaveOccurred())
	return Request{URL: u}
}

func get(client *Client, rawURL string) (Response, error) {
	GinkgoHelper()
	return client.Get(context.Background(), request(rawURL))
}
