package explore

import (
	"maps"
	"slices"
	"time"

	"github.com/nodionbot/conformance/spec/internal/rule"
)

// A claim is something that every correct fetcher does in a timeline.
type claim struct {
	// event is the index of a fetch, or throughout.
	event int
	check check
	// origin and limit belong to the checks on requests for robots.txt.
	origin string
	limit  int
	rules  []string
}

const throughout = -1

type check int

const (
	delivered check = iota
	refused
	asks
	asksAtMost
)

// A site follows every state in which a correct fetcher can be for one origin.
// It never looks at what the target did, so its claims can stand in a file and
// hold for any other target.
type site struct {
	serves answer
	// states gives the most requests for robots.txt by which each can be reached.
	states map[state]int
	// allowance is the sum of the limits claimed for single calls.
	allowance int
	// rationed holds the rules that forbade a request in some states and not in others.
	rationed ruleSet
}

type ruleSet map[string]bool

func (r ruleSet) sorted() []string { return slices.Sorted(maps.Keys(r)) }

// A world is the model of all origins, part of the way through a timeline.
type world struct {
	moment
	sites map[string]*site
}

func newWorld(level rule.Level) *world { return &world{moment{level: level}, map[string]*site{}} }

func (w *world) site(origin string) *site {
	origin = usual(origin)
	if w.sites[origin] == nil {
		w.sites[origin] = &site{serves: emptyFile, states: map[state]int{{}: 0}, rationed: ruleSet{}}
	}
	return w.sites[origin]
}

// claims gives all that the rules of a level, and of any stronger one, say about a timeline.
func (t timeline) claims(level rule.Level) []claim {
	w := newWorld(level)
	var claims []claim
	for i, e := range t {
		for _, c := range w.apply(e) {
			c.event, c.origin = i, usual(e.origin)
			claims = append(claims, c)
		}
	}
	// Where a retry is optional, no single call can be judged, but their sum can.
	for _, origin := range slices.Sorted(maps.Keys(w.sites)) {
		s := w.sites[origin]
		if most := slices.Max(slices.Collect(maps.Values(s.states))); most < s.allowance {
			claims = append(claims, claim{event: throughout, check: asksAtMost, origin: origin, limit: most, rules: s.rationed.sorted()})
		}
	}
	return claims
}

func (w *world) apply(e event) []claim {
	switch e.kind {
	case serve:
		w.site(e.origin).serves = e.answer
	case wait:
		w.now += e.wait
	case fetch:
		return w.site(e.origin).fetch(w.moment, e.path)
	}
	return nil
}

// A tally gathers one choice over all states, with the rules that left no choice.
type tally struct {
	choice
	compelled, forbidden ruleSet
}

func newTally() *tally { return &tally{compelled: ruleSet{}, forbidden: ruleSet{}} }

func (t *tally) add(c choice, why string) {
	t.may, t.mayNot = t.may || c.may, t.mayNot || c.mayNot
	if !c.mayNot {
		t.compelled[why] = true
	}
	if !c.may {
		t.forbidden[why] = true
	}
}

func (s *site) fetch(m moment, path string) []claim {
	reading, delivery, again := newTally(), newTally(), newTally()
	next := map[state]int{}
	for before, requests := range s.states {
		reach := func(after state, requests int) {
			next[after] = max(next[after], requests)
			delivery.add(m.delivers(before, after, path))
		}
		reads, why := m.reads(before)
		reading.add(reads, why)
		if reads.may {
			after := m.read(before, s.serves)
			reach(after, requests+1)
			again.add(m.reads(after))
		}
		if reads.mayNot {
			reach(before, requests)
		}
	}
	s.states = next

	var claims []claim
	if reading.may {
		s.allowance++
		maps.Copy(s.rationed, reading.forbidden)
		claims = append(claims, claim{check: asksAtMost, limit: 1, rules: again.forbidden.sorted()})
	} else {
		claims = append(claims, claim{check: asksAtMost, rules: reading.forbidden.sorted()})
	}
	if !reading.mayNot {
		claims = append(claims, claim{check: asks, rules: reading.compelled.sorted()})
	}
	if !delivery.mayNot {
		claims = append(claims, claim{check: delivered, rules: delivery.compelled.sorted()})
	}
	if !delivery.may {
		claims = append(claims, claim{check: refused, rules: delivery.forbidden.sorted()})
	}
	return claims
}

// edges gives the coming times at which a window may end.
func (s *site) edges(now time.Duration) []time.Duration {
	var edges []time.Duration
	for st := range s.states {
		switch {
		case st.failing && st.known:
			edges = append(edges, st.lastFailure+retryCold, st.lastFailure+retryWarm, st.readAt+staleMax, st.firstFailure+staleMax)
		case st.failing:
			edges = append(edges, st.lastFailure+retryCold)
		case st.known:
			edges = append(edges, st.readAt+day)
		}
	}
	slices.Sort(edges)
	return slices.DeleteFunc(slices.Compact(edges), func(edge time.Duration) bool { return edge <= now })
}
