package suite_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/ginkgo/v2/extensions/globals"
	"github.com/onsi/ginkgo/v2/types"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/judge/known"
	"github.com/nodionbot/conformance/spec/internal/judge/outcome"
	"github.com/nodionbot/conformance/spec/internal/show/compare"
	"github.com/nodionbot/conformance/spec/internal/show/ownerpage"
	"github.com/nodionbot/conformance/spec/internal/show/report"
	"github.com/nodionbot/conformance/spec/internal/suite"
	"github.com/nodionbot/conformance/spec/internal/testing/trials"
)

// sentences holds, for some rules, how the sentence ends that a bot's page has for each.
var sentences = map[string]string{
	"demand.no-crawl": "follows no links.", "identity.no-disguise": "as another bot.", "group.fallback": "group applies.",
	"outage.retry-5m": "once in 5 minutes.",
}

var ruleIDs = append(slices.Sorted(maps.Keys(sentences)), "match.tie", "cache.expires")

func draw(random *rand.Rand) trials.Script {
	chance := func(percent int) bool { return random.IntN(100) < percent }
	reasons := []outcome.Reason{outcome.LeftOut, outcome.Untested, outcome.NotForCrawlers, outcome.Hung, outcome.InDoubt, outcome.Unplayed}
	var all []outcome.Trial
	var listed []string
	for i := range 1 + random.IntN(6) {
		var rules []string
		for _, n := range random.Perm(len(ruleIDs))[:1+random.IntN(2)] {
			rules = append(rules, ruleIDs[n])
		}
		id := fmt.Sprint("case-", i)
		trial := trials.Passed(id, rules...)
		switch percent := random.IntN(100); {
		case percent < 12:
			trial = trials.Failed(id, rules...)
		case percent < 25:
			trial = trials.Warned(id, rules...)
		case percent < 35:
			trial = trials.Lacking(id, rules[0], scenario.NeedBatch)
		case percent < 45:
			trial = trials.NotJudged(id, outcome.Why{Reason: reasons[random.IntN(len(reasons))], Detail: "Because."}, rules...)
		}
		if all = append(all, trial); chance(15) {
			listed = append(listed, []string{id, trial.Case.Rules[0]}[random.IntN(2)])
		}
	}
	s := trials.Of(all...)
	s.Terms.Known, _ = known.Parse(listed, "known.txt", s.Terms.Suite)
	if s.Terms.Strict, s.Terms.Partial = chance(50), chance(20); chance(20) {
		s.Target.Offers = []scenario.Need{scenario.NeedMemory}
	}
	if chance(5) {
		s.Err = errors.New("the target died")
	}
	return s
}

func written[T any](g Gomega, write func(io.Writer, T) error, what T) string {
	var out strings.Builder
	g.Expect(write(&out, what)).To(Succeed())
	return out.String()
}

type noTest struct{}

func (noTest) Fail() {}

// passesInSuite reports whether a user's suite passes, with the specs that spec.Describe declares.
func passesInSuite(s trials.Script) bool {
	globals.Reset()
	defer globals.Reset()
	ledger := outcome.NewLedger(s.Terms, s.Target)
	specs := suite.Specs{Suite: s.Terms.Suite, Strict: s.Terms.Strict, Explain: func(outcome.Case) string { return "" }}
	specs.Outcomes = func(_ context.Context, c *scenario.Case) outcome.Case {
		return ledger.Enter(s.Trials[slices.Index(specs.Cases, c)])
	}
	ginkgo.Describe("ours", ginkgo.Ordered, ginkgo.ContinueOnFailure, func() {
		ginkgo.AfterAll(func() { suite.Conclude(ledger.Close(specs.Cases, s.Err)) })
		specs.Declare()
	})
	return ginkgo.RunSpecs(noTest{}, "ours", types.NewDefaultSuiteConfig(), types.NewDefaultReporterConfig())
}

