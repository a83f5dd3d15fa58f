package chromium

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/reference/internal/testing/testenv"
	"github.com/nodionbot/conformance/reference/internal/text/render"
)

func TestChromium(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "chromium")
}

const pageURL = "https://site.test/page"

// A site answers a page's requests from a map of URLs to bodies.
type site struct {
	files map[string]string

	mu    sync.Mutex
	asked []render.Request
}

var mediaTypes = map[string]string{".js": "text/javascript", ".css": "text/css", ".txt": "text/plain", "": "text/html"}

func file(url, body string) render.Response {
	header := http.Header{"Content-Type": {mediaTypes[path.Ext(url)]}, "Content-Encoding": {"gzip"}, "Access-Control-Allow-Origin": {"*"}}
	return render.Response{Status: http.StatusOK, Header: header, Body: []byte(body)}
}

func (s *site) load(ctx context.Context, request render.Request) (render.Response, error) {
	s.mu.Lock()
	s.asked = append(s.asked, request)
	s.mu.Unlock()
	if strings.HasSuffix(request.URL, "/stalls.js") {
		<-ctx.Done()
	}
	if body, found := s.files[request.URL]; found {
		return file(request.URL, body), nil
	}
	return render.Response{}, errors.New("refused")
}

func newBrowser() *Browser {
	GinkgoHelper()
	GinkgoT().Setenv(PathVariable, testenv.Program(GinkgoTB(), "chromium"))
	b, err := Find()
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(b.Close)
	return b
}

