package page

import (
	"bytes"
	"html"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html/atom"
)

// How far to look for the end of a sup or sub element: in bytes, and in elements of that kind within it.
const (
	maxRaisedSource = 1024
	maxRaisedDepth  = 4
)

var (
	ordinalEndings = []string{"st", "nd", "rd", "th", "e", "es", "er", "re", "ère", "ème", "eme", "nde", "o", "º", "ª"}
	abbreviations  = []string{"Mme", "Mmes", "Mlle", "Mgr", "Mr", "Mrs", "Dr", "Pr", "St", "Ste", "No", "no", "Nos", "nos", "Cie"}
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

// raise handles sup and sub. Text gets a mark wherever it would otherwise run into its neighbour and change its meaning.
func (c *converter) raise() {
	s, w := c.in, &c.out
	if s.kind == endTag {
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
	if w.text([]byte(m.open)); m.open != " " && r.text != "" && !w.apart() {
		w.joint = sameWord
	}
}

// peekRaised reads ahead to the end of the element that s has just opened.
func peekRaised(s *scanner) (_ raised, short bool) {
	r := raised{lowered: s.tag == atom.Sub}
	rest := s.src[s.pos:min(len(s.src), s.pos+maxRaisedSource)]
	var text []byte
	for depth := 1; depth > 0 && !s.closeNext; {
		words, tag, _ := bytes.Cut(rest, []byte("<"))
		var found bool
		if _, rest, found = bytes.Cut(tag, []byte(">")); !found || depth > maxRaisedDepth {
			return r, false
		}
		text = append(text, words...)
		tag, ends := bytes.CutPrefix(tag, []byte("/"))
		switch name := tagAt(tag); {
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

func (r raised) marks() marks {
	first, _ := utf8.DecodeRuneInString(r.text)
	switch {
	case first == '[', !strings.ContainsFunc(r.text, isValue), r.isWordEnding(), r.isAtomCount():
		return marks{}
	case r.before == "" && strings.Contains(r.text, " "): // small print
		return marks{endsWord: true}
	case r.isNumerator() && r.before != "" && isDigit(r.before[len(r.before)-1]):
		return marks{open: " "}
	case r.isNumerator(), r.lowered && (strings.HasSuffix(r.before, "/") || strings.HasSuffix(r.before, "⁄")):
		return marks{endsWord: true}
	}
	if point, ok := r.cents(); ok {
		return marks{open: point, endsWord: true}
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

// isWordEnding is true for 1st, XIXe, nth and Mme.
func (r raised) isWordEnding() bool {
	word := r.word()
	if r.lowered || word == "" {
		return false
	}
	counts := isNumber(word) || strings.Trim(word, "IVXL") == "" || r.text == "th"
	return counts && slices.Contains(ordinalEndings, r.text) || slices.Contains(abbreviations, word+r.text)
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

// isNumerator is true for the first half of a fraction that is set as a sup, a slash and a sub.
func (r raised) isNumerator() bool {
	if r.lowered || !isNumber(r.text) || r.word() != "" && !isNumber(r.word()) {
		return false
	}
	slash, rest, _ := bytes.Cut(r.after, []byte("<"))
	return tagAt(rest) == atom.Sub && slices.Contains([]string{"/", "⁄"}, strings.TrimSpace(html.UnescapeString(string(slash))))
}

// cents tells the two small digits of a price, and gives the decimal point if the page has left it out.
func (r raised) cents() (point string, ok bool) {
	digits := strings.TrimLeftFunc(r.text, func(c rune) bool { return c == '.' || c == ',' || isCurrency(c) })
	amount := strings.TrimRight(r.before, "0123456789.,")
	if len(digits) != 2 || !isNumber(digits) || amount == r.before {
		return "", false
	}
	if digits != r.text {
		return "", true
	}
	signBefore, _ := utf8.DecodeLastRuneInString(strings.TrimRight(amount, " "))
	signAfter, _ := utf8.DecodeRuneInString(strings.TrimSpace(html.UnescapeString(string(r.after[:min(len(r.after), 16)]))))
	if isDigit(r.before[len(r.before)-1]) {
		point = "."
	}
	number := strings.TrimRight(r.before[len(amount):], ".,")
	hasCents := len(number) > 3 && !isDigit(number[len(number)-3]) // then this is a footnote
	return point, number != "" && !hasCents && (isCurrency(signBefore) || isCurrency(signAfter))
}

func isCurrency(r rune) bool { return unicode.Is(unicode.Sc, r) }
