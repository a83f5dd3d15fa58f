package main_test

import (
	"path/filepath"
	"regexp"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"
)

var _ = Describe("--policy", func() {
	guidesPolicy := func() string {
		return regexp.MustCompile("(?s)```yaml\n(.*?)```").FindStringSubmatch(contentOf("../../docs/policy.md"))[1]
	}

	It("leads from the guide's file to a verdict, and to a page that shows it", func() {
		policy, report := tempFile("bot.yaml", guidesPolicy()), tempPath("report.json")
		run := conformance("run", "--policy", policy, "--strict", "--case", "robots-is-kept-for-a-day,crawl-delay-ends-at-the-cap", "--json", report)
		Expect(run).To(gexec.Exit(0))
		Expect(stdout(run)).To(ContainSubstring("the policy of AcmeBot, strict: 3 passed"))
		Expect(stdout(conformance("page", "--policy", policy, "--report", report, "--format", "html"))).To(
			MatchRegexp(`once in 12 hours.*<small class="held">Held on \d+ \w+ \d{4} in 2 checks, but not every check was made`))

		Expect(conformance("page", "--report", report)).To(givesNoVerdict("other promises than those of profile nodionbot"))
	})

	It("judges a team's own rule, warns of a lax policy, and says what is left out", func() {
		policy := tempFile("bot.yaml", "version: 1\ntoken: wget2\nrobots: {cache: 2d}\nrules: [{id: acme.from, statement: Every request says whom it is from.}]")
		cases := tempFile("own.yaml", "version: 1\ncases:\n- {id: from, title: From, rules: [acme.from], steps: [{fetch: {/a: {headers: {From: me}}}}]}")
		run := conformance("run", "--policy", policy, "--fixtures", filepath.Dir(cases), "--case", "from")
		Expect(run).To(gexec.Exit(1))
		Expect(stderr(run)).To(ContainSubstring("warning: " + policy + ":3: robots.cache is 2d"))
		Expect(stdout(run)).To(And(
			ContainSubstring("acme.from: Every request says whom it is from."), MatchRegexp(`(?m)^acme +0 +1 `),
			MatchRegexp(`(?s)LEFT OUT: \d+ rules.*outage\.stale,.*tdm\.\*`)))
	})

	It("explains a rule with the file's numbers, and one that only a file brings without any", func() {
		Expect(stdout(conformance("explain", "cache.expires", "--policy", tempFile("bot.yaml", guidesPolicy())))).To(ContainSubstring("After 12 hours"))
		Expect(stdout(conformance("explain", "outage.opens"))).To(HavePrefix("outage.opens (MUST)"))
	})

	It("gives no verdict on a mistake in the file, an empty name, or a second choice beside it", func() {
		good, bad := tempFile("bot.yaml", "version: 1"), tempFile("bot.yaml", "version: 1\nrobots: {cache: soon}")
		for want, args := range map[string][]string{
			bad + `:2: "soon" is not a time`: {"run", "--policy", bad},
			"open :":                         {"list", "--policy", ""},
			"[policy profile]":               {"page", "--policy", good, "--profile", "rfc9309"},
			"change the policy":              {"list", "--policy", good, "--token", "Other"},
		} {
			Expect(conformance(args...)).To(givesNoVerdict(want))
		}
	})
})
