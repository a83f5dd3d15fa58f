package report_test

import (
	"io"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/fakeweb"
	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/drive/target"
	"github.com/nodionbot/conformance/spec/internal/judge/known"
	"github.com/nodionbot/conformance/spec/internal/rule"
	"github.com/nodionbot/conformance/spec/internal/runner"
	"github.com/nodionbot/conformance/spec/internal/show/report"
	"github.com/nodionbot/conformance/spec/protocol"
)

func TestReport(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "report")
}

const (
	robotsURL = "http://site.test/robots.txt"
	pageURL   = "http://site.test/page"
	hostile   = "<b>]]>&\x00\x1b[2J\u202e\uffff\n"
	// spelt is hostile as a report shows it.
	spelt = `<b>]]>&\x00\x1b[2J\u202e\uffff\n`
)

// passed is a case in which a page was fetched after its robots.txt.
func passed(id string, rules ...string) runner.Verdict {
	return asking(runner.Verdict{
		Level: rule.Must, Status: runner.Passed, Duration: 20 * time.Millisecond,
		Case: &scenario.Case{
			ID: id, Title: "The title of " + id, Rules: rules, Position: scenario.Position{File: "cases.yaml", Line: 3},
			Steps: []scenario.Step{{Kind: scenario.Fetch, Calls: []scenario.Call{{URL: pageURL}}}},
		},
	}, robotsURL, pageURL)
}

// asking replaces a result's requests. HOST:PORT stands for a CONNECT.
func asking(verdict runner.Verdict, urls ...string) runner.Verdict {
	step := runner.Played{Replies: []target.Reply{{Result: protocol.Result{Outcome: protocol.Delivered, Status: 200}}}}
	for _, url := range urls {
		request := fakeweb.Request{Method: "GET", URL: url, Status: 200}
		if !strings.Contains(url, "/") {
			request.Method = "CONNECT"
		}
		step.Requests = append(step.Requests, runner.Request{Request: request})
	}
	verdict.Transcript = runner.Transcript{Results: true, Steps: []runner.Played{step}}
	return verdict
}

// failed is a case that broke the first of its rules.
func failed(id string, rules ...string) runner.Verdict {
	verdict := passed(id, rules...)
	verdict.Status = runner.Failed
	verdict.Mismatches = []runner.Mismatch{{Rules: rules[:1], Position: scenario.Position{Line: 7}, Expected: "a refusal", Actual: "a page"}}
	return verdict
}

func warned(id string, rules ...string) runner.Verdict {
	verdict := failed(id, rules...)
	verdict.Status, verdict.Level = runner.Warned, rule.Should
	return verdict
}

func skipped(id, ruleID string, missing ...scenario.Need) runner.Verdict {
	return runner.Verdict{Case: passed(id, ruleID).Case, Level: rule.Must, Status: runner.Skipped, Missing: missing}
}

func runOf(verdicts ...runner.Verdict) report.Run {
	run := report.Run{
		Target: target.Description{Name: "sample", Version: "1.0"}, Harness: "v1.0.0", Command: "conformance run",
		Started: time.Date(2030, 1, 2, 3, 4, 5, 0, time.UTC), Duration: 1500 * time.Millisecond, Verdicts: verdicts,
	}
	run.Suite.Profile, _ = rule.FindProfile("nodionbot")
	for _, verdict := range verdicts {
		run.Suite.Cases = append(run.Suite.Cases, verdict.Case)
	}
	run.Suite.All = run.Suite.Cases
	return run
}

func knowing(run report.Run, entries string) report.Run {
	GinkgoHelper()
	var err error
	run.Known, err = known.Read(strings.NewReader(entries), "known.txt", run.Suite)
	Expect(err).NotTo(HaveOccurred())
	return run
}

// mixed has a case of each kind.
func mixed() report.Run {
	return knowing(runOf(
		passed("kept", "match.longest"),
		failed("broken", "tdm.header", "match.longest"),
		warned("soft", "match.tie"),
		failed("accepted", "tdm.meta"),
		skipped("unjudged", "cache.expires", scenario.NeedClock),
	), "accepted")
}

func written(write func(io.Writer, *report.Report) error, run report.Run) string {
	GinkgoHelper()
	var out strings.Builder
	Expect(write(&out, report.New(run))).To(Succeed())
	return out.String()
}

func brief(w io.Writer, r *report.Report) error { return report.Text(w, r, false) }

func verbose(w io.Writer, r *report.Report) error { return report.Text(w, r, true) }
