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
	"github.com/nodionbot/conformance/spec/internal/drive/play"
	"github.com/nodionbot/conformance/spec/internal/drive/target"
	"github.com/nodionbot/conformance/spec/internal/judge/outcome"
	"github.com/nodionbot/conformance/spec/internal/rule"
	"github.com/nodionbot/conformance/spec/internal/runner"
	"github.com/nodionbot/conformance/spec/internal/show/report"
)

var thorough = flag.Bool("thorough", false, "play every case against each variant and SHOULD mutant, and explore with several seeds")

func TestTrust(t *testing.T) {
	RegisterFailHandler(Fail)
	suite, reporter := GinkgoConfiguration()
	if testing.Short() && suite.LabelFilter == "" {
		suite.LabelFilter = "!(mutants || variants || soft || explore || policies || added || causes || hosted || budget)" // make mutants, trust, causes, hosted and budget play these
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

// runnerFor serves an adapter on loopback until the spec ends, and aims a runner at it.
func runnerFor(a *adapter, p rule.Profile, jobs int) *runner.Runner {
	GinkgoHelper()
	life, end := context.WithCancel(context.Background())
	server := httptest.NewServer(a.handler(life))
	DeferCleanup(server.Close)
	DeferCleanup(end)
	client, err := target.NewAdapter(server.URL, 2*time.Minute)
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(client.Close)
	r, err := runner.New(life, client, runner.Options{Options: play.Options{Profile: p, Jobs: jobs}})
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(r.Close)
	return r
}

func termsOf(p rule.Profile, cases ...*scenario.Case) outcome.Terms {
	return outcome.Terms{Suite: scenario.Suite{Profile: p, Cases: cases, All: cases}, Strict: true}
}

// try gives the outcomes of one case.
func try(ctx context.Context, r *runner.Runner, c *scenario.Case) outcome.Case {
	GinkgoHelper()
	trial, err := r.Try(ctx, c)
	Expect(err).NotTo(HaveOccurred())
	return outcome.NewLedger(termsOf(r.Profile()), r.Target()).Enter(trial)
}

// tryAll gives a strict run of the cases.
func tryAll(ctx context.Context, r *runner.Runner, cases []*scenario.Case) outcome.Run {
	GinkgoHelper()
	ledger := outcome.NewLedger(termsOf(r.Profile(), cases...), r.Target())
	Expect(r.TryAll(ctx, cases, func(trial outcome.Trial) { ledger.Enter(trial) })).To(Succeed())
	return ledger.Close(cases, nil)
}

func isBroken(c outcome.Case) bool { return c.Outcome().State == outcome.Broken }

// failures plays all the cases, and gives those that are broken.
func failures(ctx context.Context, a *adapter, p rule.Profile, cases []*scenario.Case) []outcome.Case {
	GinkgoHelper()
	return keep(tryAll(ctx, runnerFor(a, p, min(len(cases), play.DefaultJobs)), cases).Cases, isBroken)
}

// expectPass fails with the harness's own account of each case that did not pass, or that the model objects to.
func expectPass(ctx context.Context, a *adapter, p rule.Profile, cases []*scenario.Case) {
	GinkgoHelper()
	expectPassAt(ctx, rule.Should, a, p, cases)
}

// expectPassAt lets the model object to a SHOULD if the level is MUST.
func expectPassAt(ctx context.Context, level rule.Level, a *adapter, p rule.Profile, cases []*scenario.Case) {
	GinkgoHelper()
	run := tryAll(ctx, runnerFor(a, p, min(len(cases), play.DefaultJobs)), cases)
	// A case without checks of its own may be played in full and still put none of its rules to the test.
	unjudged := keep(run.Cases, func(c outcome.Case) bool {
		o := c.Outcome()
		return c.Class != scenario.Model && o.State == outcome.NotJudged && (!c.Modelled || o.Why.Reason != outcome.Untested)
	})
	accounts := objections(run, level)
	for _, c := range unjudged {
		accounts = append(accounts, c.ID+": "+report.WhyNot(c.Outcome().Why))
	}
	if len(accounts) > 0 {
		Fail("false alarms:\n" + strings.Join(accounts, "\n"))
	}
}

// objections explains all that was found in a run's plays, whichever rule it is of.
func objections(run outcome.Run, level rule.Level) (accounts []string) {
	for _, c := range keep(run.Cases, func(c outcome.Case) bool { return c.Shown != nil && c.Class != scenario.Model }) {
		c.Findings = nil
		for _, f := range c.Shown.Findings {
			if !f.ByModel || f.Level == rule.Must || level == rule.Should {
				c.Findings = append(c.Findings, outcome.Finding{Finding: f, In: c.Shown})
			}
		}
		if c.Findings != nil {
			accounts = append(accounts, report.Failure(c, run.Terms, "conformance run --profile "+run.Suite.Profile.Name))
		}
	}
	return accounts
}
