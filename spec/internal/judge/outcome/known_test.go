package outcome_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/judge/outcome"
	. "github.com/nodionbot/conformance/spec/internal/testing/trials"
)

func row(trial outcome.Trial) outcome.Trial {
	trial.Case.Table = "row"
	return trial
}

func generated(ruleID string, suspects ...string) outcome.Trial {
	trial := With(of(scenario.Generated, Passed("generated-pages-1", ruleID)), byModel(ruleID, suspects...))
	trial.Case.Table = "generated-pages"
	return trial
}

var _ = Describe("a list of known failures", func() {
	both := func() outcome.Trial {
		return With(Failed("both", "tdm.header", "match.longest"), Finding("match.longest"))
	}
	listed := func() outcome.Trial { return Failed("listed", "tdm.header") }

	DescribeTable("excuses", func(text string, want outcome.Verdict, trials ...outcome.Trial) {
		Expect(verdict(Of(append(trials, Passed("kept", "tdm.meta", "tdm.errors"))...).Knowing(text))).To(Equal(want))
	},
		Entry("a case by its id", "row-a", outcome.Pass, row(Failed("row-a", "tdm.meta"))),
		Entry("or by its table", "row", outcome.Pass, row(Failed("row-a", "tdm.meta"))),
		Entry("not by another row", "row-a", outcome.Fail, row(Failed("row-a", "tdm.meta")), row(Failed("row-b", "tdm.meta"))),
		Entry("not by one of two broken rules", "tdm.header", outcome.Fail, both()),
		Entry("by both", "tdm.header\nmatch.longest", outcome.Pass, both()),
		Entry("a hang by its table", "row", outcome.Pass, row(hung("row-a", "tdm.meta"))),
		Entry("no hang by a rule", "tdm.meta", outcome.NoVerdict, hung("a", "tdm.meta")),
		Entry("the added cases of a listed case's rule", "listed", outcome.Pass, listed(), generated("tdm.header"), modelCase("tdm.header")),
		Entry("one that its bug can explain", "listed", outcome.Pass, listed(), generated("tdm.errors", "tdm.header")),
		Entry("none of another rule", "listed", outcome.Fail, listed(), generated("tdm.meta")),
		Entry("no other written case", "listed", outcome.Fail, listed(), Failed("other", "tdm.header")),
	)

	It("excuses an added case though the listed one is not chosen", func() {
		Expect(verdict(Of(listed(), generated("tdm.errors", "tdm.header")).Knowing("listed").Choosing(1))).To(Equal(outcome.Pass))
	})

	rowA := func() outcome.Trial { return row(Passed("row-a", "tdm.meta")) }
	DescribeTable("finds an entry fixed", func(entry string, want bool, trials ...outcome.Trial) {
		Expect(Of(trials...).Knowing(entry).Run().Fixed != nil).To(Equal(want))
	},
		Entry("when its whole table passes", "row", true, rowA(), row(Passed("row-b", "tdm.meta"))),
		Entry("not while one row fails", "row", false, rowA(), row(Failed("row-b", "tdm.meta"))),
		Entry("not while one row hangs", "row", false, rowA(), row(hung("row-b", "tdm.meta"))),
		Entry("not when the user skipped a row", "row", false, rowA(), row(NotJudged("row-b", outcome.Why{Reason: outcome.LeftOut}, "tdm.meta"))),
		Entry("not when it was skipped", "a", false, Lacking("a", "tdm.meta", scenario.NeedClock)),
		Entry("when all passes that the target can play", "tdm.meta", true, rowA(), Lacking("b", "tdm.meta", scenario.NeedClock)),
		Entry("when its cases break only other rules", "tdm.header", true, Failed("a", "match.tie", "tdm.header")),
	)

	It("finds none fixed of which a case was not chosen, and a case of the model's needs them all", func() {
		s := Of(rowA(), Passed("b", "tdm.meta"), modelCase("tdm.meta")).Knowing("tdm.meta\nmodel-tdm-meta")
		Expect(s.Run().Fixed).To(HaveLen(2))
		Expect(s.Choosing(0, 2).Run().Fixed).To(BeEmpty())
	})

	It("is renewed without what passes, and with what still fails or was not decided", func() {
		s := Of(Passed("mended", "tdm.meta"), Failed("a", "match.tie"), Failed("b", "tdm.header"), Passed("unchosen", "tdm.meta"), hung("slow", "tdm.meta"))
		renewed := s.Knowing("mended\nmatch.tie\nunchosen").Choosing(0, 1, 2, 4).Run().Renewed()
		Expect(renewed.Entries()).To(ConsistOf("match.tie", "b", "unchosen", "slow"))
	})

	It("lets the model's case excuse generated ones while it is skipped", func() {
		skipped := modelCase("tdm.meta")
		skipped.Why.Reason = outcome.LeftOut
		s := Of(generated("tdm.meta"), skipped)
		Expect(verdict(s.Knowing(s.Run().Renewed().Text(nil)))).To(Equal(outcome.Pass))
	})

	It("names the model's case where only generated cases fail, and lets their table hang", func() {
		slow := of(scenario.Generated, hung("generated-file-2", "tdm.meta"))
		slow.Case.Table = "generated-file"
		s := Of(listed(), generated("tdm.meta"), slow, modelCase("tdm.meta")).Knowing("generated-pages-1")
		text := s.Run().Renewed().Text(nil)
		Expect(text).To(And(ContainSubstring("#: hangs generated-file\n"), HaveSuffix("passes.\nlisted  # tdm.header\nmodel-tdm-meta  # tdm.meta\n")))
		Expect(verdict(s.Knowing(text))).To(Equal(outcome.Pass))
		Expect(verdict(Of(listed(), generated("tdm.meta"), Failed("new", "tdm.meta"), modelCase("tdm.meta")).Knowing(text))).To(Equal(outcome.Fail))
		Expect(s.Knowing(text).Choosing(0).Run().Renewed().Text(nil)).To(ContainSubstring("#: hangs generated-file\n"))
	})
})
