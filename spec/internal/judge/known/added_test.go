package known_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/judge/known"
	"github.com/nodionbot/conformance/spec/internal/rule"
	"github.com/nodionbot/conformance/spec/internal/runner"
)

var _ = Describe("A list that names a written case", func() {
	failing := func(id string, class scenario.Class, rules ...string) runner.Verdict {
		c := &scenario.Case{ID: id, Table: id, Class: class, BuiltIn: class == scenario.Written, Rules: rules[:1]}
		return runner.Verdict{Case: c, Status: runner.Failed, Mismatches: []runner.Mismatch{{Rules: rules[:1], Suspects: rules[1:]}}}
	}
	inProbe := func(r runner.Verdict) runner.Verdict {
		r.Case.Steps = []scenario.Step{{Probe: true}}
		return r
	}
	listed := failing("header-in-any-case", scenario.Written, "tdm.header")
	run := func(verdicts ...runner.Verdict) (scenario.Suite, []runner.Verdict) {
		suite := scenario.Suite{Profile: rule.Default()}
		for _, r := range verdicts {
			suite.All = append(suite.All, r.Case)
		}
		return suite, verdicts
	}

	DescribeTable("excuses", func(header string, other runner.Verdict, excused bool) {
		suite, verdicts := run(listed, other)
		list, err := known.Read(strings.NewReader(header+"header-in-any-case\n"), "known.txt", suite)
		Expect(err).NotTo(HaveOccurred())
		Expect(list.Given(suite, verdicts).Excuses(other)).To(Equal(excused))
		Expect(list.Given(suite, verdicts[1:]).Excuses(other)).To(Equal(excused), "when the listed case is not chosen")
	},
		Entry("the model's case of its rule", "", failing("model-tdm-header", scenario.Model, "tdm.header"), true),
		Entry("an added case that its bug can explain", "", failing("generated-pages-1", scenario.Generated, "tdm.errors", "tdm.header"), true),
		Entry("no added case of another rule", "", failing("model-tdm-meta", scenario.Model, "tdm.meta"), false),
		Entry("no other written case that its author knew", "", failing("header-is-heeded-on-every-call", scenario.Written, "tdm.header"), false),
		Entry("a written case that is newer than version 1", "", failing("a-newer-case", scenario.Written, "tdm.header"), true),
		Entry("a released case that fails in a probe of its rule", "", inProbe(failing("header-is-heeded-on-every-call", scenario.Written, "tdm.header")), true),
		Entry("no such case in a newer list", "#: profile nodionbot\n", failing("a-newer-case", scenario.Written, "tdm.header"), false),
	)

	It("is written with one line for a bug that only added cases show", func() {
		suite, verdicts := run(listed, failing("generated-pages-1", scenario.Generated, "tdm.meta"),
			failing("model-tdm-header", scenario.Model, "tdm.header"), failing("model-tdm-meta", scenario.Model, "tdm.meta"))
		Expect(known.List{}.Renew(suite, verdicts, nil)).To(HaveSuffix("passes.\nheader-in-any-case  # tdm.header\nmodel-tdm-meta  # tdm.meta\n"))
	})
})
