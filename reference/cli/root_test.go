package cli

import (
	"context"
	"io"
	"os"
	"path/filepath"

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

	DescribeTable("exits 130 when interrupted while it waits for standard input",
		func(args []string) {
			stdin, typist := io.Pipe()
			defer typist.Close()
			ctx, interrupt := context.WithCancel(context.Background())
			defer interrupt()
			code := make(chan int, 1)
			go func() { code <- run(ctx, args, stdin, io.Discard, io.Discard) }()
			Expect(io.WriteString(typist, "# the first line\n")).Error().NotTo(HaveOccurred())
			interrupt()
			Eventually(code).Should(Receive(Equal(exitInterrupted)))
		},
		EntryDescription("%q"),
		Entry(nil, []string{"audit", "-"}),
		Entry(nil, []string{"block", "import", "-"}),
		Entry(nil, []string{"verify", "--no-dns", "--access-log", "-"}),
	)

	It("lets no stored text command the terminal, in JSON either", func() {
		const text = "\x1b[2J\u009b\u202e"
		Expect(nodionbot("block", "add", "a.test", "--note", text).Code).To(Equal(exitOK))
		Expect(nodionbot("fetch", text).Code).To(Equal(exitNo))
		for _, args := range [][]string{{"block", "list"}, {"block", "list", "--json"}, {"log"}, {"log", "--json"}} {
			Expect(nodionbot(args...).Stdout).To(ContainSubstring(`[2J\u009b\u202e`), "%q", args)
		}
	})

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
		Entry(nil, []string{"fetch", "--proxy", "", "x"}, `"--proxy" flag: it is empty`),
		Entry(nil, []string{"block", "add"}, "give at least one domain"),
		Entry(nil, []string{"log", "--within", "1h"}, "--within goes with --at"),
		Entry(nil, []string{"fetch", "--ca-file", "root.go", "x"}, "holds no PEM certificate"),
		Entry(nil, []string{"adapter", "--listen", "8080"}, "HOST:PORT"),
	)
})

var _ = Describe("the state's location", func() {
	It("is the user's state folder by default", func() {
		home := GinkgoT().TempDir()
		GinkgoT().Setenv(stateVariable, "")
		GinkgoT().Setenv("XDG_STATE_HOME", home)
		Expect(nodionbot("block", "list").Code).To(Equal(exitOK))
		Expect(filepath.Join(home, "nodionbot", "state.db")).To(BeARegularFile())
	})

	It("is a flag's before any variable's", func() {
		dir := GinkgoT().TempDir()
		GinkgoT().Setenv(redisVariable, "not a URL")
		Expect(nodionbot("block", "list", "--state", dir).Code).To(Equal(exitOK))
		Expect(filepath.Join(dir, "state.db")).To(BeARegularFile())
		Expect(os.ReadDir(os.Getenv(stateVariable))).To(BeEmpty())
	})

	It("is named when block or log has to create it", func() {
		for _, args := range [][]string{{"log"}, {"block", "add", "a.test"}} {
			dir := GinkgoT().TempDir()
			Expect(os.Mkdir(filepath.Join(dir, "lost+found"), 0o700)).To(Succeed())
			GinkgoT().Setenv(stateVariable, dir)
			Expect(nodionbot(args...).Stderr).To(ContainSubstring("new state in " + dir))
			Expect(nodionbot(args...).Stderr).NotTo(ContainSubstring("new state"))
		}
	})

	It("gets no state if it holds other things, as the parent of the right folder does", func() {
		parent := GinkgoT().TempDir()
		Expect(nodionbot("state", "init", "--state", filepath.Join(parent, "right")).Code).To(Equal(exitOK))
		Expect(nodionbot("block", "list", "--state", parent)).To(endWith(exitError, "nodionbot state init"))
		Expect(os.ReadDir(parent)).To(HaveLen(1))
	})

	It("gets no state from a server that other hosts can reach, though it is empty or the default", func() {
		GinkgoT().Setenv(tokenVariable, "token")
		GinkgoT().Setenv("XDG_STATE_HOME", GinkgoT().TempDir())
		for _, dir := range []string{GinkgoT().TempDir(), ""} {
			GinkgoT().Setenv(stateVariable, dir)
			Expect(nodionbot("serve", "--listen", "0.0.0.0:0")).To(endWith(exitError, "nodionbot state init"))
		}
	})

	It("is never guessed", func() {
		Expect(nodionbot("log", "--state", "")).To(endWith(exitError, "it is empty"))
		Expect(nodionbot("log", "--state", GinkgoT().TempDir(), "--redis", "x")).To(endWith(exitError, "either --state"))
	})
})
