package report_test

import (
	"encoding/json"
	"encoding/xml"
	"errors"
	"os"
	"reflect"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/spec/internal/judge/outcome"
	"github.com/nodionbot/conformance/spec/internal/show/report"
	. "github.com/nodionbot/conformance/spec/internal/testing/trials"
)

// holding matches a JSON value that has all of another, and perhaps more fields.
func holding(part any) OmegaMatcher {
	var matchers []OmegaMatcher
	switch part := part.(type) {
	case map[string]any:
		for key, value := range part {
			matchers = append(matchers, HaveKeyWithValue(key, holding(value)))
		}
		return And(matchers...)
	case []any:
		for _, item := range part {
			matchers = append(matchers, holding(item))
		}
		return HaveExactElements(matchers)
	}
	return Equal(part)
}

var _ = Describe("the JSON report", func() {
	var sample string
	BeforeEach(func() {
		data, err := os.ReadFile("testdata/version-1.json")
		Expect(err).NotTo(HaveOccurred())
		sample = string(data)
	})

	It("still reads version 1, and writes all its fields again", func() {
		old, err := report.Read(strings.NewReader("\ufeff" + sample))
		Expect(err).NotTo(HaveOccurred())
		Expect(old.Summary.Counts).To(Equal(report.New(runOf(mixed())).Summary.Counts))
		var again strings.Builder
		Expect(report.JSON(&again, old)).To(Succeed())
		var stored, rewritten any
		Expect(errors.Join(json.Unmarshal([]byte(sample), &stored), json.Unmarshal([]byte(again.String()), &rewritten))).To(Succeed())
		Expect(rewritten).To(holding(stored))
	})

	It("gives such a report the fields that it has only in sentences", func() {
		old, err := report.Read(strings.NewReader(sample))
		Expect(err).NotTo(HaveOccurred())
		now := report.New(runOf(mixed()))
		Expect(old).To(And(HaveField("Command", now.Command), HaveField("NotJudged", now.NotJudged)))
		now.Cases[1].Outcomes[1].Status = outcome.Skipped // of a broken case, it knows only the broken rule
		for i, c := range now.Cases {
			Expect(old.Cases[i].Outcomes).To(Equal(c.Outcomes))
			for n, e := range c.Timeline {
				Expect(old.Cases[i].Timeline[n]).To(And(HaveField("Method", e.Method), HaveField("URL", e.URL), HaveField("Outcome", e.Outcome), HaveField("Status", e.Status)))
			}
		}
	})

	It("has each of its fields in the docs", func() {
		docs, err := os.ReadFile("../../../../docs/ci.md")
		Expect(err).NotTo(HaveOccurred())
		for _, part := range []any{
			report.Report{}, report.Target{}, report.Summary{}, report.Cause{}, report.Side{},
			report.Rule{}, report.Case{}, report.Outcome{}, report.Mismatch{}, report.Event{}, report.Exchange{},
		} {
			for _, field := range reflect.VisibleFields(reflect.TypeOf(part)) {
				if key, _, _ := strings.Cut(field.Tag.Get("json"), ","); key != "" {
					Expect(string(docs)).To(ContainSubstring("`"+key+"`"), "%T", part)
				}
			}
		}
	})

	It("has lists, and never null, when nothing was played", func() {
		Expect(written(report.JSON, Of())).To(And(ContainSubstring(`"cases": []`), Not(ContainSubstring("null"))))
	})

	DescribeTable("refuses",
		func(from, to, message string) {
			_, err := report.Read(strings.NewReader(strings.Replace(sample, from, to, 1)))
			Expect(err).To(MatchError(ContainSubstring(message)))
		},
		Entry("a newer version, whatever its shape", `"version": 1,`, `"cases": 7, "version": 2,`, "of version 2"),
		Entry("another program's JSON", `"version": 1,`, "", "not a report"),
		Entry("broken JSON", "{", "", "not a report"),
		Entry("an unknown status", "\"MUST\",\n      \"status\": \"passed\"", `"MUST", "status": "ok"`, `the status "ok"`),
		Entry("an unknown level", "\"MUST\",\n      \"status\": \"passed\"", `"must", "status": "passed"`, `the level "must"`),
		Entry("a failure with no broken rule", `"broken": [`, `"other": [`, "disagree"),
	)
})

var _ = Describe("the JUnit report", func() {
	type note struct {
		Message string `xml:"message,attr"`
		Text    string `xml:",chardata"`
	}
	type testcase struct {
		Name     string `xml:"name,attr"`
		Class    string `xml:"classname,attr"`
		Time     string `xml:"time,attr"`
		Failures []note `xml:"failure"`
		Errors   []note `xml:"error"`
		Skips    []note `xml:"skipped"`
		Output   string `xml:"system-out"`
	}
	parse := func(run Script) (string, map[string]testcase) {
		GinkgoHelper()
		text := written(report.JUnit, run)
		var root struct {
			Cases []testcase `xml:"testsuite>testcase"`
		}
		Expect(xml.Unmarshal([]byte(text), &root)).To(Succeed())
		cases := map[string]testcase{}
		for _, c := range root.Cases {
			cases[c.Name] = c
		}
		return text, cases
	}

	It("has one failure for a failed case, however many mismatches it has", func() {
		run := mixed()
		run.Trials[1].Attempts[0].Findings = append(run.Trials[1].Attempts[0].Findings, Finding("match.longest"))
		text, cases := parse(run)
		Expect(text).To(ContainSubstring(`<testsuites name="conformance of sample 1.0" tests="5" failures="1" errors="0" skipped="2" time="1.500">`))
		Expect(strings.Count(text, "<failure")).To(Equal(1))
		Expect(cases["kept"]).To(Equal(testcase{Name: "kept", Class: "nodionbot.match", Time: "0.020"}))
		Expect(cases["broken"].Failures).To(ConsistOf(HaveField("Text", ContainSubstring("--case broken"))))
		Expect(cases["soft"].Output).To(HavePrefix("WARNED soft"))
		Expect(cases["accepted"].Skips).To(ConsistOf(HaveField("Message", "known failure: tdm.meta")))
		Expect(cases["unjudged"].Skips).To(ConsistOf(HaveField("Text", ContainSubstring("lacks clock"))))
	})

	It("has an error for no verdict, and for a known failure that passes", func() {
		run := Of(Passed("kept", "match.tie"))
		_, cases := parse(run.Knowing("match.tie"))
		Expect(cases["match.tie"].Errors).To(HaveLen(1))
		run.Err = errors.New("it died\nlast words")
		_, cases = parse(run)
		Expect(cases["verdict"].Errors).To(ConsistOf(And(HaveField("Message", "no verdict: it died"), HaveField("Text", ContainSubstring("last words")))))
	})

	It("spells out the characters that XML forbids", func() {
		run := mixed()
		run.Target.Name, run.Trials[1].Attempts[0].Findings[0].Actual, run.Err = hostile, hostile, errors.New(hostile)
		_, cases := parse(run)
		Expect(cases["broken"].Failures).To(ConsistOf(And(HaveField("Message", HaveSuffix(spelt)), HaveField("Text", ContainSubstring(spelt)))))
	})
})
