package main_test

import (
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/onsi/gomega/gexec"

	"github.com/nodionbot/conformance/spec/protocol"
)

var _ = Describe("run", func() {
	It("exits 0 for the reference, with progress on stderr and the verdict last", func() {
		session := gate("--strict")
		Expect(session).To(gexec.Exit(0))
		Expect(stderr(session)).To(ContainSubstring("5/5 cases, 0 broken\n"))
		Expect(stdout(session)).To(MatchRegexp(`all cases +5 +0 +0 +0\n\nPASSED  nodionbot-reference .*\n$`))
	})

	It("judges an adapter that was started apart", func() {
		server := launch(nodionbotBinary, "adapter", "--listen", "127.0.0.1:0")
		Eventually(server).Should(gbytes.Say(`\n`))
		Expect(gate("--strict", "--target", strings.TrimSpace(stdout(server)))).To(gexec.Exit(0))
	})

	It("exits 1 for a broken MUST, and says the same in every report", func() {
		json, junit, html := tempPath("r.json"), tempPath("r.xml"), tempPath("r.html")
		target := flawedTarget(ignoresBlocklist, declares("lax", protocol.CapBlocklist))
		session := gate("--target", target, "--json", json, "--junit", junit, "--html", html)
		Expect(session).To(gexec.Exit(1))
		Expect(stdout(session)).To(ContainSubstring("FAILED  lax 1.0, profile nodionbot: 2 passed, 1 failed, 1 warned, 1 skipped"))
		Expect(reportIn(json).statuses()).To(Equal(map[string]string{
			"gate-open-a": "passed", "gate-open-b": "passed", "gate-blocked": "failed", "gate-soft": "warned", "gate-later": "skipped",
		}))
		Expect(strings.Count(contentOf(junit), "<failure ")).To(Equal(1))
		Expect(contentOf(html)).To(ContainSubstring("<title>Failed: lax 1.0"))
	})

	It("fails a broken SHOULD only under --strict", func() {
		args := []string{"run", "--fixtures", "testdata/gate", "--case", "gate-soft", "--target", flawedTarget(ignoresBlocklist)}
		Expect(conformance(args...)).To(gexec.Exit(0))
		Expect(conformance(append(args, "--strict")...)).To(gexec.Exit(1))
	})

	It("prints a command that reruns one case alone, and leaves the reports be", func() {
		shell, json, dir := need("sh"), tempPath("r.json"), tempPath("it's $HOME")
		Expect(os.CopyFS(dir, os.DirFS("testdata/gate"))).To(Succeed())
		first := conformance("run", "--fixtures", dir, "--case", "gate-open,gate-soft", "--strict", "--json", json, "--target", flawedTarget(ignoresBlocklist))
		command := regexp.MustCompile(`(?m)^  rerun +(.*)$`).FindStringSubmatch(stdout(first))
		Expect(command).To(HaveLen(2))

		again := launch(shell, "-c", command[1]).Wait()
		Expect(again).To(gexec.Exit(1))
		Expect(stdout(again)).To(And(HavePrefix("FAILED gate-soft"), MatchRegexp(`all cases +0 +1 +0 +0`)))
		Expect(reportIn(json).Cases).To(HaveLen(3))
	})

	DescribeTable("exits 2 for bad usage",
		func(cause string, args ...string) {
			session := conformance(append([]string{"run"}, args...)...)
			Expect(session).To(gexec.Exit(2))
			Expect(stderr(session)).To(ContainSubstring(cause))
			Expect(stdout(session)).NotTo(ContainSubstring("PASSED"))
		},
		EntryDescription("%[1]s"),
		Entry(nil, "unknown flag: --frob", "--frob"),
		Entry(nil, `"cache" belongs to no flag`, "cache"),
		Entry(nil, `"{url}" belongs to no flag`, "--exec", "curl", "{url}"),
		Entry(nil, `called "cahce"`, "--rule", "cahce"),
		Entry(nil, `no profile is called "bing"`, "--profile", "bing"),
		Entry(nil, "--target is empty", "--target", ""),
		Entry(nil, "--profile is empty", "--profile", ""),
		Entry(nil, "--rule is empty", "--rule", ""),
		Entry(nil, "--fixtures is empty", "--fixtures", ""),
		Entry(nil, `--token needs its NAME, not "--strict"`, "--profile", "rfc9309", "--token", "--strict"),
		Entry(nil, "is not a URL", "--target", "adapter.test:8080"),
		Entry(nil, "--jobs must be", "--jobs", "0"),
		Entry(nil, "--start needs --target", "--start", "true"),
		Entry(nil, "neither HOST nor HOST:PORT", "--listen", "127.0.0.1:web"),
		Entry(nil, "--known-failing: open absent.txt", "--known-failing", "absent.txt"),
		Entry(nil, "--write-known-failing: open absent/list.txt", "--write-known-failing", "absent/list.txt"),
		Entry(nil, "--exec is empty", "--exec", ""),
		Entry(nil, "--mcp is empty", "--mcp", " "),
		Entry(nil, "--exec and --mcp each name a target", "--exec", "a {url}", "--mcp", "b"),
		Entry(nil, "--target and --exec each name a target", "--exec", "a {url}", "--target", "http://adapter.test"),
		Entry(nil, "--mcp-tool needs --mcp", "--mcp-tool", "fetch"),
		Entry(nil, "must be a JSON object", "--mcp", "b", "--mcp-args", "raw=true"),
		Entry(nil, "--http needs --http-body", "--http", "http://service.test"),
		Entry(nil, "--http-text needs --http", "--http-text", "text"),
		Entry(nil, "--listen HOST:PORT", "--http", "http://service.test", "--http-body", "{url}"),
		Entry(nil, "needs {url}", "--http", "http://service.test", "--start", "true", "--http-body", "{}"),
		Entry(nil, "must be JSON", "--http", "http://service.test", "--start", "true", "--http-body", "url={url}"),
		Entry(nil, "'NAME: VALUE'", "--http", "http://service.test", "--start", "true", "--http-body", "{url}", "--http-header", "sesame"),
		Entry(nil, "--clock works on a program that the harness starts", "--clock", "--target", "http://adapter.test"),
		Entry(nil, "--intercept works on a program that the harness starts", "--intercept"),
	)

	DescribeTable("takes no flag for the name of a file", func(flag, next string) {
		GinkgoT().Chdir(GinkgoT().TempDir())
		session := conformance("run", flag, next)
		Expect(session).To(gexec.Exit(2))
		Expect(stderr(session)).To(ContainSubstring("%s needs its FILE, not %q", flag, next))
		Expect(os.ReadDir(".")).To(BeEmpty())
	},
		Entry(nil, "--junit", "--strict"),
		Entry(nil, "--json", "-"),
		Entry(nil, "--write-known-failing", "--strict"),
	)

	It("names the file and line of a mistake in a case, and replaces an earlier report", func() {
		bad := tempFile("bad.yaml", "version: 1\ncases:\n  - id: bad\n    title: Bad\n    rules: [match.tie]\n    steps:\n      - fetch: /a\n        expect: delievered\n")
		json := tempFile("r.json", `{"verdict": "passed"}`)
		Expect(conformance("run", "--fixtures", filepath.Dir(bad), "--json", json)).To(givesNoVerdict("bad.yaml:8", "delievered"))
		Expect(reportIn(json)).To(And(HaveField("Verdict", "none"), HaveField("Error", ContainSubstring("bad.yaml:8"))))
	})

	It("checks the reports' paths before it calls the target", func() {
		called := make(chan bool, 100)
		target := flawedTarget(func(http.ResponseWriter, *http.Request) bool { called <- true; return false })
		list := tempFile("known.txt", "gate-blocked\n")
		Expect(gate("--target", target, "--junit", tempPath("absent/r.xml"), "--known-failing", list, "--json", list)).To(givesNoVerdict("--junit: open", "is named twice"))
		Expect(called).To(BeEmpty())
		Expect(contentOf(list)).To(Equal("gate-blocked\n"))
	})
})

