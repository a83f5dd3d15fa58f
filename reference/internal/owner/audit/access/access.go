// Package access tells whose access differs between two versions of a robots.txt.
//
// A path can open only where a Disallow has gone or an Allow has come. So it is enough to
// try the path of each such rule, and the paths where it meets a rule of the other kind.
package access

import (
	"errors"
	"iter"
	"math"
	"strings"

	"github.com/nodionbot/conformance/reference/internal/fetch/robots"
	"github.com/nodionbot/conformance/reference/internal/owner/audit/mend"
	"github.com/nodionbot/conformance/reference/internal/owner/crawler"
)

// A Change holds paths whose verdict for a crawler has turned. A "*" in one stands for any text.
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
func Compare(before, after mend.Readings, crawlers []crawler.Crawler) (changes []Change, _ error) {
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
			change = Change{Opened: comparison.opened(from, to, math.MaxInt), Closed: comparison.opened(to, from, maxClosed)}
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

// A rule is an Allow, a Disallow, or a Content-Signal that the crawler obeys.
type rule struct {
	pattern         string
	forbids, signal bool
}

// A version is what one file says to one crawler.
type version struct {
	forbidding, allowing []rule
	has                  map[rule]bool
	allows               func(path string) bool
}

func (m *comparison) read(c crawler.Crawler, file *robots.File) version {
	v := version{has: map[rule]bool{}, allows: func(path string) bool { return c.Check(file, path).Allowed }}
	group, _ := c.Group(file)
	for _, record := range group.Records() {
		m.work++
		r, ok := ruleOf(record)
		if !ok || r.signal && !c.ObeysSignals || v.has[r] {
			continue
		}
		if v.has[r] = true; r.forbids {
			v.forbidding = append(v.forbidding, r)
		} else {
			v.allowing = append(v.allowing, r)
		}
	}
	return v
}

func ruleOf(r robots.Record) (_ rule, ok bool) {
	if r.Kind != robots.ContentSignal {
		return rule{pattern: r.Value, forbids: r.Kind == robots.Disallow}, r.IsRule() && robots.IsPattern(r.Value)
	}
	s := robots.ParseSignal(r.Value)
	if s.Path == "" {
		s.Path = "/"
	}
	return rule{s.Path, s.AIInput == robots.No, true}, s.AIInput != robots.Unstated
}

// opened returns up to limit paths that from forbids and to allows.
func (m *comparison) opened(from, to version, limit int) (paths []string) {
	found := map[string]bool{}
	for path := range m.suspects(from, to) {
		if !found[path] && to.allows(path) && !from.allows(path) {
			found[path] = true
			if paths = append(paths, path); len(paths) == limit {
				break
			}
		}
	}
	return paths
}

// suspects yields the paths to try, until the work passes its bound.
func (m *comparison) suspects(from, to version) iter.Seq[string] {
	gone, come := missing(from.forbidding, to), missing(to.allowing, from)
	return func(yield func(string) bool) {
		_ = yield("/") && yieldOwn(yield, gone) && yieldOwn(yield, come) &&
			m.yieldShared(yield, gone, to.allowing) && m.yieldShared(yield, come, from.forbidding)
	}
}

func missing(rules []rule, in version) (lacking []rule) {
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

func (m *comparison) yieldShared(yield func(string) bool, changed, others []rule) bool {
	var wild []rule
	for _, r := range others {
		if r.isWild() {
			wild = append(wild, r)
		}
	}
	for _, r := range changed {
		partners := wild // two plain prefixes meet only at the longer one's own path
		if r.isWild() {
			partners = others
		}
		for _, other := range partners {
			if m.work += pairCost; m.work > maxWork {
				return false
			}
			a, b := Sample(r.pattern), Sample(other.pattern)
			if !yield(overlap(a, b)) || !yield(overlap(b, a)) {
				return false
			}
		}
	}
	return true
}

// isWild includes signals, which decide apart from Allow and Disallow, whatever their length.
func (r rule) isWild() bool { return r.signal || strings.Contains(r.pattern, "*") }

// Sample returns the most general path that a pattern matches: "/a/*" for "/a/". Its "*"
// is a plain character, which only a wildcard of another pattern matches.
func Sample(pattern string) string {
	if pattern[0] == '*' {
		pattern = "/" + pattern
	}
	if path, exact := strings.CutSuffix(pattern, "$"); exact || strings.HasSuffix(path, "*") {
		return path
	}
	return pattern + "*"
}

// overlap returns a path that fits two samples, if any does: "/blog/*.pdf" for "/blog/*" and "/*.pdf".
func overlap(a, b string) string {
	if !strings.Contains(a, "*") {
		return a
	}
	if !strings.Contains(b, "*") {
		return b
	}
	startA, middleA, endA := split(a)
	startB, middleB, endB := split(b)
	return longer(startA, startB) + middleA + middleB[1:] + longer(endA, endB)
}

// split cuts a sample before its first "*" and after its last.
func split(sample string) (start, middle, end string) {
	first, last := strings.Index(sample, "*"), strings.LastIndex(sample, "*")
	return sample[:first], sample[first : last+1], sample[last+1:]
}

func longer(a, b string) string {
	if robots.Length(b) > robots.Length(a) {
		return b
	}
	return a
}
