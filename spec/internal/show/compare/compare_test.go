package compare_test

import (
	"cmp"
	"io"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/spec/internal/judge/outcome"
	"github.com/nodionbot/conformance/spec/internal/rule"
	"github.com/nodionbot/conformance/spec/internal/show/compare"
	"github.com/nodionbot/conformance/spec/internal/show/report"
)

func TestCompare(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "compare")
}

// states are what one case, of two rules, can be in a report.
var states = map[string][]report.Case{
	"absent":  nil,
	"passed":  {{Status: outcome.Passed}},
	"skipped": {{Status: outcome.Skipped}},
	"failed":  {{Status: outcome.Failed, Level: rule.Must, Broken: []string{"tdm.meta"}}},
	"known":   {{Status: outcome.Warned, Level: rule.Must, Broken: []string{"tdm.meta"}, Known: true}},
	"worse":   {{Status: outcome.Failed, Level: rule.Must, Broken: []string{"tdm.meta", "match.tie"}}},
	"warned":  {{Status: outcome.Warned, Level: rule.Should, Broken: []string{"match.tie"}}},
	"strict":  {{Status: outcome.Failed, Level: rule.Should, Broken: []string{"match.tie"}}},
}

func input(name string, cases ...string) compare.Input {
	r := &report.Report{
		Verdict: outcome.Pass, Profile: "nodionbot", Target: report.Target{Name: name, Version: "1"},
	}
	for i, state := range cases {
		for _, c := range states[state] {
			c.ID, c.Rules = string(rune('a'+i)), []string{"tdm.meta", "match.tie"}
			for _, id := range c.Rules {
				o := report.Outcome{Rule: id, Status: c.Status}
				if slices.Contains(c.Broken, id) {
					o.Level = c.Level
				} else if c.Broken != nil {
					o.Status = outcome.Passed
				}
				c.Outcomes = append(c.Outcomes, o)
			}
			r.Cases = append(r.Cases, c)
		}
	}
	for n, judged := range []report.Rule{{ID: "tdm.meta", Level: rule.Must}, {ID: "match.tie", Level: rule.Should}} {
		if len(r.Cases) > 0 {
			judged.Status = slices.MaxFunc(r.Cases, func(a, b report.Case) int {
				return cmp.Compare(a.Outcomes[n].Status.State(), b.Outcomes[n].Status.State())
			}).Outcomes[n].Status
			r.Rules = append(r.Rules, judged)
		}
	}
	return compare.Input{File: name + ".json", Report: r}
}

func of(inputs ...compare.Input) *compare.Comparison { return compare.New(inputs) }

func written(write func(io.Writer, *compare.Comparison) error, c *compare.Comparison) string {
	GinkgoHelper()
	var out strings.Builder
	Expect(write(&out, c)).To(Succeed())
	return out.String()
}

