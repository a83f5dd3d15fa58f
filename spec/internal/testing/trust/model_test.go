package trust

import (
	"context"
	"math/rand/v2"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/spec/internal/cases/plan"
	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/judge/outcome"
	"github.com/nodionbot/conformance/spec/internal/rule"
	"github.com/nodionbot/conformance/spec/protocol"
)

// wholeRun gives the cases of a run, or those of some rules, with the ones that the harness adds.
func wholeRun(p rule.Profile, rulesOrFamilies ...string) []*scenario.Case {
	GinkgoHelper()
	suite, err := plan.Select(scenario.Query{Policy: &p.Policy, Rules: rulesOrFamilies}, plan.Options{Thorough: *thorough})
	Expect(err).NotTo(HaveOccurred())
	return suite.Cases
}

func added(cases []*scenario.Case) []*scenario.Case {
	return keep(cases, func(c *scenario.Case) bool { return c.Class != scenario.Written })
}

var _ = Describe("The added cases pass a correct fetcher", func() {
	nodionbot := profile("nodionbot")
	for _, p := range append(rule.Samples(), profile("ai-training")) {
		It("under "+label(p), Label("added"), func(ctx SpecContext) { expectPass(ctx, changed(), p, added(wholeRun(p))) })
	}

	for _, p := range []rule.Profile{nodionbot, profile("rfc9309"), profile("applebot")} {
		It("under "+p.Name+" with all variants at once", Label("added"), func(ctx SpecContext) {
			expectPass(ctx, changed(allVariants), p, added(wholeRun(p)))
		})
	}

	It("with one cache, proxy and clock for all instances", Label("added"), func(ctx SpecContext) {
		expectPass(ctx, &adapter{global: true}, nodionbot, added(wholeRun(nodionbot, "outage.recovers")))
	})

	for _, v := range keep(variants, func(v *variant) bool { return v.apart && v.profile == "" && !strings.HasPrefix(v.scope[0], "apple") }) {
		It("when it "+v.name, Label("added"), func(ctx SpecContext) {
			cases := keep(added(wholeRun(nodionbot)), func(c *scenario.Case) bool {
				return *thorough || c.Class == scenario.Generated && c.Position.Line%4 == 2 && slices.ContainsFunc(append(v.scope, "demand.redirects"), c.Tests)
			})
			expectPass(ctx, changed(v.change), nodionbot, cases)
		})
	}
})

// Each of these passes every written case.
var _ = DescribeTable("The added cases catch a fetcher that", Label("added"), func(ctx SpecContext, family, caseID string, bug change) {
	p := profile("nodionbot")
	broken := failures(ctx, changed(bug), p, wholeRun(p, family, before(strings.TrimPrefix(caseID, "model-"), "-")))
	Expect(broken).To(ContainElement(HaveField("ID", caseID)))
},
	Entry("withholds a reserved page, and then requests it as Chrome", "tdm", "model-identity-user-agent", func(f *fetcher) {
		f.afterPage(func(a *answer) *answer {
			if f.reserved(a) {
				f.try(a.with("User-Agent", "Mozilla/5.0 Chrome/140.0"))
			}
			return nil
		})
	}),
	Entry("fetches pages once robots.txt has failed eleven times in a row", "outage", "model-outage-closed", func(f *fetcher) {
		var inARow atomic.Int64
		then(&f.read, func(_ *url.URL, file *robotsFile) *robotsFile {
			if file != nil {
				inARow.Store(0)
			} else if inARow.Add(1) > 10 {
				return noRestrictions(&answer{status: 404})
			}
			return file
		})
	}),
	Entry("loads only the first 100 blocked domains", "block", "model-block-domain", func(f *fetcher) {
		start := f.onStart
		f.onStart = func() { f.blocklist = f.blocklist[:min(len(f.blocklist), 100)]; start() }
	}),
	Entry("follows a redirect from a client's /robots.txt to a forbidden page", "robots", "model-robots-each-hop", func(f *fetcher) {
		then(&f.exempt, func(h hop, exempt bool) bool { return exempt || h.first().url.RequestURI() == "/robots.txt" })
	}),
)

var _ = Describe("A fetcher that holds its calls for Crawl-delay, behind a random delay", Label("added"), func() {
	p := profile("claudebot")
	play := func(ctx context.Context, short time.Duration, latency func() time.Duration) outcome.Outcome {
		unsteady := changed(func(f *fetcher) {
			f.holds = always
			then(&f.gap, func(_ hop, gap time.Duration) time.Duration { return gap - short })
			fetch := f.fetch
			f.fetch = func(rawURL string, maxChars int) protocol.Result {
				time.Sleep(latency())
				return fetch(rawURL, maxChars)
			}
		})
		cases := keep(casesOf(p), func(c *scenario.Case) bool { return c.ID == "crawl-delay-holds-to-its-last-second" })
		return try(ctx, runnerFor(unsteady, p, 1), cases[0]).Outcome()
	}
	uneven := func() func() time.Duration {
		random := rand.New(rand.NewPCG(1, 2))
		return func() time.Duration { return time.Duration(random.Int64N(int64(400 * time.Millisecond))) }
	}

	// On a busy machine the harness may give no verdict, but never the wrong one.
	It("never passes if it waits 2 s too little", func(ctx SpecContext) {
		Expect(play(ctx, 2*time.Second, uneven()).State).NotTo(Equal(outcome.Held))
	})

	It("never fails if it waits long enough", func(ctx SpecContext) {
		Expect(play(ctx, 0, uneven()).State).NotTo(Equal(outcome.Broken))
	})

	It("gets no verdict if it never waits, and its calls are too slow to tell", func(ctx SpecContext) {
		Expect(play(ctx, time.Hour, func() time.Duration { return 1200 * time.Millisecond })).To(Or(
			HaveField("State", outcome.Broken), HaveField("Why.Reason", outcome.InDoubt)))
	})
})
