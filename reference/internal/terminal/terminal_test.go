package terminal_test

import (
	"encoding/json"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/reference/internal/terminal"
)

func TestTerminal(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "terminal")
}

var _ = Describe("text for a terminal", func() {
	const hostile = "ż\t\x1b[2J\r\n\r\u009b\x7f\u202e🐢"

	It("keeps its tabs and line ends", func() {
		Expect(terminal.Text(hostile)).To(Equal("ż\t\\x1b[2J\n" + `\r\u009b\x7f\u202e🐢`))
	})

	It("stays in one line", func() {
		Expect(terminal.Line(hostile + "\x9b")).To(Equal(`ż\t\x1b[2J\r\n\r\u009b\x7f\u202e🐢` + "\uFFFD"))
	})

	It("keeps its value as JSON", func() {
		encoded, err := json.Marshal(hostile)
		Expect(err).NotTo(HaveOccurred())
		Expect(terminal.JSON(encoded)).To(And(MatchJSON(encoded), HaveSuffix(`\u009b\u007f\u202e🐢"`)))
	})
})
