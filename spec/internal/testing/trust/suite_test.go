package trust

import (
	"cmp"
	"context"
	"flag"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/drive/target"
	"github.com/nodionbot/conformance/spec/internal/rule"
	"github.com/nodionbot/conformance/spec/internal/runner"
	"github.com/nodionbot/conformance/spec/internal/show/report"
)

var thorough = flag.Bool("thorough", false, "play every case against each variant and SHOULD mutant, and explore with several seeds")

func TestTrust(t *testing.T) {
	RegisterFailHandler(Fail)
	suite, reporter := GinkgoConfiguration()
	if testing.Short() && suite.LabelFilter == "" {
		suite.LabelFilter = "!(mutants || variants || soft || explore || policies || added)" // make mutants and make trust play these
	}
	RunSpecs(t, "Trust", suite, reporter)
}

func profile(name string) rule.Profile {
	p, _ := rule.FindProfile(name)
	return p
}

// everyProfile adds the sample policies to the built-in profiles.
func everyProfile() []rule.Profile { return slices.Concat(rule.Profiles(), rule.Samples()) }

func label(p rule.Profile) string { return cmp.Or(p.Policy.File(), p.Name) }

var suites sync.Map

// casesOf gives a profile's built-in cases, read once.
func casesOf(p rule.Profile) []*scenario.Case {
	GinkgoHelper()
	key := label(p) + " " + p.Token
	if _, read := suites.Load(key); !read {
		suite, err := scenario.Query{Policy: &p.Policy}.Select()
		Expect(err).NotTo(HaveOccurred())
		suites.Store(key, suite.Cases)
	}
	cases, _ := suites.Load(key)
	return cases.([]*scenario.Case)
}

func casesAbout(p rule.Profile, rulesOrFamilies ...string) []*scenario.Case {
	GinkgoHelper()
	return keep(casesOf(p), func(c *scenario.Case) bool { return slices.ContainsFunc(rulesOrFamilies, c.Tests) })
}

// strictRunner serves an adapter on loopback until the spec ends, and aims a strict runner at it.
func strictRunner(a *adapter, p rule.Profile, jobs int) *runner.Runner {
	GinkgoHelper()
	life, end := context.WithCancel(context.Background())
	server := httptest.NewServer(a.handler(life))
	DeferCleanup(server.Close)
	DeferCleanup(end)
	client, err := target.NewAdapter(server.URL, 2*time.Minute)
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(client.Close)
	r, err := runner.New(life, client, runner.Options{Profile: p, Strict: true, Jobs: jobs})
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(r.Close)
	return r
}

// failures plays all the cases, and gives the results of those that did not pass.
func failures(ctx context.Context, a *adapter, p rule.Profile, cases []*scenario.Case) []runner.Verdict {
	GinkgoHelper()
	verdicts, err := strictRunner(a, p, min(len(cases), runner.DefaultJobs)).Start(ctx, cases).Wait()
	Expect(err).NotTo(HaveOccurred())
	return keep(verdicts, func(r runner.Verdict) bool { return r.Status != runner.Passed })
}

// expectPass fails with the harness's own account of each case that did not pass, or that the model objects to.
func expectPass(ctx context.Context, a *adapter, p rule.Profile, cases []*scenario.Case) {
	GinkgoHelper()
	expectPassAt(ctx, rule.Should, a, p, cases)
}

// expectPassAt lets the model object to a SHOULD if the level is MUST.
func expectPassAt(ctx context.Context, level rule.Level, a *adapter, p rule.Profile, cases []*scenario.Case) {
	GinkgoHelper()
	verdicts, err := strictRunner(a, p, min(len(cases), runner.DefaultJobs)).Start(ctx, cases).Wait()
	Expect(err).NotTo(HaveOccurred())
	var accounts []string
	for _, verdict := range verdicts {
		if verdict.Mismatches == nil {
			verdict.Mismatches = keep(verdict.Breaches, func(m runner.Mismatch) bool { return !m.Soft || level == rule.Should })
		}
		if verdict.Status != runner.Passed || len(verdict.Mismatches) > 0 {
			accounts = append(accounts, report.Failure(verdict, p, "conformance run --profile "+p.Name)+verdict.SkipReason)
		}
	}
	if len(accounts) > 0 {
		Fail("false alarms:\n" + strings.Join(accounts, "\n"))
	}
}
