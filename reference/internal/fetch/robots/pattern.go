package robots

import "strings"

// IsPattern reports whether a rule with this value can match any path.
func IsPattern(value string) bool {
	return value != "" && (value[0] == '/' || value[0] == '*')
}

// Length is what the longest match compares. It is the same however the owner escaped the path.
func Length(value string) int {
	open := strings.TrimSuffix(value, "$")
	return len(canonicalStart(open, false)) + len(value) - len(open)
}

// Matches reports whether one rule with this value matches an escaped request target.
func Matches(value, pathAndQuery string) bool {
	p, s := parsePattern(value, false, 0), newSearch(pathAndQuery)
	return strings.HasPrefix(s.path, p.prefix) && s.matches(&p)
}

// A pattern is a rule's value in canonical spelling, cut at its wildcards:
// "/shop/*.pdf$" has the prefix "/shop/" and the piece ".pdf", and is exact.
type pattern struct {
	prefix string
	pieces []piece
	exact  bool    // the pattern must reach the end of the path
	needs  byteSet // the bytes of the pieces, which a matching path must hold

	length  int
	record  int // the index of its line
	forbids bool
}

// A piece is the text after a "*". It has two spellings, because an escaped
// ":" or "/" equals the bare one in the query, but not in the path.
type piece struct{ inPath, inQuery string }

func parsePattern(value string, forbids bool, record int) pattern {
	p := pattern{length: Length(value), record: record, forbids: forbids}
	value, p.exact = strings.CutSuffix(value, "$")
	p.exact = p.exact && !strings.HasSuffix(value, "*")

	prefix, rest, _ := strings.Cut(value, "*")
	texts := strings.FieldsFunc(rest, func(c rune) bool { return c == '*' })
	spell := func(text string, isLast, inQuery bool) string {
		if p.exact && isLast {
			return canonical(text, inQuery)
		}
		return canonicalStart(text, inQuery)
	}
	p.prefix, p.pieces = spell(prefix, len(texts) == 0, false), make([]piece, len(texts))
	for i, text := range texts {
		isLast := i == len(texts)-1
		inPath := spell(text, isLast, false)
		if p.pieces[i] = (piece{inPath, inPath}); strings.Contains(text, "%") {
			p.pieces[i].inQuery = spell(text, isLast, true)
		}
		if p.pieces[i].inQuery == inPath {
			p.needs.add(inPath)
		}
	}
	return p
}

// A byteSet has one bit for each ASCII byte.
type byteSet [2]uint64

func (s *byteSet) add(text string) {
	for _, c := range []byte(text) {
		s[c/64%2] |= 1 << (c % 64)
	}
}

func (s byteSet) contains(other byteSet) bool { return other[0]&^s[0] == 0 && other[1]&^s[1] == 0 }

// A search tries patterns on one canonical path, and counts the bytes that it scans.
type search struct {
	path    string
	query   int // the offset after the "?", or 0
	bytes   byteSet
	scanned int
}

func newSearch(target string) search {
	if !strings.HasPrefix(target, "/") {
		target = "/" + target
	}
	s := search{path: canonical(target, false)}
	s.query = strings.IndexByte(s.path, '?') + 1
	s.bytes.add(s.path)
	return s
}

// matches reports whether p, whose prefix starts the path, matches the rest of it. Each piece is
// taken where it first occurs. That leaves the most room for the next, so nothing is tried twice.
func (s *search) matches(p *pattern) bool {
	at := len(p.prefix)
	if p.exact && len(p.pieces) > 0 && !s.endsWith(p.pieces[len(p.pieces)-1], at) {
		return false // spares the search for the other pieces
	}
	for i, piece := range p.pieces {
		if p.exact && i == len(p.pieces)-1 {
			return s.endsWith(piece, at)
		}
		end, found := s.find(piece.inPath, at)
		if piece.inQuery != piece.inPath && s.query > 0 {
			if other, ok := s.find(piece.inQuery, max(at, s.query)); ok && (!found || other < end) {
				end, found = other, true
			}
		}
		if !found {
			return false
		}
		at = end
	}
	return !p.exact || at == len(s.path)
}

func (s *search) endsWith(p piece, from int) bool {
	return strings.HasSuffix(s.path[from:], p.inPath) || s.query > 0 && strings.HasSuffix(s.path[max(from, s.query):], p.inQuery)
}

// find returns the end of the first occurrence of text at or after an offset.
func (s *search) find(text string, from int) (end int, found bool) {
	end = len(s.path)
	i := strings.Index(s.path[from:], text)
	if i >= 0 {
		end = from + i + len(text)
	}
	s.scanned += end - from
	return end, i >= 0
}