var _ = Describe("the fake web's address", func() {
	var proxies func() []string
	var target string
	BeforeEach(func() {
		var seen sync.Map
		target = flawedTarget(onInstance(func(c *protocol.InstanceConfig) { seen.Store(c.Proxy, true) }))
		proxies = func() (all []string) {
			for proxy := range seen.Range {
				all = append(all, proxy.(string))
			}
			return all
		}
	})

	It("is on loopback, with a port for each job", func() {
		Expect(gate("--target", target, "--jobs", "2")).To(gexec.Exit(0))
		Expect(proxies()).To(And(HaveLen(2), HaveEach(HavePrefix("http://127.0.0.1:"))))
	})

	It("follows --listen, with one job for a fixed port", func() {
		address := freeAddress()
		Expect(gate("--target", target, "--listen", address)).To(gexec.Exit(0))
		Expect(proxies()).To(ConsistOf("http://" + address))
	})

	It("follows --advertise to a port that is forwarded", func() {
		inner := freeAddress()
		forwarder := httptest.NewServer(&httputil.ReverseProxy{
			Rewrite:   func(*httputil.ProxyRequest) {},
			Transport: &http.Transport{Proxy: http.ProxyURL(&url.URL{Scheme: "http", Host: inner})},
		})
		defer forwarder.Close()
		Expect(gate("--target", target, "--listen", inner, "--advertise", forwarder.Listener.Addr().String())).To(gexec.Exit(0))
		Expect(proxies()).To(ConsistOf(forwarder.URL))
	})

	It("gives no verdict where it is taken", func() {
		taken, err := net.Listen("tcp", "127.0.0.1:0")
		Expect(err).NotTo(HaveOccurred())
		defer taken.Close()
		Expect(gate("--target", target, "--listen", taken.Addr().String())).To(givesNoVerdict(taken.Addr().String()))
	})

	It("gives no verdict, and advice, where the target cannot reach it", func() {
		Expect(gate("--target", target, "--listen", freeAddress(), "--advertise", freeAddress())).To(givesNoVerdict("never reached the fake web", "--advertise"))
	})
})

