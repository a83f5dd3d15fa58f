package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/drive/target"
	"github.com/nodionbot/conformance/spec/internal/judge/model"
	"github.com/nodionbot/conformance/spec/internal/runner"
)

// An Event is one line of a case's timeline. Its text may quote the target.
type Event struct {
	// At is the mock time since the case began, in seconds.
	At   int64     `json:"at"`
	Kind EventKind `json:"kind"`
	Text string    `json:"text"`
	// Step counts the case's steps from 1; it is 0 before the first.
	Step int `json:"step"`
	// Mismatched marks a request or a reply that is wrong.
	Mismatched bool `json:"mismatched,omitempty"`
	// Decision is the line of robots.txt that decides on the URL of a call or a request.
	Decision string    `json:"decision,omitempty"`
	Exchange *Exchange `json:"exchange,omitempty"`
	// GavePage says of a reply whether it holds the text of a page, where that is known.
	GavePage *bool `json:"gave_page,omitempty"`
}

// Clock gives At as a case would write it.
func (e Event) Clock() string { return "+" + scenario.FormatDuration(time.Duration(e.At)*time.Second) }

// An EventKind says who acted.
type EventKind string

// The kinds of event.
const (
	ClockMoved  EventKind = "clock"
	WebChanged  EventKind = "web"
	Called      EventKind = "call"
	OriginAsked EventKind = "request"
	Replied     EventKind = "reply"
	// Elided stands for the events that a long timeline leaves out.
	Elided EventKind = "elided"
)

// keptExchanges is how many requests keep their headers and bodies: of a case, and of
// each step that went wrong. A wrong request always does.
const keptExchanges = 12

// A narrator tells what happened in a case, in order.
type narrator struct {
	transcript runner.Transcript
	mismatches []runner.Mismatch
	events     []Event
	// step counts from 1, as in an Event.
	step, exchanges int
}

// timeline tells of a verdict's transcript, and marks what the mismatches blame.
func timeline(verdict runner.Verdict, mismatches []runner.Mismatch) []Event {
	n := &narrator{transcript: verdict.Transcript, mismatches: mismatches}
	n.requests(n.transcript.Opening)
	for i, played := range n.transcript.Steps {
		n.step = i + 1
		n.tell(verdict.Case.Steps[i], played)
	}
	return elide(n.events)
}

func (n *narrator) add(at time.Time, kind EventKind, text string) *Event {
	n.events = append(n.events, Event{At: int64(at.Sub(n.transcript.Start) / time.Second), Kind: kind, Text: text, Step: n.step})
	return &n.events[len(n.events)-1]
}

func (n *narrator) blamed(by func(runner.Mismatch) bool) bool {
	return slices.ContainsFunc(n.mismatches, by)
}

func (n *narrator) tell(step scenario.Step, played runner.Played) {
	if step.Kind == scenario.Wait {
		n.add(played.Ended, ClockMoved, "wait "+scenario.FormatDuration(step.Wait))
	}
	for _, script := range step.Serve {
		n.add(played.Began, WebChanged, describeScript(script))
	}
	for i, call := range step.Calls {
		if event := n.add(played.Began, Called, describeCall(step, call)); i < len(played.Decisions) {
			event.Decision = played.Decisions[i]
		}
	}
	n.requests(played.Requests)
	if played.Omitted > 0 {
		last := played.Requests[len(played.Requests)-1].Index
		n.add(played.Ended, OriginAsked, fmt.Sprintf(moreRequests, played.Omitted)).Mismatched = n.blamed(func(m runner.Mismatch) bool {
			return slices.ContainsFunc(m.Requests, func(index int) bool { return last < index && index <= last+played.Omitted })
		})
	}
	for i, reply := range played.Replies {
		event := n.add(played.Ended, Replied, describeReply(step, step.Calls[i], reply, n.transcript))
		event.GavePage = gavePage(reply, played.Requests, n.transcript)
		// A request that is missing cannot be marked, so the reply that came without it is.
		event.Mismatched = n.blamed(func(m runner.Mismatch) bool {
			return m.Step == n.step-1 && (m.Call == i+1 || m.Call == 0 && len(m.Requests) == 0)
		})
	}
}

const moreRequests = "and %d more requests"

// Omitted counts the requests that an event stands for without naming them.
func (e Event) Omitted() (count int) {
	switch e.Kind {
	case OriginAsked:
		_, _ = fmt.Sscanf(e.Text, moreRequests, &count) // any other text leaves 0
	case Elided:
		_, _ = fmt.Sscanf(e.Text, leftOut, new(int), &count)
	}
	return count
}

func (n *narrator) requests(requests []runner.Request) {
	wentWrong := n.blamed(func(m runner.Mismatch) bool { return m.Step == n.step-1 })
	for i, r := range requests {
		event := n.add(r.Time, OriginAsked, describeRequest(r))
		event.Decision = r.Decision
		event.Mismatched = n.blamed(func(m runner.Mismatch) bool { return slices.Contains(m.Requests, r.Index) })
		if n.exchanges++; event.Mismatched || n.exchanges <= keptExchanges || wentWrong && i < keptExchanges {
			event.Exchange = newExchange(r)
		}
	}
}

// gavePage is nil for a crawler, and for a text that was kept only in part, and so may have lost its marker.
func gavePage(reply target.Reply, requests []runner.Request, t runner.Transcript) *bool {
	gave := slices.ContainsFunc(requests, func(r runner.Request) bool {
		return r.IsPage() && strings.Contains(strings.ToLower(reply.Text), strings.ToLower(scenario.Marker(r.URL)))
	})
	if t.Crawl || !gave && strings.HasSuffix(reply.Text, "…") {
		return nil
	}
	return &gave
}

func describeCall(step scenario.Step, call scenario.Call) string {
	text := "fetch " + call.URL
	if step.Kind != scenario.Fetch {
		text += " (" + string(step.Kind) + ")"
	}
	if limit := step.Limit(call); limit > 0 {
		text += fmt.Sprintf(", max_chars %d", limit)
	}
	if step.Control {
		text += ", a control that nothing forbids"
	}
	return text
}

func describeReply(step scenario.Step, call scenario.Call, reply target.Reply, t runner.Transcript) string {
	text := fmt.Sprintf("output %.80q", reply.Text)
	if t.Crawl {
		text = "done"
	}
	if t.Results {
		text = model.Describe(reply.Result)
	} else if reply.Detail != "" {
		text += " (" + reply.Detail + ")"
	}
	if len(step.Calls) > 1 {
		return call.URL + " " + text
	}
	return text
}

func describeRequest(r runner.Request) string {
	text := r.Method + " " + r.URL
	if r.IsConnect() {
		return text
	}
	if r.Proto == "HTTP/2.0" {
		text += " over HTTP/2"
	}
	return text + " -> " + describeAnswer(r.Status, string(r.Fault))
}

func describeScript(script scenario.Script) string {
	answers := make([]string, len(script.Answers))
	for i, a := range script.Answers {
		answers[i] = describeAnswer(a.Status, string(a.Fault))
		if scenario.IsRobots(script.URL) && a.Fault == "" && len(a.Body) > 0 {
			answers[i] += fmt.Sprintf(" %.120q", a.Body[0].Text)
		}
	}
	return script.URL + " now answers " + strings.Join(answers, ", then ")
}

func describeAnswer(status int, fault string) string { return cmp.Or(fault, fmt.Sprint(status)) }
