package pdf

import (
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/reference/internal/testing/pdftest"
	"github.com/nodionbot/conformance/reference/internal/text/page"
)

// The specs that need PDFium run the built program, in package e2e: under -race it takes minutes to compile.
func TestPDF(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "pdf")
}

var _ = DescribeTable("a reservation in XMP",
	func(xmp string, want page.Reservation) {
		for _, compressed := range []bool{false, true} {
			Expect(reservationIn(pdftest.File{XMP: xmp, Compressed: compressed}.Bytes())).To(Equal(want))
		}
	},
	Entry("says 1", pdftest.XMP("\n 1 "), page.Reserved),
	Entry("says 0", pdftest.XMP("0"), page.Released),
	Entry("says something else", pdftest.XMP("10"), page.Unset),
	Entry("says both", pdftest.XMP("1")+pdftest.XMP("0"), page.Reserved),
	Entry("is an attribute under another prefix", `<d xmlns:ns1="http://www.w3.org/ns/tdmrep/" ns1:reservation='1'/>`, page.Reserved),
	Entry("has an undeclared prefix", "<tdm:reservation>1</tdm:reservation>", page.Reserved),
	Entry("is in UTF-16", "\xfe\xff\x00"+strings.Join(strings.Split(pdftest.XMP("1"), ""), "\x00"), page.Reserved),
	Entry("is of another vocabulary", `<h:reservation xmlns:h="http://hotel.test/">1</h:reservation>`, page.Unset),
	Entry("stands in a comment", "<!--"+pdftest.XMP("1")+"-->", page.Unset),
)

var _ = It("takes a page's own words for no reservation", func() {
	Expect(reservationIn(pdftest.File{Pages: []string{pdftest.Text(0, 0, pdftest.XMP("1"))}}.Bytes())).To(Equal(page.Unset))
})

func FuzzXMP(f *testing.F) {
	f.Add(pdftest.File{XMP: pdftest.XMP("1")}.Bytes())
	f.Add(pdftest.File{XMP: pdftest.XMP("0"), Compressed: true}.Bytes())
	reserving := pdftest.File{XMP: pdftest.XMP("1")}.Bytes()
	f.Fuzz(func(t *testing.T, appended []byte) {
		reservationIn(appended)
		if reservationIn([]byte(string(reserving)+string(appended))) != page.Reserved {
			t.Error("a later part of the file has lifted the reservation")
		}
	})
}
