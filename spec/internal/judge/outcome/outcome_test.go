package outcome_test

import (
	"errors"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/judge/finding"
	"github.com/nodionbot/conformance/spec/internal/judge/outcome"
	"github.com/nodionbot/conformance/spec/internal/rule"
	. "github.com/nodionbot/conformance/spec/internal/testing/trials"
)

func TestOutcome(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "outcome")
}

// statuses gives each rule's status in a run.
func statuses(s Script) map[string]outcome.Status {
	run, all := s.Run(), map[string]outcome.Status{}
	for _, r := range run.Rules {
		all[r.Rule] = r.Status(run.Strict)
	}
	return all
}

type byRule = map[string]outcome.Status

func verdict(s Script) outcome.Verdict { return s.Run().Verdict }

func hung(id string, rules ...string) outcome.Trial {
	return NotJudged(id, outcome.Why{Reason: outcome.Hung}, rules...)
}

func of(class scenario.Class, trial outcome.Trial) outcome.Trial {
	trial.Case.Class, trial.Case.Modelled = class, class == scenario.Generated
	if class == scenario.Model {
		trial.Attempts = nil
	}
	return trial
}

func modelCase(ruleID string) outcome.Trial {
	return of(scenario.Model, Passed("model-"+strings.ReplaceAll(ruleID, ".", "-"), ruleID))
}

func byModel(ruleID string, suspects ...string) finding.Finding {
	f := Finding(ruleID)
	f.ByModel, f.Suspects = true, suspects
	return f
}

func as(kind finding.Kind, step int, f finding.Finding) finding.Finding {
	f.Kind, f.Step = kind, step
	return f
}

var _ = Describe("a verdict", func() {
	clockless := func(trials ...outcome.Trial) Script {
		s := Of(append(trials, Lacking("later", "cache.expires", scenario.NeedClock))...)
		s.Target.Offers = []scenario.Need{scenario.NeedMemory}
		return s
	}
	kept := Passed("kept", "cache.once-a-day")

	It("is none while a chosen MUST is not judged", func() {
		run := clockless(kept).Run()
		Expect(run.Verdict).To(Equal(outcome.NoVerdict))
		Expect(run.Obstacles.Rules).To(ConsistOf(And(HaveField("Rule", "cache.expires"), HaveField("Why.Missing", ConsistOf(scenario.NeedClock)))))
	})

	It("counts a rule as not judged if the target lacks what it needs, though a case passed", func() {
		Expect(statuses(clockless(Passed("a", "cache.expires")))).To(Equal(byRule{"cache.expires": outcome.Skipped}))
	})

	DescribeTable("does without that rule", func(change func(*Script)) {
		s := clockless(kept)
		change(&s)
		Expect(verdict(s)).To(Equal(outcome.Pass))
	},
		Entry("under --require none", func(s *Script) { Expect(s.Terms.Demand([]string{" None"})).To(Succeed()) }),
		Entry("where --skip names it", func(s *Script) { s.Terms.Skip = []string{"cache.expires"} }),
		Entry("where --rule does not", func(s *Script) { s.Terms.Suite.Rules = []string{"cache.once-a-day"} }),
		Entry("under a list that records capabilities", func(s *Script) { *s = s.Knowing("#: capabilities memory") }),
		Entry("or that records having none", func(s *Script) { *s = s.Knowing("#: capabilities") }),
	)

	It("adds --require to the default, and a list of version 1 changes neither", func() {
		s := clockless(kept).Knowing("# no directives")
		Expect(s.Terms.Demand([]string{"memory"})).To(Succeed())
		Expect(verdict(s)).To(Equal(outcome.NoVerdict))
		Expect(s.Terms.Demand([]string{"none", "batch"})).To(Succeed())
		Expect(s.Run().Obstacles).To(And(HaveField("Required", ConsistOf(scenario.NeedBatch)), HaveField("Rules", BeEmpty())))
	})

	It("requires a SHOULD only in a strict run, and no rule with other cases to judge it", func() {
		s := Of(kept, Lacking("more", "cache.once-a-day", scenario.NeedBatch), Lacking("tie", "match.tie", scenario.NeedBatch))
		Expect(verdict(s)).To(Equal(outcome.Pass))
		s.Terms.Strict = true
		Expect(verdict(s)).To(Equal(outcome.NoVerdict))
	})

	DescribeTable("is none, or a failure if any rule is broken, with a case that is", func(reason outcome.Reason) {
		other := NotJudged("other", outcome.Why{Reason: reason}, "match.longest")
		s := Of(Passed("a", "match.longest"), other)
		s.Terms.Partial = true
		Expect(verdict(s)).To(Equal(outcome.NoVerdict))
		Expect(statuses(s)).To(Equal(byRule{"match.longest": outcome.Skipped}))
		Expect(verdict(Of(other, Failed("b", "tdm.meta")))).To(Equal(outcome.Fail))
	}, Entry(nil, outcome.Hung), Entry(nil, outcome.InDoubt), Entry(nil, outcome.NotPromised), Entry(nil, outcome.Unplayed))

	It("is none after an error, unless a rule is broken, and none with nothing judged", func() {
		cut, failed := Of(kept), Of(Failed("a", "tdm.meta"))
		cut.Err, failed.Err = errors.New("it died"), errors.New("it died")
		Expect([]outcome.Verdict{verdict(cut), verdict(failed), verdict(Of())}).To(HaveExactElements(outcome.NoVerdict, outcome.Fail, outcome.NoVerdict))
	})
})

