package ownerpage_test

import (
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/judge/optout"
	"github.com/nodionbot/conformance/spec/internal/runner"
	"github.com/nodionbot/conformance/spec/internal/show/ownerpage"
	"github.com/nodionbot/conformance/spec/internal/show/report"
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
opt_outs: [content-signal, tdm, tdmrep.json, content-usage, noai]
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
		Expect(strings.Count(text, "\n")).To(BeNumerically("<=", 100), "two screens")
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
		reportOn := func(suite scenario.Suite) *report.Report {
			run := report.Run{Suite: suite, Started: time.Date(2030, time.March, 4, 5, 6, 0, 0, time.UTC)}
			for _, c := range suite.Cases {
				verdict := runner.Verdict{Case: c, Level: c.Level(suite.Profile), Status: runner.Passed}
				switch {
				case c.ID == "robots-is-kept-for-a-day-http":
					verdict.Status, verdict.Mismatches = runner.Failed, []runner.Mismatch{{Rules: c.Rules}}
				case c.Tests("pace"):
					verdict.Status = runner.Skipped
				}
				run.Verdicts = append(run.Verdicts, verdict)
			}
			return report.New(run)
		}

		It("shows whether each promise held, and when", func() {
			page := ownerpage.New(full)
			Expect(page.AddOutcomes(reportOn(full), full.Profile)).To(Succeed())
			Expect(markdown(page)).To(And(
				MatchRegexp(`once in 12 hours.* \*Did not hold on 4 March 2030: 1 of \d+ checks failed\.\*`),
				MatchRegexp(`up to 7 days.* \*Held on 4 March 2030 in \d+ checks\.\*`),
				MatchRegexp(`Retry-After header asks\. \*Not checked\.\*`)))
		})

		It("refuses a report on other promises", func() {
			other := suiteOf(strings.Replace(acme, "12h", "13h", 1))
			Expect(ownerpage.New(full).AddOutcomes(reportOn(other), full.Profile)).To(MatchError(ContainSubstring("other promises")))
		})
	})
})
