package fakeweb_test

import (
	"compress/gzip"
	"compress/zlib"
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/andybalholm/brotli"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/fakeweb"
)

func TestFakeweb(t *testing.T) {
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(10 * time.Second)
	RunSpecs(t, "fakeweb")
}

var mockNow = time.Date(2240, time.March, 1, 12, 0, 0, 0, time.UTC)

type answer struct {
	Status int
	Proto  string
	Header http.Header
	Body   string
}

func get(ctx context.Context, transport http.RoundTripper, url string, header ...string) (answer, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return answer{}, err
	}
	for pair := range slices.Chunk(header, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	response, err := transport.RoundTrip(request)
	if err != nil {
		return answer{}, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return answer{response.StatusCode, response.Proto, response.Header, string(body)}, err
}

var _ = Describe("a Web", func() {
	var web *fakeweb.Web
	BeforeEach(func() {
		var err error
		web, err = fakeweb.New(fakeweb.Options{Now: func() time.Time { return mockNow }})
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(web.Close)
	})
	fetch := func(url string, header ...string) (answer, error) {
		return get(context.Background(), web.Client().Transport, url, header...)
	}
	background := func(ctx context.Context, url string) <-chan error {
		done, transport := make(chan error, 1), web.Client().Transport
		go func() {
			_, err := get(ctx, transport, url)
			done <- err
		}()
		return done
	}

	It("keeps origins apart by scheme, host and port", func() {
		origins := []string{"http://a.test", "https://a.test", "http://a.test:8080", "https://a.test:80", "http://b.a.test", "https://[2001:db8::1]"}
		for _, origin := range origins {
			Expect(web.Serve(origin+"/", fakeweb.Text(origin))).To(Succeed())
		}
		for _, origin := range origins {
			Expect(fetch(origin)).To(HaveField("Body", origin))
		}
		Expect(fetch("http://c.test/")).To(HaveField("Status", 404))
	})

	It("logs the mock time and the headers, and dates its answers by that clock", func() {
		got, err := fetch("https://A.test/x?y=1", "User-Agent", "probe")
		Expect(err).NotTo(HaveOccurred())
		Expect(got.Header.Get("Date")).To(Equal("Sun, 01 Mar 2240 12:00:00 GMT"))
		Expect(web.Requests()).To(HaveExactElements(
			And(HaveField("Method", "CONNECT"), HaveField("Host", "a.test")),
			And(HaveField("URL", "https://a.test/x?y=1"), HaveField("Time", mockNow), HaveField("Header", HaveKeyWithValue("User-Agent", []string{"probe"}))),
		))
	})

	It("asks for an answer only where there is no script, and takes a script that is made then", func() {
		asked := make(chan string, 2)
		var lazy *fakeweb.Web
		lazy, err := fakeweb.New(fakeweb.Options{Unscripted: func(url string) fakeweb.Response {
			asked <- url
			_ = lazy.Serve(url, fakeweb.Text("made"))
			return fakeweb.Text("unscripted")
		}})
		Expect(err).NotTo(HaveOccurred())
		defer lazy.Close()
		for range 2 {
			Expect(get(context.Background(), lazy.Client().Transport, "http://a.test/")).To(HaveField("Body", "made"))
		}
		Expect(asked).To(HaveLen(1))
		Expect(lazy.Logged()).To(Equal(2))
	})

	It("has certificates that hold at the mock time too", func() {
		transport := web.Client().Transport.(*http.Transport).Clone()
		transport.TLSClientConfig = &tls.Config{RootCAs: transport.TLSClientConfig.RootCAs, Time: func() time.Time { return mockNow }}
		Expect(get(context.Background(), transport, "https://a.test/")).To(HaveField("Status", 404))
	})

	It("plays plain http inside a tunnel, and sends headers as they are written", func() {
		Expect(web.Serve("http://a.test/", fakeweb.Response{Header: http.Header{"tdm-RESERVATION": {"1"}}, Body: []byte("<html>")})).To(Succeed())
		conn, err := net.Dial("tcp", strings.TrimPrefix(web.URL(), "http://"))
		Expect(err).NotTo(HaveOccurred())
		defer conn.Close()
		fmt.Fprint(conn, "CONNECT a.test:80 HTTP/1.1\r\nHost: a.test:80\r\n\r\nGET / HTTP/1.1\r\nHost: a.test\r\nConnection: close\r\n\r\n")
		raw, err := io.ReadAll(conn)
		Expect(err).NotTo(HaveOccurred())
		Expect(string(raw)).To(And(ContainSubstring("tdm-RESERVATION: 1\r\n"), Not(ContainSubstring("Content-Type")), HaveSuffix("<html>")))
	})

	It("drops a fragment that a client sends", func() {
		conn, err := net.Dial("tcp", strings.TrimPrefix(web.URL(), "http://"))
		Expect(err).NotTo(HaveOccurred())
		defer conn.Close()
		fmt.Fprint(conn, "GET http://a.test/page?x=1#top HTTP/1.1\r\nHost: a.test\r\n\r\n")
		Eventually(web.Requests).Should(ConsistOf(HaveField("URL", "http://a.test/page?x=1")))
	})

	It("tells a client that takes it for an origin", func() {
		Expect(get(context.Background(), &http.Transport{}, web.URL())).To(And(HaveField("Status", 400), HaveField("Body", ContainSubstring("forward proxy"))))
	})

	It("plays a sequence, and repeats its end", func() {
		Expect(web.Serve("http://a.test/", fakeweb.Challenge("No <bots>"), fakeweb.Redirect(308, "../up"))).To(Succeed())
		Expect(fetch("http://a.test/")).To(And(HaveField("Status", 403), HaveField("Body", ContainSubstring("No &lt;bots&gt;"))))
		for range 2 {
			Expect(fetch("http://a.test/")).To(HaveField("Header", HaveKeyWithValue("Location", []string{"../up"})))
		}
	})

	DescribeTable("compresses only for a request that advertises it", func(encoding string, open func(io.Reader) (io.Reader, error)) {
		Expect(web.Serve("http://a.test/", fakeweb.Response{Body: []byte("words"), Encoding: encoding})).To(Succeed())
		got, err := fetch("http://a.test/", "Accept-Encoding", "zstd, "+strings.ToUpper(encoding)+"; q=0.5")
		Expect(err).NotTo(HaveOccurred())
		reader, err := open(strings.NewReader(got.Body))
		Expect(err).NotTo(HaveOccurred())
		Expect(io.ReadAll(reader)).To(BeEquivalentTo("words"))
		Expect(fetch("http://a.test/", "Accept-Encoding", "identity")).To(HaveField("Body", "words"))
		Expect(fetch("http://a.test/", "Accept-Encoding", encoding+";q=0.0")).To(HaveField("Body", "words"))
	},
		Entry(nil, "gzip", func(r io.Reader) (io.Reader, error) { return gzip.NewReader(r) }),
		Entry(nil, "deflate", func(r io.Reader) (io.Reader, error) { return zlib.NewReader(r) }),
		Entry(nil, "br", func(r io.Reader) (io.Reader, error) { return brotli.NewReader(r), nil }),
	)

	const modified = "Mon, 02 Jan 2006 15:04:05 GMT"
	DescribeTable("answers conditional requests", func(status int, header []string) {
		Expect(web.Serve("http://a.test/", fakeweb.Response{Header: http.Header{"etag": {`W/"1"`}, "Last-Modified": {modified}}})).To(Succeed())
		Expect(fetch("http://a.test/", header...)).To(HaveField("Status", status))
	},
		Entry(nil, 304, []string{"If-None-Match", `"0", "1"`}),
		Entry(nil, 200, []string{"If-None-Match", `"0"`, "If-Modified-Since", modified}),
		Entry(nil, 304, []string{"If-Modified-Since", modified}),
		Entry(nil, 200, []string{"If-Modified-Since", "Sun, 01 Jan 2006 15:04:05 GMT"}),
		Entry(nil, 200, []string{"If-Modified-Since", "yesterday"}),
	)

	It("speaks HTTP/2 only where it is offered", func() {
		web.SetHTTP2("offers.test", fakeweb.HTTP2Offered)
		web.SetHTTP2("refuses.test", fakeweb.HTTP2Refused)
		Expect(fetch("https://plain.test/")).To(HaveField("Proto", "HTTP/1.1"))
		Expect(fetch("https://offers.test/")).To(And(HaveField("Proto", "HTTP/2.0"), HaveField("Status", 404)))
		Expect(fetch("https://refuses.test/")).To(HaveField("Status", 421))
		Expect(fetch("http://refuses.test/")).To(HaveField("Status", 404))
	})

	for _, url := range []string{"http://a.test/", "https://a.test/"} {
		It("resets "+url, func() {
			Expect(web.Serve(url, fakeweb.Response{Fault: fakeweb.Reset})).To(Succeed())
			Expect(fetch(url)).Error().To(HaveOccurred())
			Expect(web.Requests()).To(ContainElement(And(HaveField("Fault", fakeweb.Reset), HaveField("Status", 0))))
		})

		DescribeTable("cuts "+url+" short", func(chunked bool) {
			Expect(web.Serve(url, fakeweb.Response{Body: []byte("start"), Fault: fakeweb.Cut, Chunked: chunked})).To(Succeed())
			got, err := fetch(url)
			Expect(err).To(MatchError(io.ErrUnexpectedEOF))
			Expect(got.Body).To(Equal("start"))
		}, Entry("with a length", false), Entry("in chunks", true))
	}

	DescribeTable("stalls until it is reset", func(fault fakeweb.Fault) {
		Expect(web.Serve("http://a.test/", fakeweb.Response{Body: []byte("start"), Fault: fault})).To(Succeed())
		done := background(context.Background(), "http://a.test/")
		Eventually(web.Requests).Should(HaveLen(1))
		Consistently(done).ShouldNot(Receive())
		web.Reset()
		Eventually(done).Should(Receive(HaveOccurred()))
		Expect(web.Requests()).To(BeEmpty())
		Expect(fetch("http://a.test/")).To(HaveField("Status", 404))
	}, Entry(nil, fakeweb.Stall), Entry(nil, fakeweb.StallBody))

	It("holds an answer until it is released, and logs what overtook it", func() {
		hold := fakeweb.NewHold()
		Expect(web.Serve("http://a.test/slow", fakeweb.Response{Hold: hold})).To(Succeed())
		done := background(context.Background(), "http://a.test/slow")
		Eventually(hold.Arrived()).Should(BeClosed())
		Expect(fetch("http://a.test/quick")).To(HaveField("Status", 404))
		Expect(web.Requests()[0].AnsweredAt).To(BeZero())
		hold.Release()
		Eventually(done).Should(Receive(Succeed()))
		Expect(web.Requests()[0].AnsweredAt).To(Equal(2))
	})

	It("lets a handler answer for an origin, but for its scripted URLs", func() {
		Expect(web.Handle("https://A.test", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			w.WriteHeader(http.StatusTeapot)
			w.(http.Flusher).Flush()
			fmt.Fprint(w, r.Host, " ", r.RequestURI)
		}))).To(Succeed())
		Expect(web.Handle("http://a.test", http.RedirectHandler("new", http.StatusFound))).To(Succeed())
		Expect(web.Serve("https://a.test/robots.txt", fakeweb.Text("scripted"))).To(Succeed())
		Expect(fetch("https://a.test/x?y")).To(HaveField("Body", "a.test /x?y"))
		Expect(web.Requests()[1]).To(And(HaveField("Status", 418), HaveField("AnsweredAt", 2)))
		Expect(fetch("https://a.test/robots.txt")).To(HaveField("Body", "scripted"))
		Expect(fetch("http://a.test/dir/old")).To(HaveField("Header", HaveKeyWithValue("Location", []string{"/dir/new"})))
		web.Reset()
		Expect(fetch("http://a.test/")).To(HaveField("Status", 404))
	})

	It("refuses a script that it cannot play", func() {
		Expect(web.Handle("http://a.test/page", http.NotFoundHandler())).To(MatchError(ContainSubstring("not an http or https origin")))
		Expect(web.Serve("a.test/", fakeweb.Response{})).To(MatchError(ContainSubstring("not an absolute")))
		Expect(web.Serve("http://a.test/")).To(MatchError(ContainSubstring("no response")))
		Expect(web.Serve("http://a.test/", fakeweb.Response{Status: 101})).To(MatchError(ContainSubstring("status 101")))
		Expect(web.Serve("http://a.test/", fakeweb.Response{Encoding: "compress"})).To(MatchError(ContainSubstring("compress")))
		Expect(web.Serve("http://a.test/", fakeweb.Response{Fault: "melt"})).To(MatchError(ContainSubstring("melt")))
	})
})

var _ = DescribeTable("Normalize", func(url, want string) {
	Expect(fakeweb.Normalize(url)).To(Equal(want))
},
	Entry(nil, "HTTP://me:pw@A.Test.:80", "http://a.test/"),
	Entry(nil, "https://a.test:80/a/./b/../c#d", "https://a.test:80/a/c"),
	Entry(nil, "http://ŻÓŁW.test/żółw", "http://xn--w-uga1v8h.test/%C5%BC%C3%B3%C5%82w"),
	Entry(nil, "http://a.test/%7eola/%c5%bc/n-%2A", "http://a.test/~ola/%C5%BC/n-*"),
	Entry(nil, "http://a.test/ż%2fb%3F?u=http%3A%2F%2Fb%26c", "http://a.test/%C5%BC%2Fb%3F?u=http://b%26c"),
	Entry(nil, "http://a.test//a//?", "http://a.test//a//?"),
)
