package page

import (
	"bytes"
	"html"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html/atom"

	"github.com/nodionbot/conformance/reference/internal/text/markup"
)

// How far to look for the end of a sup or sub element: in bytes, and in elements of that kind within it.
const (
	maxRaisedSource = 1024
	maxRaisedDepth  = 4
)

// A raised is the content of a sup or sub element, with what stands around it.
type raised struct {
	lowered bool
	text    string
	nested  bool   // it has such an element within it
	before  string // the end of the text that it touches
	after   []byte // the source that follows
}

// The marks that go around raised text.
type marks struct {
	open, close string
	endsWord    bool // a letter or digit after it starts a new word
}

// raise handles sup and sub. It marks their text, and never guesses whether that is an exponent, a footnote or the cents of a price.
func (c *converter) raise() {
	s, w := c.in, &c.out
	if s.Kind == markup.EndTag {
		if last := len(c.raised) - 1; last >= 0 {
			w.attach(c.raised[last].close)
			if w.joint = asWritten; c.raised[last].endsWord {
				w.joint = newWord
			}
			c.raised = c.raised[:last]
		}
		return
	}
	r, short := peekRaised(s)
	if !short || len(c.raised) == maxRaisedDepth {
		w.space = true // small print
		return
	}
	if !w.apart() {
		r.before = string(w.buf[max(len(w.buf)-16, 0):])
	}
	m := r.marks()
	c.raised = append(c.raised, m)
	w.joint = asWritten
	if w.text([]byte(m.open)); r.text != "" && !w.apart() {
		w.joint = sameWord
	}
}

// peekRaised reads ahead to the end of the element that s has just opened.
func peekRaised(s *markup.Scanner) (_ raised, short bool) {
	r := raised{lowered: s.Tag == atom.Sub}
	rest := s.Rest()
	rest = rest[:min(len(rest), maxRaisedSource)]
	var text []byte
	for depth := 1; depth > 0 && !s.ClosesItself(); {
		words, tag, _ := bytes.Cut(rest, []byte("<"))
		var found bool
		if _, rest, found = bytes.Cut(tag, []byte(">")); !found || depth > maxRaisedDepth {
			return r, false
		}
		text = append(text, words...)
		tag, ends := bytes.CutPrefix(tag, []byte("/"))
		switch name := markup.TagAt(tag); {
		case name != atom.Sup && name != atom.Sub:
		case ends:
			depth--
		default:
			depth, r.nested = depth+1, true
		}
	}
	r.text, r.after = strings.TrimSpace(html.UnescapeString(string(text))), rest
	return r, true
}

// RaisedMarks gives what goes around raised or lowered text, for a reader of another format.
// Before and after are the text that touches it.
func RaisedMarks(before, text, after string, lowered bool) (opening, closing string) {
	m := raised{lowered: lowered, text: text, before: before, after: []byte(after)}.marks()
	if first, _ := utf8.DecodeRuneInString(after); m.endsWord && inWord(first) {
		m.close += " "
	}
	return m.open, m.close
}

func (r raised) marks() marks {
	first, _ := utf8.DecodeRuneInString(r.text)
	switch {
	case r.text == "", first == '[', r.isSign(), r.isOrdinal(), r.isAtomCount():
		return marks{}
	case r.before == "" && strings.Contains(r.text, " "): // small print
		return marks{endsWord: true}
	}
	mark := "^"
	if r.lowered {
		mark = "_"
	}
	if r.nested || !isOperand(strings.TrimLeft(r.text, "-−+")) {
		return marks{open: mark + "(", close: ")"}
	}
	return marks{open: mark, endsWord: true}
}

// isValue is false for signs such as ®, * and †, which read the same on the line.
func isValue(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsNumber(r) || r == '∞'
}

// isOperand reports whether s needs no parentheses to be read as one.
func isOperand(s string) bool {
	return isBracketed(s) || !strings.ContainsFunc(s, func(r rune) bool { return !isValue(r) && !unicode.IsMark(r) && r != '.' })
}

// isBracketed reports whether s starts with a bracket that only its last character closes.
func isBracketed(s string) bool {
	depth := 0
	for i, r := range s {
		switch r {
		case '(', '[', '{':
			depth++
		case ')', ']', '}':
			depth--
		}
		if depth <= 0 {
			return i > 0 && i == len(s)-1
		}
	}
	return false
}

func isNumber(s string) bool {
	return s != "" && strings.Trim(s, "0123456789") == ""
}

// word is the letters and digits that the element touches on its left.
func (r raised) word() string {
	return r.before[len(strings.TrimRightFunc(r.before, inWord)):]
}

// isSign is true for ®, † and the like. A minus, or a sign between digits, could read as arithmetic, and is marked.
func (r raised) isSign() bool {
	inNumber := isNumber(r.word()) && len(r.after) > 0 && isDigit(r.after[0])
	return !inNumber && !strings.ContainsAny(r.text, "-−") && !strings.ContainsFunc(r.text, isValue)
}

// isOrdinal is true for the ending of 1st or 24th.
func (r raised) isOrdinal() bool {
	return !r.lowered && isNumber(r.word()) && slices.Contains([]string{"st", "nd", "rd", "th"}, r.text)
}

// isAtomCount is true for the digits of H2O and Ca(OH)2, which people search for without a mark.
func (r raised) isAtomCount() bool {
	if !r.lowered || !isNumber(r.text) || len(r.after) > 0 && isDigit(r.after[0]) {
		return false
	}
	if r.text == "16" && strings.Trim(r.word(), "0123456789ABCDEF") == "" && (len(r.after) == 0 || !isLetter(r.after[0])) {
		return false // a hexadecimal number
	}
	symbol := strings.TrimRight(r.before, ")]")
	stem := strings.TrimRightFunc(symbol, unicode.IsLower)
	last, _ := utf8.DecodeLastRuneInString(stem)
	return len(symbol)-len(stem) <= 1 && 'A' <= last && last <= 'Z'
}
