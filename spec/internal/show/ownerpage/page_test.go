package ownerpage_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/judge/check"
	"github.com/nodionbot/conformance/spec/internal/judge/optout"
	"github.com/nodionbot/conformance/spec/internal/judge/outcome"
	"github.com/nodionbot/conformance/spec/internal/rule"
	"github.com/nodionbot/conformance/spec/internal/show/ownerpage"
	"github.com/nodionbot/conformance/spec/internal/show/report"
	"github.com/nodionbot/conformance/spec/internal/testing/trials"
	"github.com/nodionbot/conformance/spec/policy"
)

func TestOwnerPage(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "ownerpage")
}

const acme = `version: 1
extends: nodionbot
token: AcmeBot
user_agent: AcmeBot/2.0 (+https://acme.example/bot)
contact: bots@acme.example
use: ai-train
robots: {cache: 12h, stale: 7d, retry: 90s, retry_stale: 20m, open_after: 30d}
crawl_delay: {max: 30s}
back_off: true
opt_outs: [content-signal, tdm, tdmrep.json, content-usage, noai, training-token]
`

func suiteOf(text string) scenario.Suite {
	GinkgoHelper()
	p, err := policy.Parse("bot.yaml", []byte(text))
	Expect(err).NotTo(HaveOccurred())
	suite, err := scenario.Query{Policy: &p}.Select()
	Expect(err).NotTo(HaveOccurred())
	return suite
}

func markdown(page *ownerpage.Page) string {
	GinkgoHelper()
	var out strings.Builder
	Expect(page.Markdown(&out)).To(Succeed())
	return out.String()
}

