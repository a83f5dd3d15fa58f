// Package robots reads robots.txt as RFC 9309 defines it, with the
// Content-Signal, Content-Usage and Crawl-delay extensions.
//
// A file is parsed once, and each group is compiled when it is first used. A
// decision never backtracks, and its work is bounded.
package robots

import (
	"iter"
	"slices"
	"strings"
)

// MaxBytes is how much of a robots.txt counts.
const MaxBytes = 512_000

// A File is a parsed robots.txt. It is safe for concurrent use. A nil File
// allows everything.
type File struct {
	records []Record
	groups  map[string]*Group // by token, in lower case
	size    int
}

// Parse reads a robots.txt, and skips the lines that it cannot understand. It
// drops what lies past MaxBytes and a line cut there, so give it at least one
// byte more of a longer file.
func Parse(body []byte) *File {
	text := decode(body)
	f := &File{records: readRecords(text), groups: map[string]*Group{}}
	start := 0
	for block := range Blocks(f.records) {
		f.addBlock(start, start+len(block))
		start += len(block)
	}
	f.size = f.estimateSize(len(text))
	return f
}

// Blocks cuts records before each User-agent line that follows a rule.
func Blocks(records []Record) iter.Seq[[]Record] {
	return func(yield func([]Record) bool) {
		start, ruled := 0, false
		for i, r := range records {
			if ruled && r.Kind == UserAgent {
				if !yield(records[start:i]) {
					return
				}
				start, ruled = i, false
			}
			ruled = ruled || r.IsRule()
		}
		if start < len(records) {
			yield(records[start:])
		}
	}
}

// addBlock adds records[start:end] to the group of each user agent in it, from that agent's line on. The groups
// share the records, since copies would take memory of agents times rules.
func (f *File) addBlock(start, end int) {
	rules := new(lazyMatcher) // shared by the agents that appear in no other block
	for i := start; i < end; i++ {
		token := strings.ToLower(f.records[i].Token())
		if token == "" {
			continue
		}
		if g := f.groups[token]; g == nil {
			f.groups[token] = &Group{file: f, spans: []span{{i, end}}, rules: rules}
		} else if g.spans[len(g.spans)-1].end != end {
			g.spans, g.rules = append(g.spans, span{i, end}), new(lazyMatcher)
		}
	}
}

// Named returns the merged groups that name token, which may be "*", or nil.
func (f *File) Named(token string) *Group {
	if f == nil {
		return nil
	}
	lower := make([]byte, 0, 64) // stays on the stack, unlike strings.ToLower
	for _, c := range []byte(token) {
		if 'A' <= c && c <= 'Z' {
			c += 'a' - 'A'
		}
		lower = append(lower, c)
	}
	return f.groups[string(lower)]
}

// For returns the group that binds token: its own, else that of "*", else nil.
func (f *File) For(token string) *Group {
	if g := f.Named(token); g != nil {
		return g
	}
	return f.Named("*")
}

// TrainingToken names the group by which a site tells every vendor at once whether its
// pages may be used to train AI models (draft-kelley-aipref-training-preference-signal).
const TrainingToken = "__usage_ai-training"

// Training returns the group of [TrainingToken], or nil. The "*" group never stands in
// for it. Its rules are about the use of a page, and do not forbid fetching it.
func (f *File) Training() *Group { return f.Named(TrainingToken) }

// Records returns the lines that were understood and the first few that were
// not, in order.
func (f *File) Records() []Record {
	if f == nil {
		return nil
	}
	return slices.Clone(f.records)
}

// GroupOf returns the group that the Allow and Disallow lines among records would make by themselves.
func GroupOf(records []Record) *Group {
	return &Group{file: &File{records: records}, spans: []span{{0, len(records)}}, rules: new(lazyMatcher)}
}