// This is no Ginkgo suite, since it runs suites of its own.
func TestEveryDoorGivesOneVerdict(t *testing.T) {
	profile, err := scenario.Query{}.Select()
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	seen := map[outcome.Verdict]int{}
	for seed := range uint64(200) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			g, s := NewWithT(t), draw(rand.New(rand.NewPCG(seed, 0)))
			run := s.Run()
			seen[run.Verdict]++
			g.Expect(suite.Standalone(run)).To(Equal(run.Verdict), "the exit code")
			s.Terms.Known = known.List{} // spec.Describe takes no list
			g.Expect(passesInSuite(s)).To(Equal(s.Run().Verdict == outcome.Pass), "spec.Describe")

			fresh := report.New(report.Run{Run: run})
			stored, err := report.Read(strings.NewReader(written(g, report.JSON, fresh)))
			g.Expect(err).NotTo(HaveOccurred())
			expectReportsToAgree(g, run, fresh, stored)
			expectRulesToAgree(g, run, stored, profile)
		})
	}
	NewWithT(t).Expect(seen).To(And(HaveLen(3), HaveEach(BeNumerically(">=", 30))))
}

func expectReportsToAgree(g Gomega, run outcome.Run, fresh, stored *report.Report) {
	counts, unjudged := map[outcome.State]int{}, []string{}
	for _, r := range run.Rules {
		if counts[r.State]++; r.State == outcome.NotJudged {
			unjudged = append(unjudged, r.Rule)
		}
	}
	tally := fmt.Sprintf(`%s held, %d broken( \([^)]+\))?, %d not judged`, report.Plural(counts[outcome.Held], "rule"), counts[outcome.Broken], len(unjudged))
	title := map[outcome.Verdict]string{outcome.Pass: "Passed", outcome.Fail: "Failed", outcome.NoVerdict: "No verdict"}[run.Verdict]

	g.Expect(stored).To(And(HaveField("Verdict", run.Verdict), HaveField("NotJudged", unjudged)))
	explained := stored.Error != ""
	g.Expect(!explained).To(Equal(run.Verdict != outcome.NoVerdict && run.Obstacles.Err == nil))
	text := written(g, func(w io.Writer, r *report.Report) error { return report.Text(w, r, false) }, fresh)
	g.Expect(text).To(MatchRegexp(`(?m)^%s  .*; %s\n\z`, strings.ToUpper(title), tally))
	junit := written(g, report.JUnit, fresh)
	g.Expect(strings.Contains(junit, `<error message="no verdict`)).To(Equal(run.Verdict == outcome.NoVerdict))
	g.Expect(strings.Contains(junit, "<failure") || strings.Contains(junit, " now passes")).To(Equal(run.Verdict == outcome.Fail))
	html := written(g, report.HTML, fresh)
	g.Expect(html).To(And(ContainSubstring("<title>"+title+":"), MatchRegexp(tally)))
	for _, r := range run.Rules {
		if status := string(r.Status(run.Strict)); len(run.Cases) > 0 {
			g.Expect(html).To(ContainSubstring(`class="tile %s" data-rule="%s"`, map[bool]string{true: "known", false: status}[r.Known], r.Rule))
		}
	}
}

func expectRulesToAgree(g Gomega, run outcome.Run, stored *report.Report, profile scenario.Suite) {
	comparison := compare.New([]compare.Input{{File: "a", Report: stored}, {File: "b", Report: stored}})
	g.Expect(comparison.Doubt() != nil).To(Equal(run.Verdict == outcome.NoVerdict))
	g.Expect(comparison.Sections()).To(BeEmpty())
	cells := map[string]outcome.State{}
	for _, group := range comparison.Groups {
		for _, row := range group.Rows {
			cells[row.ID] = row.Cells[0].Status.State()
		}
	}
	page := ownerpage.New(profile)
	g.Expect(page.AddOutcomes(stored, profile.Profile) != nil).To(Equal(run.Obstacles.NothingJudged))
	var markdown strings.Builder
	g.Expect(page.Markdown(&markdown)).To(Succeed())
	marks := map[outcome.State]string{outcome.Held: " *Held", outcome.Broken: " *Did not hold", outcome.NotJudged: " *Not checked"}
	for _, r := range run.Rules {
		g.Expect(cells).To(HaveKeyWithValue(r.Rule, r.State))
		if sentence := sentences[r.Rule]; sentence != "" && !run.Obstacles.NothingJudged {
			g.Expect(markdown.String()).To(ContainSubstring(sentence + marks[r.State]))
		}
	}
}
