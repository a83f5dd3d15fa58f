package report_test

import (
	"fmt"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/fakeweb"
	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/judge/finding"
	"github.com/nodionbot/conformance/spec/internal/judge/outcome"
	"github.com/nodionbot/conformance/spec/internal/show/report"
	. "github.com/nodionbot/conformance/spec/internal/testing/trials"
)

var _ = Describe("the causes", func() {
	causes := func(trials ...outcome.Trial) []report.Cause { return reportOf(trials...).Causes }
	cause := func(summary string, cases ...string) OmegaMatcher {
		return And(HaveField("Summary", ContainSubstring(summary)), HaveField("Cases", cases))
	}
	blind := func(trial outcome.Trial) outcome.Trial { return Asking(trial, PageURL) }

	It("trace rules to robots.txt when it is never asked for, though no case of that rule was chosen", func() {
		Expect(causes(blind(Failed("a", "tdm.header")), blind(Failed("b", "match.tie")), blind(Failed("c", "signal.path")))).
			To(HaveExactElements(cause("never asks for robots.txt", "b", "c"), cause("tdm.header in 1 of 1 case", "a")))
	})

	It("do not say so once it has asked", func() {
		Expect(causes(blind(Failed("a", "match.tie")), Passed("b", "match.tie"))).To(HaveExactElements(cause("match.tie in 1 of 2 cases", "a")))
	})

	It("do not take a client's fetch of robots.txt, or a redirect there, for a check", func() {
		direct, redirected := Asking(Passed("b", "robots.exempt"), RobotsURL), Asking(Passed("c", "robots.exempt"), PageURL, RobotsURL)
		direct.Attempts[0].History.Steps[1].Calls[0].URL = RobotsURL
		redirected.Attempts[0].History.Steps[1].Requests[0].Status = 302
		Expect(causes(blind(Failed("a", "match.tie")), direct, redirected)).To(HaveExactElements(cause("never asks for robots.txt", "a")))
	})

	It("blame a base rule only when most of its cases broke", func() {
		trials := []outcome.Trial{Failed("path", "signal.path"), Failed("base", "signal.ai-input")}
		Expect(causes(trials...)).To(HaveExactElements(cause("signal.ai-input in 1 of 1", "base", "path")))
		Expect(causes(append(trials, Passed("other", "signal.ai-input"))...)).To(HaveLen(2))
	})

	It("name a missing proxy, and a CA that is not trusted", func() {
		Expect(causes(Asking(Failed("a", "match.tie")))).To(HaveExactElements(cause("No request ever reached", "a")))
		tunnel := Asking(Failed("a", "match.tie"), "site.test:443")
		Expect(causes(tunnel, Passed("b", "match.tie"))).To(HaveExactElements(cause("No https request", "a")))
		Expect(causes(tunnel, Asking(Passed("b", "match.tie"), "https://site.test/robots.txt"))).To(HaveExactElements(cause("match.tie", "a")))
	})

	It("put what fails the run before more warnings", func() {
		Expect(causes(Warned("a", "match.tie"), Warned("b", "match.tie"), Failed("c", "tdm.meta"))).
			To(HaveExactElements(cause("tdm.meta", "c"), cause("match.tie", "a", "b")))
	})
})