var _ = Describe("a rule", func() {
	It("has its own outcome in a case of several", func() {
		Expect(statuses(Of(Failed("a", "tdm.header", "match.longest")))).To(Equal(byRule{"tdm.header": outcome.Failed, "match.longest": outcome.Passed}))
	})

	It("is not excused by a known rule that broke earlier in its case", func() {
		trial := With(Failed("a", "match.longest", "tdm.header"), as(finding.Fact, 2, Finding("tdm.header")))
		trial.Case.Given = []string{"match.longest"}
		s := Of(trial).Knowing("match.longest")
		Expect(statuses(s)).To(Equal(byRule{"match.longest": outcome.Warned, "tdm.header": outcome.Failed}))
		Expect(verdict(s)).To(Equal(outcome.Fail))
	})

	It("holds for the model only where something put it to the test", func() {
		plain, reserved := Passed("plain", "demand.delivers"), Passed("reserved", "demand.delivers")
		reserved.Attempts[0].Tested = map[string]bool{"tdm.meta": true}
		Expect(statuses(Of(plain, modelCase("tdm.meta")))).To(HaveKeyWithValue("tdm.meta", outcome.Skipped))
		Expect(statuses(Of(reserved, modelCase("tdm.meta")))).To(HaveKeyWithValue("tdm.meta", outcome.Passed))
	})

	It("about robots.txt does not hold for a target that never read one", func() {
		trial := Passed("a", "match.tie", "robots.missing", "demand.delivers")
		trial.Attempts[0].RobotsUnread = true
		Expect(statuses(Of(trial, modelCase("match.tie")))).To(Equal(byRule{"match.tie": outcome.Skipped, "robots.missing": outcome.Skipped, "demand.delivers": outcome.Passed}))
	})

	It("is no rule of a generated case that did not test it", func() {
		generated := of(scenario.Generated, Passed("generated-file-1", "match.longest", "match.tie"))
		generated.Attempts[0].Tested = map[string]bool{"match.longest": true}
		Expect(statuses(Of(generated))).To(Equal(byRule{"match.longest": outcome.Passed}))
	})

	It("does not hold in its own case while the model finds it broken there", func() {
		Expect(statuses(Of(With(Passed("a", "tdm.meta"), byModel("tdm.meta"), byModel("identity.user-agent"))))).To(Equal(byRule{"tdm.meta": outcome.Failed}))
	})
})

var _ = Describe("the blame", func() {
	early := as(finding.Misread, 1, byModel("outage.retry-5m"))

	It("goes to an early read of robots.txt, and not to the checks that it upsets", func() {
		s := Of(With(Passed("a", "cache.expires"), early, as(finding.Course, 2, Finding("cache.expires")), as(finding.Trespass, 3, Finding("cache.expires"))))
		Expect(s.Run().Cases[0].Findings).To(ConsistOf(HaveField("Finding", early)))
		Expect(statuses(s)).To(Equal(byRule{"outage.retry-5m": outcome.Failed, "cache.expires": outcome.Skipped}))
	})

	It("stays with a MUST that follows a misread of only a SHOULD", func() {
		soft := early
		soft.Level = rule.Should
		Expect(statuses(Of(With(Passed("a", "cache.expires"), soft, as(finding.Trespass, 2, Finding("cache.expires")))))).To(HaveKeyWithValue("cache.expires", outcome.Failed))
	})

	DescribeTable("stays with a later check", func(later ...finding.Finding) {
		id := later[0].Rules[0]
		Expect(statuses(Of(With(With(Passed("a", id), early), later...)))).To(HaveKeyWithValue(id, outcome.Failed))
	},
		Entry("that the model confirms", as(finding.Trespass, 2, Finding("cache.expires")), as(finding.Trespass, 2, byModel("robots.before-page"))),
		Entry("of a rule with no time window", as(finding.Trespass, 2, Finding("match.longest"))),
		Entry("of a leak", as(finding.Fact, 2, Finding("outage.stale"))),
	)

	It("goes to a rule that the case is given", func() {
		trial := With(Failed("a", "match.longest", "signal.path"), as(finding.Trespass, 2, Finding("signal.path")))
		trial.Case.Given = []string{"match.longest"}
		Expect(statuses(Of(trial))).To(Equal(byRule{"match.longest": outcome.Failed, "signal.path": outcome.Skipped}))
	})

	It("goes from an added case to a suspect that a written case shows to be broken", func() {
		generated := func() outcome.Trial {
			return With(of(scenario.Generated, Passed("generated-file-1", "match.longest")), byModel("match.longest", "group.merge"))
		}
		Expect(Of(generated()).Run().Cases[0].Broken()).To(ConsistOf("match.longest"))
		run := Of(Failed("a", "group.merge"), generated(), modelCase("group.merge"), modelCase("match.longest")).Run()
		Expect(run.Causes).To(ConsistOf(And(HaveField("Rule", "group.merge"), HaveField("Cases", HaveLen(3)))))
	})
})
