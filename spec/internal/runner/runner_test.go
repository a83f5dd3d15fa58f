package runner_test

import (
	"context"
	"errors"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/runner"
	"github.com/nodionbot/conformance/spec/protocol"
)

var _ = Describe("a Runner", func() {
	It("skips a case that the target cannot play, without opening an instance", func() {
		t := newToy(plain)
		t.Offers = nil
		Expect(run(t, "nodionbot", "blocked: [b.test], "+expecting("delivered"))).To(And(
			HaveField("Status", runner.Skipped), HaveField("Missing", ConsistOf(scenario.NeedBlocklist))))
		Expect(t.opened).To(BeEmpty())
	})

	DescribeTable("grades a broken SHOULD", func(ctx context.Context, strict bool, want runner.Status) {
		r := start(newToy(plain), "nodionbot", runner.Options{Strict: strict, Jobs: 1})
		Expect(r.Run(ctx, parse("level: SHOULD, "+expecting("refused")))).To(HaveField("Status", want))
	}, Entry(nil, false, runner.Warned), Entry(nil, true, runner.Failed))

	It("gives a target with one instance one proxy, one CA, new hosts and a clock that only goes forward", func(ctx context.Context) {
		t := newToy(plain)
		t.MaxInstances = 1
		body := "blocked: [B.TEST.], steps: [{wait: 30d1s}, {fetch: /, expect: delivered}]"
		Expect(start(t, "nodionbot", runner.Options{}).Start(ctx, []*scenario.Case{parse(body), parse(body)}).Wait()).To(HaveEach(HaveField("Status", runner.Passed)))
		first, second := t.opened[0], t.opened[1]
		Expect(second).To(And(HaveField("Proxy", first.Proxy), HaveField("CAPEM", first.CAPEM), HaveField("TimeoutMS", 0)))
		Expect(second.Now.Sub(first.Now)).To(Equal(31 * 24 * time.Hour))
		Expect(second.BlockedDomains).To(HaveExactElements(And(MatchRegexp(`^B-\w+\.TEST\.$`), Not(Equal(first.BlockedDomains[0])))))
	})

	It("fails a case with a stall only if it fails under a patient timeout too", func() {
		t := newToy(func(i *toyInstance, url string) protocol.Result {
			if i.config.TimeoutMS < 1000 {
				return protocol.Result{Outcome: protocol.Failed, Reason: protocol.Timeout}
			}
			return i.get(url)
		})
		Expect(run(t, "nodionbot", "web: {/b: {fault: stall}}, "+expecting("delivered")).Status).To(Equal(runner.Passed))
		Expect(t.opened).To(HaveExactElements(HaveField("TimeoutMS", BeNumerically(">=", 300)), HaveField("TimeoutMS", 3000)))
	})

	It("moves the clock while an answer takes its time", func() {
		played := run(newToy(plain), "nodionbot", "web: {/a: {takes: 20s, hold: true}}, "+expecting("delivered")).Transcript.Steps[0]
		Expect(played.Ended.Sub(played.Requests[0].Time)).To(Equal(20 * time.Second))
	})

	It("judges a whole transcript, and keeps a short one", func() {
		verdict := run(newToy(func(i *toyInstance, url string) protocol.Result {
			for range 99 {
				i.get(url)
			}
			return i.get(url + "b")
		}), "nodionbot", "web: {/ab: {body: [{repeat: x, times: 9999}, $marker]}}, "+expecting("{at: /ab, outcome: delivered, never: [/ab]}"))
		Expect(verdict.Mismatches).To(HaveExactElements(HaveField("Actual", "GET http://site.test/ab")))
		played := verdict.Transcript.Steps[0]
		Expect(len(played.Requests) + played.Omitted).To(Equal(100))
		Expect(len(played.Replies[0].Text)).To(BeNumerically("<", 1000))
	})

	It("stops at the first error, closes its instances and keeps the results so far", func(ctx context.Context) {
		died := errors.New("died")
		t := newToy(plain)
		t.fails = func(url string) error { return map[bool]error{true: died}[strings.HasSuffix(url, "/die")] }
		cases := []*scenario.Case{parse("steps: [{batch: {/a: delivered, /b: delivered}}]"), parse("steps: [{fetch: /die, expect: delivered}]"), parse(expecting("delivered"))}
		verdicts, err := start(t, "nodionbot", runner.Options{Jobs: 1}).Start(ctx, cases).Wait()
		Expect(err).To(MatchError(died))
		Expect(verdicts).To(HaveExactElements(HaveField("Status", runner.Passed)))
		Expect(t.closed).To(Equal(2))
	})

	DescribeTable("refuses addresses that cannot work", func(ctx context.Context, options runner.Options, cause string) {
		Expect(runner.New(ctx, newToy(plain), options)).Error().To(MatchError(ContainSubstring(cause)))
	},
		Entry(nil, runner.Options{Listen: "127.0.0.1:http"}, "neither HOST nor HOST:PORT"),
		Entry(nil, runner.Options{Advertise: "127.0.0.1:9"}, "fixed too"),
	)
})

// pacing keeps a delay between requests, by holding a call or by refusing it.
func pacing(delay time.Duration, holds bool) behaviour {
	return func(i *toyInstance, url string) protocol.Result {
		i.ticked.L.Lock()
		defer i.ticked.L.Unlock()
		for i.now.Before(i.next) {
			if !holds {
				return protocol.Result{Outcome: protocol.Refused, Reason: protocol.TooSoon}
			}
			i.ticked.Wait()
		}
		i.next = i.now.Add(delay)
		return i.get(url)
	}
}

var _ = DescribeTable("a target that paces itself", func(profile string, behave behaviour, want runner.Status) {
	const body = "steps: [{fetch: /a, expect: delivered}, {wait: 59s}, {fetch: /b, expect: {outcome: delivered, gap: {min: 60s}}}]"
	Expect(run(newToy(behave), profile, body).Status).To(Equal(want))
},
	Entry("passes by refusing", "claudebot", pacing(time.Minute, false), runner.Passed),
	Entry("passes by holding", "claudebot", pacing(time.Minute, true), runner.Passed),
	Entry("fails a second early", "claudebot", pacing(59*time.Second, false), runner.Failed),
	Entry("fails if it never goes on", "claudebot", pacing(1000*time.Hour, false), runner.Failed),
	Entry("gets no help as NodionBot", "nodionbot", pacing(time.Minute, false), runner.Failed),
)
