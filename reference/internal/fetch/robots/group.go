package robots

import (
	"iter"
	"slices"
	"strconv"
	"sync"
	"time"
)

// A Verdict is a group's answer for one path.
type Verdict struct {
	Allowed bool
	// Line decided. It is zero when no line applies.
	Line Line
	// Length is the [Length] of that line's pattern.
	Length int
}

// A Group is all that a file says to one token. A nil Group allows everything.
type Group struct {
	file  *File
	spans []span

	rules   *lazyMatcher
	signals [len(signalKeys)]lazyMatcher
	usages  [len(usageCategories)]lazyMatcher

	delayOnce  sync.Once
	crawlDelay time.Duration
}

// A span is a range of the file's records.
type span struct{ start, end int }

// Check applies Allow and Disallow to an escaped request target, as it is sent.
// The longest pattern wins, and Allow wins a tie.
func (g *Group) Check(pathAndQuery string) Verdict {
	if g == nil {
		return Verdict{Allowed: true}
	}
	return g.decide(g.rules.get(allowingWins, g.rulePatterns), pathAndQuery)
}

// AIInput is Signal for the key ai-input.
func (g *Group) AIInput(pathAndQuery string) Verdict { return g.Signal("ai-input", pathAndQuery) }

// Signal applies the Content-Signal lines that name key. The longest path wins, and "no" wins a tie.
func (g *Group) Signal(key, pathAndQuery string) Verdict {
	i := slices.Index(signalKeys[:], key)
	if g == nil || i < 0 {
		return Verdict{Allowed: true}
	}
	return g.decide(g.signals[i].get(forbiddingWins, func() []pattern { return g.signalPatterns(key) }), pathAndQuery)
}

func (g *Group) decide(m *matcher, pathAndQuery string) Verdict {
	p, presumed := m.match(pathAndQuery)
	if p == nil {
		return Verdict{Allowed: true}
	}
	line := g.file.records[p.record].Line
	line.Presumed = presumed
	return Verdict{!p.forbids, line, p.length}
}

// CrawlDelay returns the longest Crawl-delay of the group, or zero.
func (g *Group) CrawlDelay() time.Duration {
	if g == nil {
		return 0
	}
	g.delayOnce.Do(func() {
		for _, r := range g.all() {
			if r.Kind == CrawlDelay {
				g.crawlDelay = max(g.crawlDelay, parseDelay(r.Value))
			}
		}
	})
	return g.crawlDelay
}

// Records returns the lines that bind the group's token, in order. Each block
// starts with the User-agent line that names it.
func (g *Group) Records() []Record {
	if g == nil {
		return nil
	}
	var records []Record
	for _, s := range g.spans {
		records = append(records, g.file.records[s.start:s.end]...)
	}
	return records
}

// RulesID returns a key that is equal for two groups of one file if they share all their Allow and
// Disallow lines.
func (g *Group) RulesID() string {
	if g == nil {
		return ""
	}
	var id []byte
	for _, s := range g.spans {
		id = append(strconv.AppendInt(id, int64(s.end), 10), ' ')
	}
	return string(id)
}

func (g *Group) all() iter.Seq2[int, Record] {
	return func(yield func(int, Record) bool) {
		for _, s := range g.spans {
			for i := s.start; i < s.end; i++ {
				if !yield(i, g.file.records[i]) {
					return
				}
			}
		}
	}
}

func (g *Group) rulePatterns() []pattern {
	lines := 0
	for _, s := range g.spans {
		lines += s.end - s.start
	}
	rules := make([]pattern, 0, lines)
	for i, r := range g.all() {
		if r.IsRule() && IsPattern(r.Value) {
			rules = append(rules, parsePattern(r.Value, r.Kind == Disallow, i))
		}
	}
	return rules
}

func (g *Group) signalPatterns(key string) (patterns []pattern) {
	for i, r := range g.all() {
		if r.Kind != ContentSignal {
			continue
		}
		s := ParseSignal(r.Value)
		if said := *s.field(key); said != Unstated {
			patterns = append(patterns, parsePattern(s.Path, said == No, i))
		}
	}
	return patterns
}

func parseDelay(value string) time.Duration {
	const mostSeconds = 1e9 // far from overflowing a Duration, or a Time that it is added to
	if value == "" || value[0] != '.' && (value[0] < '0' || value[0] > '9') {
		return 0 // ParseFloat would take "inf" and "nan"
	}
	seconds, err := strconv.ParseFloat(value, 64)
	if err != nil {
		return 0
	}
	return time.Duration(min(seconds, mostSeconds) * float64(time.Second))
}
