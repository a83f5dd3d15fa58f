package cli

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("nodionbot", func() {
	DescribeTable("answers",
		func(args []string, want string) {
			Expect(nodionbot(args...)).To(And(HaveField("Code", exitOK), HaveField("Stdout", ContainSubstring(want))))
		},
		EntryDescription("%[1]q"),
		Entry(nil, []string{}, "Examples:"),
		Entry(nil, []string{"--version"}, "nodionbot version "+buildVersion()),
		Entry(nil, []string{"completion", "bash"}, "bash completion"),
	)

	It("has examples for each command", func() {
		for _, cmd := range newRootCommand().Commands() {
			Expect(cmd.Example).NotTo(BeEmpty(), cmd.Name())
		}
	})

	DescribeTable("exits 2 with the cause",
		func(args []string, cause string) {
			Expect(nodionbot(args...)).To(And(HaveField("Code", exitError), HaveField("Stdout", ""), HaveField("Stderr", ContainSubstring(cause))))
		},
		EntryDescription("%[1]q"),
		Entry(nil, []string{"fecth"}, "Did you mean this?\n\tfetch"),
		Entry(nil, []string{"fetch"}, "at least one URL\nRun 'nodionbot fetch --help'"),
		Entry(nil, []string{"fetch", "--user-agent", "x"}, "unknown flag"),
		Entry(nil, []string{"fetch", "--max-chars", "0", "x"}, "--max-chars"),
		Entry(nil, []string{"fetch", "--timeout", "0s", "x"}, "--timeout"),
		Entry(nil, []string{"fetch", "--proxy", "127.0.0.1:3128", "x"}, "--proxy: the proxy must be an http"),
		Entry(nil, []string{"fetch", "--ca-file", "root.go", "x"}, "holds no PEM certificate"),
		Entry(nil, []string{"adapter", "--listen", "8080"}, "HOST:PORT"),
	)
})
