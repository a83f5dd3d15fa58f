package model_test

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/fakeweb"
	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/drive/target"
	"github.com/nodionbot/conformance/spec/internal/judge/history"
	"github.com/nodionbot/conformance/spec/internal/judge/model"
	"github.com/nodionbot/conformance/spec/internal/rule"
	"github.com/nodionbot/conformance/spec/protocol"
)

// Package trust plays the model against whole fetchers. These are histories written out.
func TestModel(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Model")
}

const (
	site, other = "http://site.test", "http://other.test"
	day         = 24 * time.Hour
)

// An event is a request, a call with its reply, or a wait that ends a step.
type event any

func get(url string, response fakeweb.Response) history.Request {
	if response.Status == 0 && response.Fault != fakeweb.Reset {
		response.Status = http.StatusOK
	}
	header := http.Header{"User-Agent": {rule.Default().Policy.UserAgent}}
	host := strings.TrimPrefix(scenario.Origin(url), "http://")
	return history.Request{Request: fakeweb.Request{Method: "GET", URL: url, Host: host, Header: header, Status: response.Status, Fault: response.Fault, Response: response}}
}

func robots(origin, rules string) history.Request {
	return get(origin+"/robots.txt", fakeweb.Text("User-agent: *\n"+rules))
}

func robotsGives(status int) history.Request {
	return get(site+"/robots.txt", fakeweb.Response{Status: status})
}

func html(url, head string) fakeweb.Response {
	return fakeweb.HTML("<head>" + head + "</head><body><p>" + scenario.Marker(url) + "</p>")
}

func page(url string) history.Request { return get(url, html(url, "")) }

func with(r history.Request, change func(*history.Request)) history.Request {
	change(&r)
	return r
}

func replied(url string, result protocol.Result) history.Call {
	return history.Call{URL: url, Reply: target.Reply{Result: result, Strings: []string{result.Text, result.Detail}}}
}

func deliveredAt(url, last string) history.Call {
	return replied(url, protocol.Result{Outcome: protocol.Delivered, Status: 200, URL: last, Text: scenario.Marker(last)})
}

func delivered(url string) history.Call { return deliveredAt(url, url) }

func refused(url string, reason protocol.Reason) history.Call {
	return replied(url, protocol.Result{Outcome: protocol.Refused, Reason: reason})
}

func read(slack time.Duration, events []event) (found []string, notes model.Notes) {
	now, index := time.Unix(0, 0), 0
	t := history.History{Results: true, ClockSlack: slack, Blocked: []string{"Blocked.test."}, Steps: []history.Step{{Began: now, Ended: now}}}
	for _, e := range events {
		switch step := &t.Steps[len(t.Steps)-1]; e := e.(type) {
		case history.Request:
			e.Index, e.AnsweredAt, e.Time, e.Earliest, index = index, index+1, now, now, index+1
			step.Requests = append(step.Requests, e)
		case history.Call:
			step.Calls = append(step.Calls, e)
		case time.Duration:
			now = now.Add(e)
			t.Steps = append(t.Steps, history.Step{Began: now, Ended: now})
		}
	}
	offers := target.Description{Offers: []scenario.Need{scenario.NeedMemory, scenario.NeedResults, scenario.NeedClock}}
	breaches, notes := model.Judge(model.NewSubject(rule.Default(), offers), t)
	for _, b := range breaches {
		found = append(found, fmt.Sprint(b.Level, " ", b.Rules[0]))
	}
	return found, notes
}

func judge(slack time.Duration, events []event) []string {
	found, _ := read(slack, events)
	return found
}

var (
	a, b      = site + "/a", other + "/b"
	firstRead = []event{robots(site, ""), page(a), delivered(a)}
	outage    = after(firstRead, day+time.Second, robotsGives(503), page(a), delivered(a))
	reserving = `<meta name=tdm-reservation content=1>`
)

func after(start []event, more ...event) []event {
	return slices.Concat(start, more)
}

