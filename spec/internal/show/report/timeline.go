package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/nodionbot/conformance/fakeweb"
	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/drive/target"
	"github.com/nodionbot/conformance/spec/internal/judge/history"
	"github.com/nodionbot/conformance/spec/internal/judge/model"
	"github.com/nodionbot/conformance/spec/internal/judge/outcome"
	"github.com/nodionbot/conformance/spec/protocol"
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

	// Method, URL and Fault are those of a request to an origin.
	Method string        `json:"method,omitempty"`
	URL    string        `json:"url,omitempty"`
	Fault  fakeweb.Fault `json:"fault,omitempty"`
	// Outcome, Reason and Status are those of a reply, from a target that gives results.
	Outcome protocol.Outcome `json:"outcome,omitempty"`
	Reason  protocol.Reason  `json:"reason,omitempty"`
	Status  int              `json:"status,omitempty"`
	// Omitted counts the requests that the event stands for without naming them.
	Omitted int `json:"omitted,omitempty"`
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
	// Operated is a restart or a block.
	Operated EventKind = "operator"
	// Elided stands for the events that a long timeline leaves out.
	Elided EventKind = "elided"
)

// keptExchanges is how many requests keep their headers and bodies: of a case, and of
// each step that went wrong. A wrong request always does.
const keptExchanges = 12

// A narrator tells what happened in a play, in order.
type narrator struct {
	*outcome.Play
	findings        []outcome.Finding
	events          []Event
	step, exchanges int
}

// timeline tells of a play, and marks what the findings blame.
func timeline(play *outcome.Play, findings []outcome.Finding) []Event {
	n := &narrator{Play: play, findings: findings}
	for i, played := range play.History.Steps {
		if n.step = i; i > 0 {
			n.begin(play.Case.Steps[i-1], played)
		}
		n.requests(played)
		if i > 0 && !played.Unanswered {
			n.replies(played)
		}
	}
	return elide(n.events)
}

func (n *narrator) add(at time.Time, kind EventKind, text string) *Event {
	n.events = append(n.events, Event{At: int64(at.Sub(n.History.Start) / time.Second), Kind: kind, Text: text, Step: n.step})
	return &n.events[len(n.events)-1]
}

func (n *narrator) blamed(by func(outcome.Finding) bool) bool {
	return slices.ContainsFunc(n.findings, by)
}

// begin tells what the harness did in a step.
func (n *narrator) begin(step scenario.Step, played history.Step) {
	switch step.Kind {
	case scenario.Wait:
		n.add(played.Ended, ClockMoved, "wait "+scenario.FormatDuration(step.Wait))
	case scenario.Serve:
		for _, script := range step.Serve {
			n.add(played.Began, WebChanged, describeScript(script))
		}
	case scenario.Restart:
		n.add(played.Began, Operated, "restart")
	case scenario.Block:
		n.add(played.Began, Operated, "block "+history.Clip(strings.Join(step.Domains, ", ")))
	case scenario.Fetch, scenario.Together, scenario.Batch, scenario.Abandon:
		for i, call := range played.Calls {
			if event := n.add(played.Began, Called, describeCall(step, call)); n.step < len(n.CallDecisions) {
				event.Decision = n.CallDecisions[n.step][i]
			}
		}
	}
}

func (n *narrator) requests(played history.Step) {
	wentWrong := n.blamed(func(f outcome.Finding) bool { return f.Step == n.step })
	for i, r := range played.Requests {
		event := n.add(r.Time, OriginAsked, describeRequest(r))
		if !r.IsConnect() {
			event.Method, event.URL, event.Fault, event.Decision = r.Method, r.URL, r.Fault, n.Decisions[r.Index]
		}
		event.Mismatched = n.blamed(func(f outcome.Finding) bool { return slices.Contains(f.Requests, r.Index) })
		if n.exchanges++; event.Mismatched || n.exchanges <= keptExchanges || wentWrong && i < keptExchanges {
			event.Exchange = newExchange(r)
		}
	}
	if played.Omitted > 0 {
		last := played.Requests[len(played.Requests)-1].Index
		event := n.add(played.Ended, OriginAsked, fmt.Sprintf("and %d more requests", played.Omitted))
		event.Omitted, event.Mismatched = played.Omitted, n.blamed(func(f outcome.Finding) bool {
			return slices.ContainsFunc(f.Requests, func(index int) bool { return last < index && index <= last+played.Omitted })
		})
	}
}

func (n *narrator) replies(played history.Step) {
	for i, call := range played.Calls {
		if call.Abandoned {
			continue
		}
		text := describeReply(call.Reply, n.History)
		if len(played.Calls) > 1 {
			text = call.URL + onReplica(call) + " " + text
		}
		event := n.add(played.Ended, Replied, text)
		if n.History.Results {
			event.Outcome, event.Reason = call.Reply.Outcome, call.Reply.Reason
		}
		if event.Outcome == protocol.Delivered {
			event.Reason, event.Status = "", call.Reply.Status
		}
		event.GavePage = gavePage(call.Reply, played.Requests, n.History)
		// A missing request has no event to mark, so mark the step's reply instead.
		event.Mismatched = n.blamed(func(f outcome.Finding) bool {
			return f.Step == n.step && (f.Call == i+1 || f.Call == 0 && len(f.Requests) == 0)
		})
	}
}

// gavePage is nil for a crawler, and for a text that was kept only in part, and so may have lost its marker.
func gavePage(reply target.Reply, requests []history.Request, h history.History) *bool {
	gave := slices.ContainsFunc(requests, func(r history.Request) bool {
		return r.IsPage() && strings.Contains(strings.ToLower(reply.Text), strings.ToLower(scenario.Marker(r.URL)))
	})
	if h.Crawl || !gave && strings.HasSuffix(reply.Text, "…") {
		return nil
	}
	return &gave
}

func onReplica(call history.Call) string {
	if call.Replica == 0 {
		return ""
	}
	return fmt.Sprint(" on replica ", call.Replica)
}

func describeCall(step scenario.Step, call history.Call) string {
	text := "fetch " + call.URL + onReplica(call)
	switch {
	case call.Abandoned:
		text += ", and hang up"
	case step.Kind == scenario.Abandon:
		text += " (meanwhile)"
	case step.Kind != scenario.Fetch:
		text += " (" + string(step.Kind) + ")"
	}
	if call.MaxChars > 0 {
		text += fmt.Sprintf(", max_chars %d", call.MaxChars)
	}
	if step.Control {
		text += ", a control that nothing forbids"
	}
	return text
}

func describeReply(reply target.Reply, h history.History) string {
	switch {
	case h.Results:
		return model.Describe(reply.Result)
	case h.Crawl && reply.Detail == "":
		return "done"
	case h.Crawl:
		return "done (" + reply.Detail + ")"
	case reply.Detail == "":
		return fmt.Sprintf("output %.80q", reply.Text)
	}
	return fmt.Sprintf("output %.80q (%s)", reply.Text, reply.Detail)
}

func describeRequest(r history.Request) string {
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
