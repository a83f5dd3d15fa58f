package cli

import (
	"encoding/json"
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/fakeweb"
	"github.com/nodionbot/conformance/reference/internal/testing/testenv"
	"github.com/nodionbot/conformance/reference/internal/testing/webtest"
)

func saveAs(name, text string) string { return testenv.Save(GinkgoTB(), name, text) }

var _ = Describe("audit", func() {
	const rules = "User-agent: *\nDisallow: /żółw/\n\nUser-agent: GPTBot\nDisallow: /\n"

	It("gates a deploy on a local file", func() {
		for _, path := range []string{"/żółw/a", "żółw/a", "https://a.test/żółw/a", "/żółw/?from=https://a.test/"} {
			Expect(nodionbot("audit", "--path", path, saveAs("robots.txt", rules))).To(endWith(exitOK, "line 2: Disallow: /żółw/"), path)
		}
		mistaken := saveAs("robots.txt", rules+"User-agent: CCBot\nAllow: /")
		Expect(nodionbot("audit", mistaken)).To(endWith(exitNo, "error [not-inherited]"))
		Expect(nodionbot("audit", "--ignore", "not-inherited", mistaken)).To(endWith(exitOK, "Passed"))
		Expect(nodionbot("audit", "--strict", saveAs("robots.txt", rules+"Disallow: admin"))).To(endWith(exitNo, "1 warning"))
	})

	It("prints the diff alone on standard output", func() {
		end := nodionbot("audit", "--want", "training=no", saveAs("robots.txt", rules))
		Expect(end).To(endWith(exitNo, "You want training=no"))
		Expect(end.Stdout).To(And(HavePrefix("--- a/robots.txt\n"), HaveSuffix("+Disallow: /\n")))
	})

	It("prints the diff that mends a slip", func() {
		end := nodionbot("audit", "--fix", saveAs("robots.txt", "User-agent: GPTBot\nDissallow: /\n"))
		Expect(end).To(endWith(exitNo, "key-misspelt"))
		Expect(end.Stdout).To(HaveSuffix("-Dissallow: /\n+Disallow: /\n"))
		Expect(end.Stderr).To(ContainSubstring("The diff changes the access of GPTBot\n  closes paths such as /\n"))
	})

	It("never writes over an input", func(ctx SpecContext) {
		file, log, crawlers := saveAs("robots.txt", rules), saveAs("access.log", ""), saveAs("robots.json", `{"A": {}}`)
		for _, input := range []string{file, filepath.Dir(log) + "/./access.log", crawlers} {
			Expect(nodionbot("audit", "--access-log", log, "--crawlers", crawlers, "--html", input, file)).To(endWith(exitError, "would be overwritten"), input)
		}
		Expect(nodionbot("audit", "--html", filepath.Join(os.Getenv(stateVariable), "state.db"), file)).To(endWith(exitError, "a file of the state"))
		stdin, err := os.Open(file)
		Expect(err).NotTo(HaveOccurred())
		defer stdin.Close()
		Expect(run(ctx, []string{"audit", "--html", file, "-"}, stdin, GinkgoWriter, GinkgoWriter)).To(Equal(exitError))
		Expect(os.ReadFile(file)).To(BeEquivalentTo(rules))
	})

	It("takes its crawlers from files, such as a copy of its own", func() {
		file, few := saveAs("robots.txt", rules), saveAs("robots.json", "\uFEFF"+`{"GPTBot": {"function": "Scrapes."}}`)
		pinned := saveAs("crawlers.json", nodionbot("audit", "--list-crawlers").Stdout)
		Expect(nodionbot("audit", "--want", "training=no", file).Stdout).To(And(ContainSubstring("+User-agent: Bytespider\n"), ContainSubstring("+User-agent: Amazonbot\n")))
		Expect(nodionbot("audit", "--want", "training=no", "--crawlers", few, file).Code).To(Equal(exitOK))
		Expect(nodionbot("audit", "--json", "--crawlers", pinned, "--crawlers", few, file)).To(Equal(nodionbot("audit", "--json", file)))
		Expect(nodionbot("audit", "--crawlers", file, file)).To(endWith(exitError, "not JSON of the form"))
	})

	It("reports on a site as JSON and HTML, and logs its requests", func() {
		web := webtest.Start(fakeweb.Options{})
		web.Script("https://www.a.test/robots.txt", fakeweb.Text(rules))
		web.Script("https://www.a.test/page", fakeweb.Text("Hello"))
		html := saveAs("audit.html", "")
		log := saveAs("access.log", `192.0.2.1 - - [t] "GET / HTTP/1.1" 200 1 "-" "GPTBot"`)

		end := nodionbot("audit", "--json", "--proxy", web.URL(), "--ca-file", saveAs("ca.pem", string(web.CAPEM())),
			"--subdomain", "shop", "--access-log", log, "--html", html, "https://www.a.test/page")
		Expect(end).To(endWith(exitNo, "https://shop.a.test lets in GPTBot"))
		var report map[string]any
		Expect(json.Unmarshal([]byte(end.Stdout), &report)).To(Succeed())
		Expect(report).To(And(
			HaveKeyWithValue("version", 1.0),
			HaveKeyWithValue("passed", false),
			HaveKeyWithValue("page", HaveKeyWithValue("outcome", "delivered")),
			HaveKeyWithValue("findings", ContainElement(HaveKeyWithValue("id", "log-forbidden"))),
			HaveKeyWithValue("crawlers", ContainElement(map[string]any{
				"token": "GPTBot", "vendor": "OpenAI", "purpose": "training", "may_ignore_robots": false, "source": "https://developers.openai.com/api/docs/bots",
				"allowed": false, "group": "GPTBot", "line": map[string]any{"number": 5.0, "text": "Disallow: /"},
			})),
		))
		Expect(os.ReadFile(html)).To(ContainSubstring("<h1>Audit of https://www.a.test/page</h1>"))
		Expect(nodionbot("log", "www.a.test")).To(endWith(exitOK, "https://www.a.test/page"))

		Expect(nodionbot("audit", "--proxy", web.URL(), web.URL())).To(endWith(exitError, "--allow-private"))
	})

	DescribeTable("explains bad usage", func(message string, args ...string) {
		Expect(nodionbot(append([]string{"audit"}, args...)...)).To(endWith(exitError, message))
	},
		Entry(nil, "give one URL"),
		Entry(nil, "a URL starts with http://", "a.test"),
		Entry(nil, "--want", "--want", "search=maybe", "-"),
		Entry(nil, "is none of", "--ignore", "everything", "-"),
		Entry(nil, "not both", "--access-log", "-", "-"),
		Entry(nil, "goes with a URL", "--subdomain", "shop", "-"),
	)
})
