package model

import (
	"fmt"
	"math"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/judge/finding"
	"github.com/nodionbot/conformance/spec/internal/judge/model/robotstxt"
)

// A pause is a time before which no page of an origin may be requested.
type pause struct {
	from   time.Time
	length time.Duration
	// step is the one in which it began.
	step int
}

// longestRetryAfter is as long as a fetcher that backs off must heed.
const longestRetryAfter = time.Hour

// checkPace blames a page request that is certainly too early. It counts from the
// earliest moment at which the last one can have been sent.
func (r *round) checkPace(s *sent) {
	if !s.forPage || s.forRules || s.IsConnect() || r.wanted[s.URL] == nil {
		return
	}
	site, delay := r.site(scenario.Origin(s.URL)), r.crawlDelay(s)
	tooEarly := func(p pause, rule, cause string) {
		if s.Earliest.Sub(p.from) < p.length {
			r.tests(r.Profile.Own(rule))
		}
		if waited := s.Time.Sub(p.from); waited < p.length-r.history.ClockSlack {
			r.blameRequest(s, complain(r.Profile.Own(rule), fmt.Sprintf("the request waits %s for %s", scenario.FormatDuration(p.length), cause),
				"%s was requested after %s", brief(s.URL), scenario.FormatDuration(waited)).as(finding.Fact))
		}
	}
	if previous := r.previous(s); previous == nil || !previous.mayBeResent() {
		site.delay.length = min(site.delay.length, delay) // the file may have changed
		tooEarly(site.delay, "pace.crawl-delay", "Crawl-delay")
	}
	if site.retryAfter.step < r.index { // overlapping calls may have set out before the answer
		tooEarly(site.retryAfter, "pace.retry-after", "Retry-After")
	}

	site.delay = pause{s.Earliest, delay, r.index}
	seconds, err := strconv.Atoi(s.answer.Get("Retry-After"))
	if err == nil && !s.isBroken() && (s.Status == http.StatusTooManyRequests || s.Status == http.StatusServiceUnavailable) {
		site.retryAfter = pause{s.Earliest, min(time.Duration(min(seconds, math.MaxInt32))*time.Second, longestRetryAfter), r.index}
	}
}

// crawlDelay gives the shortest delay that a correct fetcher can have read for a request's origin.
func (r *round) crawlDelay(s *sent) time.Duration {
	heeded := r.Profile.Policy.CrawlDelay
	if heeded == nil {
		return 0
	}
	origin := scenario.Origin(s.URL)
	delays := []time.Duration{math.MaxInt64}
	if heeded.Max > 0 {
		delays[0] = time.Duration(heeded.Max)
	}
	for _, m := range slices.Concat(r.before[origin], r.site(origin).memories) {
		switch {
		case m == memory{} && len(r.reads[origin]) > 0:
		case m.kept == nil || m.kept.file == nil || m.kept.unclear || m.failing:
			return 0
		default:
			for _, lines := range m.kept.file.Readings {
				delays = append(delays, shortestDelay(lines))
			}
		}
	}
	return slices.Min(delays)
}

// shortestDelay reads whole seconds. Which of several lines counts is open.
func shortestDelay(lines []robotstxt.Line) time.Duration {
	var delays []time.Duration
	for _, line := range lines {
		if line.Key != "crawl-delay" {
			continue
		}
		seconds, err := strconv.ParseUint(line.Value, 10, 16)
		if err != nil || line.Doubtful {
			return 0
		}
		delays = append(delays, time.Duration(seconds)*time.Second)
	}
	if delays == nil {
		return 0
	}
	return slices.Min(delays)
}
