// Package spec adds the conformance cases to a Ginkgo suite, as the same specs
// that `conformance run` plays.
package spec

import (
	"context"
	"io/fs"
	"slices"

	"github.com/onsi/ginkgo/v2"

	"github.com/nodionbot/conformance/spec/internal/report"
	"github.com/nodionbot/conformance/spec/internal/runner"
	"github.com/nodionbot/conformance/spec/internal/scenario"
	"github.com/nodionbot/conformance/spec/internal/suite"
	"github.com/nodionbot/conformance/spec/internal/target"
)

// Config says whom to judge, and by which cases.
type Config struct {
	// Target gives the URL of an adapter that speaks protocol v1. It is called
	// once, before the first spec, so it may start the adapter and stop it with
	// Ginkgo's DeferCleanup.
	Target func() string
	// Profile is "nodionbot" if empty.
	Profile string
	// Token is the product token under profile "rfc9309".
	Token string
	// Strict makes a broken SHOULD fail. Otherwise it adds a report entry.
	Strict bool
	// Fixtures holds more scenario files.
	Fixtures fs.FS
}

// Describe declares a container with one spec for each case of the profile. Call
// it where you would call Ginkgo's Describe; decorators go to the container.
//
// A spec is labelled with its profile, its level (MUST or SHOULD), its rules and
// their families, so `--label-filter 'cache && MUST'` works. It is skipped when
// the target lacks a capability that it needs. The specs run in order and in one
// process, which any max_instances allows.
func Describe(config Config, decorators ...any) bool {
	query := scenario.Query{Profile: config.Profile, Token: config.Token}
	if config.Fixtures != nil {
		query.Folders = []scenario.Folder{{FS: config.Fixtures}}
	}
	body := func() {
		cases, err := query.Select()
		if err != nil {
			ginkgo.It("loads its cases", func() { ginkgo.Fail(err.Error()) })
			return
		}
		var r *runner.Runner
		var url string
		ginkgo.BeforeAll(func(ctx ginkgo.SpecContext) {
			if config.Target == nil {
				ginkgo.Fail("no verdict: Config.Target is nil")
			}
			url = config.Target()
			r = connect(ctx, url, runner.Options{Profile: cases.Profile, Strict: config.Strict, Jobs: 1})
		})
		suite.Specs{
			Suite:   cases,
			Result:  func(ctx context.Context, c *scenario.Case) (runner.Result, error) { return r.Run(ctx, c) },
			Command: func() string { return command(url, cases, config) },
		}.Declare()
	}
	return ginkgo.Describe("conformance", slices.Concat(decorators, []any{ginkgo.Offset(1), ginkgo.Ordered, ginkgo.ContinueOnFailure, body})...)
}

func connect(ctx context.Context, url string, options runner.Options) *runner.Runner {
	adapter, err := target.NewAdapter(url, 0)
	if err != nil {
		ginkgo.Fail("no verdict: " + err.Error())
	}
	ginkgo.DeferCleanup(adapter.Close)
	r, err := runner.New(ctx, adapter, options)
	if err != nil {
		ginkgo.Fail("no verdict: " + report.Plain(err.Error()))
	}
	ginkgo.DeferCleanup(r.Close)
	return r
}

func command(url string, cases scenario.Suite, config Config) string {
	command := "conformance run --target " + url + " --profile " + cases.Profile.Name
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
