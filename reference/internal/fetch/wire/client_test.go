package wire

import (
	"context"
	"crypto/tls"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("a client", func() {
	direct := func() *Client { return newClient(Config{AllowPrivate: true}) }
	through := func(proxy string) *Client {
		return newClient(Config{Proxy: &url.URL{Scheme: "http", Host: strings.TrimPrefix(proxy, "http://")}})
	}
	// stalling sends status and a few bytes, or nothing for 0, and then holds the request.
	stalling := func(status int) (url string, arrived chan struct{}) {
		arrived = make(chan struct{})
		return serve(func(w http.ResponseWriter, r *http.Request) {
			if status != 0 {
				w.Header().Set("Location", "/next")
				w.WriteHeader(status)
				_, _ = io.WriteString(w, "some")
				_ = http.NewResponseController(w).Flush()
			}
			close(arrived)
			<-r.Context().Done()
		}).URL, arrived
	}

	It("sends the checked target and its own headers, which a request cannot replace", func() {
		seen := make(chan *http.Request, 1)
		req := request(serve(func(_ http.ResponseWriter, r *http.Request) { seen <- r }).URL + "//a/../b|c?d#e")
		req.Header = http.Header{"User-Agent": {"Mozilla/5.0"}, "If-None-Match": {`"1"`}}
		Expect(direct().Get(context.Background(), req)).To(HaveField("Status", 200))
		r := <-seen
		Expect(r.RequestURI).To(And(Equal("//b%7Cc?d"), Equal(req.URL.Target())))
		Expect(r.Header).To(Equal(http.Header{
			"User-Agent":      {"Test/1.0"},
			"Accept":          {"text/html, application/xhtml+xml, */*;q=0.8"},
			"Accept-Encoding": {"gzip, deflate, br"},
			"If-None-Match":   {`"1"`},
		}))
	})

	It("keeps its connection across pages, and does not follow a redirect", func() {
		peers := make(chan string, 3)
		origin := serve(func(w http.ResponseWriter, r *http.Request) {
			peers <- r.RemoteAddr
			if r.URL.Path == "/moved" {
				w.Header().Set("Location", "/page")
				w.WriteHeader(http.StatusFound)
				return
			}
			_, _ = io.WriteString(w, "words")
		})
		client := direct()
		Expect(get(client, origin.URL+"/page")).To(HaveField("Body", BeEquivalentTo("words")))
		Expect(get(client, origin.URL+"/moved")).To(HaveField("Location", "/page"))
		Expect(get(client, origin.URL+"/page")).To(HaveField("Status", 200))
		first := <-peers
		Expect([]string{<-peers, <-peers}).To(HaveEach(first))
	})

	It("does not take a kept connection that died for an outage", func() {
		used := make(chan string, 1)
		origin := serve(func(_ http.ResponseWriter, r *http.Request) {
			select {
			case <-used:
				panic(http.ErrAbortHandler)
			default:
				used <- r.RemoteAddr
			}
		})
		client := direct()
		Expect(get(client, origin.URL)).To(HaveField("Status", 200))
		Expect(get(client, origin.URL)).To(HaveField("Status", 200))
	})

	It("times out on a stall, before the headers or after", func() {
		client := newClient(Config{AllowPrivate: true, Timeout: 300 * time.Millisecond})
		for _, status := range []int{0, http.StatusOK} {
			url, _ := stalling(status)
			resp, err := get(client, url)
			Expect([]error{err, resp.BodyErr}).To(ContainElement(ErrTimeout))
			Expect(resp.Body).To(BeNil())
		}
	})

	It("times out at the caller's deadline", func(ctx SpecContext) {
		url, _ := stalling(0)
		soon, cancel := context.WithTimeout(ctx, 50*time.Millisecond)
		defer cancel()
		Expect(newClient(Config{AllowPrivate: true, Timeout: time.Hour}).Get(soon, request(url))).Error().To(MatchError(ErrTimeout))
	}, SpecTimeout(20*time.Second))

	It("does not wait for the body of a redirect", func(ctx SpecContext) {
		url, _ := stalling(http.StatusFound)
		Expect(direct().Get(ctx, request(url))).To(HaveField("Location", "/next"))
	}, SpecTimeout(20*time.Second))

	It("ends a request in flight on Close, and sends no other", func() {
		url, arrived := stalling(0)
		client := direct()
		go func() {
			<-arrived
			client.Close()
		}()
		Expect(get(client, url)).Error().To(MatchError(ErrClosed))
		Expect(get(client, url)).Error().To(MatchError(ErrClosed))
	})

	DescribeTable("gives an error for",
		func(answer, want string) {
			Expect(get(direct(), serveRaw(answer).URL)).Error().To(MatchError(ContainSubstring(want)))
		},
		Entry("no answer", "", "closed with no answer"),
		Entry("endless headers", "HTTP/1.1 200 OK\r\nX: "+strings.Repeat("x", MaxHeaderBytes)+"\r\n\r\n", "headers exceeded"),
		Entry("a switch of protocols", "HTTP/1.1 101 Go\r\nConnection: upgrade\r\nUpgrade: other\r\n\r\n", "another protocol"),
	)

	DescribeTable("quotes nothing of an answer that is not HTTP",
		func(answer, cause string) {
			Expect(get(direct(), serveRaw(answer).URL)).Error().To(MatchError("the answer is not valid HTTP: " + cause))
		},
		Entry("a body alone", "<title>Secret</title>\r\n", "malformed HTTP response"),
		Entry("a body with spaces", "<p>The secret words\r\n", "malformed HTTP status code"),
		Entry("no blank line before the body", "HTTP/1.1 200 OK\r\ntdm-reservation: 1\r\n<p>Secret\r\n\r\n", "a header line has no colon"),
		Entry("a coding that HTTP has dropped", "HTTP/1.1 200 OK\r\nTransfer-Encoding: identity\r\n\r\nSecret", "Transfer-Encoding is identity, where only chunked is allowed"),
	)

	It("names RSA key exchange as a cause of a failed handshake", func() {
		origin := httptest.NewUnstartedServer(http.NotFoundHandler())
		origin.TLS = &tls.Config{MaxVersion: tls.VersionTLS12, CipherSuites: []uint16{tls.TLS_RSA_WITH_AES_128_GCM_SHA256}}
		origin.Config.ErrorLog = log.New(GinkgoWriter, "", 0)
		origin.StartTLS()
		DeferCleanup(origin.Close)
		Expect(get(direct(), origin.URL)).Error().To(MatchError(ContainSubstring("RSA key exchange")))
	})

	Describe("behind a proxy", func() {
		It("names itself in CONNECT", func() {
			agent := make(chan string, 1)
			proxy := serve(func(w http.ResponseWriter, r *http.Request) {
				agent <- r.UserAgent()
				w.WriteHeader(http.StatusBadGateway)
			})
			_, err := get(through(proxy.URL), "https://site.test/")
			Expect(err).To(MatchError(ContainSubstring("status 502")))
			Expect(err).NotTo(MatchError(ErrProxy))
			Expect(<-agent).To(Equal("Test/1.0"))
		})

		It("does not take the proxy's demand for a login as the origin's answer", func() {
			proxy := serveRaw("HTTP/1.1 407 Log in\r\nProxy-Authenticate: Basic\r\nContent-Length: 0\r\n\r\n")
			Expect(get(through(proxy.URL), "http://site.test/")).Error().To(MatchError(ErrProxy))
			Expect(get(through(proxy.URL), "https://site.test/")).Error().To(MatchError(ErrProxy))
		})
	})
})
