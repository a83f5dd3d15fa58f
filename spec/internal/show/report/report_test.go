package report_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/fakeweb"
	"github.com/nodionbot/conformance/spec/internal/runner"
	"github.com/nodionbot/conformance/spec/internal/show/report"
)

var _ = Describe("the verdict", func() {
	It("passes with warnings, known failures and skips, and fails with a failure or a fixed entry", func() {
		Expect(report.New(mixed()).Verdict).To(Equal(report.Fail))
		Expect(report.New(knowing(mixed(), "accepted\nbroken")).Verdict).To(Equal(report.Pass))
		Expect(report.New(knowing(mixed(), "accepted\nbroken\nkept"))).To(And(HaveField("Verdict", report.Fail), HaveField("Fixed", ConsistOf("kept"))))
	})

	It("is none after an error, with a result missing, or with nothing judged", func() {
		cut, short := mixed(), runOf(passed("a", "match.tie"), passed("b", "match.tie"))
		cut.Err, short.Verdicts = errors.New("it died"), short.Verdicts[:1]
		for _, run := range []report.Run{cut, short, runOf(skipped("a", "match.tie")), {}} {
			Expect(report.New(run)).To(And(HaveField("Verdict", report.NoVerdict), HaveField("Error", Not(BeEmpty()))))
		}
	})

	It("counts a failed case only against the rules that it broke", func() {
		Expect(report.New(mixed()).Rules).To(ContainElements(
			And(HaveField("ID", "match.longest"), HaveField("Status", runner.Passed), HaveField("Cases", report.Counts{Passed: 2})),
			And(HaveField("ID", "tdm.header"), HaveField("Status", runner.Failed)),
		))
	})
})

var _ = Describe("the causes", func() {
	causes := func(verdicts ...runner.Verdict) []report.Cause { return report.New(runOf(verdicts...)).Causes }
	cause := func(summary string, cases ...string) OmegaMatcher {
		return And(HaveField("Summary", ContainSubstring(summary)), HaveField("Cases", cases))
	}
	blind := func(verdict runner.Verdict) runner.Verdict { return asking(verdict, pageURL) }

	It("trace rules to robots.txt when it is never asked for, though no case of that rule was chosen", func() {
		Expect(causes(blind(failed("a", "tdm.header")), blind(failed("b", "match.tie")), blind(failed("c", "signal.path")))).
			To(HaveExactElements(cause("never asks for robots.txt", "b", "c"), cause("tdm.header in 1 of 1 case", "a")))
	})

	It("do not say so once it has asked", func() {
		Expect(causes(blind(failed("a", "match.tie")), passed("b", "match.tie"))).To(HaveExactElements(cause("match.tie in 1 of 2 cases", "a")))
	})

	It("do not take a client's fetch of robots.txt, or a redirect there, for a check", func() {
		direct, redirected := asking(passed("b", "robots.exempt"), robotsURL), asking(passed("c", "robots.exempt"), pageURL, robotsURL)
		direct.Case.Steps[0].Calls[0].URL = robotsURL
		redirected.Transcript.Steps[0].Requests[0].Status = 302
		Expect(causes(blind(failed("a", "match.tie")), direct, redirected)).To(HaveExactElements(cause("never asks for robots.txt", "a")))
	})

	It("blame a base rule only when most of its cases broke", func() {
		verdicts := []runner.Verdict{failed("path", "signal.path"), failed("base", "signal.ai-input")}
		Expect(causes(verdicts...)).To(HaveExactElements(cause("signal.ai-input in 1 of 1", "base", "path")))
		Expect(causes(append(verdicts, passed("other", "signal.ai-input"))...)).To(HaveLen(2))
	})

	It("name a missing proxy, and a CA that is not trusted", func() {
		Expect(causes(asking(failed("a", "match.tie")))).To(HaveExactElements(cause("No request ever reached", "a")))
		tunnel := asking(failed("a", "match.tie"), "site.test:443")
		Expect(causes(tunnel, passed("b", "match.tie"))).To(HaveExactElements(cause("No https request", "a")))
		Expect(causes(tunnel, asking(passed("b", "match.tie"), "https://site.test/robots.txt"))).To(HaveExactElements(cause("match.tie", "a")))
	})

	It("put what fails the run before more warnings", func() {
		Expect(causes(warned("a", "match.tie"), warned("b", "match.tie"), failed("c", "tdm.meta"))).
			To(HaveExactElements(cause("tdm.meta", "c"), cause("match.tie", "a", "b")))
	})
})

