package report

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/nodionbot/conformance/spec/internal/runner"
	"github.com/nodionbot/conformance/spec/internal/scenario"
	"github.com/nodionbot/conformance/spec/internal/target"
)

// An Event is one line of a case's timeline. Its text may quote the target.
type Event struct {
	// At is the mock time since the case began, in seconds.
	At   int64     `json:"at"`
	Kind EventKind `json:"kind"`
	Text string    `json:"text"`
	// Step counts the case's steps from 1; it is 0 before the first.
	Step int `json:"step"`
	// Mismatched marks the start of a step in which a check did not hold.
	Mismatched bool `json:"mismatched,omitempty"`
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
)

// timeline tells what happened in a case, in order.
func timeline(result runner.Result) []Event {
	t := result.Transcript
	var events []Event
	number := 0
	add := func(at time.Time, kind EventKind, text string) {
		events = append(events, Event{At: int64(at.Sub(t.Start) / time.Second), Kind: kind, Text: text, Step: number})
	}
	addRequests := func(requests []runner.Request) {
		for _, r := range requests {
			add(r.Time, OriginAsked, describeRequest(r))
		}
	}
	addRequests(t.Opening)
	for i, played := range t.Steps {
		step, opening := result.Case.Steps[i], len(events)
		number = i + 1
		if step.Kind == scenario.Wait {
			add(played.Ended, ClockMoved, "wait "+scenario.FormatDuration(step.Wait))
		}
		for _, script := range step.Serve {
			add(played.Began, WebChanged, describeScript(script))
		}
		for _, call := range step.Calls {
			add(played.Began, Called, describeCall(step, call))
		}
		addRequests(played.Requests)
		if played.Omitted > 0 {
			add(played.Ended, OriginAsked, fmt.Sprintf("and %d more requests", played.Omitted))
		}
		for n, reply := range played.Replies {
			add(played.Ended, Replied, describeReply(step, step.Calls[n], reply, t.Results))
		}
		if opening < len(events) {
			events[opening].Mismatched = slices.ContainsFunc(result.Mismatches, func(m runner.Mismatch) bool { return m.Step == i })
		}
	}
	return events
}

func describeCall(step scenario.Step, call scenario.Call) string {
	text := "fetch " + call.URL
	if step.Kind != scenario.Fetch {
		text += " (" + string(step.Kind) + ")"
	}
	if step.MaxChars > 0 {
		text += fmt.Sprintf(", max_chars %d", step.MaxChars)
	}
	if step.Control {
		text += ", a control that nothing forbids"
	}
	return text
}

func describeReply(step scenario.Step, call scenario.Call, reply target.Reply, results bool) string {
	text := fmt.Sprintf("output %.80q", reply.Text)
	if results {
		text = runner.Describe(reply.Result)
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

func describeAnswer(status int, fault string) string {
	if fault != "" {
		return fault
	}
	return fmt.Sprint(status)
}
