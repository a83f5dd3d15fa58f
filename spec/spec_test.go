package spec_test

import (
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	"github.com/onsi/ginkgo/v2/extensions/globals"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/reference/adapter"
	"github.com/nodionbot/conformance/spec"
	"github.com/nodionbot/conformance/spec/internal/cases/plan"
	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/drive/play"
	"github.com/nodionbot/conformance/spec/internal/drive/target"
	"github.com/nodionbot/conformance/spec/internal/judge/outcome"
	"github.com/nodionbot/conformance/spec/internal/runner"
	"github.com/nodionbot/conformance/spec/internal/show/report"
	"github.com/nodionbot/conformance/spec/policy"
)

func TestConformance(t *testing.T) {
	defer globals.Reset() // the example runs a suite too
	RegisterFailHandler(Fail)
	RunSpecs(t, "spec")
}

func startReference() string {
	handler := adapter.New(adapter.Config{})
	server := httptest.NewServer(handler)
	DeferCleanup(server.Close)
	DeferCleanup(handler.Close)
	return server.URL
}

// These specs run one at a time, so a small profile stands for all.
var _ = spec.Describe(spec.Config{Target: startReference, Profile: "itms", Strict: true})

var _ = Describe("the reference", Label("reference"), func() {
	for _, profile := range policy.Names() {
		It("passes every case of "+profile+"; with -short, the written ones and the model", func(ctx SpecContext) {
			var options plan.Options
			if testing.Short() {
				options.Classes = []string{"written", "model"}
			}
			suite, err := plan.Select(scenario.Query{Profile: profile}, options)
			Expect(err).NotTo(HaveOccurred())
			client, err := target.NewAdapter(startReference(), 2*time.Minute)
			Expect(err).NotTo(HaveOccurred())
			DeferCleanup(client.Close)
			r, err := runner.New(ctx, client, runner.Options{Options: play.Options{Profile: suite.Profile, Jobs: 8}})
			Expect(err).NotTo(HaveOccurred())
			DeferCleanup(r.Close)
			run := r.Judge(ctx, outcome.Terms{Suite: suite, Strict: true}, func(outcome.Case) {})

			verdict := report.New(report.Run{Run: run, Command: "conformance run --profile " + profile})
			var text strings.Builder
			Expect(report.Text(&text, verdict, false)).To(Succeed())
			Expect(verdict.Verdict).To(Equal(outcome.Pass), text.String()+verdict.Error)
		})
	}
})
