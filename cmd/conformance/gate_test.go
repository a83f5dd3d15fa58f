package main_test

import (
	"fmt"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"

	"github.com/nodionbot/conformance/spec/protocol"
)

var _ = Describe("a target that loses a capability", func() {
	clockless := func() string { return flawedTarget(declares("clockless", protocol.CapBlocklist)) }

	It("gets no verdict under --require", func() {
		Expect(gate("--target", clockless(), "--require", "Blocklist")).To(gexec.Exit(0))
		Expect(gate("--target", clockless(), "--require", "blocklist,clock")).To(givesNoVerdict("the target lacks clock,", "--clock"))
		Expect(stderr(gate("--require", "clok"))).To(ContainSubstring(`no capability is called "clok"`))
	})

	It("gets none under a known-failing file that records more, but does under one of version 1", func() {
		known := tempPath("known.txt")
		Expect(gate("--write-known-failing", known)).To(gexec.Exit(0))
		written := contentOf(known)
		session := gate("--target", clockless(), "--known-failing", known, "--write-known-failing", known)
		Expect(session).To(gexec.Exit(2))
		Expect(stderr(session)).To(MatchRegexp("lacks .*clock.*, which it had when"))
		Expect(contentOf(known)).To(Equal(written))
		Expect(gate("--target", clockless(), "--known-failing", tempFile("old.txt", "# Known failures in profile nodionbot\n"))).To(gexec.Exit(0))
	})
})

var _ = Describe("a command that hangs in one case", func() {
	It("is judged on the others, and passes the gate only once the case is listed or skipped", func() {
		need("sh")
		command := fmt.Sprintf(`sh -c 'case $1 in */a) exec sleep 600;; esac; exec "$0" fetch --proxy {proxy} "$1"' '%s' {url}`, nodionbotBinary)
		run := func(args ...string) *gexec.Session {
			return gate(append(args, "--exec", command, "--call-timeout", "3s")...)
		}
		known, report := tempPath("known.txt"), tempPath("r.json")
		Expect(run("--write-known-failing", known, "--json", report)).To(givesNoVerdict("hangs in 1 case: gate-open-a", "raise --call-timeout"))
		Expect(reportIn(report).statuses()).To(And(HaveKeyWithValue("gate-open-a", "skipped"), HaveKeyWithValue("gate-open-b", "passed")))
		Expect(contentOf(known)).To(HaveSuffix("\ngate-open-a  # hangs\n"))

		Expect(run("--known-failing", known)).To(And(gexec.Exit(0), WithTransform(stdout, ContainSubstring("KNOWN HANG gate-open-a"))))
		Expect(run("--skip", "gate-open-a,block,demand.live")).To(And(gexec.Exit(0), WithTransform(stdout, ContainSubstring("named by --skip"))))
		Expect(stderr(run("--skip", "gate-shut"))).To(ContainSubstring(`called "gate-shut"`))
	})
})

var _ = Describe("wget -r", func() {
	run := func(options string, args ...string) *gexec.Session {
		need("wget")
		return conformance(append(args, "run", "--profile", "rfc9309", "--token", "Wget", "--case", "robots-is-read-and-obeyed", "--exec", "wget -r -P {state} "+options+" {url}")...)
	}

	It("passes under --crawl with robots.txt on, and fails with it off", func() {
		Expect(run("", "--crawl=true")).To(gexec.Exit(0))
		Expect(run("-e robots=off", "--crawl=true")).To(gexec.Exit(1))
	})

	It("is told of --crawl without it", func() {
		Expect(stderr(run(""))).To(ContainSubstring("add --crawl"))
	})
})

var _ = It("suggests the token by which a failing target calls itself", func() {
	need("curl")
	session := conformance("run", "--case", httpCase, "--exec", "curl -s -A 'Mozilla/5.0 (compatible; Acme2/1.0)' {url}")
	Expect(strings.Join(strings.Fields(stdout(session)), " ")).To(ContainSubstring("--profile rfc9309 --token Acme2,"))
})

var _ = It("never writes over an input", func() {
	cases := tempFile("cases.yaml", contentOf("testdata/gate/cases.yaml"))
	policy, first := tempFile("bot.yaml", "version: 1\nextends: nodionbot\n"), tempPath("first.json")
	Expect(gate("--json", first)).To(gexec.Exit(0))
	second := tempFile("second.json", contentOf(first))
	for _, args := range [][]string{
		{"run", "--fixtures", filepath.Dir(cases), "--html", cases},
		{"run", "--fixtures", filepath.Dir(cases), "--write-known-failing", cases},
		{"run", "--policy", policy, "--junit", policy},
		{"compare", first, second, "--html", second},
		{"compare", second, second, "--html", first},
	} {
		victim := args[len(args)-1]
		before := contentOf(victim)
		Expect(conformance(args...)).To(givesNoVerdict("would be overwritten"))
		Expect(contentOf(victim)).To(Equal(before))
	}
})
