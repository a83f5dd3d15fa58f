package server_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/fakeweb"
	"github.com/nodionbot/conformance/reference/internal/fetch"
	"github.com/nodionbot/conformance/reference/internal/fetch/wire"
	"github.com/nodionbot/conformance/reference/internal/service/admit"
	"github.com/nodionbot/conformance/reference/internal/service/server"
	"github.com/nodionbot/conformance/reference/internal/testing/servertest"
	"github.com/nodionbot/conformance/reference/internal/text/page"
	"github.com/nodionbot/conformance/spec/protocol"
)

const otherURL = "http://other.test/page"

func beBusy(code int) OmegaMatcher {
	return And(HaveField("Code", code), HaveField("Header", HaveKey("Retry-After")))
}

var _ = Describe("under default limits", func() {
	var s service
	BeforeEach(func() { s = start() })

	It("delivers 64 overlapping calls for a slow origin, turns the next away, and serves other origins", func() {
		robots, page := s.hold(robotsURL), s.hold(pageURL)
		wait := s.crowd(64)
		shedsOnlyThatOrigin := func() {
			GinkgoHelper()
			Expect(s.Fetch(pageURL)).To(beBusy(429))
			Expect(s.Batch(pageURL, pageURL)).To(beBusy(429))
			Expect(s.Batch(pageURL, otherURL).Results).To(HaveExactElements(HaveField("Reason", protocol.TooSoon), say(otherURL)))
		}
		s.reaches("fetches_in_progress", 64)
		shedsOnlyThatOrigin()
		robots.Release()
		s.reaches("requests_waiting", 56)
		s.reaches("requests_in_flight", 8)
		shedsOnlyThatOrigin()
		page.Release()
		Expect(wait()).To(HaveEach(say(pageURL)))
	})

	It("answers for a healthy site at once, while 64 hosts of a slow one wait", func() {
		slow := fakeweb.Text("slow")
		slow.Hold = fakeweb.NewHold()
		DeferCleanup(slow.Hold.Release)
		wait := servertest.AtOnce(64, func(i int) reply {
			defer GinkgoRecover()
			url := fmt.Sprintf("http://s%d.slow.test/", i)
			s.web.Script(url, slow)
			return s.Fetch(url)
		})
		s.reaches("requests_waiting", 48)
		Expect(s.Fetch(otherURL)).To(say(otherURL))
		slow.Hold.Release()
		Expect(wait()).To(HaveEach(say("slow")))
	})

	DescribeTable("reads a page and a short PDF while long PDFs wait",
		func(count, padding int) {
			finish := make(chan struct{})
			s := start(func(c *server.Config) {
				c.Fetch.Timeout = time.Minute
				c.Fetch.Parts.PDF = func(ctx context.Context, file []byte, _ time.Duration) (page.PDF, error) {
					if len(file) > 100 {
						select {
						case <-finish:
						case <-ctx.Done():
							return page.PDF{}, ctx.Err()
						}
					}
					return page.PDF{Text: []byte("words")}, nil
				}
			})
			long := fakeweb.Text("%PDF-1.7" + strings.Repeat(" ", padding))
			long.Chunked = true
			for i := range 8 {
				s.web.Script(fmt.Sprintf("http://s%d.test/long", i), long)
			}
			s.web.Script("http://s0.test/short", fakeweb.Text("%PDF-1.7"))
			wait := servertest.AtOnce(count, func(i int) reply { return s.Fetch(fmt.Sprintf("http://s%d.test/long", i%8)) })
			Eventually(s.web.URLs).Should(HaveLen(8+count), "each site's robots.txt, and every file")
			s.reaches("requests_in_flight", 0)
			Expect(s.Fetch("http://s0.test/page")).To(say("http://s0.test/page"))
			Expect(s.Fetch("http://s0.test/short")).To(say("words"))
			close(finish)
			Expect(wait()).To(HaveEach(say("words")))
			s.reaches("requests_in_flight", 0)
		},
		Entry("for a reader", 40, 1000),
		// No more than 128 MiB may wait without a slot.
		Entry("for room to be received", 32, wire.MaxBodyBytes),
	)

	It("delivers a full batch of one origin's long pages", func() {
		s.web.Script(pageURL, fakeweb.Text(strings.Repeat("ż", fetch.DefaultMaxChars+1)))
		results := s.Batch(slices.Repeat([]string{pageURL}, fetch.MaxBatch)...).Results
		Expect(results).To(And(HaveLen(fetch.MaxBatch), HaveEach(HaveField("NextOffset", fetch.DefaultMaxChars))))
	})

	It("counts a redirect against its target", func() {
		page := s.hold(pageURL)
		wait := servertest.AtOnce(20, func(i int) reply {
			defer GinkgoRecover()
			link := fmt.Sprintf("http://link-%d.test/", i)
			s.web.Script(link, fakeweb.Redirect(302, pageURL))
			return s.Fetch(link)
		})
		s.reaches("requests_waiting", 12)
		s.reaches("requests_in_flight", 8)
		page.Release()
		Expect(wait()).To(HaveEach(say(pageURL)))
	})

	It("frees the slots of clients that hang up", func(ctx context.Context) {
		s.hold(pageURL)
		ctx, hangUp := context.WithCancel(ctx)
		servertest.AtOnce(10, func(int) reply { return s.Post(ctx, "/v1/fetch", fields{"url": pageURL}) })
		s.reaches("requests_waiting", 2)
		hangUp()
		for _, gauge := range []string{"fetches_in_progress", "requests_in_flight", "requests_waiting", "buffered_bytes"} {
			s.reaches(gauge, 0)
		}
	})
})