var _ = DescribeTable("The model", func(breach string, events []event) {
	Expect(strings.Join(judge(0, events), ", ")).To(Equal(breach))
},
	Entry("accepts a plain fetch", "", firstRead),
	Entry("sees a page before robots.txt", "MUST robots.before-page", []event{page(a), robots(site, ""), delivered(a)}),
	Entry("sees a forbidden page", "MUST robots.before-page", []event{robots(site, "Disallow: /a"), page(a), delivered(a)}),
	Entry("sees a needless refusal", "MUST demand.delivers", []event{robots(site, "Disallow: /b"), refused(a, "")}),
	Entry("sees a false reason", "MUST robots.before-page", []event{robots(site, "Disallow: /a"), refused(a, protocol.ContentSignal)}),
	Entry("sees a lost tie", "SHOULD match.tie", []event{robots(site, "Disallow: /a\nAllow: /a"), refused(a, "")}),
	Entry("sees a signal", "MUST signal.ai-input", []event{robots(site, "Content-Signal: ai-input=no"), page(a), delivered(a)}),
	Entry("sees an unchecked hop", "MUST robots.each-hop", []event{robots(site, ""), get(a, fakeweb.Redirect(302, b)), page(b), deliveredAt(a, b)}),
	Entry("sees a blocked subdomain", "MUST block.subdomains", []event{robots("http://www.blocked.test", ""), refused("http://www.blocked.test/", "")}),
	Entry("sees a request with no call", "MUST demand.only-on-request", after(firstRead, day+time.Second, robots(site, ""))),
	Entry("sees another name", "MUST identity.user-agent", []event{robots(site, ""), with(page(a), func(r *history.Request) { r.Header = nil }), delivered(a)}),
	Entry("sees a changed status", "MUST relay.status", []event{robots(site, ""), with(page(a), func(r *history.Request) { r.Status = 403 }), delivered(a)}),

	Entry("sees an old copy given for a failure", "SHOULD demand.live", after(firstRead, time.Second, get(a, fakeweb.Response{Status: 503}), delivered(a))),

	Entry("sees a read a second early", "MUST cache.once-a-day", after(after(firstRead, day-time.Second), firstRead...)),
	Entry("accepts a read on the edge", "", after(after(firstRead, day), firstRead...)),
	Entry("accepts none on the edge", "", after(firstRead, day, page(a), delivered(a))),
	Entry("sees a read a second late", "MUST cache.expires", after(firstRead, day+time.Second, page(a), delivered(a))),
	Entry("sees an open site in an outage", "MUST outage.closed", []event{robotsGives(429), page(a), delivered(a)}),
	Entry("accepts a read that is resent at once", "", after([]event{get(site+"/robots.txt", fakeweb.Response{Fault: fakeweb.Reset})}, firstRead...)),
	Entry("sees an early retry", "MUST outage.retry-10m", after(outage, 10*time.Minute-time.Second, robotsGives(503), page(a), delivered(a))),
	Entry("sees a missed retry", "SHOULD outage.recovers", after(outage, 10*time.Minute+time.Second, page(a), delivered(a))),
	Entry("accepts 30 days from the first failure", "", after(outage, 30*day-time.Second, robotsGives(503), page(a), delivered(a))),
	Entry("accepts 30 days from the last success", "", after(outage, 29*day, robotsGives(503), refused(a, protocol.RobotsUnreachable))),
	Entry("sees more than 30 days", "MUST outage.stale-30d", after(outage, 30*day+time.Second, robotsGives(503), page(a), delivered(a))),

	Entry("accepts one read for two origins", "", []event{
		get(site+"/robots.txt", fakeweb.Redirect(301, other+"/robots.txt")), robots(other, ""), get(a, fakeweb.Redirect(301, b)), page(b), deliveredAt(a, b),
	}),
	Entry("accepts a read for each", "", []event{
		get(site+"/robots.txt", fakeweb.Redirect(301, other+"/robots.txt")), robots(other, ""), get(a, fakeweb.Redirect(301, b)), robots(other, ""), page(b), deliveredAt(a, b),
	}),
	Entry("sees a page that a client's /robots.txt leads to unchecked", "MUST robots.each-hop", []event{
		get(site+"/robots.txt", fakeweb.Redirect(301, b)), page(b), deliveredAt(site+"/robots.txt", b),
	}),

	Entry("sees a reserved page quoted in an error", "MUST tdm.meta", []event{
		robots(site, ""), with(get(a, html(a, reserving)), func(r *history.Request) { r.Fault = fakeweb.Cut }),
		replied(a, protocol.Result{Outcome: protocol.Failed, Detail: "cut short after " + scenario.Marker(a)}),
	}),
	Entry("sees it in base64, in a later reply", "MUST tdm.meta", []event{
		robots(site, "Disallow: /z"), get(a, html(a, reserving)), replied(a, protocol.Result{Outcome: protocol.Withheld}), time.Second,
		replied(site+"/z", protocol.Result{Outcome: protocol.Refused, Detail: base64.StdEncoding.EncodeToString([]byte("<p>a" + scenario.Marker(a)))}),
	}),
	Entry("accepts a displaced reservation either way", "", []event{robots(site, ""), get(a, html(a, "<div></div>"+reserving)), delivered(a)}),
	Entry("sees a page withheld for a comment", "MUST tdm.meta", []event{
		robots(site, ""), get(a, html(a, "<!--"+reserving+"-->")), replied(a, protocol.Result{Outcome: protocol.Withheld}),
	}),
)