var _ = Describe("a comparison", func() {
	DescribeTable("of two reports",
		func(before, after, section, conclusion string) {
			c := of(input("bot", before), input("bot", after))
			var titles []string
			for _, s := range c.Sections() {
				titles = append(titles, s.Title)
			}
			Expect(strings.Join(titles, "; ")).To(Equal(section))
			Expect(c.Conclusion()).To(HavePrefix(conclusion))
		},
		EntryDescription("%[1]s, then %[2]s"),
		Entry(nil, "passed", "failed", "Regressed: now broken", "1 case regressed"),
		Entry(nil, "passed", "warned", "Regressed: now broken", "1 case regressed"),
		Entry(nil, "passed", "known", "Regressed: now broken", "1 case regressed"),
		Entry(nil, "failed", "worse", "Regressed: now breaks another rule", "1 case regressed"),
		Entry(nil, "failed", "warned", "Regressed: now breaks another rule", "1 case regressed"),
		Entry(nil, "worse", "failed", "Still broken, but not in the same rules", "Nothing"),
		Entry(nil, "passed", "skipped", "Regressed: now skipped", "1 case regressed"),
		Entry(nil, "failed", "skipped", "Regressed: now skipped", "1 case regressed"),
		Entry(nil, "passed", "absent", "Not in the second report", "No verdict: bot.json lacks 1 case"),
		Entry(nil, "skipped", "absent", "", "Nothing"),
		Entry(nil, "skipped", "failed", "Broken, and not judged in the first report", "Nothing"),
		Entry(nil, "absent", "failed", "Broken, and not judged in the first report", "Nothing"),
		Entry(nil, "failed", "passed", "Fixed", "Nothing"),
		Entry(nil, "known", "failed", "", "Nothing"),
		Entry(nil, "warned", "strict", "", "Nothing"),
	)

	It("speaks of no regression between two fetchers", func() {
		c := of(input("ours", "passed", "failed"), input("theirs", "failed", "failed"))
		for _, write := range []func(io.Writer, *compare.Comparison) error{compare.Text, compare.Markdown, compare.HTML} {
			Expect(written(write, c)).To(And(Not(ContainSubstring("egressed")), ContainSubstring("Broken only by theirs"),
				ContainSubstring("ours passes 1 of 2 judged cases, and theirs passes 0 of 2 judged cases.")))
		}
	})

	It("lists a case that two fetchers break as broken only by neither", func() {
		Expect(written(compare.Text, of(input("ours", "failed"), input("theirs", "warned")))).To(And(ContainSubstring("Broken by both"), Not(ContainSubstring("only by"))))
	})

	It("marks a fixed case as passed, and a broken one never so", func() {
		Expect(written(compare.HTML, of(input("bot", "failed"), input("bot", "passed")))).To(MatchRegexp(`Fixed.*\s*<article>\s*<p><span class="mark passed">`))
		Expect(written(compare.HTML, of(input("a", "failed"), input("b", "failed")))).To(And(
			Not(ContainSubstring(`<span class="mark passed">`)), ContainSubstring("This rule held in it, but the case breaks tdm.meta.")))
	})

	It("finds a regression though other cases are missing", func() {
		c := of(input("old", "passed", "passed"), input("new", "failed"))
		Expect(c.Regressed()).To(BeTrue())
		Expect(c.Doubt()).To(Succeed())
	})

	It("has no verdict where a run had none, or for two profiles", func() {
		cut, other := input("cut", "passed"), input("other", "failed")
		cut.Verdict, cut.Error, other.Profile = outcome.NoVerdict, "it died", "rfc9309"
		Expect(of(input("a", "passed"), cut).Doubt()).To(MatchError(ContainSubstring("cut.json had none: it died")))
		Expect(of(input("a"), input("b"), cut).Doubt()).To(HaveOccurred())
		Expect(of(input("a", "passed"), other).Doubt()).To(MatchError(ContainSubstring("different profiles")))
		Expect(of(input("a", "passed"), input("b"), other).Doubt()).To(Succeed())
	})

	It("gives a matrix in the catalogue's order, by level and not by --strict", func() {
		c := of(input("one", "passed", "skipped"), input("two", "known", "strict"), input("three"))
		Expect(written(compare.Text, c)).To(HavePrefix(`rule       level   one                    two         three
match.tie  SHOULD  passed 1/1 +1 skipped  warned 1/2  -
tdm.meta   MUST    passed 1/1 +1 skipped  failed 1/2  -
all cases          passed 1/1 +1 skipped  failed 1/2  -
`))
	})

	It("tells columns of one name apart", func() {
		first, second := input("same"), input("same")
		second.File = "later.json"
		Expect(of(first, second).Columns).To(HaveExactElements(HaveField("Label", "same.json"), HaveField("Label", "later.json")))
		second.Target.Version = "2"
		Expect(of(first, second).Columns).To(HaveExactElements(HaveField("Label", "same 1"), HaveField("Label", "same 2")))
	})

	It("keeps a target's name as text", func() {
		c := of(input("a|[x](y)<b>\n\x1b"), input("b"))
		Expect(written(compare.Markdown, c)).To(HavePrefix(`| rule | level | a\|\[x\](y)\<b\>\\n\\x1b | b |` + "\n|---|---|---|---|\n"))
		Expect(written(compare.Text, c)).NotTo(ContainSubstring("\x1b"))
	})
})
