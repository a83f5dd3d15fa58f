package trust

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	reference "github.com/nodionbot/conformance/reference/adapter"
	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/drive/play"
	"github.com/nodionbot/conformance/spec/internal/drive/target"
	"github.com/nodionbot/conformance/spec/internal/rule"
	"github.com/nodionbot/conformance/spec/internal/runner"
	"github.com/nodionbot/conformance/spec/policy"
	"github.com/nodionbot/conformance/spec/protocol"
)

// drawPolicy gives a valid policy. With roomy, every window is set, and is so much
// longer than the one before that a change to any of them can be seen.
func drawPolicy(random *rand.Rand, roomy bool) policy.Policy {
	between := func(least, most time.Duration) policy.Duration {
		if !roomy && random.IntN(5) == 0 {
			return 0
		}
		d := float64(least) * math.Pow(float64(most)/float64(least), random.Float64())
		return policy.Duration(time.Duration(d).Round(time.Second))
	}
	coin := func() bool { return random.IntN(2) == 0 }
	for {
		p, _ := policy.BuiltIn([]string{policy.Default, policy.Standard}[random.IntN(2)])
		p.Token = []string{"AcmeBot", "MJ12bot", "wget2", "Corpus-Crawler"}[random.IntN(4)]
		p.UserAgent, p.Contact = fmt.Sprintf("%s/%d.0", p.Token, random.IntN(9)), "bots@acme.example"
		p.Use = []policy.Use{policy.AIInput, policy.AITrain, policy.Search}[random.IntN(3)]
		p.BackOff, p.Revalidate = coin(), coin()
		p.OptOuts = keep(profile("ai-training").Policy.OptOuts, func(policy.OptOut) bool { return coin() })
		if coin() {
			p.CrawlDelay = &policy.CrawlDelay{Max: between(5*time.Second, 10*time.Minute)}
		}
		p.Robots = policy.Robots{
			Cache: between(2*time.Second, 3*day), Retry: between(time.Second, day), RetryStale: between(time.Second, day),
			Stale: between(time.Minute, 60*day), OpenAfter: between(time.Minute, 90*day),
		}
		if roomy {
			p.Robots = policy.Robots{
				Cache: between(time.Hour, day), Retry: between(10*time.Second, time.Hour), RetryStale: between(10*time.Second, time.Hour),
				Stale: between(4*day, 20*day), OpenAfter: between(30*day, 90*day),
			}
		}
		if p.Check() == nil {
			return asFile(p)
		}
	}
}

// asFile writes a policy out and reads it again, which makes its zero windows null.
func asFile(p policy.Policy) policy.Policy {
	text, err := json.Marshal(p)
	if err == nil {
		p, err = policy.Parse("drawn.yaml", text)
	}
	if err != nil {
		panic(err)
	}
	return p
}

// A difference changes one thing in a policy. It reports false where the change could not be
// seen: a policy that only drops a promise is still kept by a bot that makes it.
type difference struct {
	name string
	// rules names the rules or families of the cases that should show it.
	rules string
	apply func(p *policy.Policy) bool
}