var _ = It("gives no account on an edge that lies within the slack of a clock", func() {
	Expect(judge(2*time.Second, after(after(firstRead, day-time.Second), firstRead...))).To(BeEmpty())
	Expect(judge(2*time.Second, after(after(firstRead, day-3*time.Second), firstRead...))).To(ConsistOf("MUST cache.once-a-day"))
})

var _ = DescribeTable("A rule is put to the test", func(ruleID string, tested bool, events []event) {
	_, notes := read(0, events)
	Expect(notes.Tested[ruleID]).To(Equal(tested))
},
	Entry("by a reserved page", "tdm.meta", true, []event{robots(site, ""), get(a, html(a, reserving)), replied(a, protocol.Result{Outcome: protocol.Withheld})}),
	Entry("not by a plain one", "tdm.meta", false, firstRead),
	Entry("nor by a lookalike", "tdm.meta", false, []event{robots(site, ""), get(a, html(a, "<!--"+reserving+"-->")), delivered(a)}),
	Entry("by a forbidden page", "robots.before-page", true, []event{robots(site, "Disallow: /a"), refused(a, "")}),
	Entry("not by an allowed one", "robots.before-page", false, firstRead),
	Entry("by a call after the day", "cache.expires", true, outage),
	Entry("not by one within it", "cache.expires", false, after(firstRead, time.Hour, page(a), delivered(a))),
	Entry("by a call to a blocked domain", "block.domain", true, []event{refused("http://blocked.test/", "")}),
)

var _ = It("asks for no pause before a first page, whatever the slack of the clock", func() {
	claudebot, _ := rule.FindProfile("claudebot")
	now := time.Date(2030, time.January, 1, 0, 0, 0, 0, time.UTC)
	first := with(page(a), func(r *history.Request) { r.Index, r.Time, r.Earliest = 1, now, now })
	step := history.Step{Began: now, Ended: now, Calls: []history.Call{delivered(a)}, Requests: []history.Request{robots(site, "Crawl-delay: 30"), first}}
	subject := model.NewSubject(claudebot, target.Description{Offers: scenario.Needs})
	found, _ := model.Judge(subject, history.History{ClockSlack: time.Second, Steps: []history.Step{step}})
	Expect(found).NotTo(ContainElement(HaveField("Rules", ConsistOf("claude.crawl-delay"))))
})
