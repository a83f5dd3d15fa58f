//go:build unix

package target_test

import (
	"context"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/spec/internal/drive/target"
	"github.com/nodionbot/conformance/spec/protocol"
)

var someWeb = protocol.InstanceConfig{Proxy: "http://proxy.test:1", CAPEM: "the CA"}

const somePage = "http://site.test/"

func gone(pid string) func() error {
	GinkgoHelper()
	number, err := strconv.Atoi(strings.TrimSpace(pid))
	Expect(err).NotTo(HaveOccurred())
	return func() error { return syscall.Kill(number, 0) }
}

var _ = Describe("an Exec", func() {
	open := func(ctx context.Context, line string, timeout time.Duration) target.Instance {
		GinkgoHelper()
		command, err := target.NewExec(target.Script{Line: line}, timeout)
		Expect(err).NotTo(HaveOccurred())
		instance, err := command.Open(ctx, someWeb)
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(instance.Close)
		return instance
	}
	script := func(ctx context.Context, text string, timeout time.Duration) (target.Reply, error) {
		GinkgoHelper()
		return open(ctx, "sh -c '"+text+"' sh {url} {proxy} {ca_file} {state}", timeout).Fetch(ctx, protocol.FetchRequest{URL: somePage})
	}

	DescribeTable("refuses a command line",
		func(line, message string) {
			Expect(target.NewExec(target.Script{Line: line}, 0)).Error().To(MatchError(ContainSubstring(message)))
		},
		Entry("that is empty", " ", "empty"),
		Entry("with no {url}", "echo hello", "needs {url}"),
		Entry("with an open quote", "echo 'a {url}", "open quote"),
		Entry("with a pipe", "echo {url} | cat", "no shell"),
		Entry("with a redirection", "echo {url} 2>&1", "no shell"),
		Entry("that sets a variable", "A=1 echo {url}", "env NAME=VALUE"),
		Entry("with the URL in shell text", "sh -c 'echo {url}'", "whole argument"),
		Entry("with the URL as the program", "{url} {url}", "cannot be run"),
		Entry("whose program is missing", "no-such-program {url}", "cannot be run"),
	)

	It("keeps the URL one argument, exactly as it is", func(ctx context.Context) {
		url := `http://site.test/a b;echo x&$(id)'"*{proxy}`
		reply, err := open(ctx, `printf '[%s]' "two words" {url} --url={url}`, 0).Fetch(ctx, protocol.FetchRequest{URL: url})
		Expect(err).NotTo(HaveOccurred())
		Expect(reply.Text).To(Equal("[two words][" + url + "][--url=" + url + "]"))
	})

	It("passes no URL that looks like an option", func(ctx context.Context) {
		Expect(open(ctx, "echo {url}", 0).Fetch(ctx, protocol.FetchRequest{URL: "--help"})).Error().To(MatchError(ContainSubstring("option")))
	})

	It("replaces the user's own settings with the fake web's", func(ctx context.Context) {
		for _, name := range []string{"NO_PROXY", "no_proxy", "https_proxy", "SSL_CERT_FILE", "XDG_STATE_HOME"} {
			GinkgoT().Setenv(name, "mine")
		}
		reply, err := script(ctx, `echo "$2 $https_proxy $HTTP_PROXY [$NO_PROXY$no_proxy] $(cat "$3") $(cat "$SSL_CERT_FILE")"; test "$4" = "$XDG_STATE_HOME"`, 0)
		Expect(err).NotTo(HaveOccurred())
		Expect(reply.Text).To(Equal(strings.Repeat(someWeb.Proxy+" ", 3) + "[] the CA the CA\n"))
		Expect(reply.Detail).To(Equal("exit status 0"))
	})

	It("takes standard output as the text whatever the exit status, and searches both streams", func(ctx context.Context) {
		reply, err := script(ctx, "echo out; echo first >&2; echo last >&2; exit 22", 0)
		Expect(err).NotTo(HaveOccurred())
		Expect(reply.Text).To(Equal("out\n"))
		Expect(reply).To(And(HaveField("Detail", "exit status 22"), HaveField("Log", "first\nlast\n")))
		Expect(reply.Strings).To(ConsistOf("out\n", "first\nlast\n"))
	})

	It("keeps what a dying command said beside the error, and out of its text", func(ctx context.Context) {
		_, err := script(ctx, "echo oh dear >&2; kill -KILL $$", 0)
		Expect(err).To(MatchError("the target died: the command ended with signal: killed"))
		Expect(target.LogOf(err)).To(Equal("oh dear"))
	})

	DescribeTable("gives no verdict on a command",
		func(ctx context.Context, text string, timeout time.Duration, message string) {
			Expect(script(ctx, text, timeout)).Error().To(MatchError(MatchRegexp(message)))
		},
		Entry("that hangs", "sleep 600", 100*time.Millisecond, "hangs"),
		Entry("with endless output", "cat /dev/zero", time.Minute, "longer than 32 MiB"),
		Entry("with endless diagnostics", "cat /dev/zero >&2", time.Minute, "longer than 32 MiB"),
	)

	It("leaves no process and no file", func(ctx context.Context) {
		temp := GinkgoT().TempDir()
		GinkgoT().Setenv("TMPDIR", temp)
		instance := open(ctx, `sh -c 'touch "$1/kept"; sleep 600 >/dev/null 2>&1 & echo $!' {url} {state}`, 0)
		reply, err := instance.Fetch(ctx, protocol.FetchRequest{URL: somePage})
		Expect(err).NotTo(HaveOccurred())
		Eventually(gone(reply.Text), time.Minute).Should(MatchError(syscall.ESRCH))
		Expect(filepath.Glob(temp + "/*/state/kept")).To(HaveLen(1))
		Expect(instance.Close(ctx)).To(Succeed())
		Expect(os.ReadDir(temp)).To(BeEmpty())
	})
})
