// Package spec adds the conformance cases to a Ginkgo suite, as the same specs
// that `conformance run` plays.
package spec

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/onsi/ginkgo/v2"

	"github.com/nodionbot/conformance/spec/internal/cases/plan"
	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/drive/target"
	"github.com/nodionbot/conformance/spec/internal/rule"
	"github.com/nodionbot/conformance/spec/internal/runner"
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
	// Require names capabilities, such as "clock", without which the suite fails instead of skipping.
	Require []string
}

// Describe declares a container with one spec for each case of the profile. Call
// it where you would call Ginkgo's Describe; decorators go to the container.
//
// A spec is labelled with its profile, its level (MUST or SHOULD), its class
// (written, varied, generated or model) and, unless generated, its rules and their
// families, so `--label-filter 'cache && MUST'` works. The
// model's specs come last, and judge the specs that ran. A spec is skipped when
// the target lacks a capability that it needs; if all are, the suite fails. The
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
		s := &session{}
		ginkgo.BeforeAll(func(ctx ginkgo.SpecContext) {
			for _, warning := range cases.Warnings {
				ginkgo.AddReportEntry("warning", report.Plain(warning))
			}
			if err := s.open(ctx, config, cases.Profile); err != nil {
				ginkgo.Fail("no verdict: " + report.Plain(err.Error()))
			}
		})
		ginkgo.AfterAll(s.demandVerdict)
		suite.Specs{Suite: cases, Strict: config.Strict, Verdict: s.verdict, Command: func() string { return command(s.url, cases, config) }}.Declare()
	}
	return ginkgo.Describe("conformance", slices.Concat(decorators, []any{ginkgo.Offset(1), ginkgo.Ordered, ginkgo.ContinueOnFailure, body})...)
}

// A session is what the specs of one container share.
type session struct {
	url    string
	runner *runner.Runner
	ledger *runner.Ledger
	// broken spares the later specs the wait for a target that hangs.
	broken          error
	played, skipped bool
}

func (s *session) open(ctx context.Context, config Config, profile rule.Profile) error {
	if config.Target == nil {
		return errors.New("spec.Config has no Target")
	}
	s.url = config.Target()
	adapter, err := target.NewAdapter(s.url, 0)
	if err != nil {
		return err
	}
	ginkgo.DeferCleanup(adapter.Close)
	if s.runner, err = runner.New(ctx, adapter, runner.Options{Profile: profile, Strict: config.Strict, Jobs: 1}); err != nil {
		return err
	}
	ginkgo.DeferCleanup(s.runner.Close)
	s.ledger = s.runner.NewLedger()
	for _, name := range config.Require {
		if !s.runner.Target().Has(scenario.Need(name)) {
			return fmt.Errorf("the target lacks %s, which Config.Require demands", name)
		}
	}
	return nil
}

func (s *session) verdict(ctx context.Context, c *scenario.Case) (verdict runner.Verdict, err error) {
	switch {
	case s.broken != nil:
	case c.Class == scenario.Model:
		verdict = s.ledger.Judge(c)
	default:
		if verdict, s.broken = s.runner.Run(ctx, c); s.broken == nil {
			verdict = s.ledger.Enter(verdict)
		}
	}
	if verdict.Status == runner.Skipped {
		s.skipped = true
	} else {
		s.played = true
	}
	return verdict, s.broken
}

// demandVerdict aborts, since a failure after a skipped spec would leave it skipped.
func (s *session) demandVerdict() {
	if s.skipped && !s.played {
		ginkgo.AbortSuite("no verdict: every chosen conformance case was skipped")
	}
}

func command(url string, cases scenario.Suite, config Config) string {
	command := "conformance run --target " + url + " --profile " + cases.Profile.Name
	if config.Policy != nil {
		command = "conformance run --target " + url + " --policy " + cmp.Or(config.Policy.File(), "FILE")
	}
	if config.Token != "" {
		command += " --token " + config.Token
	}
	if config.Strict {
		command += " --strict"
	}
	if config.Fixtures != nil {
		command += " --fixtures DIR"
	}
	return command
}
