// Package access compares two versions of a robots.txt, and finds the paths that each crawler gains or loses.
//
// A path can become allowed only if a Disallow was removed or an Allow was added. So it is enough to test a
// sample path for each such rule, and for its overlap with each rule of the other kind. Where wildcards leave a
// doubt, the path counts as opened.
package access

import (
	"cmp"
	"errors"
	"iter"
	"math"
	"slices"
	"strings"

	"github.com/nodionbot/conformance/reference/internal/fetch/robots"
	"github.com/nodionbot/conformance/reference/internal/owner/audit/mend"
	"github.com/nodionbot/conformance/reference/internal/owner/crawler"
)

// A Change lists sample paths that became allowed or forbidden for one crawler. A "*" in one stands
// for any text.
type Change struct {
	crawler.Crawler
	// Opened has every such path that was tried, and Closed the first few.
	Opened, Closed []string
}

const (
	maxClosed = 12
	// maxWork bounds a comparison at about a second. Reading a rule costs 1.
	maxWork  = 5_000_000
	pairCost = 20
)

// ErrTooMany says that the comparison was given up.
var ErrTooMany = errors.New("the file has too many rules to check that no path would open")

// Compare returns the crawlers whose access differs, each by its own reading of the files.
// Any of the watched paths that has opened is among those of a Change.
func Compare(before, after mend.Readings, crawlers []crawler.Crawler, watched ...string) (changes []Change, _ error) {
	type groups struct {
		before, after          string
		tolerant, obeysSignals bool
	}
	known := map[groups]Change{}
	var comparison comparison
	for _, c := range crawlers {
		was, _ := c.Group(before.By(c))
		is, _ := c.Group(after.By(c))
		key := groups{was.RulesID(), is.RulesID(), c.Tolerant, c.ObeysSignals}
		change, ok := known[key]
		if !ok {
			from, to := comparison.read(c, before.By(c)), comparison.read(c, after.By(c))
			change = Change{Opened: comparison.opened(from, to, watched, math.MaxInt), Closed: comparison.opened(to, from, nil, maxClosed)}
			if len(change.Opened) == 0 {
				change.Opened = comparison.inDoubt(from.rules, to.rules)
			}
			known[key] = change
		}
		if comparison.work > maxWork {
			return nil, ErrTooMany
		}
		if change.Crawler = c; len(change.Opened)+len(change.Closed) > 0 {
			changes = append(changes, change)
		}
	}
	return changes, nil
}

type comparison struct{ work int }

// A rule is a pattern that allows or forbids.
type rule struct {
	pattern string
	forbids bool
}

// A layer is a set of rules that decide together: Allow and Disallow, or the ai-input signals.
type layer struct {
	forbidding, allowing []rule
	has                  map[rule]bool
	patterns             map[int]string // by line number
	check                func(path string) robots.Verdict
}

func newLayer(check func(string) robots.Verdict) layer {
	return layer{has: map[rule]bool{}, patterns: map[int]string{}, check: check}
}

func (l *layer) add(r rule, line robots.Line) {
	l.patterns[line.Number] = r.pattern
	if l.has[r] {
		return
	}
	if l.has[r] = true; r.forbids {
		l.forbidding = append(l.forbidding, r)
	} else {
		l.allowing = append(l.allowing, r)
	}
}

// A version is what one file says to one crawler. A path is open if both layers allow it.
type version struct{ rules, signals layer }

func (m *comparison) read(c crawler.Crawler, file *robots.File) version {
	group, _ := c.Group(file)
	signalled := group
	if !c.ObeysSignals {
		signalled = nil
	}
	v := version{newLayer(group.Check), newLayer(signalled.AIInput)}
	for _, r := range group.Records() {
		m.work++
		if r.IsRule() && robots.IsPattern(r.Value) {
			v.rules.add(rule{r.Value, r.Kind == robots.Disallow}, r.Line)
		} else if r.Kind == robots.ContentSignal && c.ObeysSignals {
			if s := robots.ParseSignal(r.Value); s.AIInput != robots.Unstated {
				v.signals.add(rule{cmp.Or(s.Path, "/"), s.AIInput == robots.No}, r.Line)
			}
		}
	}
	return v
}

