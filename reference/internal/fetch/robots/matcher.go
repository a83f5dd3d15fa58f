package robots

import (
	"cmp"
	"slices"
	"sync"
)

// maxScanned bounds the bytes that one decision scans, at some tens of milliseconds. It takes
// thousands of wildcard rules and a path of kilobytes to reach it. A rule that is then still
// untried is presumed to match if it forbids, so the bound never lets a forbidden path through.
const maxScanned = 32 << 20

// A matcher finds the first of many patterns that matches a path. A nil matcher has none.
type matcher struct {
	patterns []pattern
	// byPrefix maps a literal prefix to the indexes of its patterns, and lengths lists the prefixes' lengths,
	// both in ascending order. A path is tried only against the patterns whose prefix it starts with.
	byPrefix map[string][]int
	lengths  []int
}

func newMatcher(patterns []pattern) *matcher {
	if len(patterns) == 0 {
		return nil
	}
	m := &matcher{patterns: patterns, byPrefix: map[string][]int{}}
	for i, p := range patterns {
		m.byPrefix[p.prefix] = append(m.byPrefix[p.prefix], i)
		if at, known := slices.BinarySearch(m.lengths, len(p.prefix)); !known {
			m.lengths = slices.Insert(m.lengths, at, len(p.prefix))
		}
	}
	return m
}

// A tie says which of two patterns of equal length wins.
type tie bool

const allowingWins, forbiddingWins tie = false, true

// longestFirst sorts patterns by length, then by who wins a tie, then by line.
func longestFirst(patterns []pattern, winner tie) []pattern {
	slices.SortFunc(patterns, func(a, b pattern) int {
		switch {
		case a.length != b.length || a.forbids == b.forbids:
			return cmp.Or(b.length-a.length, a.record-b.record)
		case tie(a.forbids) == winner:
			return -1
		}
		return 1
	})
	return patterns
}

// match returns the first pattern that matches target, or nil. presumed is true if the search hit maxScanned,
// and the pattern was assumed to match.
func (m *matcher) match(target string) (_ *pattern, presumed bool) {
	if m == nil {
		return nil, false
	}
	s, first := newSearch(target), len(m.patterns)
	for _, length := range m.lengths {
		if length > len(s.path) {
			break
		}
		for _, i := range m.byPrefix[s.path[:length]] {
			if i > first {
				break
			}
			p := &m.patterns[i]
			if !s.bytes.contains(p.needs) {
				continue
			}
			untried := len(p.pieces) > 0 && s.scanned > maxScanned
			if untried && p.forbids || !untried && s.matches(p) {
				first, presumed = i, untried
			}
		}
	}
	if first == len(m.patterns) {
		return nil, false
	}
	return &m.patterns[first], presumed
}

// A lazyMatcher is compiled when it is first used, since a bot reads few of a file's groups and signals.
type lazyMatcher struct {
	once sync.Once
	*matcher
}

func (l *lazyMatcher) get(winner tie, patterns func() []pattern) *matcher {
	l.once.Do(func() { l.matcher = newMatcher(longestFirst(patterns(), winner)) })
	return l.matcher
}

// A PatternList matches paths as Allow and Disallow do, but the first match wins, not the longest.
type PatternList struct {
	matcher *matcher
	size    int
}

// NewPatternList compiles patterns. Those that can match no path are skipped, but keep their index.
// forbids says which of them restrict a path, and so are presumed to match where trying them would take too long.
func NewPatternList(patterns []string, forbids func(index int) bool) PatternList {
	var compiled []pattern
	size := groupCost
	for i, value := range patterns {
		if IsPattern(value) {
			compiled = append(compiled, parsePattern(value, forbids(i), i))
			size += len(value) + compiledCost(value)
		}
	}
	return PatternList{newMatcher(compiled), size}
}

// First returns the index of the first pattern that matches an escaped request target.
func (l PatternList) First(pathAndQuery string) (index int, found bool) {
	p, _ := l.matcher.match(pathAndQuery)
	if p == nil {
		return 0, false
	}
	return p.record, true
}

// Size is an upper estimate of the bytes that l retains.
func (l PatternList) Size() int { return l.size }
