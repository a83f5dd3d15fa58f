package fakeweb_test

import (
	"bufio"
	"context"
	"io"
	"net"
	"net/http"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/fakeweb"
)

var _ = Describe("A Public", func() {
	var site *fakeweb.Web
	var address string

	BeforeEach(func(ctx SpecContext) {
		var err error
		site, err = fakeweb.New(fakeweb.Options{})
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(site.Close)
		Expect(site.Serve("http://site.test/page", fakeweb.Text("words"))).To(Succeed())
		listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
		Expect(err).NotTo(HaveOccurred())
		address = listener.Addr().String()
		public, err := fakeweb.NewPublic(fakeweb.PublicOptions{HTTP: listener, Route: func(host string) *fakeweb.Web {
			return map[string]*fakeweb.Web{"site.test": site}[host]
		}})
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(public.Close)
	})

	connect := func() net.Conn {
		GinkgoHelper()
		conn, err := new(net.Dialer).DialContext(context.Background(), "tcp", address)
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(conn.Close)
		return conn
	}
	statusOf := func(head string) int {
		GinkgoHelper()
		conn := connect()
		_, _ = io.WriteString(conn, head+"\r\n\r\n") // the server may not read it all
		response, err := http.ReadResponse(bufio.NewReader(conn), nil)
		Expect(err).NotTo(HaveOccurred())
		defer response.Body.Close()
		return response.StatusCode
	}

	It("serves a name in any spelling, and logs where the request came from", func() {
		Expect(statusOf("GET /page HTTP/1.1\r\nHost: SITE.test.:80")).To(Equal(http.StatusOK))
		Expect(site.Requests()).To(ConsistOf(And(HaveField("URL", "http://site.test/page"), HaveField("Source", HavePrefix("127.0.0.1:")))))
	})

	DescribeTable("neither serves nor logs", func(head string, status int) {
		Expect(statusOf(head)).To(Equal(status))
		Expect(site.Requests()).To(BeEmpty())
	},
		Entry("another name", "GET /page HTTP/1.1\r\nHost: other.test", http.StatusNotFound),
		Entry("a request for a proxy", "GET http://other.test/page HTTP/1.1\r\nHost: site.test", http.StatusNotFound),
		Entry("a tunnel", "CONNECT site.test:80 HTTP/1.1\r\nHost: site.test:80", http.StatusNotFound),
		Entry("a long header", "GET /page HTTP/1.1\r\nHost: site.test\r\nLong: "+strings.Repeat("a", 40<<10), http.StatusRequestHeaderFieldsTooLarge),
	)

	It("closes the longest unused connection to admit one over its limit", func() {
		oldest := connect()
		for range 899 {
			connect()
		}
		Expect(statusOf("GET /page HTTP/1.1\r\nHost: site.test")).To(Equal(http.StatusOK))
		Expect(oldest.SetReadDeadline(time.Now().Add(5 * time.Second))).To(Succeed()) // before its own time is up
		Expect(oldest.Read(make([]byte, 1))).Error().To(MatchError(io.EOF))
	})
})