// opened returns up to limit paths that from forbids and to allows.
func (m *comparison) opened(from, to version, watched []string, limit int) (paths []string) {
	found := map[string]bool{}
	for _, l := range []struct{ from, to, other layer }{{from.rules, to.rules, to.signals}, {from.signals, to.signals, to.rules}} {
		opens := func(path string) bool { return l.to.check(path).Allowed && !l.from.check(path).Allowed }
		// keep records path if it has opened, and reports whether there is room for more.
		keep := func(path string) bool {
			if !found[path] && opens(path) && l.other.check(path).Allowed {
				found[path], paths = true, append(paths, path)
			}
			return len(paths) < limit
		}
		for path := range m.suspects(l.from, l.to, watched) {
			// This layer opened the path, but the other still forbids it. The other may allow a part of it, so
			// try its allowing rules too.
			hidden := !l.other.check(path).Allowed && opens(path)
			if !keep(path) || hidden && !m.yieldOverlaps(keep, path, l.other.allowing) {
				return paths
			}
		}
	}
	return paths
}

// suspects yields the paths that may have opened between from and to. It stops early once maxWork is spent.
func (m *comparison) suspects(from, to layer, watched []string) iter.Seq[string] {
	gone, come := missing(from.forbidding, to), missing(to.allowing, from)
	return func(yield func(string) bool) {
		if len(gone)+len(come) == 0 || !yield("/") || !yieldOwn(yield, gone) || !yieldOwn(yield, come) {
			return
		}
		for d, a := range m.pairs(from, to) {
			if !m.yieldOverlaps(yield, Sample(d.pattern), []rule{a}) {
				return
			}
		}
		slices.Values(watched)(yield)
	}
}

func missing(rules []rule, in layer) (lacking []rule) {
	for _, r := range rules {
		if !in.has[r] {
			lacking = append(lacking, r)
		}
	}
	return lacking
}

func yieldOwn(yield func(string) bool, rules []rule) bool {
	for _, r := range rules {
		if sample := Sample(r.pattern); !yield(strings.TrimSuffix(sample, "*")) || !yield(sample) {
			return false
		}
	}
	return true
}

// pairs yields each forbidding rule of from with each allowing rule of to, if at least one of them has changed
// and one has a wildcard. Two plain prefixes need no pair: they overlap only in the longer one's own sample.
func (m *comparison) pairs(from, to layer) iter.Seq2[rule, rule] {
	return func(yield func(forbidding, allowing rule) bool) {
		come := missing(to.allowing, from)
		wild, comeWild := onlyWild(to.allowing), onlyWild(come)
		for _, d := range from.forbidding {
			all, some := to.allowing, wild
			if to.has[d] {
				all, some = come, comeWild
			}
			if d.isWild() {
				some = all
			}
			for _, a := range some {
				if m.work > maxWork || !yield(d, a) {
					return
				}
			}
		}
	}
}

func onlyWild(rules []rule) []rule {
	return slices.DeleteFunc(slices.Clone(rules), func(r rule) bool { return !r.isWild() })
}

// inDoubt is the fallback for when no tested path has opened. It looks for a forbidding and an allowing rule
// whose overlap was tested at a path that a third, narrower rule decides. Another path in the overlap may then
// have opened, so it returns the overlap.
func (m *comparison) inDoubt(from, to layer) []string {
	for d, a := range m.pairs(from, to) {
		m.work += pairCost
		samples := []string{Sample(d.pattern), Sample(a.pattern)}
		path, longerBy := overlap(samples[0], samples[1]), robots.Length(a.pattern)-robots.Length(d.pattern)
		if from.has[a] && longerBy > 0 || to.has[d] && longerBy < 0 || !robots.Matches(d.pattern, path) || !robots.Matches(a.pattern, path) {
			continue
		}
		decidesAll := func(l layer, allowed bool) bool {
			v := l.check(path)
			return v.Allowed == allowed && slices.ContainsFunc(samples, func(s string) bool { return robots.Matches(l.patterns[v.Line.Number], s) })
		}
		if !decidesAll(from, true) && !decidesAll(to, false) {
			return []string{path}
		}
	}
	return nil
}

func (m *comparison) yieldOverlaps(yield func(string) bool, path string, rules []rule) bool {
	for _, r := range rules {
		m.work += pairCost
		if other := Sample(r.pattern); m.work > maxWork || !yield(overlap(path, other)) || !yield(overlap(other, path)) {
			return false
		}
	}
	return true
}

func (r rule) isWild() bool { return strings.Contains(r.pattern, "*") }
