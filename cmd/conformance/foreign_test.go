package main_test

import (
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"
)

// statusesOf judges some cases, and gives the status of each in the same order.
func statusesOf(cases []string, args ...string) (statuses []string) {
	GinkgoHelper()
	file := tempPath("report.json")
	session := conformance(append([]string{"run", "--case", strings.Join(cases, ","), "--json", file}, args...)...)
	Expect(session.ExitCode()).To(BeNumerically("<", 2), stderr(session))
	byID := reportIn(file).statuses()
	for _, id := range cases {
		statuses = append(statuses, byID[id])
	}
	return statuses
}

const (
	httpCase    = "user-agent-on-every-request-http"
	httpsCase   = "user-agent-on-every-request-https"
	robotsCase  = "robots-is-read-and-obeyed-other-port"
	overlapCase = "overlapping-calls-share-one-read"
	keptCase    = "robots-is-kept-for-a-day-http"
	expiresCase = "new-rule-counts-after-a-day-plain"
	tdmCase     = "header-withholds-the-page-http"
)

var _ = Describe("a target with no adapter", func() {
	const asNodionBot = "'NodionBot/1.0 (+https://nodion.com/bot)'"
	nodionbot := func(args string) string { return "'" + nodionbotBinary + "' " + args }

	It("blames curl for what it does wrong, and for nothing else", func() {
		need("curl")
		Expect(statusesOf([]string{robotsCase, httpCase, keptCase}, "--exec", "curl -sSL -A "+asNodionBot+" {url}")).To(HaveExactElements("failed", "passed", "skipped"))
		Expect(statusesOf([]string{httpCase}, "--exec", "curl -sSL -A Other/1.0 {url}")).To(HaveExactElements("failed"))
	})

	DescribeTable("reaches the fake web and trusts it by the environment alone",
		func(command string) {
			need(strings.Fields(command)[0])
			GinkgoT().Setenv("no_proxy", "*")
			Expect(conformance("run", "--exec", command, "--case", httpCase+","+httpsCase)).To(gexec.Exit(0))
		},
		Entry("curl", "curl -sSL -A "+asNodionBot+" {url}"),
		Entry("wget", "wget -qO- -U "+asNodionBot+" {url}"),
		Entry("Python", `python3 -c 'import sys, urllib.request as r; print(r.urlopen(r.Request(sys.argv[1], headers={"User-Agent": sys.argv[2]})).read())' {url} `+asNodionBot),
	)

	DescribeTable("passes the reference as far as it can be judged, and leaves the user's state alone",
		func(flag, args, memory string) {
			state := GinkgoT().TempDir()
			GinkgoT().Setenv("XDG_STATE_HOME", state)
			Expect(statusesOf([]string{robotsCase, httpsCase, tdmCase, overlapCase, "gate-blocked"}, "--fixtures", "testdata/gate", "--strict", "--require", "none", flag, nodionbot(args))).
				To(HaveExactElements("passed", "passed", "passed", memory, "skipped"))
			Expect(os.ReadDir(state)).To(BeEmpty())
		},
		Entry("as a command", "--exec", "fetch --proxy {proxy} --ca-file {ca_file} --state {state} {url}", "skipped"),
		Entry("as an MCP server", "--mcp", "mcp --proxy {proxy} --ca-file {ca_file}", "passed"),
	)

	DescribeTable("gets advice and no verdict",
		func(flag string, command func() string, advice string) {
			Expect(conformance("run", flag, command(), "--case", httpsCase)).To(givesNoVerdict(advice))
		},
		Entry("if it sends nothing", "--exec", func() string { return nodionbot("help {url}") }, "pass {proxy} to its proxy option"),
		Entry("if it distrusts the CA", "--exec", func() string {
			need("env")
			return "env -u SSL_CERT_FILE " + nodionbot("fetch --proxy {proxy} {url}")
		}, "pass {ca_file}"),
		Entry("if it prints nothing", "--exec", func() string { return need("curl") + " -s -o " + os.DevNull + " {url}" }, "standard output"),
	)

	It("needs no CA for cases without https", func() {
		need("env")
		Expect(conformance("run", "--exec", "env -u SSL_CERT_FILE "+nodionbot("fetch --proxy {proxy} {url}"), "--case", httpCase)).To(gexec.Exit(0))
	})
})

var _ = Describe("an adapter template", func() {
	DescribeTable("is sound, and gets the verdicts that the guide gives",
		func(program, script string) {
			session := launch(need(program), filepath.Join("..", "..", "examples", script), "0")
			Eventually(func() string { return stdout(session) }).Should(HaveSuffix("\n"))
			url := strings.TrimSpace(stdout(session))

			doctor := conformance("doctor", "--target", url)
			Expect(doctor).To(gexec.Exit(0))
			Expect(stdout(doctor)).To(And(ContainSubstring("robots.txt is read again"), Not(ContainSubstring("warn"))))

			Expect(statusesOf([]string{httpsCase, robotsCase, expiresCase, "policy-example-signal", tdmCase}, "--target", url)).
				To(HaveExactElements("passed", "passed", "passed", "failed", "failed"))
		},
		Entry("in Python", "python3", "python/adapter.py"),
		Entry("in JavaScript", "node", "javascript/adapter.mjs"),
	)
})

var _ = Describe("doctor", func() {
	It("exits 1 for a server that is no adapter, and 2 for none", func() {
		address := freeAddress()
		Expect(conformance("doctor", "--target", "http://"+address)).To(gexec.Exit(2))

		launch(nodionbotBinary, "adapter", "--listen", address)
		Eventually(func() *gexec.Session { return conformance("doctor", "--target", "http://"+address) }).Should(gexec.Exit(0))
		session := conformance("doctor", "--target", "http://"+address+"/v1")
		Expect(session).To(gexec.Exit(1))
		Expect(stdout(session)).To(ContainSubstring("without /v1"))
	})
})
