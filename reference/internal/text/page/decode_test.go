package page_test

import (
	"math/rand/v2"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"golang.org/x/text/encoding/htmlindex"

	"github.com/nodionbot/conformance/reference/internal/text/page"
)

func encode(label, text string) string {
	GinkgoHelper()
	enc, err := htmlindex.Get(label)
	Expect(err).NotTo(HaveOccurred())
	encoded, err := enc.NewEncoder().String(text)
	Expect(err).NotTo(HaveOccurred())
	return encoded
}

var _ = Describe("decoding", func() {
	longHead := "<head><style>" + strings.Repeat("p{}", 1000) + "</style>"

	DescribeTable("gives the text",
		func(contentType, body, want string) {
			Expect(read(body, page.Options{ContentType: contentType}).Text).To(Equal(want))
		},
		Entry("by the header", `text/html; charset="windows-1250"`, "\x9c\x6c\xb9", "ślą"),
		Entry("by the last of two headers", "text/html; charset=utf-8,text/html; charset=windows-1250", "\x9c\x6c\xb9", "ślą"),
		Entry("by the one of two headers that has a charset", "text/html; charset=windows-1250, text/html", "\x9c\x6c\xb9", "ślą"),
		Entry("of gb2312 as browsers read it", "text/html; charset=gb2312", encode("gb18030", "中文𠮷"), "中文𠮷"),
		Entry("of UTF-8 under a stale meta", "text/html", "<meta charset=gb2312>中文", "中文"),
		Entry("by a meta", "text/html", "<meta charset=iso-8859-2>\xb6\x6c\xb1", "ślą"),
		Entry("by a meta, though many of its bytes would pass for UTF-8", "text/html",
			"<meta charset=big5>"+encode("big5", strings.Repeat("中文", 50)), strings.Repeat("中文", 50)),
		Entry("by a pragma", "text/html", "<meta http-equiv=Content-Type content='text/html; charset=ISO-8859-2'>\xb6\x6c\xb1", "ślą"),
		Entry("by the meta when the header is unknown", "text/html; charset=none", "<meta charset=iso-8859-2>\xb6\x6c\xb1", "ślą"),
		Entry("by a meta beside an XML declaration", "text/html", "<?xml version='1.0' encoding='UTF-8'?><meta charset=iso-8859-2><p>\xb6\x6c\xb1</p>", "ślą"),
		Entry("by a meta after a long head", "text/html", longHead+"<meta charset=windows-1251>"+encode("windows-1251", "Приливы"), "Приливы"),
		Entry("by a pragma after a long head", "", longHead+"<meta content='text/html;charset=koi8-r' http-equiv=content-type>"+encode("koi8-r", "чай"), "чай"),
		Entry("of a feed by its XML declaration", "application/rss+xml",
			encode("windows-1251", `<?xml encoding="windows-1251"?><rss>Приливы</rss>`), `<?xml encoding="windows-1251"?><rss>Приливы</rss>`),
		Entry("of XHTML by its XML declaration", "application/xhtml+xml", "<?xml version='1.0' encoding='iso-8859-2'?><html>\xb6\x6c\xb1</html>", "ślą"),
		Entry("by a malformed header", "text/html;; charset = 'iso-8859-2'", "\xb6\x6c\xb1", "ślą"),
		Entry("by the header over a meta", "text/html; charset=utf-8", "<meta charset=iso-8859-2>ślą", "ślą"),
		Entry("by a BOM over the header", "text/plain; charset=iso-8859-2", "\ufeffślą", "ślą"),
		Entry("by a UTF-16 BOM", "text/plain; charset=utf-8", "\xfe\xff\x01\x5b\x00l\x01\x05", "ślą"),
		Entry("of undeclared UTF-8 after a long head", "text/html", longHead+"ślą", "ślą"),
		Entry("of undeclared UTF-8 with a stray byte", "text/html", longHead+"ślą\xff", "ślą\ufffd"),
		Entry("of undeclared Latin", "text/plain", "caf\xe9 \x80", "café €"),
		Entry("of broken UTF-8", "text/plain; charset=utf-8", "a\xffb", "a\ufffdb"),
		Entry("of an empty body", "image/png", "", ""),
	)

	DescribeTable("passes unchanged",
		func(contentType, body string) {
			Expect(read(body, page.Options{ContentType: contentType}).Text).To(Equal(body))
		},
		EntryDescription("%q, %q"),
		Entry(nil, "text/plain", " <b>a</b>  &amp;\r\n\n\x1b[1m<meta charset=koi8-r>ż\n"),
		Entry(nil, "text/csv", "BM,ID3\n1,2"),
		Entry(nil, "application/problem+json", `{"a":  "<html>"}`),
		Entry(nil, "application/rss+xml", "<rss><title>News</title></rss>"),
		Entry(nil, "image/svg+xml", "<svg/>"),
		Entry(nil, "", `{"a":  "<html>"}`),
		Entry(nil, "", "<?xml version='1.0'?><feed>a</feed>"),
		Entry(nil, "application/octet-stream", "# Notes\n\n1 < 2\n"),
	)

	DescribeTable("finds a reservation in any charset",
		func(label, bom, word string) {
			body := bom + encode(label, "<head><title>"+word+"</title>"+reserve)
			Expect(read(body, page.Options{ContentType: "text/html; charset=" + label})).
				To(And(HaveField("Text", word), HaveField("Reservation", page.Reserved)))
		},
		EntryDescription("%s %[2]q"),
		Entry(nil, "utf-16le", "", "żółw"),
		Entry(nil, "utf-16le", "\xff\xfe", "żółw"),
		Entry(nil, "utf-16be", "\xfe\xff", "żółw"),
		Entry(nil, "shift_jis", "", "表示"),
		Entry(nil, "iso-2022-jp", "", "実質"),
		Entry(nil, "gb18030", "", "中文"),
	)

	It("finds a reservation in UTF-16 whose label has the wrong byte order", func() {
		Expect(read(encode("utf-16be", reserve), page.Options{ContentType: "text/html; charset=utf-16"}).Reservation).To(Equal(page.Reserved))
	})

	DescribeTable("finds a reservation under a false label",
		func(label, start string) {
			Expect(read(start+"<head>"+reserve+"<body>Text", page.Options{ContentType: "text/html; charset=" + label}).Reservation).To(Equal(page.Reserved))
		},
		EntryDescription("%s %q"),
		Entry(nil, "utf-16be", ""),
		Entry(nil, "iso-2022-kr", ""),
		Entry(nil, "iso-2022-jp", "\x1b$B"),
		Entry(nil, "utf-8", "\xff\xfe"),
		Entry(nil, "shift_jis", "\x81"),
		Entry(nil, "gb18030", "\x81"),
	)

	DescribeTable("names the media type",
		func(contentType, body, want string) {
			Expect(read(body, page.Options{ContentType: contentType}).MediaType).To(Equal(want))
		},
		EntryDescription("%q, %q"),
		Entry(nil, "Text/CSV; charset=utf-8", "a,b", "text/csv"),
		Entry(nil, "text/plain, text/html", "a", "text/html"),
		Entry(nil, "", "<p>a", "text/html"),
		Entry(nil, "no type\x1b", "a", "text/plain"),
	)

	DescribeTable("names the type that it cannot read",
		func(contentType, body, want string) {
			_, err := page.Read([]byte(body), page.Options{ContentType: contentType})
			Expect(err).To(MatchError("the body is not text: it is " + want))
		},
		EntryDescription("%q, %q"),
		Entry(nil, "image/avif", "\x00\x01", "image/avif"),
		Entry(nil, "", "GIF89a\x00", "image/gif"),
		Entry(nil, "text/html", "GIF89a\x00", "image/gif, sent as text/html"),
	)

	DescribeTable("tells a PDF",
		func(contentType, body string, want bool) {
			Expect(page.IsPDF([]byte(body), contentType)).To(Equal(want))
		},
		EntryDescription("%q, %q"),
		Entry(nil, "text/html", "\r\n%PDF-1.7", true),
		Entry(nil, "application/pdf", "Warning: no cache\n%PDF-1.7", true),
		Entry(nil, "text/html", "<p>A file starts with %PDF-1.7", false),
		Entry(nil, "application/pdf", "Not found", false),
	)

	noise := make([]byte, 8192)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)

	DescribeTable("refuses binary data",
		func(contentType, body string) {
			p, err := page.Read([]byte(body), page.Options{ContentType: contentType})
			Expect(err).To(MatchError(page.ErrUnsupported))
			Expect(p).To(BeZero())
		},
		Entry("by its label", "image/png", "words"),
		Entry("a PDF in ASCII", "text/plain", "%PDF-1.4\n1 0 obj"),
		Entry("a PNG labelled HTML", "text/html", "\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR"),
		Entry("with no label", "", string(noise)),
		Entry("that starts like markup", "text/html", "<"+string(noise)),
		Entry("that starts like UTF-16", "text/plain", "\xff\xfe"+string(noise)),
		Entry("labelled UTF-16", "text/plain; charset=utf-16be", string(noise)),
		Entry("without a NUL", "application/json", strings.ReplaceAll(string(noise), "\x00", "")),
		Entry("after much text", "text/plain", strings.Repeat("#!/bin/sh\n", 9999)+"\x1f\x8b\x08\x00"),
	)
})
