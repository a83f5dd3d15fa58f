//go:build unix

package process_test

import (
	"bufio"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/spec/internal/drive/process"
)

func TestProcess(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "process")
}

type starter = func(process.Command) (*process.Process, error)

// family starts a script, and waits for its first line. The rest of its output
// ends only when every process that it started is gone.
func family(start starter, script string) (*process.Process, io.Reader) {
	GinkgoHelper()
	reader, writer, err := os.Pipe()
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(reader.Close)
	defer writer.Close()
	Expect(reader.SetReadDeadline(time.Now().Add(time.Minute))).To(Succeed())

	p, err := start(process.Command{Cmd: process.Shell(script), Output: writer, Errors: writer})
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(p.Stop)
	output := bufio.NewReader(reader)
	Expect(output.ReadString('\n')).To(Equal("ready\n"))
	return p, output
}

var _ = DescribeTableSubtree("a process", func(start starter) {
	It("may clean up when it is stopped", func() {
		p, output := family(start, `trap 'echo bye; exit' TERM; (echo ready; exec sleep 600) & wait`)
		p.Stop()
		Expect(io.ReadAll(output)).To(BeEquivalentTo("bye\n"))
	})

	It("is killed with its children if they ignore the request", func() {
		p, output := family(start, `trap '' TERM; sleep 600 & echo ready; wait`)
		p.Stop()
		Expect(io.ReadAll(output)).To(BeEmpty())
		Expect(p.Wait()).To(MatchError("signal: killed"))
	})

	It("takes its children along when it ends", func() {
		p, output := family(start, `sleep 600 & echo ready`)
		Expect(p.Wait()).To(Succeed())
		Expect(io.ReadAll(output)).To(BeEmpty())
	})

	DescribeTable("keeps only the end of its output",
		func(command string, want OmegaMatcher) {
			p, err := start(process.Command{Cmd: process.Shell(command + "; exit 3")})
			Expect(err).NotTo(HaveOccurred())
			Expect(p.Wait()).To(MatchError("exit status 3"))
			Expect(p.Output()).To(want)
		},
		Entry("both streams", `printf 'a\r\n'; echo b >&2`, Equal("a\nb")),
		Entry("many lines", "seq 100000", And(HavePrefix("99971\n"), HaveSuffix("\n100000"))),
		Entry("one long line", `printf '%01000000d' 7`, Equal(strings.Repeat("0", 8<<10-1)+"7")),
		Entry("with nothing to read", "cat", BeEmpty()),
	)
},
	Entry("as it is started here", (*process.Supervisor)(nil).Start),
	Entry("without a supervisor", process.StartDirectly),
)
