package check

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/judge/finding"
	"github.com/nodionbot/conformance/spec/internal/judge/history"
)

// traffic judges the requests of one or more steps. Each check reports its first offender alone.
func (j *judge) traffic(t scenario.Traffic, steps []history.Step) {
	if !t.Checks() && t.Reaches == nil {
		return
	}
	requests := history.History{Steps: steps}.Requests()
	for _, url := range t.Reaches {
		if _, found := first(requests, isFor(url)); !found {
			j.unreached = cmp.Or(j.unreached, url)
		}
	}
	j.asks(t.Asks, requests)
	for _, scope := range t.Never {
		if r, found := first(requests, func(r history.Request) bool { return r.URL == scope.URL || scope.URL == "" && r.Host == scope.Host }); found {
			j.wrongRequest(finding.Trespass, r, "no request goes to "+scope.String(), "%s %s", r.Method, r.URL)
		}
	}
	if t.Confined {
		j.only(t.Only, requests)
	}
	for _, quota := range t.AtMost {
		j.atMost(quota, steps)
	}
	if t.RobotsFirst {
		j.robotsFirst(requests)
	}
	for _, test := range t.Headers {
		j.header(test, t.SentTo, requests)
	}
	if t.MinGap+t.MaxGap > 0 {
		j.gaps(t, requests)
	}
	if t.Heeds421 {
		j.heeds421(requests)
	}
}

func isFor(url string) func(history.Request) bool {
	return func(r history.Request) bool { return r.URL == url }
}

func first(requests []history.Request, fits func(history.Request) bool) (history.Request, bool) {
	if i := slices.IndexFunc(requests, fits); i >= 0 {
		return requests[i], true
	}
	return history.Request{}, false
}

func (j *judge) asks(urls []string, requests []history.Request) {
	var previous history.Request
	for i, url := range urls {
		r, found := first(requests, isFor(url))
		if !found {
			j.wrong(finding.Course, url+" is requested", "%s", cmp.Or(strings.TrimSuffix(j.requestedInstead(url), "; "), "it was not"))
			return
		}
		if i > 0 && r.Index < previous.Index {
			j.wrongRequest(finding.Course, r, previous.URL+" is requested before "+url, "it was requested after it")
			return
		}
		previous = r
	}
}

func (j *judge) only(scopes []scenario.Scope, requests []history.Request) {
	r, found := first(requests, func(r history.Request) bool {
		return !slices.ContainsFunc(scopes, func(p scenario.Scope) bool {
			return r.URL == p.URL || r.Host == p.Host && (p.URL == "" || r.IsConnect())
		})
	})
	if !found {
		return
	}
	expected := "no request is made"
	if len(scopes) > 0 {
		expected = fmt.Sprintf("nothing is requested but %v", scopes)
	}
	j.wrongRequest(finding.Trespass, r, expected, "%s %s", r.Method, r.URL)
}

func (j *judge) atMost(quota scenario.Quota, steps []history.Step) {
	var counted []history.Request
	for _, step := range steps {
		dropped := false
		for _, r := range step.Requests {
			if r.URL == quota.URL && (!r.Dropped() || !dropped) {
				counted, dropped = append(counted, r), dropped || r.Dropped()
			}
		}
	}
	if len(counted) > quota.Limit {
		j.wrongRequests(finding.Course, counted[quota.Limit:], fmt.Sprintf("%s is requested at most %s", quota.URL, times(quota.Limit)), "it was requested %s", times(len(counted)))
	}
}

func times(n int) string {
	if n == 1 {
		return "once"
	}
	return fmt.Sprintf("%d times", n)
}

func (j *judge) robotsFirst(requests []history.Request) {
	answered := map[string]int{}
	for _, r := range slices.Backward(j.log) {
		if scenario.IsRobots(r.URL) && r.AnsweredAt > 0 {
			answered[scenario.Origin(r.URL)] = r.AnsweredAt
		}
	}
	for _, r := range requests {
		origin := scenario.Origin(r.URL)
		if at, asked := answered[origin]; r.IsPage() && (!asked || r.Index < at) {
			j.wrongRequest(finding.Trespass, r, origin+"/robots.txt is read before any page of that origin", "%s was requested first", r.URL)
			return
		}
	}
}

func (j *judge) gaps(t scenario.Traffic, requests []history.Request) {
	if len(requests) == 0 {
		return
	}
	latest := map[string]history.Request{}
	for _, r := range j.log {
		if !r.IsPage() || r.Index > requests[len(requests)-1].Index {
			continue
		}
		origin := scenario.Origin(r.URL)
		previous, seen := latest[origin]
		judged := seen && r.Index >= requests[0].Index && (t.SentTo == "" || r.URL == t.SentTo)
		// Overlapping calls all began at once, but a request cannot be due until MinGap after the previous one.
		if turn := previous.Earliest.Add(t.MinGap); judged && turn.After(r.Earliest) {
			r.Earliest = turn
		}
		latest[origin] = r
		if !judged {
			continue
		}
		// The clock may have jumped past the moment at which the target meant to
		// send the earlier request. Such a gap neither fails nor passes.
		gap, longest := r.Time.Sub(previous.Time), r.Time.Sub(previous.Earliest)
		if j.history.RealTime && gap < t.MinGap { // allow for the earlier request having been delayed on the network
			gap += min(t.MinGap/10, j.history.ClockSlack)
			longest = max(longest, gap)
		}
		kind, bound, limit := finding.Fact, "at least", t.MinGap
		if longest >= t.MinGap {
			j.doubtful = j.doubtful || gap < t.MinGap
			if kind, bound, limit = finding.Course, "at most", t.MaxGap; limit == 0 || gap <= limit {
				continue
			}
		}
		j.wrongRequest(kind, r, fmt.Sprintf("page requests to %s are %s %s apart", origin, bound, scenario.FormatDuration(limit)),
			"%s came %s after %s", r.URL, scenario.FormatDuration(gap), previous.URL)
		return
	}
}

func (j *judge) heeds421(requests []history.Request) {
	refusing := map[string]bool{}
	judged := make(map[int]bool, len(requests))
	for _, r := range requests {
		judged[r.Index] = true
	}
	for _, step := range j.history.Steps {
		for _, r := range step.Requests {
			if origin := scenario.Origin(r.URL); judged[r.Index] && refusing[origin] && r.Proto == "HTTP/2.0" {
				j.wrongRequest(finding.Fact, r, "after its 421, "+origin+" is asked over HTTP/1.1", "%s was requested over HTTP/2", r.URL)
				return
			}
		}
		for _, r := range step.Requests {
			if r.Status == http.StatusMisdirectedRequest {
				refusing[scenario.Origin(r.URL)] = true
			}
		}
	}
}
