package known_test

import (
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"golang.org/x/text/encoding/unicode"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/judge/known"
	"github.com/nodionbot/conformance/spec/internal/rule"
	"github.com/nodionbot/conformance/spec/internal/runner"
)

func TestKnown(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "known")
}

var (
	rowA  = &scenario.Case{ID: "row-a", Table: "row", Rules: []string{"tdm.meta"}}
	rowB  = &scenario.Case{ID: "row-b", Table: "row", Rules: []string{"tdm.meta"}}
	both  = &scenario.Case{ID: "both", Table: "both", Rules: []string{"tdm.header", "match.tie"}, Needs: []scenario.Need{scenario.NeedClock}}
	suite = scenario.Suite{Profile: rule.Profile{Name: "nodionbot"}, All: []*scenario.Case{rowA, rowB, both}}
)

func passes(c *scenario.Case) runner.Verdict { return runner.Verdict{Case: c, Status: runner.Passed} }

func skipped(c *scenario.Case) runner.Verdict { return runner.Verdict{Case: c, Status: runner.Skipped} }

func hangs(c *scenario.Case) runner.Verdict {
	return runner.Verdict{Case: c, Status: runner.Skipped, Hung: true, SkipReason: "it hangs"}
}

func breaks(c *scenario.Case, rules ...string) runner.Verdict {
	return runner.Verdict{Case: c, Status: runner.Failed, Mismatches: []runner.Mismatch{{Rules: rules}}}
}

func list(text string) known.List {
	GinkgoHelper()
	l, err := known.Read(strings.NewReader(text), "known.txt", suite)
	Expect(err).NotTo(HaveOccurred())
	return l
}

var _ = Describe("a list of known failures", func() {
	It("reads the same however it was saved", func() {
		utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("row\r\ntdm.header\r\n")
		Expect(err).NotTo(HaveOccurred())
		for _, text := range []string{
			utf16, "\ufeffrow\r\ntdm.header", "row\rtdm.header\r", "# why\n\n\t Row\u00a0 # why\nTDM.Header#why\nrow\n",
		} {
			Expect(list(text)).To(Equal(list("row\ntdm.header\n")), "%q", text)
		}
	})

	DescribeTable("is refused with its line and cause",
		func(text, message string) {
			_, err := known.Read(strings.NewReader(text), "known.txt", suite)
			Expect(err).To(MatchError(ContainSubstring(message)))
			Expect(len(err.Error())).To(BeNumerically("<", 4000))
		},
		Entry("an unknown id", "row\r\n\r\nrow-c", `known.txt:3: profile nodionbot has no case, table or tested rule called "row-c"`),
		Entry("a rule of another profile", "apple.meta", `called "apple.meta"`),
		Entry("two ids on a line", "row-a, row-b", "known.txt:1: \"row-a, row-b\" is not one id"),
		Entry("another kind of file", strings.Repeat("{}\n", 10000), "known.txt:20:"),
		Entry("a newer version", "#: version 3", "known.txt:1: the list is of version 3"),
		Entry("another profile", "#: profile rfc9309\nrow", "written for profile rfc9309"),
		Entry("a huge file", strings.Repeat("row\n", 300000), "1 MiB at most"),
	)

	DescribeTable("excuses a broken case",
		func(text string, verdict runner.Verdict, want bool) {
			Expect(list(text).Excuses(verdict)).To(Equal(want))
		},
		Entry("by its id", "row-a", breaks(rowA, "tdm.meta"), true),
		Entry("by its table", "row", breaks(rowA, "tdm.meta"), true),
		Entry("not by another row", "row-b", breaks(rowA, "tdm.meta"), false),
		Entry("by the one rule that it broke", "tdm.header", breaks(both, "tdm.header"), true),
		Entry("not by a rule that it kept", "tdm.header", breaks(both, "match.tie"), false),
		Entry("not by one of two broken rules", "tdm.header", breaks(both, "tdm.header", "match.tie"), false),
		Entry("by both", "tdm.header\nmatch.tie", breaks(both, "tdm.header", "match.tie"), true),
		Entry("or a hang, by its table", "row", hangs(rowA), true),
		Entry("but no hang by a rule", "tdm.meta", hangs(rowA), false),
		Entry("and no other", "row-a", passes(rowA), false),
	)

	DescribeTable("finds an entry fixed",
		func(entry string, want bool, verdicts ...runner.Verdict) {
			Expect(slices.Contains(list(entry).Fixed(suite, verdicts), entry)).To(Equal(want))
		},
		Entry("when its case passes", "row-a", true, passes(rowA)),
		Entry("when its whole table passes", "row", true, passes(rowA), passes(rowB)),
		Entry("not while one row fails", "row", false, passes(rowA), breaks(rowB, "tdm.meta")),
		Entry("not when one of its cases was not chosen", "tdm.meta", false, passes(rowA)),
		Entry("not while one row hangs", "row", false, passes(rowA), hangs(rowB)),
		Entry("not when the user skipped a row", "row", false, passes(rowA), runner.Verdict{Case: rowB, Status: runner.Skipped, SkipReason: "--skip"}),
		Entry("not when it was skipped", "row-a", false, skipped(rowA)),
		Entry("when all passes that the target can play", "tdm.meta", true, passes(rowA), skipped(rowB)),
		Entry("when its cases break only other rules", "tdm.header", true, breaks(both, "match.tie")),
	)

	It("is renewed without what passes, and with what the run did not decide", func() {
		text := list("row\ntdm.header\nmatch.tie").Renew(suite, []runner.Verdict{breaks(rowA, "tdm.meta"), breaks(both, "match.tie")}, nil)
		Expect(text).To(HaveSuffix("\nboth  # match.tie\nrow\n"))
		Expect(list(text)).To(Equal(list("#: profile nodionbot\nboth\nrow")))
	})

	It("records the capabilities that some case needs, and lists a hang", func() {
		text := known.List{}.Renew(suite, []runner.Verdict{hangs(rowA), passes(rowB)}, []scenario.Need{"telepathy", scenario.NeedClock})
		Expect(text).To(And(HavePrefix("#: version 2\n#: profile nodionbot\n#: capabilities clock\n"), HaveSuffix("\nrow-a  # hangs\n")))
		Expect(list(text).Capabilities()).To(ConsistOf(scenario.NeedClock))
		Expect(list("\ufeff #: Capabilities  Clock, batch # why\r\n").Capabilities()).To(ConsistOf(scenario.NeedClock, scenario.NeedBatch))
		Expect(list("# capabilities clock\n#: a remark\nrow").Capabilities()).To(BeEmpty())
	})
})

func FuzzRead(f *testing.F) {
	f.Add("#: version 2\n#: profile nodionbot\n#: capabilities clock\nrow # why\r\ntdm.header")
	f.Fuzz(func(t *testing.T, text string) {
		l, err := known.Read(strings.NewReader(text), "known.txt", suite)
		if err != nil {
			return
		}
		_, err = known.Read(strings.NewReader(l.Renew(suite, nil, l.Capabilities())), "renewed.txt", suite)
		NewWithT(t).Expect(err).NotTo(HaveOccurred())
	})
}
