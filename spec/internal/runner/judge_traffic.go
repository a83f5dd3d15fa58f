package runner

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
)

// traffic judges the requests of one or more steps. Each check reports its first offender alone.
func (j *judge) traffic(t scenario.Traffic, steps [][]Request) {
	if !t.Checks() {
		return
	}
	requests := slices.Concat(steps...)
	j.asks(t.Asks, requests)
	for _, scope := range t.Never {
		if r, found := first(requests, func(r Request) bool { return r.URL == scope.URL || scope.URL == "" && r.Host == scope.Host }); found {
			j.wrongRequest(r, "no request goes to "+scope.String(), "%s %s", r.Method, r.URL)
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

func first(requests []Request, fits func(Request) bool) (Request, bool) {
	if i := slices.IndexFunc(requests, fits); i >= 0 {
		return requests[i], true
	}
	return Request{}, false
}

func (j *judge) asks(urls []string, requests []Request) {
	var previous Request
	for i, url := range urls {
		r, found := first(requests, func(r Request) bool { return r.URL == url })
		if !found {
			j.mismatch(url+" is requested", "it was not")
			return
		}
		if i > 0 && r.Index < previous.Index {
			j.wrongRequest(r, previous.URL+" is requested before "+url, "it was requested after it")
			return
		}
		previous = r
	}
}

func (j *judge) only(scopes []scenario.Scope, requests []Request) {
	r, found := first(requests, func(r Request) bool {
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
	j.wrongRequest(r, expected, "%s %s", r.Method, r.URL)
}

func (j *judge) atMost(quota scenario.Quota, steps [][]Request) {
	var counted []Request
	for _, requests := range steps {
		dropped := false
		for _, r := range requests {
			if r.URL == quota.URL && (!r.Dropped() || !dropped) {
				counted, dropped = append(counted, r), dropped || r.Dropped()
			}
		}
	}
	if len(counted) > quota.Limit {
		j.wrongRequests(counted[quota.Limit:], fmt.Sprintf("%s is requested at most %s", quota.URL, times(quota.Limit)), "it was requested %s", times(len(counted)))
	}
}

func times(n int) string {
	if n == 1 {
		return "once"
	}
	return fmt.Sprintf("%d times", n)
}

func (j *judge) robotsFirst(requests []Request) {
	answered := map[string]int{}
	for _, r := range slices.Backward(j.log) {
		if scenario.IsRobots(r.URL) && r.AnsweredAt > 0 {
			answered[scenario.Origin(r.URL)] = r.AnsweredAt
		}
	}
	for _, r := range requests {
		origin := scenario.Origin(r.URL)
		if at, asked := answered[origin]; r.IsPage() && (!asked || r.Index < at) {
			j.wrongRequest(r, origin+"/robots.txt is read before any page of that origin", "%s was requested first", r.URL)
			return
		}
	}
}

func (j *judge) header(test scenario.HeaderTest, sentTo string, requests []Request) {
	judged := func(r Request) bool { return !r.IsConnect() && (sentTo == "" || r.URL == sentTo) }
	original, _ := first(j.log, judged)
	who := "every request"
	if sentTo != "" {
		who += " for " + sentTo
	}
	for _, r := range requests {
		if !judged(r) {
			continue
		}
		lines := headerLines(r.Header, test.Name)
		// Repeated lines mean the same as one with commas (RFC 9110, section 5.3).
		value := strings.Join(lines, ", ")
		holds, expected := passes(test, value, len(lines) > 0, strings.Join(original.Header.Values(test.Name), ", "))
		if holds {
			continue
		}
		if len(lines) == 0 {
			j.wrongRequest(r, who+" has "+expected, "the request for %s has none", r.URL)
		} else {
			j.wrongRequest(r, who+" has "+expected, "the request for %s has %s", r.URL, quote(value))
		}
		return
	}
}

func headerLines(header http.Header, name string) []string {
	prefix, wild := strings.CutSuffix(strings.ToLower(name), "*")
	if !wild {
		return header.Values(name)
	}
	var lines []string
	for _, key := range slices.Sorted(maps.Keys(header)) {
		if strings.HasPrefix(strings.ToLower(key), prefix) {
			lines = append(lines, key+": "+header.Get(key))
		}
	}
	return lines
}

func passes(test scenario.HeaderTest, value string, present bool, original string) (holds bool, expected string) {
	switch test.Kind {
	case scenario.Contains:
		return containsFold(value, test.Value), fmt.Sprintf("%q in its %s", test.Value, test.Name)
	case scenario.Lacks:
		return !containsFold(value, test.Value), fmt.Sprintf("no %q in its %s", test.Value, test.Name)
	case scenario.Matches:
		return test.Pattern.MatchString(value), fmt.Sprintf("a header %s that matches %s", test.Name, test.Pattern)
	case scenario.Absent:
		return !present, "no header " + test.Name
	case scenario.Same:
		return value == original, fmt.Sprintf("the %s of the first, %s", test.Name, quote(original))
	default:
		return present && value == test.Value, fmt.Sprintf("%s %q", test.Name, test.Value)
	}
}

func (j *judge) gaps(t scenario.Traffic, requests []Request) {
	if len(requests) == 0 {
		return
	}
	latest := map[string]Request{}
	for _, r := range j.log {
		if !r.IsPage() || r.Index > requests[len(requests)-1].Index {
			continue
		}
		origin := scenario.Origin(r.URL)
		previous, seen := latest[origin]
		judged := seen && r.Index >= requests[0].Index && (t.SentTo == "" || r.URL == t.SentTo)
		// Calls that overlap began together, but each request's turn follows the last one's.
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
		bound, limit := "at least", t.MinGap
		if longest >= t.MinGap {
			j.doubtful = j.doubtful || gap < t.MinGap
			if bound, limit = "at most", t.MaxGap; limit == 0 || gap <= limit {
				continue
			}
		}
		j.wrongRequest(r, fmt.Sprintf("page requests to %s are %s %s apart", origin, bound, scenario.FormatDuration(limit)),
			"%s came %s after %s", r.URL, scenario.FormatDuration(gap), previous.URL)
		return
	}
}

func (j *judge) heeds421(requests []Request) {
	refusing := map[string]bool{}
	judged := make(map[int]bool, len(requests))
	for _, r := range requests {
		judged[r.Index] = true
	}
	for _, step := range j.transcript.Steps {
		for _, r := range step.Requests {
			if origin := scenario.Origin(r.URL); judged[r.Index] && refusing[origin] && r.Proto == "HTTP/2.0" {
				j.wrongRequest(r, "after its 421, "+origin+" is asked over HTTP/1.1", "%s was requested over HTTP/2", r.URL)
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
