package page

import (
	"bytes"
	"slices"
	"unicode"
	"unicode/utf8"
)

// A span is a link or inline code. One that starts or ends within a word is widened to the whole word,
// so that the word can be searched for. It ends with its line at the latest, so a missing end tag does little harm.
type span struct {
	waiting bool // its start tag was read, and none of its text yet
	open    bool // its opening mark is written
	ending  bool // its end tag was read, and it closes at the end of the current word
}

// spans are those of the current line. Code may stand in a link, but no link starts in code.
type spans struct {
	link, code span
	target     []byte // of the link
	codeStart  int    // where the opening mark is
	struck     span
	hidden     span
	setOff     bool // the edge of a hidden element lies before the next word
}

const strikeMark = "~~"

func (s *span) end() {
	s.waiting, s.ending = false, s.open
}

func (w *writer) startLink(target []byte) {
	if w.link.open || w.code.ending && w.apart() {
		w.closeSpans()
	}
	w.target = append(w.target[:0], target...)
	w.link.waiting = len(target) > 0
}

func (w *writer) startCode() {
	if w.code.ending && !w.link.ending && !w.apart() {
		w.code.ending = false
	} else if !w.code.open || w.code.ending {
		w.code.waiting = true
	}
}

// endSpans writes the part of s that completes the current word, closes the spans that
// were ending, and gives the rest of s.
func (w *writer) endSpans(s []byte) []byte {
	if !w.apart() && w.midWord(s) {
		n := bytes.IndexFunc(s, func(r rune) bool { return !inWord(r) })
		if n < 0 {
			w.buf = append(w.buf, s...)
			return nil
		}
		w.buf, s = append(w.buf, s[:n]...), s[n:]
		if s[0] == ' ' {
			w.space, s = true, s[1:]
		}
	}
	if w.link.ending {
		w.closeSpans()
	} else {
		w.closeCode()
	}
	return s
}

// openSpans writes the opening marks that go before s, or before the word that s continues.
func (w *writer) openSpans(s []byte) {
	at := len(w.buf)
	if !w.code.open && w.midWord(s) {
		at = len(bytes.TrimRightFunc(w.buf, inWord))
	}
	if w.code.open {
		return
	}
	if w.link.waiting {
		w.buf = slices.Insert(w.buf, at, '[')
		w.link = span{open: true}
		at++
	}
	if w.code.waiting {
		w.buf = slices.Insert(w.buf, at, '`')
		w.code, w.codeStart = span{open: true}, at
	}
}

// strike marks text that no longer holds, such as an old price.
func (w *writer) strike(starts bool) {
	if !starts && w.struck.open {
		if w.link.ending {
			w.closeSpans()
		}
		w.buf, w.struck.open = append(w.buf, strikeMark...), false
	}
	w.struck.waiting = starts && !w.struck.open && !w.pre.active
}

func (w *writer) closeSpans() {
	w.closeCode()
	if w.link.open {
		w.buf = append(append(append(w.buf, "]("...), w.target...), ')')
		w.link = span{}
	}
}

// splitSpans closes the open spans, and lets those whose elements go on open again at the next word.
func (w *writer) splitSpans() {
	goesOn := func(s span) bool { return s.waiting || s.open && !s.ending }
	link, code := goesOn(w.link), goesOn(w.code)
	w.closeSpans()
	w.link.waiting, w.code.waiting = link && w.budget.spend(len(w.target)), code
}

func (w *writer) closeCode() {
	if !w.code.open {
		return
	}
	w.code.open, w.code.ending = false, false
	if ticks := longestTicks(w.buf[w.codeStart+1:]); ticks != nil {
		w.buf = slices.Insert(w.buf, w.codeStart+1, append(ticks, ' ')...)
		w.buf = append(append(w.buf, ' '), ticks...)
	}
	w.buf = append(w.buf, '`')
}

// longestTicks gives a copy of the longest run of backticks in s, or nil.
func longestTicks(s []byte) []byte {
	var longest []byte
	for {
		i := bytes.IndexByte(s, '`')
		if i < 0 {
			return bytes.Clone(longest)
		}
		rest := bytes.TrimLeft(s[i:], "`")
		if run := s[i : len(s)-len(rest)]; len(run) > len(longest) {
			longest = run
		}
		s = rest
	}
}

// midWord reports whether s continues the word that the text ends in.
func (w *writer) midWord(s []byte) bool {
	last, _ := utf8.DecodeLastRune(w.buf)
	first, _ := utf8.DecodeRune(s)
	return inWord(last) && inWord(first)
}

// inWord is false for scripts written without spaces, where a word would run to the end of the sentence.
func inWord(r rune) bool {
	if r < utf8.RuneSelf {
		return isLetter(byte(r)) || isDigit(byte(r))
	}
	return unicode.In(r, unicode.L, unicode.M, unicode.Nd) &&
		!unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar)
}

func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }
