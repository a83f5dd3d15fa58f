package reference_test

import (
	"os/exec"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = DescribeTable("a program links no test framework, database, MCP or other crawler's identity by importing",
	func(folder, needed string) {
		listed, err := exec.Command("go", "list", "-deps", folder).Output()
		Expect(err).NotTo(HaveOccurred())
		linked := strings.Fields(string(listed))
		Expect(linked).To(ContainElement(needed))
		Expect(linked).NotTo(ContainElement(MatchRegexp(`onsi/|sqlite|redis|modelcontextprotocol|adapter|^testing$`)))
	},
	Entry("reference", ".", "golang.org/x/net/html"),
	Entry("fakeweb", "../fakeweb", "net/http"),
)

var _ = DescribeTable("the reader of PDFs and the browser are not linked by",
	func(folder string) {
		listed, err := exec.Command("go", "list", "-deps", folder).Output()
		Expect(err).NotTo(HaveOccurred())
		Expect(strings.Fields(string(listed))).To(And(
			ContainElement(HaveSuffix("internal/fetch")),
			Not(ContainElement(MatchRegexp(`pdfium|wazero|chromedp`))),
		))
	},
	Entry("a program that imports reference", "."),
	Entry("the harness", "../cmd/conformance"),
)
