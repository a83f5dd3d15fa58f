package report

import (
	"encoding/xml"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/nodionbot/conformance/spec/internal/judge/outcome"
)

// The readers of JUnit XML agree only on what stands inside a testcase: GitLab
// and the GitHub Actions reporters miss an error on a testsuite, and GitLab shows
// an element's text but not its message. Jenkins splits a classname at its last dot.

type junitRoot struct {
	XMLName xml.Name `xml:"testsuites"`
	junitTotals
	Suites []*junitSuite `xml:"testsuite"`
}

type junitTotals struct {
	Name     string       `xml:"name,attr"`
	Tests    int          `xml:"tests,attr"`
	Failures int          `xml:"failures,attr"`
	Errors   int          `xml:"errors,attr"`
	Skipped  int          `xml:"skipped,attr"`
	Time     junitSeconds `xml:"time,attr"`
}

type junitSuite struct {
	junitTotals
	Timestamp  string           `xml:"timestamp,attr"`
	Properties *junitProperties `xml:"properties"`
	Cases      []junitCase      `xml:"testcase"`
}

type junitProperties struct {
	All []junitProperty `xml:"property"`
}

type junitProperty struct {
	Name  string `xml:"name,attr"`
	Value string `xml:"value,attr"`
}

type junitCase struct {
	Name    string       `xml:"name,attr"`
	Class   string       `xml:"classname,attr"`
	File    string       `xml:"file,attr,omitempty"`
	Line    int          `xml:"line,attr,omitempty"`
	Time    junitSeconds `xml:"time,attr"`
	Failure *junitNote   `xml:"failure"`
	Error   *junitNote   `xml:"error"`
	Skipped *junitNote   `xml:"skipped"`
	Output  string       `xml:"system-out,omitempty"`
}

type junitNote struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

type junitSeconds float64

func (s junitSeconds) MarshalText() ([]byte, error) { return fmt.Appendf(nil, "%.3f", s), nil }

// JUnit writes the report for CI systems. It holds a failure or an error exactly
// when the run did not pass.
func JUnit(w io.Writer, r *Report) error {
	root := junitRoot{junitTotals: junitTotals{Name: Plain("conformance of " + r.Target.String())}}
	add := func(group string, c junitCase) {
		c.Class = strings.TrimPrefix(r.Profile+"."+group, ".")
		i := slices.IndexFunc(root.Suites, func(s *junitSuite) bool { return s.Name == c.Class })
		if i < 0 {
			i = len(root.Suites)
			root.Suites = append(root.Suites, &junitSuite{junitTotals: junitTotals{Name: c.Class}, Timestamp: r.Started.Format("2006-01-02T15:04:05"), Properties: r.junitLabels()})
		}
		root.Suites[i].Cases = append(root.Suites[i].Cases, c)
		root.Suites[i].count(c)
		root.count(c)
	}
	if r.Verdict == outcome.NoVerdict {
		cause, _, _ := strings.Cut(r.Error, "\n")
		add("run", junitCase{Name: "verdict", Error: &junitNote{"no verdict: " + Plain(cause), PlainLines(r.Error + "\n" + r.Conclusion())}})
	}
	for _, entry := range r.Fixed {
		add("known-failing", junitCase{Name: entry, Error: &junitNote{entry + " now passes", fixedAdvice + " " + entry}})
	}
	for _, c := range r.Cases {
		add(familyOf(c.Rules[0]), r.junitCase(c))
	}
	root.Time = junitSeconds(r.Seconds) // the cases overlap

	data, err := xml.MarshalIndent(root, "", "  ")
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, data)
	return err
}

func (r *Report) junitLabels() *junitProperties {
	if len(r.Labels) == 0 {
		return nil
	}
	labels := &junitProperties{}
	for _, name := range slices.Sorted(maps.Keys(r.Labels)) {
		labels.All = append(labels.All, junitProperty{Plain(name), Plain(r.Labels[name])})
	}
	return labels
}

func (r *Report) junitCase(c Case) junitCase {
	out := junitCase{Name: c.ID, File: Plain(c.File), Line: c.Line, Time: junitSeconds(c.Seconds)}
	if c.Status == outcome.Skipped {
		out.Skipped = &junitNote{Plain(c.WhySkipped()), PlainLines(c.WhySkipped())}
	}
	if len(c.Mismatches) == 0 {
		return out
	}
	first, rules := c.Mismatches[0], strings.Join(c.Broken, ", ")
	switch explanation := c.explain(r.judgedBy, false); {
	case c.Known:
		out.Skipped = &junitNote{"known failure: " + rules, explanation}
	case c.Status == outcome.Warned:
		out.Output = explanation
	default:
		out.Failure = &junitNote{Plain(fmt.Sprintf("%s: expected: %s; actual: %s", rules, first.Expected, first.Actual)), explanation}
	}
	return out
}

func (t *junitTotals) count(c junitCase) {
	t.Tests++
	t.Time += c.Time
	switch {
	case c.Failure != nil:
		t.Failures++
	case c.Error != nil:
		t.Errors++
	case c.Skipped != nil:
		t.Skipped++
	}
}
