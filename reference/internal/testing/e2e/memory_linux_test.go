package e2e_test

import (
	"bytes"
	"compress/gzip"
	_ "embed"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/reference/internal/fetch/wire"
	"github.com/nodionbot/conformance/reference/internal/testing/pdftest"
	"github.com/nodionbot/conformance/reference/internal/testing/servertest"
	"github.com/nodionbot/conformance/spec/protocol"
)

var crowd = flag.Int("crowd", 40, "overlapping calls in the memory specs")

const (
	memoryBound      = 300e6
	partsMemoryBound = 1e9
	bombMiB          = 512
	origins          = 16
)

var mebibyte = bytes.Repeat([]byte("a"), 1<<20)

// gzipBomb repeats one member, which is as valid as one long member and much quicker to make.
var gzipBomb = sync.OnceValue(func() []byte { return bytes.Repeat(gzipped(mebibyte), bombMiB) })

// brotliBomb is 512 MiB of "a" with the largest window, which its decoder must allocate.
//
//go:embed testdata/bomb.br
var brotliBomb []byte

func gzipped(data []byte) []byte {
	var packed bytes.Buffer
	w, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	_, _ = w.Write(data)
	_ = w.Close()
	return packed.Bytes()
}

func html(coding string, body func() []byte) http.HandlerFunc {
	body = sync.OnceValue(body)
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		w.Header().Set("Content-Encoding", coding)
		_, _ = w.Write(body())
	}
}

func repeated(start, piece string, count int) func() []byte {
	return func() []byte { return []byte(start + strings.Repeat(piece, count)) }
}

func longestOf(piece string) func() []byte { return repeated("", piece, wire.MaxBodyBytes/len(piece)) }

func endless(w http.ResponseWriter, _ *http.Request) {
	for range bombMiB {
		if _, err := w.Write(mebibyte); err != nil {
			return
		}
	}
}

// serveThrough starts a server with default limits, behind which the pages take turns to answer at urlAt.
func serveThrough(timeout string, pages ...http.HandlerFunc) replica {
	for _, page := range pages {
		page(&httptest.ResponseRecorder{}, nil) // builds the body before any clock runs, and keeps none of it
	}
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if i, err := strconv.Atoi(r.URL.Path[1:]); err == nil {
			pages[i%len(pages)](w, r)
		}
	}))
	DeferCleanup(proxy.Close)
	return serve("--proxy", proxy.URL, "--state", GinkgoT().TempDir(), "--timeout", timeout)
}

func urlAt(i int) string { return fmt.Sprintf("http://site-%d.test/%d", i%origins, i) }

// ask makes a call for the longest text. It takes the whole reply, but decodes only what stands before the text.
func (r replica) ask(path string, call map[string]any) (reply servertest.Reply) {
	call["max_chars"] = 1_000_000
	body, _ := json.Marshal(call)
	resp, err := r.HTTP.Post(r.URL+path, "application/json", bytes.NewReader(body))
	if err != nil {
		return servertest.Reply{Err: err}
	}
	defer resp.Body.Close()
	start, _ := io.ReadAll(io.LimitReader(resp.Body, 4<<10))
	start, _, _ = bytes.Cut(start, []byte(`,"text":`))
	_ = json.Unmarshal(append(start, '}'), &reply.Result) // a batch and an error leave it empty
	_, reply.Err = io.Copy(io.Discard, resp.Body)
	reply.Code = resp.StatusCode
	return reply
}

// peak returns the most memory that the process has had resident, in bytes.
func (r replica) peak() float64 {
	GinkgoHelper()
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", r.process.Command.Process.Pid))
	Expect(err).NotTo(HaveOccurred())
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	var kibibytes float64
	Expect(fmt.Sscan(rest, &kibibytes)).To(Equal(1))
	return kibibytes * 1024
}

func (r replica) staysInBound(load string, since time.Time) {
	GinkgoHelper()
	peak := r.peak()
	AddReportEntry(fmt.Sprintf("%s: %.0f MB, %.2f s, %.2f s of CPU so far",
		load, peak/1e6, time.Since(since).Seconds(), r.metric("process_cpu_seconds_total")), ReportEntryVisibilityFailureOrVerbose)
	Expect(peak).To(BeNumerically("<", memoryBound))
}

