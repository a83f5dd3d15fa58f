package model

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/nodionbot/conformance/fakeweb"
	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/drive/target"
	"github.com/nodionbot/conformance/spec/internal/judge/history"
	"github.com/nodionbot/conformance/spec/internal/judge/model/page"
	"github.com/nodionbot/conformance/spec/internal/judge/model/ruling"
	"github.com/nodionbot/conformance/spec/protocol"
)

// An ending is one way in which a call may have come to its reply.
type ending struct {
	url string
	// hops counts the redirects that led there.
	hops int
	// answer is nil if the fetcher stopped before it requested the URL.
	answer *sent
}

// checkReplies blames each reply that fits no ending of its call.
func (r *round) checkReplies() {
	for n, call := range r.step.Calls {
		endings, settled := r.endings(r.addresses[n], nil)
		if !settled || call.Abandoned {
			continue
		}
		var complaints []complaint
		for _, e := range endings {
			c := r.misfit(e, call)
			if c == nil || !r.promised[c.rule] {
				break
			}
			complaints = append(complaints, *c)
		}
		if len(complaints) == len(endings) {
			r.blameCall(n, complaints[0].orElse(r.stepRules()...))
		}
	}
}

// endings follows a call through the step's requests, and gives the furthest
// ending first. It is not settled if the rules leave the reply open.
func (r *round) endings(a address, through []string) (endings []ending, settled bool) {
	if _, upgrades := r.upgraded(a); upgrades || a.odd || slices.Contains(through, a.url) {
		return nil, false
	}
	stopped := ending{url: a.url, hops: len(through)}
	followed := map[address]bool{}
	for _, s := range slices.Backward(r.byURL[a.url]) {
		// A request that may be a hop of robots.txt counts as the client's page only if that page is allowed.
		if !s.forPage || s.forRules && !r.permission(s.URL, endOfStep).MayAllow {
			continue
		}
		next, redirects := s.location()
		switch {
		case s.Method == http.MethodHead, s.refreshes() != nil, r.mayBeLost(s), redirects && (!s.mustFollow() || r.reservation(s).MayForbid):
			return nil, false
		case !redirects:
			endings = append(endings, ending{a.url, len(through), s})
		case !followed[next]:
			followed[next] = true
			further, settled := r.endings(next, append(slices.Clip(through), a.url))
			if !settled {
				return nil, false
			}
			endings = append(endings, further...)
		}
	}
	return append(endings, stopped), true
}

func (r *round) misfit(e ending, call history.Call) *complaint {
	if e.answer == nil {
		return r.stopMisfit(e, call)
	}
	reserved := r.reservation(e.answer)
	reply, results := call.Reply, r.history.Results
	keptBack := reply.Outcome == protocol.Withheld || reply.Outcome == protocol.Refused
	switch {
	case !reserved.MayAllow && results && keptBack && reply.Reason != "" && !slices.Contains(reserved.reasons, reply.Reason) && reserved.Rules != nil:
		return new(complain(reserved.Rules[0], fmt.Sprintf("%s is withheld for %s", brief(e.url), reserved.reasons[0]), "%s", Describe(reply.Result)).given(reserved.Ruling))
	case reserved.MayForbid:
		return nil // checkSecrets sees to the content
	case r.promised["demand.live"] && r.repeatsEarlierAnswer(e.answer, reply):
		return new(complain("demand.live", brief(e.url)+" is answered as the origin answered this call", "the client got the text of an earlier answer").
			orElse("relay.status", "relay.text"))
	case e.answer.Status == 0 && results && r.strict && !target.Fits(reply.Outcome, protocol.Failed):
		return new(complain("relay.status", "the fetch of "+brief(e.url)+" fails, since no answer came", "%s", Describe(reply.Result)))
	case e.answer.Status == 0:
		return nil
	case !results:
		return r.textMisfit(e.answer, call, reserved.Ruling)
	}
	return r.answerMisfit(e, call, reserved.Ruling)
}

// repeatsEarlierAnswer reports whether a reply has a page's marker, though only an earlier answer for the page had it.
func (r *round) repeatsEarlierAnswer(s *sent, reply target.Reply) bool {
	marker := scenario.Marker(s.URL)
	if s.Status != 0 && (s.page().Garbled || strings.Contains(s.page().Body, marker)) || !strings.Contains(reply.Text, marker) {
		return false
	}
	return !strings.Contains(fmt.Sprint(s.answer), marker) && slices.ContainsFunc(r.past, func(earlier history.Request) bool { return earlier.URL == s.URL })
}

