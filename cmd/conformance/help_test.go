package main_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"
)

var _ = Describe("help", func() {
	It("gives the version", func() {
		session := conformance("--version")
		Expect(session).To(gexec.Exit(0))
		Expect(stdout(session)).To(MatchRegexp(`^conformance version \S+\n$`))
	})

	It("has an example for each command", func() {
		for _, command := range []string{"run", "explore", "doctor", "compare", "list", "explain", "schema"} {
			Expect(stdout(conformance(command, "--help"))).To(ContainSubstring("Examples:\n  conformance " + command))
		}
	})

	DescribeTable("completes in a shell",
		func(offered string, args ...string) {
			Expect(stdout(conformance(append(append([]string{"__complete"}, args...), "")...))).To(ContainSubstring("\n" + offered + "\n"))
		},
		EntryDescription("%[1]s"),
		Entry(nil, "rfc9309", "run", "--profile"),
		Entry(nil, "cache", "run", "--rule"),
		Entry(nil, "gate-soft", "run", "--fixtures", "testdata/gate", "--case", "gate-later", "--case"),
		Entry(nil, "outage.stale", "explain"),
		Entry(nil, "markdown", "compare", "--format"),
	)
})
