package sides_test

import (
	"context"
	"net/http/httptest"
	"slices"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/reference/adapter"
	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/drive/play"
	"github.com/nodionbot/conformance/spec/internal/drive/target"
	"github.com/nodionbot/conformance/spec/internal/rule"
	"github.com/nodionbot/conformance/spec/internal/show/report"
	"github.com/nodionbot/conformance/spec/internal/sides"
)

func TestSides(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "sides")
}

func referenceSides(ctx context.Context, profile string) []report.Side {
	GinkgoHelper()
	reference := adapter.New(adapter.Config{})
	DeferCleanup(reference.Close)
	server := httptest.NewServer(reference)
	DeferCleanup(server.Close)
	t, err := target.NewAdapter(server.URL, 0)
	Expect(err).NotTo(HaveOccurred())
	suite, err := scenario.Query{Profile: profile}.Select()
	Expect(err).NotTo(HaveOccurred())
	r, err := play.NewStage(ctx, t, play.Options{Profile: suite.Profile, Jobs: 4})
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(r.Close)
	return sides.Find(ctx, r, suite)
}

var _ = It("finds the reference's answer to every open point, as the catalogue states it", func(ctx context.Context) {
	found := referenceSides(ctx, "nodionbot")
	for profile, family := range map[string]string{"applebot": "apple", "ai-training": "training"} {
		found = append(found, slices.DeleteFunc(referenceSides(ctx, profile), func(s report.Side) bool { return rule.Rule{ID: s.Rule}.Family() != family })...)
	}
	answers := map[bool][]string{}
	for _, side := range found {
		answers[side.Yes] = append(answers[side.Yes], side.ID)
	}
	Expect(answers[true]).To(ConsistOf(
		"dot-segments", "fragment", "sixth-redirect", "no-location", "redirect-to-blocked", "redirect-shared", "challenge", "query-escapes",
		"dissallow", "useragent", "no-colon", "signal-less-specific", "signals", "signal-semicolon", "signal-false",
		"meta-after-div", "metas-disagree", "title", "noscript", "star-beside-own", "typographic-quotes"))
	Expect(answers[false]).To(ConsistOf(
		"credentials", "digits", "redirect-loop", "own-fetch", "past-limit", "cut-line", "resend", "stale-from-failure", "sharp-s", "signal-above-groups",
		"signal-header", "content-usage", "tdmrep-json", "signal-between-agents", "header-on-redirect", "markdown", "own-group-overrides"))
	for _, point := range rule.OpenPoints() {
		Expect(found).To(ContainElement(HaveField("Rule", point.Rule)), point.Question)
	}
})
