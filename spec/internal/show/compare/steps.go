package compare

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/judge/model"
	"github.com/nodionbot/conformance/spec/internal/show/report"
	"github.com/nodionbot/conformance/spec/protocol"
)

// A step is what a target did in one step of a case, without what may change
// from run to run: times, tunnels, resends, and the order of overlapping calls.
type step struct {
	requests []report.Event
	// omitted counts the requests that the report does not name.
	omitted int
	replies []report.Event
}

// stepsOf gives the steps by their numbers.
func stepsOf(timeline []report.Event) map[int]step {
	steps := map[int]step{}
	for _, e := range timeline {
		s := steps[e.Step]
		s.omitted += e.Omitted
		if e.IsRequest() && !s.resends(e) {
			s.requests = append(s.requests, e)
		} else if e.Kind == report.Replied {
			s.replies = append(s.replies, e)
		}
		steps[e.Step] = s
	}
	return steps
}

// resends reports whether a request repeats one whose connection was dropped.
func (s step) resends(e report.Event) bool {
	return e.Dropped() && slices.ContainsFunc(s.requests, func(earlier report.Event) bool { return earlier.URL == e.URL && earlier.Fault == e.Fault })
}

func (s step) count() (robots, pages int) {
	for _, e := range s.requests {
		if e.AsksRobots() {
			robots++
		}
	}
	return robots, len(s.requests) - robots + s.omitted
}

// asked gives each request without its answer.
func (s step) asked() []string {
	lines := make([]string, len(s.requests))
	for i, e := range s.requests {
		lines[i] = e.Method + " " + e.URL
	}
	return lines
}

// beside lists the step's requests, from just before they differ from the other's.
func (s step) beside(other step) string {
	const shown = 4
	asked, others := s.asked(), other.asked()
	start := ""
	for max(len(asked), len(others)) > shown && min(len(asked), len(others)) > 1 && slices.Equal(asked[:2], others[:2]) {
		start, asked, others = "… ", asked[1:], others[1:]
	}
	text := start + cmp.Or(strings.Join(asked[:min(len(asked), shown)], ", "), "no request")
	if more := len(asked) + s.omitted - shown; more > 0 {
		text += fmt.Sprintf(" and %d more", more)
	}
	return text
}

// A caseDiff holds the first difference of each kind, and in each header.
type caseDiff struct {
	id             string
	kinds, headers map[string]Difference
	robots, pages  [2]int
}

func diffCase(id string, first, second map[int]step, steady map[string]bool) caseDiff {
	d := caseDiff{id: id, kinds: map[string]Difference{}, headers: map[string]Difference{}}
	either := maps.Clone(first)
	maps.Copy(either, second)
	for _, number := range slices.Sorted(maps.Keys(either)) {
		a, b, where := first[number], second[number], fmt.Sprint("step ", number)
		d.compareRequests(where, a, b)
		d.compareHeaders(a, b, steady)
		for i := range min(len(a.replies), len(b.replies)) {
			d.compareReplies(where, a.replies[i], b.replies[i])
		}
	}
	return d
}

func (d *caseDiff) note(into map[string]Difference, key, where, first, second string) {
	if _, noted := into[key]; !noted {
		into[key] = Difference{d.id, where, [2]string{first, second}}
	}
}

func (d *caseDiff) compareRequests(where string, a, b step) {
	robotsA, pagesA := a.count()
	robotsB, pagesB := b.count()
	d.robots[0], d.robots[1] = d.robots[0]+robotsA, d.robots[1]+robotsB
	d.pages[0], d.pages[1] = d.pages[0]+pagesA, d.pages[1]+pagesB
	note := func(kind string) { d.note(d.kinds, kind, where, a.beside(b), b.beside(a)) }
	switch {
	case a.omitted+b.omitted > 0:
		// The reports omit some requests, and which ones may be chance, so compare only the counts.
		if robotsA+pagesA != robotsB+pagesB {
			note(otherRequest)
		}
	case robotsB > robotsA:
		note(moreRobots)
	case robotsB < robotsA:
		note(fewerRobots)
	case pagesB > pagesA:
		note(morePages)
	case pagesB < pagesA:
		note(fewerPages)
	case !slices.Equal(slices.Sorted(slices.Values(a.asked())), slices.Sorted(slices.Values(b.asked()))):
		note(otherRequest)
	case len(a.replies) <= 1 && !slices.Equal(a.asked(), b.asked()):
		note(otherOrder)
	}
}

func describe(reply report.Event) string {
	return model.Describe(protocol.Result{Outcome: reply.Outcome, Reason: reply.Reason, Status: reply.Status})
}

func (d *caseDiff) compareReplies(where string, a, b report.Event) {
	both := a.Outcome != "" && b.Outcome != ""
	switch {
	case both && (a.Outcome != b.Outcome || a.Status != b.Status):
		d.note(d.kinds, otherOutcome, where, describe(a), describe(b))
	case a.GavePage != nil && b.GavePage != nil && *a.GavePage != *b.GavePage:
		words := map[bool]string{true: "gave the page's text", false: "did not give it"}
		d.note(d.kinds, otherOutcome, where, words[*a.GavePage], words[*b.GavePage])
	case both && a.Reason != b.Reason:
		d.note(d.kinds, otherReason, where, describe(a), describe(b))
	}
}

// compareHeaders pairs the first requests of each side for the same URL.
func (d *caseDiff) compareHeaders(a, b step, steady map[string]bool) {
	askedA, askedB := a.asked(), b.asked()
	for i, line := range askedA {
		j := slices.Index(askedB, line)
		if j < 0 || slices.Index(askedA, line) != i || a.requests[i].Exchange == nil || b.requests[j].Exchange == nil {
			continue
		}
		first, second := headersOf(a.requests[i]), headersOf(b.requests[j])
		for _, name := range slices.Concat(slices.Collect(maps.Keys(first)), slices.Collect(maps.Keys(second))) {
			x, y := first[name], second[name]
			if x != y && (x == "" || y == "" || steady[x] || steady[y]) {
				d.note(d.headers, name, line, cmp.Or(x, "none"), cmp.Or(y, "none"))
			}
		}
	}
}

// headersOf gives a request's header lines by name, but for those that concern the connection.
func headersOf(e report.Event) map[string]string {
	lines := map[string]string{}
	for _, line := range e.Exchange.Sent {
		if name, _, _ := strings.Cut(line, ":"); !slices.Contains([]string{"Host", "Connection", "Proxy-Connection", "Keep-Alive"}, name) {
			lines[name] = line
		}
	}
	return lines
}

// steadyHeaders gives the header lines that a target sent in more than one case.
// Any other value, such as a request's id, would differ in every run.
func steadyHeaders(reports ...*report.Report) map[string]bool {
	steady := map[string]bool{}
	for _, r := range reports {
		firstSeenIn := map[string]string{}
		for _, c := range r.Cases {
			for _, e := range c.Timeline {
				if e.Exchange == nil || c.Class == scenario.Model {
					continue
				}
				for _, line := range e.Exchange.Sent {
					firstSeenIn[line] = cmp.Or(firstSeenIn[line], c.ID)
					steady[line] = steady[line] || firstSeenIn[line] != c.ID
				}
			}
		}
	}
	return steady
}