var _ = Describe("the server's memory", Label("memory"), func() {
	delivered, tooLarge := HaveField("Outcome", protocol.Delivered), HaveField("Reason", protocol.TooLarge)
	// On a slow machine the tail of a crowd runs out of time.
	shed := Or(HaveField("Code", BeElementOf(429, 503)), HaveField("Reason", protocol.Timeout))

	DescribeTable("stays under 300 MB for",
		func(page http.HandlerFunc, ending OmegaMatcher) {
			server := serveThrough("15s", page)
			fetch := func(i int) servertest.Reply { return server.ask("/v1/fetch", map[string]any{"url": urlAt(i)}) }
			began := time.Now()
			Expect(fetch(0)).To(ending)
			server.staysInBound("alone", began)
			// A busy machine stretches the clock's time, but not the processor's.
			Expect(server.metric("process_cpu_seconds_total")).To(BeNumerically("<", 5))

			began = time.Now()
			Expect(servertest.AtOnce(*crowd, fetch)()).To(And(ContainElement(ending), HaveEach(Or(ending, shed))))
			server.staysInBound(fmt.Sprint(*crowd, " at once"), began)
		},
		Entry("gzip that inflates to 512 MiB", html("gzip", gzipBomb), tooLarge),
		Entry("br that inflates to 512 MiB", html("br", func() []byte { return brotliBomb }), tooLarge),
		Entry("a stream of 512 MiB", http.HandlerFunc(endless), tooLarge),
		Entry("20,000 nested lists", html("identity", repeated("", "<ul><li>x", 20_000)), delivered),
		Entry("a table with 3,000-wide spans", html("identity", repeated("<table>", "<tr><td colspan=3000 rowspan=3000>x", 3000)), delivered),
		Entry("4 MiB of prose, in gzip", html("gzip", func() []byte { return gzipped(longestOf("<p>Steep the tea for three minutes.")()) }), delivered),
		Entry("4 MiB that triple in UTF-8", html("identity", longestOf("\x80")), delivered),
	)

	It("stays under 300 MB for full batches of the longest texts", func() {
		server := serveThrough("15s", html("identity", repeated("", "Steep the tea. ", 70_000)))
		began := time.Now()
		replies := servertest.AtOnce(*crowd/8, func(i int) servertest.Reply {
			urls := make([]string, 50)
			for j := range urls {
				urls[j] = urlAt(i + j)
			}
			return server.ask("/v1/batch", map[string]any{"urls": urls})
		})()
		Expect(replies).To(ContainElement(HaveField("Code", http.StatusOK)))
		server.staysInBound(fmt.Sprint(len(replies), " at once"), began)
	})
})

var eachWorst = flag.Bool("each-worst", false, "also send a whole crowd of each of the worst pages and PDF files")

// worstBodies are the costliest that we know for the choice of the main content and for the reader of PDF files.
var worstBodies = []struct {
	name, coding string
	body         func() []byte
}{
	{"a PDF of 32 MiB", "identity", largestPDF},
	{"a PDF of 32 MiB, in gzip", "gzip", largestPDFInGzip},
	{"a PDF that draws without end", "identity", endlessPDF().Bytes},
	{"the most lines that are judged, in a small page", "identity", repeated("<body>", "<p><b><i>x</i></b>", 14_000)},
	{"the most lines that are judged, nested deep", "identity", repeated(strings.Repeat("<div class=post><p>Tea</p>", 190), "<p>Steep the tea, and wait for a while.", 19_000)},
	{"a tag of half a million attributes", "identity", func() []byte {
		page := []byte("<p")
		for i := range 500_000 {
			page = fmt.Appendf(page, " a%d", i)
		}
		return append(page, ">x"...)
	}},
	{"a page past the limit", "identity", repeated("<body>", "<p>Steep the tea, and wait for a while.", 120_000)},
}

// inflatingPDF takes long to make, so it is not in the mix.
func inflatingPDF() []byte {
	return pdftest.File{Compressed: true, Pages: []string{strings.Repeat(" ", 256<<20)}}.Bytes()
}

func largestPDF() []byte {
	return pdftest.File{Pages: []string{pdftest.Text(72, 700, "words")}, Padding: wire.MaxDocumentBytes - 4096}.Bytes()
}

// largestPDFInGzip packs its padding once, as a member that it repeats.
func largestPDFInGzip() []byte {
	zeros := make([]byte, 1<<20)
	parts := bytes.Split(largestPDF(), zeros)
	for i, part := range parts {
		parts[i] = gzipped(part)
	}
	return bytes.Join(parts, gzipped(zeros))
}

var _ = Describe("the server's memory, with main content and PDF files", Label("memory"), func() {
	// crowdOf sends a crowd of calls that take the pages in turn.
	crowdOf := func(timeout string, pages ...http.HandlerFunc) {
		shareCompiledPDFium()
		server := serveThrough(timeout, pages...)
		began := time.Now()
		replies := servertest.AtOnce(*crowd, func(i int) servertest.Reply {
			return server.ask("/v1/fetch", map[string]any{"url": urlAt(i), "content": "main"})
		})()
		Expect(time.Since(began)).To(BeNumerically("<", 75*time.Second), "a fetch may take a minute")
		endings := map[string]int{}
		for _, reply := range replies {
			endings[fmt.Sprint(reply.Code, " ", reply.Outcome, " ", reply.Reason)]++
		}
		AddReportEntry(fmt.Sprintf("%d at once: %.0f MB, %.1f s, %v", *crowd, server.peak()/1e6, time.Since(began).Seconds(), endings), ReportEntryVisibilityFailureOrVerbose)
		Expect(server.peak()).To(BeNumerically("<", partsMemoryBound))
		// On a slow machine some requests run out of time.
		Expect(replies).To(HaveEach(Or(
			HaveField("Outcome", protocol.Delivered),
			HaveField("Reason", BeElementOf(protocol.UnsupportedContent, protocol.Timeout, protocol.RobotsUnreachable)),
			HaveField("Code", BeElementOf(429, 503)),
		)))
	}

	It("stays under 1 GB for a mix of the worst", func() {
		var pages []http.HandlerFunc
		for _, worst := range worstBodies {
			pages = append(pages, html(worst.coding, worst.body))
		}
		crowdOf("4s", pages...)
	})

	if *eachWorst {
		for _, worst := range worstBodies {
			It("stays under 1 GB for "+worst.name, func() { crowdOf("15s", html(worst.coding, worst.body)) })
		}
		It("stays under 1 GB for a PDF whose page inflates to 256 MiB", func() { crowdOf("15s", html("identity", inflatingPDF)) })
	}
})