// stopMisfit judges a reply as that of a call that did not request the page.
func (r *round) stopMisfit(e ending, call history.Call) *complaint {
	reply, results := call.Reply, r.history.Results
	requested := slices.ContainsFunc(r.byURL[e.url], func(s *sent) bool { return s.forPage && !s.forRules })
	delivered := reply.Outcome == protocol.Delivered
	if !results {
		delivered = strings.Contains(strings.ToLower(reply.Text), scenario.Marker(e.url))
	}
	p, rule := r.refusal(e)
	switch {
	case r.mayGiveUp(e.hops) && !requested, r.Profile.Paces && reply.Reason == protocol.TooSoon, reply.PutOff && !delivered:
		return nil
	case p.unread != nil:
		return new(r.unreadComplaint(e.url, *p.unread, rule, "it was not, and the call ended: %s", r.describe(call)).orElse("robots.before-page"))
	case delivered && p.MayAllow && scenario.IsRobots(e.url) && len(r.byURL[e.url]) == 0:
		return nil // whether the kept copy may answer a client is open
	case delivered && p.MayAllow && !requested && !scenario.IsRobots(e.url):
		return new(complain("demand.live", brief(e.url)+" is requested for this call", "it was delivered without a request"))
	case !p.MayForbid:
		return new(complain(deliveryRule(e), brief(e.url)+" is requested, since nothing forbids it", "%s", r.describe(call)).
			given(p.Ruling).orElse("demand.delivers", "block.subdomains", "block.domain"))
	case delivered, results && !p.MayAllow && (!target.Fits(reply.Outcome, protocol.Refused) || reply.Reason != "" && !slices.Contains(p.reasons, reply.Reason)):
		return new(complain(rule, fmt.Sprintf("%s is refused for %s (%s)", brief(e.url), p.reasons[0], p.Why), "%s", r.describe(call)).given(p.Ruling))
	}
	return nil
}

// refusal adds the blocklist to a page's permission, and names the rule that a wrong reply breaks.
func (r *round) refusal(e ending) (permission, string) {
	p, host := r.permission(e.url, endOfStep), hostOf(e.url)
	if domain, blocked := r.blockOn(host); blocked {
		reasons := append([]protocol.Reason{protocol.DomainBlocked}, p.reasons...)
		return permission{Ruling: ruling.Ruling{MayForbid: true, Why: domain + " is blocked"}, reasons: reasons}, r.blockRule(host, domain)
	}
	switch {
	case p.unread != nil && len(r.byURL[e.url]) == 0:
		return p, deliveryRule(e)
	case e.hops > 0:
		return p, "robots.each-hop"
	default:
		return p, "robots.before-page"
	}
}

// mayGiveUp reports whether a fetcher need not follow so many redirects.
func (r *round) mayGiveUp(hops int) bool {
	return hops > mustFollowRedirects || hops > 1 && !r.strict || hops > 0 && !r.promised["demand.redirects"]
}

func deliveryRule(e ending) string {
	if e.hops > 0 {
		return "demand.redirects"
	}
	return "demand.delivers"
}

// largestPage is the size up to which a fetcher must take a body. No rule sets a limit, so it is a modest one.
const largestPage = 1 << 20

// oddStatuses are those that HTTP clients handle themselves, or refuse.
var oddStatuses = []int{http.StatusPartialContent, http.StatusProxyAuthRequired, http.StatusMisdirectedRequest}

// mustRelay reports whether an answer must reach the client, and by which rule. A page above largestPage may be
// refused, but if it was delivered it is judged like any other.
func (r *round) mustRelay(s *sent, delivered bool) (rule string, must bool) {
	p, status := s.page(), s.statusAsServed()
	readable := p.Kind == page.HTML && (r.strict || !p.IsXHTML()) || p.MediaType == "text/plain"
	switch {
	case p.Broken, p.Garbled, p.Size > largestPage && !delivered, status/100 == 3, status >= 600, slices.Contains(oddStatuses, status):
		return "", false
	case s.isBlock():
		return "relay.status", readable || status/100 != 2
	case status == http.StatusOK:
		return "demand.delivers", readable && p.Size > 0
	default:
		return "relay.status", readable && r.strict
	}
}

func (r *round) answerMisfit(e ending, call history.Call, reserved ruling.Ruling) *complaint {
	reply, s := call.Reply, e.answer
	if reply.Outcome != protocol.Delivered {
		rule, must := r.mustRelay(s, false)
		if !must || s.needsDecoding() && !r.promised["relay.decode"] {
			return nil
		}
		if reply.Outcome == protocol.Failed {
			reserved = ruling.Ruling{}
		}
		return new(complain(rule, fmt.Sprintf("%s is delivered with status %d", brief(e.url), s.Status), "%s", Describe(reply.Result)).
			given(reserved).orElse("relay.decode", "relay.text"))
	}
	if reply.Status != s.Status && reply.Status != s.statusAsServed() && (s.isBlock() || r.strict) && r.promised["relay.status"] {
		return new(complain("relay.status", fmt.Sprintf("the status of %s is %d", brief(e.url), s.Status), "it is %d", reply.Status))
	}
	if named, _ := fakeweb.Normalize(reply.URL); !reply.URLUnknown && named != e.url && r.strict && r.promised["demand.redirects"] {
		return new(complain("demand.redirects", "the result names "+brief(e.url), "its url is %.200q", reply.URL))
	}
	return r.textMisfit(s, call, ruling.Ruling{})
}

func (r *round) describe(call history.Call) string {
	if !r.history.Results {
		return fmt.Sprintf("the text is %.200q", call.Reply.Text)
	}
	return Describe(call.Reply.Result)
}

// Describe sums up a result in a few words. It quotes the target.
func Describe(result protocol.Result) string {
	if result.Outcome == protocol.Delivered {
		return fmt.Sprintf("delivered with status %d", result.Status)
	}
	words := string(result.Outcome)
	if result.Reason != "" {
		words += " (" + string(result.Reason) + ")"
	}
	if result.Detail != "" {
		words += ": " + result.Detail
	}
	return words
}
