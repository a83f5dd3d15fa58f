package runner_test

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/drive/play"
	"github.com/nodionbot/conformance/spec/internal/judge/outcome"
	"github.com/nodionbot/conformance/spec/internal/runner"
	"github.com/nodionbot/conformance/spec/protocol"
)

var _ = Describe("a Runner", func() {
	It("skips a case that the target cannot play, without opening an instance", func() {
		t := newToy(plain)
		t.Offers = nil
		Expect(run(t, "nodionbot", "blocked: [b.test], "+expecting("delivered"))).To(And(
			hasStatus(outcome.Skipped), HaveField("Why.Missing", ConsistOf(scenario.NeedBlocklist))))
		Expect(t.opened).To(BeEmpty())
	})

	It("gives a target with one instance one proxy, one CA, new hosts and a clock that only goes forward", func(ctx context.Context) {
		t := newToy(plain)
		t.MaxInstances = 1
		body := "blocked: [B.TEST.], steps: [{wait: 30d1s}, {fetch: /, expect: delivered}]"
		Expect(tryAll(ctx, start(t, "nodionbot", runner.Options{}), []*scenario.Case{parse(body), parse(body)})).To(HaveEach(hasStatus(outcome.Passed)))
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
		Expect(run(t, "nodionbot", "web: {/b: {fault: stall}}, "+expecting("delivered"))).To(hasStatus(outcome.Passed))
		Expect(t.opened).To(HaveExactElements(HaveField("TimeoutMS", BeNumerically(">=", 300)), HaveField("TimeoutMS", 3000)))
	})

	It("plays a case with a stall alone, if a request may have timed out under the load of the others", func(ctx context.Context) {
		var t *toy
		t = newToy(func(i *toyInstance, url string) protocol.Result {
			if strings.HasSuffix(url, "/heavy") {
				time.Sleep(4 * time.Second)
			} else if t.instances() > 1 && i.config.TimeoutMS > 0 {
				time.Sleep(time.Duration(i.config.TimeoutMS) * time.Millisecond)
				return protocol.Result{Outcome: protocol.Failed, Reason: protocol.Timeout}
			}
			return i.get(url)
		})
		stalling := parse("web: {/b: {fault: stall}}, steps: [{wait: 1s, expect: {never: [/b]}}, {fetch: /a, expect: delivered}]")
		cases := []*scenario.Case{parse("steps: [{fetch: /heavy, expect: delivered}]"), stalling}
		Expect(tryAll(ctx, start(t, "nodionbot", runner.Options{Options: play.Options{Jobs: 2}}), cases)).To(HaveEach(hasStatus(outcome.Passed)))
		Expect(t.opened).To(HaveLen(4))
	})

	It("blames a wrong reply in a case with a stall, by the model alone, if no request can have timed out", func(ctx context.Context) {
		t := newToy(func(i *toyInstance, url string) protocol.Result {
			i.transport.ResponseHeaderTimeout = time.Duration(i.config.TimeoutMS) * time.Millisecond
			i.get(scenario.Origin(url) + "/robots.txt")
			if result := i.get(url); !strings.HasSuffix(url, "/a") {
				return result
			}
			return protocol.Result{Outcome: protocol.Failed}
		})
		stalling := parse("judge: model, web: {/b: {fault: stall}}, steps: [{fetch: {/a: any, /b: any}}]")
		Expect(tryAll(ctx, start(t, "nodionbot", runner.Options{}), []*scenario.Case{stalling})).To(ConsistOf(
			HaveField("Findings", ContainElement(HaveField("Expected", "http://site.test/a is delivered with status 200")))))
		Expect(t.opened).To(HaveLen(2))
	})

	It("keeps a forbidden request of a play that it repeats for its timing", func() {
		var t *toy
		t = newToy(func(i *toyInstance, url string) protocol.Result {
			if strings.HasSuffix(url, "/private") && len(t.opened) > 1 {
				return protocol.Result{Outcome: protocol.Refused}
			}
			return i.get(url)
		})
		judged := run(t, "nodionbot", "steps: [{fetch: {/a: delivered, /private: refused}}], throughout: {gap: {max: 1m}}")
		Expect(t.opened).To(HaveLen(2))
		Expect(judged).To(And(hasStatus(outcome.Failed), HaveField("Findings", ConsistOf(HaveField("Actual", "it was requested")))))
		Expect(judged.Shown.History.Requests()).To(ContainElement(HaveField("URL", "http://site.test/private")))
	})

	It("keeps a tunnel to a forbidden host from such a play too", func() {
		var t *toy
		t = newToy(func(i *toyInstance, url string) protocol.Result {
			if len(t.opened) == 1 {
				i.get("https://mirror.example/")
				return protocol.Result{Outcome: protocol.Failed}
			}
			return i.get(url)
		})
		Expect(run(t, "nodionbot", expecting("delivered")+", throughout: {never: [mirror.example], gap: {max: 1m}}").Findings).
			To(ConsistOf(HaveField("Actual", "CONNECT mirror.example:443")))
	})

	It("keeps no credential of the target's, and shows a cookie that the fake web set", func() {
		const token = "sk-live-4f9a8b7c6d"
		t := newToy(func(i *toyInstance, url string) protocol.Result {
			i.get(url)
			result := i.get(url+"?api_key=query"+token, "Authorization", "Bearer "+token, "X-Tenant", "acme", "Cookie", "pass=ours; login=cookie"+token)
			result.Text = strings.Repeat(".", 190) + token
			return result
		})
		judged := run(t, "nodionbot", "web: {/a: {headers: {Set-Cookie: pass=ours}, body: $marker}}, "+
			expecting("{outcome: delivered, only: [/a], headers: {X-Tenant: {absent: true}, Cookie: {absent: true}}}"))
		Expect(json.Marshal([]any{judged.Shown.Attempt})).To(And(
			Not(ContainSubstring("sk-live")), Not(ContainSubstring("acme")), ContainSubstring("pass=ours; [hidden]")))
	})

	It("moves the clock while an answer takes its time", func() {
		played := run(newToy(plain), "nodionbot", "web: {/a: {takes: 20s, hold: true}}, "+expecting("delivered")).Shown.History.Steps[1]
		Expect(played.Ended.Sub(played.Requests[0].Time)).To(Equal(20 * time.Second))
	})

	It("judges a whole history, and keeps a short one", func() {
		judged := run(newToy(func(i *toyInstance, url string) protocol.Result {
			for range 99 {
				i.get(url)
			}
			return i.get(url + "b")
		}), "nodionbot", "web: {/ab: {body: [{repeat: x, times: 9999}, $marker]}}, "+expecting("{at: /ab, outcome: delivered, never: [/ab]}"))
		Expect(judged.Findings).To(HaveExactElements(HaveField("Actual", "GET http://site.test/ab")))
		played := judged.Shown.History.Steps[1]
		Expect(len(played.Requests) + played.Omitted).To(Equal(100))
		Expect(len(played.Calls[0].Reply.Text)).To(BeNumerically("<", 1000))
	})

	It("stops at the first error, closes its instances and keeps the results so far", func(ctx context.Context) {
		died := errors.New("died")
		t := newToy(plain)
		t.fails = func(url string) error { return map[bool]error{true: died}[strings.HasSuffix(url, "/die")] }
		cases := []*scenario.Case{parse("steps: [{batch: {/a: delivered, /b: delivered}}]"), parse("steps: [{fetch: /die, expect: delivered}]"), parse(expecting("delivered"))}
		all, err := tryAll(ctx, start(t, "nodionbot", runner.Options{Options: play.Options{Jobs: 1}}), cases)
		Expect(err).To(MatchError(died))
		Expect(all).To(HaveExactElements(hasStatus(outcome.Passed)))
		Expect(t.closed).To(Equal(2))
	})

	DescribeTable("refuses addresses that cannot work", func(ctx context.Context, options runner.Options, cause string) {
		Expect(runner.New(ctx, newToy(plain), options)).Error().To(MatchError(ContainSubstring(cause)))
	},
		Entry(nil, runner.Options{Options: play.Options{Listen: "127.0.0.1:http"}}, "neither HOST nor HOST:PORT"),
		Entry(nil, runner.Options{Options: play.Options{Advertise: "127.0.0.1:9"}}, "fixed too"),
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

var _ = DescribeTable("a target that paces itself", func(profile string, behave behaviour, want outcome.Status) {
	const body = "steps: [{fetch: /a, expect: delivered}, {wait: 59s}, {fetch: /b, expect: {outcome: delivered, gap: {min: 60s}}}]"
	Expect(run(newToy(behave), profile, body)).To(hasStatus(want))
},
	Entry("passes by refusing", "claudebot", pacing(time.Minute, false), outcome.Passed),
	Entry("passes by holding", "claudebot", pacing(time.Minute, true), outcome.Passed),
	Entry("fails a second early", "claudebot", pacing(59*time.Second, false), outcome.Failed),
	Entry("fails if it never goes on", "claudebot", pacing(1000*time.Hour, false), outcome.Failed),
	Entry("gets no help as NodionBot", "nodionbot", pacing(time.Minute, false), outcome.Failed),
)

var _ = DescribeTable("a target that refuses a call and gives no reason", func(web string, hasClock bool, want outcome.Status) {
	pace := pacing(time.Minute, false)
	t := newToy(func(i *toyInstance, url string) protocol.Result {
		i.get(scenario.Origin(url) + "/robots.txt")
		result := pace(i, url)
		result.Reason = ""
		return result
	})
	if !hasClock {
		t.Offers = []scenario.Need{scenario.NeedMemory, scenario.NeedResults}
	}
	Expect(run(t, "claudebot", web+", steps: [{fetch: {/a: any, /b: delivered}}]")).To(hasStatus(want))
},
	Entry("is called again later under a Crawl-delay", `robots: "User-agent: *\nCrawl-delay: 60"`, true, outcome.Passed),
	Entry("is called again later after an error", "web: {/a: 503}", true, outcome.Passed),
	Entry("is not judged there without a clock", "web: {/a: 503}", false, outcome.Skipped),
	Entry("fails if nothing asked for a pause", `robots: "User-agent: *\nCrawl-delay: 0"`, true, outcome.Failed),
	Entry("fails if only a page speaks of a delay", `web: {/a: "Crawl-delay: 60"}`, true, outcome.Failed),
)

var _ = It("moves no clock for a refusal with no reason, and takes it for no evidence, if a case does not need the page", func() {
	t := newToy(func(i *toyInstance, url string) protocol.Result {
		if strings.HasSuffix(url, "/private") {
			return protocol.Result{Outcome: protocol.Refused}
		}
		i.get(scenario.Origin(url) + "/robots.txt")
		return i.get(url)
	})
	played := run(t, "claudebot", `web: {/a: 503, /robots.txt: "User-agent: *\nDisallow: /*e$"}, steps: [{fetch: {/a: any, /private: any, /b: delivered}}]`).Shown
	Expect(played.History.Steps[3].Ended).To(Equal(played.History.Start))
	Expect(played.Tested).NotTo(HaveKey("match.wildcards"))
})
