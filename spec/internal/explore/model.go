package explore

import (
	"time"

	"github.com/nodionbot/conformance/spec/internal/rule"
)

// The policy's windows.
const (
	day       = 24 * time.Hour
	retryCold = 5 * time.Minute
	retryWarm = 10 * time.Minute
	staleMax  = 30 * day
	// That an earlier result lasts its full 30 days is a SHOULD. This much of it is asked as a MUST.
	shortestStale = 2 * day
)

// A state is what a correct fetcher may remember of one origin. Times count from the timeline's start.
type state struct {
	// result is the last answer that did not fail, if known is set.
	result answer
	known  bool
	readAt time.Duration
	// failing is set from a failure to the next success.
	failing                   bool
	firstFailure, lastFailure time.Duration
}

// A moment is a time at which the policy is read, at one level.
type moment struct {
	now   time.Duration
	level rule.Level
}

// A choice says which of two things a correct fetcher may do. At least one is set.
type choice struct{ may, mayNot bool }

// within says whether an age counts as inside a window. On the edge, either is right.
func within(age, window time.Duration) choice {
	return choice{may: age <= window, mayNot: age >= window}
}

// usesResult says whether the earlier result rules during an outage. The 30
// days may run from the last success, or from the first failure.
func (m moment) usesResult(s state) choice {
	if !s.known {
		return choice{mayNot: true}
	}
	uses := choice{may: m.now-s.firstFailure <= staleMax, mayNot: m.now-s.readAt >= staleMax}
	if m.level == rule.Must && (s.result.missing() || m.now-s.readAt >= shortestStale) {
		uses.mayNot = true
	}
	return uses
}

// reads says whether a call asks for robots.txt, and which rule forbids it to or makes it.
func (m moment) reads(s state) (choice, string) {
	switch {
	case s.failing:
		return m.retries(s)
	case !s.known:
		return choice{may: true}, "robots.before-page"
	}
	fresh := within(m.now-s.readAt, day)
	reads := choice{may: fresh.mayNot, mayNot: fresh.may}
	switch {
	case s.result.missing():
		return reads, "cache.missing"
	case reads.may:
		return reads, "cache.expires"
	default:
		return reads, "cache.once-a-day"
	}
}

func (m moment) retries(s state) (choice, string) {
	shortest, longest, why := retryWarm, retryCold, "outage.retry-10m"
	if m.usesResult(s).mayNot {
		shortest, why = retryCold, "outage.retry-5m"
	}
	// A fetcher may fix the gap when the failure happens, and the result may have lapsed since.
	if (moment{s.lastFailure, m.level}).usesResult(s).may {
		longest = retryWarm
	}
	gap := m.now - s.lastFailure
	if m.level == rule.Should && gap > longest {
		return choice{may: true}, "outage.recovers"
	}
	return choice{may: gap >= shortest, mayNot: true}, why
}

// read gives the state after robots.txt gave an answer.
func (m moment) read(s state, a answer) state {
	if !a.fails() {
		return state{result: a, known: true, readAt: m.now}
	}
	if !s.failing {
		s.failing, s.firstFailure = true, m.now
	}
	s.lastFailure = m.now
	return s
}

// delivers says whether a page is fetched by a call that led from one state to another, and by which rule.
func (m moment) delivers(before, s state, path string) (choice, string) {
	allowed := s.result.allows(path)
	if !s.failing {
		return choice{may: allowed, mayNot: !allowed}, m.freshRule(before, s)
	}
	uses := m.usesResult(s)
	delivers := choice{may: uses.may && allowed, mayNot: uses.mayNot || !allowed}
	switch {
	case !s.known:
		return delivers, "outage.closed"
	case !uses.may || allowed && m.now-s.readAt >= shortestStale:
		return delivers, "outage.stale-30d"
	default:
		return delivers, "outage.stale"
	}
}

func (m moment) freshRule(before, s state) string {
	switch {
	case before.failing && m.level == rule.Should:
		return "outage.recovers"
	case before.known && before != s:
		return "cache.expires"
	case s.result.missing():
		return "robots.missing"
	case s.result.bySignal:
		return "signal.ai-input"
	default:
		return "robots.before-page"
	}
}
