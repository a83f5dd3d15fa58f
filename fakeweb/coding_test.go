package fakeweb_test

import (
	"bytes"
	"compress/gzip"
	"io"
	"net/http"
	"net/http/httptrace"
	"net/textproto"
	"strings"

	"github.com/andybalholm/brotli"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/fakeweb"
)

var _ = Describe("A rare form of an answer", func() {
	text := strings.Repeat("Żółw\r\n", 400)
	var interim []int

	// exchange serves the text in some form, and gives the answer with its body undecoded.
	exchange := func(ctx SpecContext, form fakeweb.Response, header http.Header) (http.Response, []byte) {
		GinkgoHelper()
		web, err := fakeweb.New(fakeweb.Options{})
		Expect(err).NotTo(HaveOccurred())
		defer web.Close()
		form.Body, interim = []byte(text), nil
		Expect(web.Serve("http://site.test/", form)).To(Succeed())
		trace := &httptrace.ClientTrace{Got1xxResponse: func(status int, _ textproto.MIMEHeader) error {
			interim = append(interim, status)
			return nil
		}}
		request, err := http.NewRequestWithContext(httptrace.WithClientTrace(ctx, trace), http.MethodGet, "http://site.test/", nil)
		Expect(err).NotTo(HaveOccurred())
		request.Header = header
		response, err := web.Client().Do(request)
		Expect(err).NotTo(HaveOccurred())
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		Expect(err).NotTo(HaveOccurred())
		return *response, body
	}

	DescribeTable("decodes to the text", func(ctx SpecContext, encoding, header string) {
		response, body := exchange(ctx, fakeweb.Response{Encoding: encoding}, http.Header{"Accept-Encoding": {"gzip, br"}})
		Expect(response.Header.Get("Content-Encoding")).To(Equal(header))
		var coded io.Reader = bytes.NewReader(body)
		if strings.HasSuffix(header, "br") {
			coded = brotli.NewReader(coded)
		}
		plain, err := gzip.NewReader(coded)
		Expect(err).NotTo(HaveOccurred())
		Expect(io.ReadAll(plain)).To(BeEquivalentTo(text))
	},
		Entry(nil, "gzip-members", "gzip"), Entry(nil, "gzip-named", "gzip"), Entry(nil, "gzip-capitals", "GZIP"), Entry(nil, "gzip-then-br", "gzip, br"),
	)

	It("stacks codings only for a client that advertises both", func(ctx SpecContext) {
		_, body := exchange(ctx, fakeweb.Response{Encoding: "gzip-then-br"}, http.Header{"Accept-Encoding": {"gzip"}})
		Expect(body).To(BeEquivalentTo(text))
	})

	DescribeTable("arrives whole", func(ctx SpecContext, delivery fakeweb.Delivery, shows func(http.Response) bool) {
		response, body := exchange(ctx, fakeweb.Response{Delivery: delivery}, http.Header{})
		Expect(body).To(BeEquivalentTo(text))
		Expect(response).To(Satisfy(shows))
	},
		Entry("in pieces", fakeweb.InPieces, func(r http.Response) bool { return r.TransferEncoding != nil && r.Trailer.Get("Server-Timing") != "" }),
		Entry("until the connection closes", fakeweb.UntilClose, func(r http.Response) bool { return r.TransferEncoding == nil && r.ContentLength < 0 }),
		Entry("after early hints", fakeweb.EarlyHints, func(r http.Response) bool { return len(interim) == 1 && r.Header.Get("Link") == "" }),
	)

	It("repeats only the required fields in a bare 304", func(ctx SpecContext) {
		form := fakeweb.Response{Delivery: fakeweb.Bare304, Header: http.Header{"ETag": {`"1"`}, "tdm-reservation": {"1"}}}
		response, _ := exchange(ctx, form, http.Header{"If-None-Match": {`"1"`}})
		Expect(response.StatusCode).To(Equal(http.StatusNotModified))
		Expect(response.Header).To(And(HaveKey("Etag"), Not(HaveKey("Tdm-Reservation"))))
	})
})
