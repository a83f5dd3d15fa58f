// Package spec adds the conformance cases to a Ginkgo suite, as the same specs
// that `conformance run` plays.
package spec

import (
	"io/fs"
	"slices"

	"github.com/onsi/ginkgo/v2"

	"github.com/nodionbot/conformance/spec/internal/cases/plan"
	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/judge/outcome"
	"github.com/nodionbot/conformance/spec/internal/show/report"
	"github.com/nodionbot/conformance/spec/internal/suite"
	"github.com/nodionbot/conformance/spec/policy"
)

// Config says whom to judge, and by which cases.
type Config struct {
	// Target gives the URL of an adapter that speaks protocol v1. It is called
	// once, before the first spec, so it may start the adapter and stop it with
	// Ginkgo's DeferCleanup.
	Target func() string
	// Profile is "nodionbot" if empty.
	Profile string
	// Policy, if set, replaces Profile. [policy.Load] reads one.
	Policy *policy.Policy
	// Token is the product token under a profile for any crawler, such as "rfc9309".
	Token string
	// Strict makes a broken SHOULD fail. Otherwise it adds a report entry.
	Strict bool
	// Fixtures holds more scenario files.
	Fixtures fs.FS
	// Require names capabilities, such as "clock", that the target must have. It adds to the default,
	// which is that the rules of the specs that ran are judged. "none" drops that default.
	Require []string
}

// Describe declares a container with one spec for each case of the profile. Call
// it where you would call Ginkgo's Describe; decorators go to the container.
//
// A spec is labelled with its profile, its level (MUST or SHOULD), its class
// (written, varied, generated or model) and, unless generated, its rules and their
// families, so `--label-filter 'cache && MUST'` works. The
// model's specs come last, and judge the specs that ran. A spec is skipped when
// the target lacks a capability that it needs. Where `conformance run` would give
// no verdict, as when that leaves a MUST rule unjudged, the suite is aborted. The
// specs run in order and in one process, which any max_instances allows, so
// Describe cannot stand inside an Ordered container.
func Describe(config Config, decorators ...any) bool {
	query := scenario.Query{Profile: config.Profile, Policy: config.Policy, Token: config.Token}
	if config.Fixtures != nil {
		query.Folders = []scenario.Folder{{FS: config.Fixtures}}
	}
	body := func() {
		cases, err := plan.Select(query, plan.Options{})
		if err != nil {
			ginkgo.It("loads its cases", func() { ginkgo.Fail(err.Error()) })
			return
		}
		s := &session{config: config, terms: outcome.Terms{Suite: cases, Strict: config.Strict}}
		ginkgo.BeforeAll(func(ctx ginkgo.SpecContext) {
			for _, warning := range cases.Warnings {
				ginkgo.AddReportEntry("warning", report.Plain(warning))
			}
			if err := s.open(ctx); err != nil {
				ginkgo.AbortSuite("no verdict: " + report.PlainLines(s.secrets.Mask(err.Error())))
			}
		})
		ginkgo.AfterAll(s.conclude)
		suite.Specs{Suite: cases, Strict: config.Strict, Outcomes: s.outcomes, Explain: s.explain}.Declare()
	}
	return ginkgo.Describe("conformance", slices.Concat(decorators, []any{ginkgo.Offset(1), ginkgo.Ordered, ginkgo.ContinueOnFailure, body})...)
}