var _ = Describe("overload", func() {
	It("gets 503 once the wait is over, and starts no outage for the site that was never asked", func() {
		s := start(func(c *server.Config) {
			c.Limits.Requests, c.Limits.QueueWait = admit.Size{Total: 1, PerOrigin: 1}, 20*time.Millisecond
		})
		page := s.hold(pageURL)
		wait := s.crowd(1)
		Eventually(page.Arrived()).Should(BeClosed())
		Expect(s.Fetch(otherURL)).To(beBusy(503))
		Expect(s.Get("/healthz").Code).To(Equal(200))
		page.Release()
		wait()
		Expect(s.Fetch(otherURL)).To(say(otherURL))
	})

	It("gets 503 when a call or its text does not fit in the buffers", func() {
		s := start(func(c *server.Config) { c.Limits.BufferBytes = 10_000 })
		s.web.Script(pageURL, fakeweb.Text(strings.Repeat("a", 6000)))
		Expect(s.send("POST", "/v1/fetch", fetchPage+strings.Repeat(" ", 10_000))).To(beBusy(503))
		s.reaches("buffered_bytes", 0)
		Expect(s.Batch(pageURL, pageURL).Results).To(ConsistOf(HaveField("Status", 200), And(HaveField("Reason", protocol.TooSoon), say(""))))
		s.reaches("buffered_bytes", 0)
	})
})

var _ = It("answers 429 with the wait that a site has asked for", func() {
	slowDown := fakeweb.Response{Status: 429, Header: http.Header{"Retry-After": {"3600"}}}
	s := start(func(c *server.Config) { c.Fetch.Profile = &fetch.Profile{UserAgent: "GentleBot", BackOff: true} })
	s.web.Script(pageURL, slowDown)
	Expect(s.Fetch(pageURL).Status).To(Equal(429))
	Expect(s.Fetch(pageURL)).To(And(beBusy(429), HaveField("Header", HaveKeyWithValue("Retry-After", ConsistOf(MatchRegexp(`^3\d{3}$`))))))
})

var _ = DescribeTable("connections past the limit replace idle ones, and never a call's",
	func(sent string) {
		s := start(func(c *server.Config) { c.Limits.Connections, c.Limits.ClientWait = 4, time.Hour })
		page := s.hold(pageURL)
		wait := s.crowd(1)
		Eventually(page.Arrived()).Should(BeClosed())
		for range 6 {
			conn, err := net.Dial("tcp", strings.TrimPrefix(s.URL, "http://"))
			Expect(err).NotTo(HaveOccurred())
			defer conn.Close()
			Expect(io.WriteString(conn, sent)).To(Equal(len(sent)))
		}
		probe := make(chan reply, 1)
		go func() { probe <- s.Get("/healthz") }()
		Eventually(probe).Should(Receive(HaveField("Code", 200)))
		page.Release()
		Expect(wait()).To(HaveEach(say(pageURL)))
	},
	Entry("that have said nothing", ""),
	Entry("that have stopped in their headers", "GET /healthz HTTP/1.1\r\n"),
	Entry("that have had an answer", "GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n"),
)

var _ = Describe("a slow client", func() {
	const clientWait = 500 * time.Millisecond
	var s service
	BeforeEach(func() { s = start(func(c *server.Config) { c.Limits.ClientWait = clientWait }) })
	sendOnly := func(text string) net.Conn {
		GinkgoHelper()
		conn, err := net.Dial("tcp", strings.TrimPrefix(s.URL, "http://"))
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(conn.Close)
		Expect(io.WriteString(conn, text)).To(Equal(len(text)))
		return conn
	}
	const head = "POST /v1/batch HTTP/1.1\r\nHost: localhost\r\n"

	DescribeTable("is dropped when it stops in",
		func(text, answer string) {
			conn := sendOnly(text)
			Expect(conn.SetReadDeadline(time.Now().Add(30 * time.Second))).To(Succeed())
			Expect(io.ReadAll(conn)).To(MatchRegexp(answer))
		},
		Entry("the headers", head, `^$`),
		Entry("the body", head+"Content-Length: 100\r\n\r\n{", `^HTTP/1.1 408 `),
	)

	It("gets 431 past 20 KiB of headers", func() {
		for kib, status := range map[int]string{19: " 400 ", 20: " 431 "} {
			conn := sendOnly(head + "X: " + strings.Repeat("a", kib<<10) + "\r\n\r\n")
			Expect(bufio.NewReader(conn).ReadString('\n')).To(ContainSubstring(status))
		}
	})

	It("is dropped when it does not take its reply", func() {
		s.web.Script(pageURL, fakeweb.Text(strings.Repeat("<", 1_000_000)))
		body := `{"max_chars": 1000000, "urls": [` + strings.Repeat(`"`+pageURL+`",`, 7) + `""]}`
		sendOnly(fmt.Sprintf("%sContent-Length: %d\r\n\r\n%s", head, len(body), body))
		s.reaches(`http_responses_total{code="200",path="/v1/batch"}`, 1)
		s.reaches("buffered_bytes", 0)
	})

	It("is not blamed for a slow origin", func() {
		time.AfterFunc(2*clientWait, s.hold(pageURL).Release)
		Expect(s.Fetch(pageURL)).To(say(pageURL))
	})
})

var _ = It("cancels and answers the calls that outlast its shutdown's grace", func() {
	s := start(func(c *server.Config) { c.Limits.Grace = 20 * time.Millisecond })
	page := s.hold(pageURL)
	wait := s.crowd(1)
	Eventually(page.Arrived()).Should(BeClosed())
	s.stop()
	Expect(wait()).To(HaveEach(HaveField("Detail", "the fetch was cancelled")))
})
