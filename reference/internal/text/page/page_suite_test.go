package page_test

import (
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/reference/internal/text/page"
)

func TestPage(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "page")
}

const pageURL = "https://a.test/docs/guide/intro?v=1"

func read(body string, opts page.Options) page.Page {
	GinkgoHelper()
	p, err := page.Read([]byte(body), opts)
	Expect(err).NotTo(HaveOccurred())
	return p
}

func readHTML(body string) page.Page {
	GinkgoHelper()
	return read(body, page.Options{ContentType: "text/html", URL: pageURL})
}
