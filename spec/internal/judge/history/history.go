// Package history holds what happened in one play of a case: the calls, the
// requests that the fake web logged, and the replies. It judges nothing.
package history

import (
	"net/http"
	"time"

	"github.com/nodionbot/conformance/fakeweb"
	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/drive/target"
)

// A History is all that was seen of one instance of a target, under the case's own host names.
type History struct {
	// Start is the mock time at which the instance was made.
	Start time.Time
	// Blocked holds the domains that were blocked from the start.
	Blocked []string
	// Steps[0] holds the requests that came before anything was asked, and
	// Steps[n] the case's step n. A target that hung leaves fewer steps than the case has.
	Steps []Step
	// Results is false for a target whose replies are bare text.
	Results bool
	// Crawl is set for a target that was led to each URL by a link. Its replies are empty.
	Crawl bool
	// RealTime is set if the times are real ones, since the case really waited.
	RealTime bool
	// Nudged is set if the clock was moved on for a call that gave no answer.
	Nudged bool
	// Overran is set if the calls took so long that a request may have timed out though its answer did not stall.
	Overran bool
	// Slipped is how far the clock ran by itself, as it does under --clock while a program sleeps.
	Slipped time.Duration
	// ClockSlack is how far the target's clock may have been from the log's.
	ClockSlack time.Duration
}

// A Step is what happened from the start of one step of a case to the start of the next.
type Step struct {
	// Began and Ended are mock times.
	Began, Ended time.Time
	Calls        []Call
	Requests     []Request
	// InTurn is set if each call was made after the last had ended. Otherwise they overlap.
	InTurn bool
	// Blocked holds the domains that the step added to the blocklist. They count from its end.
	Blocked []string
	// Unanswered is set if the calls got no replies.
	Unanswered bool
	// Omitted counts the requests that [History.Abridged] has left out.
	Omitted int
}

// A Call is a client's request for one URL, as it was written, with its reply.
type Call struct {
	URL      string
	MaxChars int
	// Replica is the one that was called, from 1, or 0 if the target chose.
	Replica int
	// Abandoned is set if the caller meant to hang up. Its reply is then empty.
	Abandoned bool
	Reply     target.Reply
}

// PutOff reports whether the call may have been refused for coming too soon, and was not repeated.
func (c Call) PutOff() bool { return c.Reply.PutOff }

// A Request is an entry of the fake web's log.
type Request struct {
	fakeweb.Request
	// Index is its position in that log, to which AnsweredAt refers.
	Index int
	// Earliest is the mock time at which its call was made. The target decided to send it between then and Time.
	Earliest time.Time
	// Wire is what a signature covers. An abridged history lacks it.
	Wire Wire
}

// Wire holds parts of a request exactly as they were sent, with the host names that the target was given.
type Wire struct {
	Host, Target string
	Header       http.Header
}

// IsConnect reports whether the request was addressed to the proxy.
func (r Request) IsConnect() bool { return r.Method == http.MethodConnect }

// IsRobots reports whether the request asked an origin for its robots.txt.
func (r Request) IsRobots() bool { return !r.IsConnect() && scenario.IsRobots(r.URL) }

// IsPage reports whether the request asked an origin for anything but robots.txt or a file like it.
func (r Request) IsPage() bool { return !r.IsConnect() && !scenario.IsSiteFile(r.URL) }

// Dropped reports whether the connection broke, after which a client may resend at once.
func (r Request) Dropped() bool { return r.Fault == fakeweb.Reset || r.Fault == fakeweb.Cut }

// Stalls counts the requests whose answer never ended.
func (h History) Stalls() (count int) {
	for _, r := range h.Requests() {
		if r.Fault == fakeweb.Stall || r.Fault == fakeweb.StallBody {
			count++
		}
	}
	return count
}

// Requests gives the whole log.
func (h History) Requests() []Request {
	var all []Request
	for _, step := range h.Steps {
		all = append(all, step.Requests...)
	}
	return all
}