func differences() []difference {
	const seconds = policy.Duration(2 * time.Second)
	all := []difference{
		{"the token", "group.named", func(p *policy.Policy) bool { p.Token, p.UserAgent = "OtherBot", ""; return true }},
		{"the user agent", "identity.user-agent", func(p *policy.Policy) bool { p.UserAgent += " (beta)"; return true }},
		{"the use", "signal.ai-input usage.header", func(p *policy.Policy) bool {
			p.Use = map[policy.Use]policy.Use{policy.AIInput: policy.Search, policy.Search: policy.AITrain, policy.AITrain: policy.Search}[p.Use]
			return p.Honours(policy.ContentSignal) || p.Honours(policy.ContentUsage)
		}},
		{"a longer stale", "outage.stale-30d", func(p *policy.Policy) bool { p.Robots.Stale += seconds; return true }},
		// That time may run from the last success or from the first failure, which are a cache apart.
		{"a shorter stale", "outage.stale-30d", func(p *policy.Policy) bool { p.Robots.Stale -= p.Robots.Cache + 2*seconds; return true }},
		{"no stale", "outage.no-stale", func(p *policy.Policy) bool { p.Robots.Stale, p.Robots.RetryStale = 0, 0; return true }},
		{"no open_after", "outage.closed", func(p *policy.Policy) bool { p.Robots.OpenAfter = 0; return true }},
		{"crawl_delay", "pace.crawl-delay pace.no-crawl-delay", func(p *policy.Policy) bool {
			if p.CrawlDelay == nil {
				p.CrawlDelay = &policy.CrawlDelay{}
				return true
			}
			p.CrawlDelay = nil
			return !p.Paces // a capped delay looks like a pace of its own
		}},
		{"back_off", "pace.back-off demand.delivers relay.status", func(p *policy.Policy) bool { p.BackOff = !p.BackOff; return p.BackOff || !p.Paces }},
		{"revalidate", "pace.revalidate", func(p *policy.Policy) bool { p.Revalidate = !p.Revalidate; return p.Revalidate }},
	}
	for _, by := range []policy.Duration{seconds, -seconds} {
		more := fmt.Sprintf(" %+.0fs", time.Duration(by).Seconds())
		all = append(all,
			difference{"cache" + more, "cache.once-a-day cache.expires", func(p *policy.Policy) bool { p.Robots.Cache += by; return true }},
			difference{"retry" + more, "outage.retry-5m outage.recovers", func(p *policy.Policy) bool { p.Robots.Retry += by; return true }},
			difference{"retry_stale" + more, "outage.retry-10m outage.recovers", func(p *policy.Policy) bool { p.Robots.RetryStale += by; return true }},
			difference{"open_after" + more, "outage.opens", func(p *policy.Policy) bool { p.Robots.OpenAfter += by; return true }},
			difference{"the cap" + more, "pace.crawl-delay pace.crawl-delay-cap", func(p *policy.Policy) bool {
				if p.CrawlDelay != nil {
					p.CrawlDelay = &policy.CrawlDelay{Max: p.CrawlDelay.Max + by}
				}
				return p.CrawlDelay != nil
			}},
		)
	}
	for _, o := range profile("ai-training").Policy.OptOuts {
		all = append(all, difference{string(o), "signal.ai-input tdm.header tdmrep.file usage.header noai.header training.group", func(p *policy.Policy) bool {
			honoured := p.Honours(o)
			p.OptOuts = append(slices.Clone(p.OptOuts), o)
			return !honoured && p.Honours(o) && p.Check() == nil
		}})
	}
	return all
}

// referenceRunning aims a runner, which goes by one policy, at the reference as it runs another.
func referenceRunning(ctx context.Context, running, judged policy.Policy) (*runner.Runner, scenario.Suite) {
	GinkgoHelper()
	adapter := reference.New(reference.Config{})
	DeferCleanup(adapter.Close)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var config protocol.InstanceConfig
		if r.URL.Path == "/v1/instances" && json.NewDecoder(r.Body).Decode(&config) == nil {
			config.Policy, config.Token = &running, running.Token
			body, _ := json.Marshal(config)
			r.Body, r.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
		}
		adapter.ServeHTTP(w, r)
	}))
	DeferCleanup(server.Close)
	client, err := target.NewAdapter(server.URL, 2*time.Minute)
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(client.Close)
	suite, err := scenario.Query{Policy: &judged}.Select()
	Expect(err).NotTo(HaveOccurred())
	r, err := runner.New(ctx, client, runner.Options{Options: play.Options{Profile: suite.Profile, Jobs: 8}})
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(r.Close)
	return r, suite
}

func about(cases []*scenario.Case, rules string) []*scenario.Case {
	return keep(cases, func(c *scenario.Case) bool { return slices.ContainsFunc(strings.Fields(rules), c.Tests) })
}

func expectReferenceToKeep(ctx context.Context, p policy.Policy) {
	GinkgoHelper()
	r, suite := referenceRunning(ctx, p, p)
	cases := suite.Cases
	if !*thorough { // no key of a policy but the token bears on the other families
		cases = about(cases, "demand identity.user-agent group.named cache outage pace signal.ai-input signal.others tdm.header tdmrep usage noai training")
	}
	accounts := objections(tryAll(ctx, r, cases), rule.Should)
	if text, _ := json.Marshal(p); accounts != nil {
		Fail(fmt.Sprintf("under %s:\n%s", text, strings.Join(accounts, "\n")))
	}
}

var _ = Describe("The reference, running a policy drawn at random,", Label("policies"), func() {
	seeds := uint64(2)
	if *thorough {
		seeds = 20
	}
	for seed := range seeds {
		It(fmt.Sprint("passes under it, whatever its numbers: seed ", seed), func(ctx SpecContext) {
			expectReferenceToKeep(ctx, drawPolicy(rand.New(rand.NewPCG(seed, 1)), false))
		})

		It(fmt.Sprint("passes under it, and fails under any that differs in one thing: seed ", seed), func(ctx SpecContext) {
			running := drawPolicy(rand.New(rand.NewPCG(seed, 2)), true)
			expectReferenceToKeep(ctx, running)
			for _, d := range differences() {
				if judged := running; d.apply(&judged) {
					r, suite := referenceRunning(ctx, running, asFile(judged))
					Expect(slices.ContainsFunc(about(suite.Cases, d.rules), func(c *scenario.Case) bool {
						return isBroken(try(ctx, r, c))
					})).To(BeTrue(), "no case shows %s, where the reference runs %+v", d.name, running)
				}
			}
		})
	}
})
