package compare

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/judge/outcome"
	"github.com/nodionbot/conformance/spec/internal/show/report"
)

// Behaviour is what two implementations did differently, in the cases on which
// they got the same verdict.
type Behaviour struct {
	// Compared counts those cases, and Differing the ones listed under Kinds.
	Compared, Differing int
	// RobotsReads and PageRequests are each side's totals over the compared cases.
	RobotsReads, PageRequests [2]int
	Kinds                     []Kind
	Headers                   []HeaderDifference
	Points                    []Point
}

// A Kind is the cases that differ in one way.
type Kind struct {
	Title       string
	Differences []Difference
}

// A Difference is the first step of a case in which the two sides differ.
type Difference struct {
	Case, Where string
	Did         [2]string
}

// A HeaderDifference stands for all cases in which one request header differs,
// since that is mostly all of them.
type HeaderDifference struct {
	Difference
	Name  string
	Cases int
}

// A Point is an open point with each side's answer: "yes", "no", or "-" if it was not asked.
type Point struct {
	Rule, Question string
	Answers        [2]string
}

// Differs reports whether both sides answered, and differently.
func (p Point) Differs() bool {
	return p.Answers[0] != p.Answers[1] && !slices.Contains(p.Answers[:], notAsked)
}

const notAsked = "-"

// The kinds of difference, in the order in which they are listed.
const (
	otherOutcome = "Another outcome"
	moreRobots   = "More reads of robots.txt"
	fewerRobots  = "Fewer reads of robots.txt"
	morePages    = "More requests for pages"
	fewerPages   = "Fewer requests for pages"
	otherRequest = "Other requests"
	otherOrder   = "Requests in another order"
	otherReason  = "Another reason for the same outcome"
)

var kindOrder = []string{otherOutcome, moreRobots, fewerRobots, morePages, fewerPages, otherRequest, otherOrder, otherReason}

// CompareBehaviour adds what the two reports' targets did differently. They must be of one profile.
func (c *Comparison) CompareBehaviour() {
	if c.Changes == nil {
		return
	}
	first, second := c.Columns[0].Report, c.Columns[1].Report
	b := &Behaviour{Points: points(first.Sides, second.Sides)}
	before, steady := judgedByID(first.Cases), steadyHeaders(first, second)
	kinds, headers := map[string][]Difference{}, map[string]HeaderDifference{}
	for _, now := range second.Cases {
		then, found := before[now.ID]
		if !found || now.Status == outcome.Skipped || !sameRules(then.Broken, now.Broken) || now.Class == scenario.Model {
			continue
		}
		d := diffCase(now.ID, stepsOf(then.Timeline), stepsOf(now.Timeline), steady)
		b.add(d)
		for kind, difference := range d.kinds {
			kinds[kind] = append(kinds[kind], difference)
		}
		for name, difference := range d.headers {
			known := headers[name]
			headers[name] = HeaderDifference{cmp.Or(known.Difference, difference), name, known.Cases + 1}
		}
	}
	for _, title := range kindOrder {
		if len(kinds[title]) > 0 {
			b.Kinds = append(b.Kinds, Kind{title, kinds[title]})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		b.Headers = append(b.Headers, headers[name])
	}
	c.Behaviour = b
}

func (b *Behaviour) add(d caseDiff) {
	b.Compared++
	if len(d.kinds) > 0 {
		b.Differing++
	}
	for side := range 2 {
		b.RobotsReads[side] += d.robots[side]
		b.PageRequests[side] += d.pages[side]
	}
}

func points(first, second []report.Side) []Point {
	var all []Point
	index := map[string]int{}
	for side, answers := range [][]report.Side{first, second} {
		for _, answer := range answers {
			if _, seen := index[answer.ID]; !seen {
				index[answer.ID] = len(all)
				all = append(all, Point{answer.Rule, answer.Question, [2]string{notAsked, notAsked}})
			}
			all[index[answer.ID]].Answers[side] = map[bool]string{true: "yes", false: "no"}[answer.Yes]
		}
	}
	return all
}

// DifferingPoints counts the open points on which the two sides differ.
func (b *Behaviour) DifferingPoints() (count int) {
	for _, p := range b.Points {
		if p.Differs() {
			count++
		}
	}
	return count
}

// Differs is false for a nil Behaviour too.
func (b *Behaviour) Differs() bool {
	return b != nil && b.Differing+len(b.Headers)+b.DifferingPoints() > 0
}

// Totals counts each side's requests in a sentence.
func (b *Behaviour) Totals() string {
	return fmt.Sprintf("In the %s with the same verdict, robots.txt was read %d and %d times, and pages were requested %d and %d times.",
		report.Plural(b.Compared, "case"), b.RobotsReads[0], b.RobotsReads[1], b.PageRequests[0], b.PageRequests[1])
}

// Conclusion sums the differences up.
func (b *Behaviour) Conclusion() string {
	var where []string
	if b.Differing > 0 {
		where = append(where, fmt.Sprintf("in %d of %s", b.Differing, report.Plural(b.Compared, "case")))
	}
	if len(b.Headers) > 0 {
		where = append(where, "in "+report.Plural(len(b.Headers), "request header"))
	}
	if b.DifferingPoints() > 0 {
		where = append(where, "on "+report.Plural(b.DifferingPoints(), "open point"))
	}
	if where == nil {
		return "The behaviour is the same."
	}
	return "The behaviour differs " + strings.Join(where, ", ") + "."
}