var _ = Describe("a bot's page", Ordered, ContinueOnFailure, func() {
	var full scenario.Suite
	BeforeAll(func() { full = suiteOf(acme) })

	It("has the policy's name and numbers, in words, and nothing of its base's", func() {
		text := markdown(ownerpage.New(full))
		for _, words := range []string{
			"    User-Agent: AcmeBot/2.0 (+https://acme.example/bot)\n", "    User-agent: AcmeBot\n    Disallow: /\n", "Content-Signal: ai-train=no",
			"once in 12 hours", "up to 7 days", "1 minute and 30 seconds", "20 minutes", "outage of 30 days", "counts as 30 seconds", "<bots@acme.example>",
		} {
			Expect(text).To(ContainSubstring(words))
		}
		Expect(text).NotTo(MatchRegexp(`(?i)nodion|24 hours|\{\w+\}|not used to train`))
		Expect(strings.Count(text, "\n")).To(BeNumerically("<=", 110), "two screens")
	})

	It("takes each example from a case of the policy, and lacks none", func() {
		var shown []string
		for _, section := range ownerpage.New(full).Sections {
			for _, promise := range section.Promises {
				for _, example := range promise.Examples {
					Expect(full.Cases).To(ContainElement(HaveField("ID", example.Case)))
					Expect(example.Text).NotTo(BeEmpty(), example.Case)
					shown = append(shown, example.Case)
				}
			}
		}
		for _, o := range optout.All() {
			Expect(shown).To(ContainElements(o.Advice.Examples))
		}
	})

	It("says nothing that is not promised, and passes on no other bot's contact", func() {
		page := ownerpage.New(suiteOf("version: 1\nextends: nodionbot\ntoken: Tiny\nuser_agent: null\nrobots: {stale: null, retry: null}\nopt_outs: []"))
		Expect(markdown(page)).To(And(
			ContainSubstring("Tiny fetches nothing from your site.\n"), ContainSubstring("It ignores Crawl-delay."),
			Not(MatchRegexp(`(?i)nodion|last copy|asks again|Content-Signal|tdm`))))
		Expect(page.Warnings).To(ConsistOf(ContainSubstring("nobody to write to")))
	})

	It("says where to find the keys of a bot that signs", func() {
		signed := rule.Samples()[slices.IndexFunc(rule.Samples(), func(p rule.Profile) bool { return p.Has("signature.key") })]
		Expect(markdown(ownerpage.New(suiteOf(rule.SampleText(signed))))).To(ContainSubstring("`https://signed.example/.well-known/http-message-signatures-directory`"))
		Expect(markdown(ownerpage.New(full))).NotTo(ContainSubstring("Signature"))
	})

	It("links a whole address, and shows a Crawl-delay within its cap", func() {
		Expect(markdown(ownerpage.New(suiteOf("version: 1\ntoken: Tiny\ncontact: https://social.example/@tiny+bot\ncrawl_delay: {max: 10s}")))).To(And(
			ContainSubstring("<https://social.example/@tiny+bot>. Give"), ContainSubstring("Crawl-delay: 10\n")))
	})

	It("keeps the policy's text as text", func() {
		page := ownerpage.New(suiteOf("version: 1\ntoken: A_b_c\nsummary: '# <script>x</script> [a](b)'\ncontact: 'javascript:alert(1)'\n" +
			"rules: [{id: acme.quiet, statement: 'It sends no `<b>` & no *cookie*.'}]"))
		Expect(markdown(page)).To(And(
			HavePrefix("# About A\\_b\\_c\n\n\\# \\<script\\>x\\</script\\> \\[a\\](b)\n"), ContainSubstring("It sends no `<b>` \\& no \\*cookie\\*.")))
		var html strings.Builder
		Expect(page.HTML(&html)).To(Succeed())
		Expect(html.String()).To(And(ContainSubstring("<code>&lt;b&gt;</code>"), Not(ContainSubstring("<script")), Not(ContainSubstring("href"))))
	})

	Describe("with a report", func() {
		reportOn := func(suite scenario.Suite, lacks scenario.Need) *report.Report {
			s := trials.Of()
			s.Terms.Suite, s.Target.Offers = suite, slices.DeleteFunc(slices.Clone(scenario.Needs), func(n scenario.Need) bool { return n == lacks })
			for _, c := range suite.Cases {
				trial := outcome.Trial{Case: c, Attempts: make([]check.Attempt, 1)}
				switch {
				case slices.Contains(c.Needs, lacks):
					trial.Attempts, trial.Why = nil, outcome.Why{Reason: outcome.Lacking, Missing: []scenario.Need{lacks}}
				case c.ID == "robots-is-kept-for-a-day-http":
					trial = trials.With(trial, trials.Finding(c.Rules...))
				}
				s.Trials = append(s.Trials, trial)
			}
			return report.New(report.Run{Run: s.Run(), Started: time.Date(2030, time.March, 4, 5, 6, 0, 0, time.UTC)})
		}
		marked := func(lacks scenario.Need) string {
			page := ownerpage.New(full)
			Expect(page.AddOutcomes(reportOn(full, lacks), full.Profile)).To(Succeed())
			return markdown(page)
		}

		It("shows whether each sentence held, and when", func() {
			Expect(marked(scenario.NeedBlocklist)).To(And(
				MatchRegexp(`once in 12 hours\. \*Did not hold on 4 March 2030: 1 of \d+ checks failed\.\* A change to it counts within 12 hours\. \*Held on`),
				MatchRegexp(`up to 7 days\. \*Held on 4 March 2030 in \d+ checks\.\*`),
				ContainSubstring("no request at all. *Not checked.*")))
		})

		It("calls no time held after a run with no clock", func() {
			Expect(marked(scenario.NeedClock)).To(And(
				ContainSubstring("once in 12 hours. *Not checked.* A change to it counts within 12 hours. *Not checked.*"),
				ContainSubstring("follows no links. *Held on")))
		})

		It("marks what no test can show", func() {
			suite := suiteOf("version: 1\nextends: nodionbot\nsummary: It is the best.")
			page := ownerpage.New(suite)
			Expect(page.AddOutcomes(reportOn(suite, ""), suite.Profile)).To(Succeed())
			Expect(markdown(page)).To(And(ContainSubstring("It is the best. *No test can show this.*"), ContainSubstring("operator's models. *No test can show this.*")))
		})

		It("takes a report from before the policy inherited the training token, which it leaves unchecked", func() {
			const crawler = "version: 1\nextends: ai-training\ntoken: Tiny\n"
			const five = "opt_outs: [content-signal, tdm, tdmrep.json, content-usage, noai"
			stored, now := reportOn(suiteOf(crawler+five+"]"), ""), suiteOf(crawler)
			page := ownerpage.New(now)
			Expect(page.AddOutcomes(stored, now.Profile)).To(Succeed())
			Expect(markdown(page)).To(MatchRegexp(`shared training token.*\*Not checked\.\*`))
			Expect(page.AddOutcomes(stored, suiteOf(crawler+five+", training-token]").Profile)).NotTo(Succeed())
		})

		It("refuses a report on other promises", func() {
			other := suiteOf(strings.Replace(acme, "12h", "13h", 1))
			Expect(ownerpage.New(full).AddOutcomes(reportOn(other, ""), full.Profile)).To(MatchError(ContainSubstring("other promises")))
		})
	})
})
