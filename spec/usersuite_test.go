package spec_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// idle is an adapter that offers nothing and answers every fetch with reply.
func idle(reply string) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == "/v1/instances":
			w.WriteHeader(http.StatusCreated)
			_, _ = io.WriteString(w, `{"id": "1"}`)
		case strings.HasSuffix(r.URL.Path, "/fetch"):
			_, _ = io.WriteString(w, reply)
		case r.Method == http.MethodDelete:
			w.WriteHeader(http.StatusNoContent)
		default:
			_, _ = io.WriteString(w, `{"name": "idle"}`)
		}
	}))
	DeferCleanup(server.Close)
	return server.URL
}

var _ = Describe("a user's own suite", Ordered, func() {
	var binary string
	BeforeAll(func() {
		binary = filepath.Join(GinkgoT().TempDir(), "usersuite.exe")
		output, err := exec.Command("go", "test", "-c", "-o", binary, "./testdata/usersuite").CombinedOutput()
		Expect(err).NotTo(HaveOccurred(), string(output))
	})
	run := func(target, labels string) (string, error) {
		command := exec.Command(binary, "-ginkgo.no-color", "-ginkgo.label-filter", labels)
		command.Env = append(command.Environ(), "TARGET="+target)
		output, err := command.CombinedOutput()
		return string(output), err
	}

	It("passes the reference on the cases that its labels choose", func() {
		Expect(run(startReference(), "group && MUST")).To(MatchRegexp(`[1-9]\d* Passed \| 0 Failed \| 0 Pending \| [1-9]\d* Skipped`))
	})

	It("only warns of a broken SHOULD", func() {
		Expect(run(idle(`{"outcome": "refused"}`), "match.tie")).To(MatchRegexp(`[1-9]\d* Passed \| 0 Failed`))
	})

	DescribeTable("fails", func(reply, labels, message string) {
		output, err := run(idle(reply), labels)
		Expect(err).To(HaveOccurred())
		Expect(output).To(MatchRegexp(message))
	},
		Entry("a wrong target, at the case's line", `{"outcome": "failed"}`, "group.named", `(?s)fixtures/\S+\.yaml:\d+.*expected .*rerun +conformance run --target`),
		Entry("a target that breaks the protocol", `<html>`, "group.named", "no verdict: .*bad JSON"),
		Entry("when every chosen case is skipped", `{}`, "cache.expires", `(?s)no verdict: every case was skipped.*cache.expires.*lacks clock`),
		Entry("when a MUST rule is not judged, as the command does", `{"outcome": "refused"}`, "match.tie || cache.expires", `no verdict: \d+ required rules? could not be judged`),
	)
})
