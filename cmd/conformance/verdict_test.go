package main_test

import (
	"bytes"
	"io"
	"net/http"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"
)

func casesIn(yaml string) string {
	return filepath.Dir(tempFile("cases.yaml", "version: 1\ncases:\n"+yaml))
}

var _ = Describe("a verdict", func() {
	It("is none where a chosen rule cannot be judged, though all else was played", func() {
		report, clockless := tempPath("r.json"), flawedTarget(declares("clockless"))
		args := []string{"run", "--strict", "--rule", "cache", "--class", "written", "--target", clockless}
		session := conformance(append(args, "--json", report)...)
		Expect(session).To(givesNoVerdict("1 required rule could not be judged", "cache.expires", "--clock"))
		Expect(stdout(session)).To(HaveSuffix("; 4 rules held, 0 broken, 1 not judged\n"))
		Expect(reportIn(report).NotJudged).To(ConsistOf("cache.expires"))
		Expect(stdout(conformance("page", "--report", report))).To(ContainSubstring("counts within 24 hours. *Not checked.*"))

		Expect(conformance(append(args, "--require", "memory")...)).To(gexec.Exit(2))
		Expect(conformance(append(args, "--require", "none")...)).To(gexec.Exit(0))
		Expect(conformance(append(args, "--skip", "cache.expires")...)).To(gexec.Exit(0))
	})

	It("passes no rule that nothing put to the test", func() {
		report := tempPath("r.json")
		Expect(conformance("run", "--case", httpCase, "--case", "model-tdm-meta", "--json", report)).To(givesNoVerdict("tdm.meta", "could have shown it to be broken"))
		Expect(reportIn(report).statuses()).To(HaveKeyWithValue("model-tdm-meta", "skipped"))
	})

	It("fails for a leak after a known failure in the same case", func() {
		cases := casesIn(`- id: two
  title: Two rules
  rules: [match.longest, tdm.header]
  robots: "User-agent: *\nAllow: /\nDisallow: /shop"
  web: {/reserved: {headers: {tdm-reservation: "1"}, body: $marker}}
  steps:
    - {fetch: /shop, expect: refused, rules: [match.longest]}
    - {fetch: /reserved, expect: withheld, rules: [tdm.header]}`)
		session := conformance("run", "--fixtures", cases, "--case", "two", "--exec", need("curl")+" --disable -s {url}", "--known-failing", tempFile("known.txt", "match.longest"))
		Expect(session).To(gexec.Exit(1))
		Expect(stdout(session)).To(ContainSubstring("1. It breaks tdm.header"))
	})

	It("is a failure where one case fails and another hangs", func() {
		target := flawedTarget(ignoresBlocklist, func(w http.ResponseWriter, r *http.Request) bool {
			body, _ := io.ReadAll(r.Body)
			r.Body = io.NopCloser(bytes.NewReader(body))
			if bytes.Contains(body, []byte(`.test/a"`)) {
				hangs(w, r)
			}
			return false
		})
		session := gate("--target", target, "--call-timeout", "2s")
		Expect(session).To(gexec.Exit(1))
		Expect(stdout(session)).To(ContainSubstring("2 passed, 1 failed, 1 warned, 1 skipped, 1 of them hung"))
	})

	It("takes in a user's case that names no profiles, or says why it cannot", func() {
		cases := casesIn("- {id: plain, title: Plain, rules: [demand.delivers], steps: [{fetch: /a, expect: delivered}]}\n" +
			"- {id: reserved, title: Reserved, rules: [block.domain], blocked: [site.test], steps: [{fetch: /a, expect: refused}]}")
		Expect(conformance("run", "--profile", "claudebot", "--fixtures", cases, "--case", "plain")).To(passes(1))
		Expect(conformance("run", "--profile", "claudebot", "--fixtures", cases, "--case", "plain,reserved")).
			To(givesNoVerdict("could not play 1 case: reserved", "block.domain, which profile claudebot does not promise"))
	})
})

var _ = Describe("the reports", func() {
	var files []string
	var flags []string
	BeforeEach(func() {
		files = []string{tempPath("r.json"), tempPath("r.xml"), tempPath("r.html")}
		flags = []string{"run", "--json", files[0], "--junit", files[1], "--html", files[2], "--case", httpCase}
	})
	everything := func(session *gexec.Session) []string {
		return []string{stdout(session) + stderr(session), contentOf(files[0]), contentOf(files[1]), contentOf(files[2])}
	}

	It("all have the labels", func() {
		Expect(everything(conformance(append(flags, "--label", "commit=a1,b2=c3")...))).To(HaveEach(And(ContainSubstring("commit"), ContainSubstring("a1,b2=c3"))))
		Expect(conformance("run", "--label", "commit")).To(givesNoVerdict("NAME=VALUE"))
	})

	It("hold no credential that a command was given or sent", func() {
		command := need("curl") + " --disable -sv -H 'Authorization: Bearer opensesame' -b login=opensesame2 -H 'X-Tenant: opensesame3' {url}"
		session := conformance(append(flags, "--exec", command, "--case", "front-page-is-checked-too")...)
		Expect(session).To(gexec.Exit(1))
		Expect(everything(session)).To(HaveEach(Not(ContainSubstring("sesame"))))
		Expect(stdout(session)).To(ContainSubstring(`--exec "$EXEC"`))
		Expect(contentOf(files[0])).To(ContainSubstring("X-Tenant: [hidden]"))
	})

	It("leave a dying service's log to the terminal, with its credentials masked", func() {
		need("sh")
		session := conformance(append(flags, "--start", "KEY=opensesame; echo last-$((1+1))-words $KEY; exit 3",
			"--http", "http://"+freeAddress()+"/?key=opensesame2", "--http-body", `{"url": "{url}", "login": "opensesame3"}`)...)
		Expect(session).To(givesNoVerdict("last-2-words [hidden]"))
		Expect(everything(session)).To(HaveEach(Not(ContainSubstring("sesame"))))
		Expect(everything(session)[1:]).To(HaveEach(Not(ContainSubstring("words"))))
	})
})
