package report_test

import (
	"io"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/judge/outcome"
	"github.com/nodionbot/conformance/spec/internal/show/report"
	. "github.com/nodionbot/conformance/spec/internal/testing/trials"
)

func TestReport(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "report")
}

const (
	hostile = "<b>]]>&\x00\x1b[2J\u202e\uffff\n"
	// spelt is hostile as a report shows it.
	spelt = `<b>]]>&\x00\x1b[2J\u202e\uffff\n`
)

func runOf(s Script) report.Run {
	return report.Run{
		Run: s.Run(), Harness: "v1.0.0", Command: "conformance run",
		Started: time.Date(2030, 1, 2, 3, 4, 5, 0, time.UTC), Duration: 1500 * time.Millisecond,
	}
}

func reportOf(trials ...outcome.Trial) *report.Report { return report.New(runOf(Of(trials...))) }

// mixed has a case of each kind.
func mixed() Script {
	return Of(
		Passed("kept", "match.longest"),
		Failed("broken", "tdm.header", "match.longest"),
		Warned("soft", "match.tie"),
		Failed("accepted", "tdm.meta"),
		Lacking("unjudged", "cache.expires", scenario.NeedClock),
	).Knowing("accepted")
}

func written(write func(io.Writer, *report.Report) error, s Script) string {
	GinkgoHelper()
	var out strings.Builder
	Expect(write(&out, report.New(runOf(s)))).To(Succeed())
	return out.String()
}

func brief(w io.Writer, r *report.Report) error { return report.Text(w, r, false) }

func verbose(w io.Writer, r *report.Report) error { return report.Text(w, r, true) }
