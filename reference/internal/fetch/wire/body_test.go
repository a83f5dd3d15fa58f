package wire

import (
	"bytes"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"context"
	"io"
	"net/http"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/andybalholm/brotli"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

func compressWith[W io.WriteCloser](newWriter func(io.Writer) W, data []byte) []byte {
	var compressed bytes.Buffer
	w := newWriter(&compressed)
	_, _ = w.Write(data) // a bytes.Buffer takes it all
	w.Close()
	return compressed.Bytes()
}

func bareDeflate(w io.Writer) *flate.Writer {
	writer, _ := flate.NewWriter(w, flate.DefaultCompression)
	return writer
}

func fastBrotli(w io.Writer) *brotli.Writer { return brotli.NewWriterLevel(w, brotli.BestSpeed) }

var _ = Describe("a body", func() {
	text := []byte(strings.Repeat("Zażółć gęślą jaźń. ", 100))
	gzipped := compressWith(gzip.NewWriter, text)

	read := func(coding string, sent []byte, prefix int) Response {
		GinkgoHelper()
		req := request(serve(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Encoding", coding)
			_, _ = w.Write(sent)
		}).URL)
		req.Prefix = prefix
		resp, err := newClient(Config{AllowPrivate: true}).Get(context.Background(), req)
		Expect(err).NotTo(HaveOccurred())
		return resp
	}

	DescribeTable("is decoded",
		func(coding string, sent []byte) {
			Expect(read(coding, sent, 0).Body).To(Equal(text))
			Expect(read(coding, sent, 1000).Body).To(Equal(text[:1000]))
		},
		Entry("gzip", "gzip", gzipped),
		Entry("gzip and a line end", "gzip", slices.Concat(gzipped, []byte("\n"))),
		Entry("gzip and a comment", "gzip", slices.Concat(gzipped, []byte("<!-- served from the cache -->"))),
		Entry("gzip in two members", "gzip", slices.Concat(compressWith(gzip.NewWriter, text[:9]), compressWith(gzip.NewWriter, text[9:]))),
		Entry("gzip by its old name", "X-GZip", gzipped),
		Entry("deflate", "deflate", compressWith(zlib.NewWriter, text)),
		Entry("deflate without its wrapper", "deflate", compressWith(bareDeflate, text)),
		Entry("br", "br", compressWith(fastBrotli, text)),
		Entry("two codings", "gzip, br", compressWith(fastBrotli, gzipped)),
		Entry("a value that names no compression", "UTF-8", text),
	)

	It("may be empty under any coding", func() {
		Expect(read("gzip", nil, 0)).To(And(HaveField("Body", BeEmpty()), HaveField("BodyErr", BeNil())))
	})

	DescribeTable("is dropped whole",
		func(coding string, sent []byte, want error) {
			Expect(read(coding, sent, 0)).To(And(HaveField("Body", BeNil()), HaveField("BodyErr", MatchError(want))))
		},
		Entry("gzip that is not", "gzip", text, errCorrupt),
		Entry("gzip cut short", "gzip", gzipped[:len(gzipped)-9], errUnfinished),
		Entry("a second member cut short", "gzip", slices.Concat(gzipped, gzipped[:5]), errUnfinished),
		Entry("br cut short", "br", compressWith(fastBrotli, text)[:20], errUnfinished),
		Entry("a coding that was not advertised", "zstd", text, ErrCoding),
		Entry("codings without end", "gzip,gzip,gzip,gzip", text, ErrCoding),
	)

	It("may be as long as the limit, and no longer", func() {
		long := make([]byte, MaxBodyBytes+1)
		Expect(read("", long[1:], 0).Body).To(HaveLen(MaxBodyBytes))
		Expect(read("", long, 0).BodyErr).To(MatchError(ErrTooLarge))
		Expect(read("br", compressWith(fastBrotli, long[1:]), 0).Body).To(HaveLen(MaxBodyBytes))
		Expect(read("br", compressWith(fastBrotli, long), 0).BodyErr).To(MatchError(ErrTooLarge))
		Expect(read("", long, 10).Body).To(HaveLen(10))
	})

	It("that inflates to 512 MiB costs a few times the limit", func() {
		bomb := bytes.Repeat(compressWith(gzip.NewWriter, make([]byte, 1<<20)), 512)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		Expect(read("gzip", bomb, 0).BodyErr).To(MatchError(ErrTooLarge))
		runtime.ReadMemStats(&after)
		Expect(after.TotalAlloc - before.TotalAlloc).To(BeNumerically("<", 6*MaxBodyBytes))
	})

	It("that is announced as too long is not waited for", func() {
		origin := serveRaw("HTTP/1.1 200 OK\r\nContent-Length: " + strconv.Itoa(MaxBodyBytes+1) + "\r\n\r\n")
		Expect(get(newClient(Config{AllowPrivate: true}), origin.URL)).To(HaveField("BodyErr", MatchError(ErrTooLarge)))
	})

	It("that is a document may be as long as its own limit, and no longer", func() {
		long := make([]byte, MaxDocumentBytes+1)
		for length, want := range map[int]OmegaMatcher{MaxDocumentBytes: Succeed(), len(long): MatchError(ContainSubstring("32 MiB"))} {
			req := request(serve(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(long[:length]) }).URL)
			req.Page, req.IsDocument = true, func([]byte, string) bool { return true }
			resp, err := newClient(Config{AllowPrivate: true}).Get(context.Background(), req)
			Expect(err).NotTo(HaveOccurred())
			Expect(resp.BodyErr).To(want)
			Expect(resp.Start).To(BeNil())
		}
	})

	It("whose gzip lacks its end has no start, if only the closed connection ended it", func() {
		req := request(serveRaw("HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\n\r\n" + string(gzipped[:len(gzipped)-8])).URL)
		req.Page = true
		Expect(newClient(Config{AllowPrivate: true}).Get(context.Background(), req)).To(And(HaveField("BodyErr", errUnfinished), HaveField("Start", BeNil())))
	})

	It("that breaks off is not quoted in the error", func() {
		origin := serveRaw("HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n0\r\nsecret words\r\n\r\n")
		Expect(get(newClient(Config{AllowPrivate: true}), origin.URL)).To(HaveField("BodyErr", Equal(errCutShort)))
	})
})