var _ = Describe("a timeline", func() {
	var tooEarly runner.Verdict
	BeforeEach(func() {
		tooEarly = passed("played", "match.longest")
		requests := tooEarly.Transcript.Steps[0].Requests
		requests[0].Response = fakeweb.Text("User-agent: *\r\nAllow: /\r\nDisallow: /page\r\n")
		requests[1].Index, requests[1].Decision = 1, "line 3: Disallow: /page"
	})
	marked := func(c report.Case) (texts []string) {
		for _, event := range c.Timeline {
			if event.Mismatched {
				texts = append(texts, event.Text)
			}
		}
		return texts
	}

	It("marks the wrong request, and the line of robots.txt that decides", func() {
		tooEarly.Status, tooEarly.Mismatches = runner.Failed, []runner.Mismatch{{Rules: []string{"match.longest"}, Requests: []int{1}}}
		Expect(marked(report.New(runOf(tooEarly)).Cases[0])).To(ConsistOf("GET " + pageURL + " -> 200"))
		Expect(written(report.HTML, runOf(tooEarly))).To(ContainSubstring("\nAllow: /\n<mark>Disallow: /page</mark>\n"))
	})

	It("is cut far from what went wrong when it is long, and still counts every request", func() {
		long := failed("long", "match.longest")
		long.Case.Steps[0].Calls[0].URL += strings.Repeat("x", 8000)
		long.Case.Steps, long.Transcript.Steps = slices.Repeat(long.Case.Steps, 1000), slices.Repeat(long.Transcript.Steps, 1000)
		long.Mismatches[0].Step = 500
		c, requests := report.New(runOf(long)).Cases[0], 0
		for _, event := range c.Timeline {
			if _, _, ok := event.Request(); ok {
				requests++
			}
			requests += event.Omitted()
			Expect(len(event.Text)).To(BeNumerically("<", 600))
		}
		Expect(len(c.Timeline)).To(BeNumerically("<", 100))
		Expect(marked(c)).To(HaveLen(1))
		Expect(requests).To(Equal(2000))
	})

	It("is lent to a case that the model adds, with a link", func() {
		added := failed("added", "match.longest")
		added.Transcript, added.Mismatches[0].Case, added.Mismatches[0].Requests = runner.Transcript{}, "played", []int{1}
		witness := tooEarly
		witness.Mismatches, added.Witness = added.Mismatches, &witness
		r := report.New(runOf(tooEarly, added))
		Expect(r.Cases[1].Rerun).To(HaveSuffix("--case added --case played"))
		Expect(marked(r.Cases[0])).To(BeEmpty())
		Expect(marked(r.Cases[1])).To(ConsistOf("GET " + pageURL + " -> 200"))
		Expect(written(report.HTML, runOf(tooEarly, added))).To(ContainSubstring(`in <a href="#case-played">played</a>`))
	})
})

var _ = Describe("the terminal report", func() {
	It("needs no timeline of a passed case", func() {
		run := mixed()
		whole := written(verbose, run)
		Expect(report.New(run).Cases[0].Timeline).NotTo(BeEmpty())
		run.TextOnly = true
		Expect(report.New(run).Cases[0].Timeline).To(BeEmpty())
		Expect(written(verbose, run)).To(Equal(whole))
	})

	It("explains a failure, marks the skips, and ends with the table and the verdict", func() {
		text := written(brief, mixed())
		Expect(text).To(HavePrefix("FAILED broken (MUST): The title of broken\n  rule      tdm.header: "))
		Expect(text).To(ContainSubstring(`
  expected  a refusal (line 7)
  actual    a page
  timeline
    +0s  call     fetch http://site.test/page
    +0s  request  GET http://site.test/robots.txt -> 200
    +0s  request  GET http://site.test/page -> 200
  ! +0s  reply    delivered with status 200
  case      cases.yaml:3
  rerun     conformance run --case broken
`))
		Expect(text).To(HaveSuffix(`
SKIPPED: 1 case could not be judged. The target lacks:
  clock      1 case (cache)
             that takes --clock for a program that the harness starts, or an adapter with the capability "clock"

family       passed   failed   warned    known  skipped
match             2        0        1        0        0
cache             0        0        0        0        1
tdm               0        1        0        1        0
all cases         1        1        1        1        1

FAILED  sample 1.0, profile nodionbot: 1 passed, 1 failed, 1 warned, 1 known, 1 skipped (1.5 s)
`))
	})

	It("prints a few of many failures, and all of them when verbose", func() {
		verdicts := []runner.Verdict{failed("rare", "tdm.meta")}
		for i := range 300 {
			verdicts = append(verdicts, failed(fmt.Sprint("many-", i), "match.longest"))
		}
		text := written(brief, runOf(verdicts...))
		Expect(strings.Count(text, "  rerun ")).To(Equal(3))
		Expect(text).To(And(ContainSubstring("FAILED rare"), ContainSubstring("298 related cases"), ContainSubstring("1. It breaks match.longest")))
		Expect(strings.Count(written(verbose, runOf(verdicts...)), "  rerun ")).To(Equal(301))
		Expect(strings.Count(written(brief, runOf(verdicts[:10]...)), "  rerun ")).To(Equal(10))
	})

	It("lets no control character of a target through", func() {
		run := mixed()
		run.Target.Name, run.Verdicts[1].Mismatches[0].Actual = hostile, hostile
		var progress strings.Builder
		report.StartProgress(&progress, run)
		text := progress.String() + written(brief, run)
		Expect(strings.Count(text, spelt)).To(Equal(3))
		Expect(text).NotTo(ContainSubstring("\x1b"))
	})
})