var _ = Describe("known failures", func() {
	It("writes a list that passes the same run, and fails once the target is mended", func() {
		lax, list, json := flawedTarget(ignoresBlocklist), tempPath("known.txt"), tempPath("r.json")
		Expect(gate("--target", lax, "--write-known-failing", list)).To(gexec.Exit(1))
		Expect(contentOf(list)).To(HaveSuffix("passes.\ngate-blocked  # block.domain\n"))

		Expect(gate("--target", lax, "--known-failing", list, "--json", json)).To(gexec.Exit(0))
		Expect(reportIn(json).Cases).To(ContainElement(And(HaveField("ID", "gate-blocked"), HaveField("Status", "warned"), HaveField("Known", true))))

		mended := gate("--known-failing", list)
		Expect(mended).To(gexec.Exit(1))
		Expect(stdout(mended)).To(ContainSubstring("now pass. Take them out of the --known-failing file:\n  gate-blocked\n"))
	})

	It("exits 2 for an entry that does not exist", func() {
		Expect(gate("--known-failing", tempFile("known.txt", "# old\ngate-gone\n"))).To(givesNoVerdict("known.txt:2", `"gate-gone"`))
	})

	It("writes none from a run with no verdict", func() {
		old, absent := tempFile("known.txt", "gate-blocked\n"), tempPath("new.txt")
		for _, list := range []string{old, absent} {
			Expect(gate("--target", "http://"+freeAddress(), "--write-known-failing", list)).To(gexec.Exit(2))
		}
		Expect(contentOf(old)).To(Equal("gate-blocked\n"))
		Expect(absent).NotTo(BeAnExistingFile())
	})
})

var _ = Describe("compare", func() {
	It("exits 1 for a regression, 0 for a fix or a matrix, and 2 without a verdict", func() {
		good, bad, down := tempPath("good.json"), tempPath("bad.json"), tempPath("down.json")
		gate("--json", good)
		gate("--json", bad, "--target", flawedTarget(ignoresBlocklist))
		gate("--json", down, "--target", "http://"+freeAddress())

		worse := conformance("compare", good, bad)
		Expect(worse).To(gexec.Exit(1))
		Expect(stdout(worse)).To(ContainSubstring("now broken (2)\n  gate-blocked: block.domain\n"))
		Expect(conformance("compare", bad, good)).To(gexec.Exit(0))
		matrix := conformance("compare", "--format", "markdown", good, bad, good)
		Expect(matrix).To(gexec.Exit(0))
		Expect(stdout(matrix)).To(ContainSubstring("| block.domain | MUST | passed 1/1 | **failed 1/1** | passed 1/1 |\n"))
		Expect(conformance("compare", good, down)).To(gexec.Exit(2))
		Expect(conformance("compare", good, "main.go")).To(gexec.Exit(2))
	})
})