var _ = Describe("a timeline", func() {
	var tooEarly outcome.Trial
	var wrong finding.Finding
	BeforeEach(func() {
		tooEarly = Passed("played", "group.named")
		requests := tooEarly.Attempts[0].History.Steps[1].Requests
		requests[0].Response = fakeweb.Text("User-agent: *\r\nAllow: /\r\nDisallow: /page\r\n")
		tooEarly.Attempts[0].Decisions = map[int]string{1: "line 3: Disallow: /page"}
		wrong = Finding("match.longest")
		wrong.Requests = []int{1}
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
		tooEarly = With(tooEarly, wrong)
		Expect(marked(reportOf(tooEarly).Cases[0])).To(ConsistOf("GET " + PageURL + " -> 200"))
		Expect(written(report.HTML, Of(tooEarly))).To(ContainSubstring("\nAllow: /\n<mark>Disallow: /page</mark>\n"))
	})

	It("is cut far from what went wrong when it is long, and still counts every request", func() {
		long := Failed("long", "match.longest")
		long.Case.Steps[0].Calls[0].URL += strings.Repeat("x", 8000)
		h := &long.Attempts[0].History
		long.Case.Steps, h.Steps = slices.Repeat(long.Case.Steps, 1000), slices.Concat(h.Steps[:1], slices.Repeat(h.Steps[1:], 1000))
		long.Attempts[0].Findings[0].Step = 500
		c, requests := reportOf(long).Cases[0], 0
		for _, event := range c.Timeline {
			if event.IsRequest() {
				requests++
			}
			requests += event.Omitted
			Expect(len(event.Text)).To(BeNumerically("<", 600))
		}
		Expect(len(c.Timeline)).To(BeNumerically("<", 100))
		Expect(marked(c)).To(HaveLen(1))
		Expect(requests).To(Equal(2000))
	})

	It("is lent to a case that the model adds, with a link", func() {
		added := outcome.Trial{Case: &scenario.Case{ID: "added", Class: scenario.Model, Rules: wrong.Rules}}
		wrong.ByModel = true
		r := reportOf(With(tooEarly, wrong), added)
		Expect(r.Cases[1].Rerun).To(HaveSuffix("--case added --case played"))
		Expect(marked(r.Cases[0])).To(BeEmpty())
		Expect(marked(r.Cases[1])).To(ConsistOf("GET " + PageURL + " -> 200"))
		Expect(written(report.HTML, Of(tooEarly, added))).To(ContainSubstring(`in <a href="#case-played">played</a>`))
	})
})

var _ = Describe("the terminal report", func() {
	It("needs no timeline of a passed case", func() {
		run := runOf(mixed())
		Expect(report.New(run).Cases[0].Timeline).NotTo(BeEmpty())
		run.TextOnly = true
		Expect(report.New(run).Cases[0].Timeline).To(BeEmpty())
		var text strings.Builder
		Expect(verbose(&text, report.New(run))).To(Succeed())
		Expect(text.String()).To(Equal(written(verbose, mixed())))
	})

	It("explains a failure, marks the skips, and ends with the table and the verdict", func() {
		text := written(brief, mixed())
		Expect(text).To(HavePrefix("FAILED broken (MUST): The title of broken\n  rule      tdm.header: "))
		Expect(text).To(ContainSubstring(`
  expected  a refusal under tdm.header (line 7)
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

NOT JUDGED: 1 rule.
  cache.expires
    The target lacks clock: that takes --clock for a program that the harness starts, or an adapter
    with the capability "clock".

family       passed   failed   warned    known  skipped
match             2        0        1        0        0
cache             0        0        0        0        1
tdm               0        1        0        1        0
all cases         1        1        1        1        1

FAILED  sample 1.0, profile nodionbot: 1 passed, 1 failed, 1 warned, 1 known, 1 skipped (1.5 s); 1 rule held, 3 broken (1 known, 1 with only a warning), 1 not judged
`))
	})

	It("prints a few of many failures, and all of them when verbose", func() {
		trials := []outcome.Trial{Failed("rare", "tdm.meta")}
		for i := range 300 {
			trials = append(trials, Failed(fmt.Sprint("many-", i), "match.longest"))
		}
		text := written(brief, Of(trials...))
		Expect(strings.Count(text, "  rerun ")).To(Equal(3))
		Expect(text).To(And(ContainSubstring("FAILED rare"), ContainSubstring("298 related cases"), ContainSubstring("1. It breaks match.longest")))
		Expect(strings.Count(written(verbose, Of(trials...)), "  rerun ")).To(Equal(301))
		Expect(strings.Count(written(brief, Of(trials[:10]...)), "  rerun ")).To(Equal(10))
	})

	It("lets no control character of a target through", func() {
		run := mixed()
		run.Target.Name, run.Trials[1].Attempts[0].Findings[0].Actual = hostile, hostile
		var progress strings.Builder
		report.StartProgress(&progress, report.Target{Name: hostile, Version: "1"}, run.Terms.Suite)
		text := progress.String() + written(brief, run)
		Expect(strings.Count(text, spelt)).To(Equal(3))
		Expect(text).NotTo(ContainSubstring("\x1b"))
	})
})
