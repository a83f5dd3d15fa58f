package robots

import (
	"math"
	"strings"
	"sync"
)

// A rank orders the patterns that match: by length, then by which side wins
// ties, then the earlier line first.
type rank int64

const noMatch rank = 0

func newRank(length int, winsTies bool, record int) rank {
	r := rank(length)<<32 | rank(math.MaxInt32-record)
	if winsTies {
		r |= 1 << 31
	}
	return r
}

func (r rank) winsTies() bool { return r&(1<<31) != 0 }
func (r rank) record() int    { return math.MaxInt32 - int(r&math.MaxInt32) }

// IsPattern reports whether a rule with this value can match any path.
func IsPattern(value string) bool {
	return value != "" && (value[0] == '/' || value[0] == '*')
}

// A pattern is a rule's value, cut at its wildcards.
type pattern struct {
	prefix string   // canonical; what stands before the first "*"
	pieces []string // what stands after each "*", as written
	exact  bool     // the last part must end the path
	rank   rank
}

func parsePattern(value string, winsTies bool, record int) pattern {
	var p pattern
	value, p.exact = strings.CutSuffix(value, "$")
	// The canonical length is the same however the owner spelt the path.
	length := len(canonicalStart(value, false))
	if p.exact {
		length++
	}
	p.rank = newRank(length, winsTies, record)
	p.exact = p.exact && !strings.HasSuffix(value, "*")

	prefix, rest, _ := strings.Cut(value, "*")
	p.pieces = strings.FieldsFunc(rest, func(c rune) bool { return c == '*' })
	if p.exact && len(p.pieces) == 0 {
		p.prefix = canonical(prefix, false)
	} else {
		p.prefix = canonicalStart(prefix, false)
	}
	return p
}

// A matcher finds the best of many patterns. A nil matcher has none.
type matcher struct {
	literals  trie
	wildcards *wildcards
}

func newMatcher(patterns []pattern) *matcher {
	if len(patterns) == 0 {
		return nil
	}
	var literal, wild []*pattern
	for i := range patterns {
		if p := &patterns[i]; len(p.pieces) == 0 {
			literal = append(literal, p)
		} else {
			wild = append(wild, p)
		}
	}
	m := &matcher{literals: newTrie(literal)}
	if len(wild) > 0 {
		m.wildcards = newWildcards(wild)
	}
	return m
}

// A lazyMatcher is compiled when it is first used. A bot has one use, so most never are.
type lazyMatcher struct {
	once sync.Once
	*matcher
}

func (l *lazyMatcher) get(patterns func() []pattern) *matcher {
	l.once.Do(func() { l.matcher = newMatcher(patterns()) })
	return l.matcher
}

func (m *matcher) match(target string) rank {
	if m == nil {
		return noMatch
	}
	if !strings.HasPrefix(target, "/") {
		target = "/" + target
	}
	target = canonical(target, false)
	best := m.literals.match(target)
	if m.wildcards != nil {
		best = max(best, m.wildcards.match(target))
	}
	return best
}

// A PatternList matches paths as Allow and Disallow do, but the first match wins, not the longest.
type PatternList struct {
	matcher *matcher
	size    int
}

// NewPatternList compiles patterns. Those that can match no path are skipped, but keep their index.
func NewPatternList(patterns []string) PatternList {
	var compiled []pattern
	size := groupCost
	for i, value := range patterns {
		if IsPattern(value) {
			p := parsePattern(value, false, i)
			p.rank = newRank(0, false, i)
			compiled = append(compiled, p)
			size += len(value) + compiledCost(value)
		}
	}
	return PatternList{newMatcher(compiled), size}
}

// First returns the index of the first pattern that matches an escaped request target.
func (l PatternList) First(pathAndQuery string) (index int, found bool) {
	best := l.matcher.match(pathAndQuery)
	return best.record(), best != noMatch
}

// Size is an upper estimate of the bytes that l retains.
func (l PatternList) Size() int { return l.size }
