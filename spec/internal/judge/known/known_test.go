package known_test

import (
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"golang.org/x/text/encoding/unicode"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/judge/known"
	"github.com/nodionbot/conformance/spec/internal/rule"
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

func read(text string) (known.List, error) {
	lines, err := known.ReadLines(strings.NewReader(text), "known.txt")
	if err != nil {
		return known.List{}, err
	}
	return known.Parse(lines, "known.txt", suite)
}

func list(text string) known.List {
	GinkgoHelper()
	l, err := read(text)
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
			_, err := read(text)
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

	It("opens though it names a varied or a generated case that has gone", func() {
		Expect(list("generated-history-999  # cache.expires\nrow-a-cut-page\nrow").Entries()).To(ConsistOf("row"))
	})

	It("records the capabilities that some case needs", func() {
		capabilities := func(text string) []scenario.Need {
			needs, recorded := list(text).Capabilities()
			Expect(recorded).To(Equal(needs != nil))
			return needs
		}
		text := known.New(suite, []scenario.Need{"telepathy", scenario.NeedClock}).Text(nil)
		Expect(text).To(HavePrefix("#: version 2\n#: profile nodionbot\n#: capabilities clock\n"))
		Expect(capabilities(text)).To(ConsistOf(scenario.NeedClock))
		Expect(capabilities(known.New(suite, nil).Text(nil))).To(Equal([]scenario.Need{}))
		Expect(capabilities("\ufeff #: Capabilities  Clock, batch # why\r\n")).To(ConsistOf(scenario.NeedClock, scenario.NeedBatch))
		Expect(capabilities("# capabilities clock\n#: a remark\nrow")).To(BeNil())
	})

	It("keeps every comment of a person when it is written again", func() {
		renewed := known.New(suite, nil)
		renewed.Add("row", "tdm.meta")
		renewed.Add("both", "match.tie")
		older := "#: version 2\n#: capabilities # no clock yet\n#: a remark\n# Waiting for upstream.\nRow # see the ticket\n\ntdm.header # ours to fix\nrow-b  # tdm.meta, match.tie"
		Expect(renewed.Text(strings.Split(older, "\n"))).To(HaveSuffix(
			"#: capabilities\n# no clock yet\n#: a remark\n# Waiting for upstream.\nRow # see the ticket\n\n# tdm.header # ours to fix\nboth  # match.tie\n"))
	})
})

func FuzzRead(f *testing.F) {
	f.Add("#: version 2\n#: profile nodionbot\n#: capabilities clock\nrow # why\r\ntdm.header")
	f.Fuzz(func(t *testing.T, text string) {
		l, err := read(text)
		if err != nil {
			return
		}
		lines, _ := known.ReadLines(strings.NewReader(text), "known.txt")
		again, err := read(l.Text(lines))
		NewWithT(t).Expect(again.Entries(), err).To(Equal(l.Entries()))
	})
}
