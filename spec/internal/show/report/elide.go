package report

import (
	"fmt"
	"slices"
)

// A timeline of up to wholeSteps is told whole. A longer one keeps edgeSteps at
// each end, and before each of its first few steps that went wrong.
const (
	wholeSteps = 40
	edgeSteps  = 6
	wrongSteps = 3
	// keptOfAKind bounds the calls, and the replies, of one step.
	keptOfAKind = 20
	keptRunes   = 500
)

// elide shortens a long timeline. It goes by whole steps, so that two runs with
// the same behaviour keep the same events.
func elide(events []Event) []Event {
	if len(events) == 0 {
		return nil
	}
	shown := shownSteps(events)
	var kept []Event
	var step, hidden, requests int
	var inStep map[EventKind]int
	for _, e := range events {
		if inStep == nil || e.Step != step {
			step, inStep = e.Step, map[EventKind]int{}
		}
		inStep[e.Kind]++
		if crowded := e.Kind != OriginAsked && inStep[e.Kind] > keptOfAKind && !e.Mismatched; shown(e.Step) && !crowded {
			e.Text, e.URL = clipMiddle(e.Text), clipMiddle(e.URL)
			kept, hidden, requests = append(kept, e), 0, 0
			continue
		}
		if hidden++; hidden == 1 {
			kept = append(kept, Event{At: e.At, Kind: Elided, Step: e.Step})
		}
		if e.IsRequest() && !e.Dropped() {
			requests++
		}
		requests += e.Omitted
		gap := &kept[len(kept)-1]
		gap.Text, gap.Omitted = fmt.Sprintf("%d events are left out, %d of them requests", hidden, requests), requests
	}
	return kept
}

func shownSteps(events []Event) func(step int) bool {
	last := events[len(events)-1].Step
	ends := []int{edgeSteps, last}
	for _, e := range events {
		if e.Mismatched && len(ends) < 2+wrongSteps && !slices.Contains(ends, e.Step) {
			ends = append(ends, e.Step)
		}
	}
	return func(step int) bool {
		return last <= wholeSteps || slices.ContainsFunc(ends, func(end int) bool { return end-edgeSteps <= step && step <= end })
	}
}

// clipMiddle keeps the end of a text too, where a request has its answer.
func clipMiddle(text string) string {
	runes := []rune(text)
	if len(runes) <= keptRunes {
		return text
	}
	return string(runes[:keptRunes*3/4]) + "…" + string(runes[len(runes)-keptRunes/4:])
}