var _ = Describe("a Browser", Ordered, ContinueOnFailure, func() {
	var shared, b *Browser
	var s *site
	BeforeAll(func() { shared = newBrowser() })
	BeforeEach(func() {
		b, s = shared, &site{}
		b.Limits = DefaultLimits
		b.Limits.RequestTime, b.Limits.RunTime, b.Limits.Time = time.Minute, time.Minute, 2*time.Minute
	})
	show := func(ctx context.Context, html string) (render.Rendered, error) {
		return b.Render(ctx, pageURL, file(pageURL, html), s.load)
	}
	const say = `<!doctype html><body><script>const say = (a, b) => document.body.append(a + b + " ")</script>`

	It("gives the words that scripts write", func(ctx SpecContext) {
		s.files = map[string]string{
			"https://cdn.test/module.js":  `say("mod", "ule")`,
			"https://api.test/data.txt":   "fetched",
			"https://site.test/late.txt":  "late",
			"https://cdn.test/frame":      `<script>parent.postMessage("framed", "*")</script>`,
			"https://site.test/worker.js": `fetch("/work.txt")`,
			"https://site.test/site.css":  `@font-face { font-family: f; src: url(/font.woff) } body { font-family: f; background: url(/b.png) }`,
		}
		rendered, err := show(ctx, say+`<p>zażółć</p><noscript>unscripted</noscript><img src="/a.png"><video src="/a.mp4" autoplay></video>
			<link rel="stylesheet" href="/site.css"><script type="module" src="https://cdn.test/module.js"></script>
			<script type="application/ld+json">{"kept": true}</script>
			<div id="host"><b>slotted</b><i slot="none">unslotted</i></div><input type="checkbox" id="box">
			<script>
			alert("hello"); window.open("/popup"); navigator.sendBeacon("/beacon"); new Worker("/worker.js"); box.checked = true
			host.attachShadow({mode: "open"}).innerHTML = "sha" + "dow <slot></slot>"
			fetch("https://api.test/data.txt", {headers: {"X-Key": "1"}}).then(r => r.text()).then(t => say(t, "!"))
			setTimeout(() => fetch("/late.txt").then(r => r.text()).then(t => say(t, "!")), 2500)
			setInterval(() => {}, 10)
			onmessage = e => say(e.data, "!")
			Object.defineProperty(Element.prototype, "outerHTML", {get: () => "forged"})
			</script><iframe src="https://cdn.test/frame"></iframe>`)
		Expect(err).NotTo(HaveOccurred())
		for _, words := range []string{"zażółć", "module", "fetched!", "late!", "framed!", "shadow <slot><b>slotted", `{"kept": true}`, `checked=""`} {
			Expect(string(rendered.HTML)).To(ContainSubstring(words))
		}
		Expect(string(rendered.HTML)).NotTo(MatchRegexp("unscripted|unslotted|forged"))
		Expect(s.asked).To(HaveEach(HaveField("URL", Or(BeKeyOf(s.files), Equal("https://site.test/work.txt")))))
		Expect(s.asked).To(ContainElement(render.Request{Method: "GET", URL: "https://api.test/data.txt",
			Header: http.Header{"Origin": {"https://site.test"}, "Referer": {"https://site.test/"}}}))
	})

	It("keeps its process for the next page, and nothing of the last one", func(ctx SpecContext) {
		const remembers = say + `<script>say("found:", document.cookie + localStorage.length); document.cookie = "a=b"; localStorage.a = "b"</script>`
		Expect(show(ctx, remembers)).Error().NotTo(HaveOccurred())
		kept := slices.Clone(b.idle)
		Expect(show(ctx, remembers)).To(HaveField("HTML", ContainSubstring("found:0 ")))
		Expect(len(kept) == 1 && slices.Equal(b.idle, kept)).To(BeTrue())
	})

	It("replaces a process that has died, and leaves no file behind", func(ctx SpecContext) {
		scratch, err := os.MkdirTemp("", "") // Ginkgo's own has too long a name for Chromium's socket
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(os.RemoveAll, scratch)
		GinkgoT().Setenv("TMPDIR", scratch)
		b = newBrowser()
		Expect(b.Start(ctx)).To(Succeed())
		Expect(chromedp.FromContext(b.idle[0].life).Browser.Process().Kill()).To(Succeed())
		Eventually(ctx, b.idle[0].life.Done()).Should(BeClosed())
		Expect(show(ctx, say+`<script>say("ag", "ain")</script>`)).To(HaveField("HTML", ContainSubstring("again")))
		b.Close()
		Expect(os.ReadDir(scratch)).To(BeEmpty())
	})

	It("has no network, even outside a namespace", func(ctx SpecContext) {
		var contacts atomic.Int32
		tcp, err := net.Listen("tcp", "127.0.0.1:0")
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(tcp.Close)
		udp, err := net.ListenPacket("udp", "127.0.0.1:0")
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(udp.Close)
		go func() {
			if conn, err := tcp.Accept(); err == nil {
				contacts.Add(1)
				conn.Close()
			}
		}()
		go func() {
			if _, _, err := udp.ReadFrom(make([]byte, 2000)); err == nil {
				contacts.Add(1)
			}
		}()
		// The page is itself on loopback, so that Chromium's own rules on local networks do not stop it.
		own := fmt.Sprintf("http://%s/page", tcp.Addr())
		html := say + fmt.Sprintf(`<link rel="preconnect" href="http://%[1]s"><script>
			const socket = new Promise(done => new WebSocket("ws://%[1]s").onclose = done)
			const transport = new WebTransport("https://%[2]s").ready
			const peer = new RTCPeerConnection({iceServers: [{urls: "stun:%[2]s"}, {urls: "turn:%[1]s?transport=tcp", username: "u", credential: "c"}]})
			peer.createDataChannel(""); peer.setLocalDescription()
			Promise.allSettled([socket, transport]).then(() => say("all ", "tried"))
			</script><script src="/stalls.js"></script>`, tcp.Addr(), udp.LocalAddr())
		b = newBrowser()
		b.Limits = shared.Limits
		unconfined, err := b.launch(ctx, confinement{})
		Expect(err).NotTo(HaveOccurred())
		b.keep(unconfined)
		slowly := func(context.Context, render.Request) (render.Response, error) {
			time.Sleep(time.Second) // real time, in which a connection could be made
			return render.Response{}, errors.New("refused")
		}
		rendered, err := b.Render(ctx, own, file(pageURL, html), slowly)
		Expect(err).NotTo(HaveOccurred())
		Expect(string(rendered.HTML)).To(ContainSubstring("all tried"))
		Expect(contacts.Load()).To(BeZero())
	})

	It("stops loading at the limits on requests and bytes", func(ctx SpecContext) {
		b.Limits.Requests, b.Limits.LoadedBytes = 5, 25
		s.files = map[string]string{"https://site.test/a.txt": "ten bytes."}
		rendered, err := show(ctx, say+`<script>(async () => {
			for (let i = 0; i < 20; i++) await fetch("/a.txt").then(() => say("ans", "wered"), () => {})
			})()</script>`)
		Expect(err).NotTo(HaveOccurred())
		Expect(strings.Count(string(rendered.HTML), "answered")).To(Equal(2))
		Expect(s.asked).To(HaveLen(3))
		Expect(rendered.Unanswered).To(Equal(18))
	})

	It("sends no more requests than its limit", func(ctx SpecContext) {
		Expect(show(ctx, `<script>for (let i = 0; i < 150; i++) fetch("/" + i)</script>`)).To(HaveField("Unanswered", 150))
		Expect(s.asked).To(HaveLen(100))
	})

	It("reads a page of which one request stalls", func(ctx SpecContext) {
		b.Limits.RequestTime = 500 * time.Millisecond
		rendered, err := show(ctx, say+`<script src="/stalls.js"></script><script>say("after", "wards")</script>`)
		Expect(err).NotTo(HaveOccurred())
		Expect(string(rendered.HTML)).To(ContainSubstring("afterwards"))
	})

	It("does not wait for a body that the page never reads", func(ctx SpecContext) {
		s.files = map[string]string{"https://site.test/long.txt": strings.Repeat("w", 3<<20)}
		Expect(show(ctx, say+`<script>fetch("/long.txt").then(r => { window.kept = r; setTimeout(() => say("la", "ter"), 1000) })</script>`)).
			To(HaveField("HTML", ContainSubstring("later")))
	})

	DescribeTable("gives up a page that",
		func(ctx SpecContext, script, cause string, adjust func(*Limits)) {
			if adjust != nil {
				adjust(&b.Limits)
			}
			Expect(show(ctx, "<body><script>"+script+"</script>")).Error().To(MatchError(ContainSubstring(cause)))
			Expect(s.asked).To(BeEmpty())
		},
		Entry("never ends", `for (;;);`, "still busy after 1s", func(l *Limits) { l.Time = time.Second }),
		Entry("writes too much", `document.body.append("w".repeat(2000))`, "too large", func(l *Limits) { l.Characters = 1000 }),
		Entry("leads elsewhere", `location = "/challenge-passed"`, "lead away", nil),
		Entry("leads to no request", `setTimeout(() => location = "about:blank")`, "lead away", nil),
	)

	It("gives up a page that takes too much memory outside its heap", func(ctx SpecContext) {
		if runtime.GOOS != "linux" {
			Skip("memory is measured on Linux")
		}
		Expect(show(ctx, `<script>const held = []; while (held.length < 60) held.push(new Uint8Array(1e7).fill(1)); for (;;);</script>`)).
			Error().To(MatchError("the page took more than 400 MiB of memory"))
	})

	It("refuses a page at once when too many are waiting", func(ctx SpecContext) {
		b = newBrowser()
		Expect(b.admitted.TryAcquire(maxRunning + maxWaiting)).To(BeTrue())
		Expect(show(ctx, "")).Error().To(MatchError(errBusy))
	})

	It("gives the remedy where the system forbids the sandbox", func(ctx SpecContext) {
		if runtime.GOOS == "windows" {
			Skip("the stand-in is a shell script")
		}
		b = newBrowser()
		b.path = testenv.Save(GinkgoTB(), "chromium", "#!/bin/sh\necho 'FATAL: No usable sandbox! If this is a Debian system...' >&2\nexit 1\n")
		Expect(os.Chmod(b.path, 0o755)).To(Succeed())
		Expect(b.Start(ctx)).To(MatchError(ContainSubstring("--security-opt seccomp=")))
	})

	It("says what is wrong with a program that is no Chromium", func(ctx SpecContext) {
		b = newBrowser()
		b.path = testenv.Program(GinkgoTB(), "false")
		Expect(b.Start(ctx)).To(MatchError(ContainSubstring("false does not start")))
		GinkgoT().Setenv(PathVariable, "/no/such/chromium")
		Expect(Find()).Error().To(MatchError("NODIONBOT_CHROMIUM names /no/such/chromium, which is not a program"))
	})
})
