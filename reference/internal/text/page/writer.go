package page

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/nodionbot/conformance/reference/internal/text/extract"
	"github.com/nodionbot/conformance/reference/internal/text/markup"
)

// The breaks between two pieces of text.
const (
	newLine   = 1
	blankLine = 2
)

const usualLine = 1024

// A budget is the bytes still allowed for the work that a little markup can multiply: indentation,
// making links absolute, counting a list's items, and the empty cells that a span covers.
type budget int

func newBudget(sourceLen int) budget {
	return budget(1<<20 + 2*sourceLen)
}

func (b *budget) spend(n int) bool {
	if int(*b) < n {
		*b = 0
		return false
	}
	*b -= budget(n)
	return true
}

// A joint says how the next text joins the last, whatever white space the page has there. Formulas
// and exponents set it.
type joint int

const (
	asWritten joint = iota
	sameWord        // no space
	newWord         // a space, if two letters or digits would touch
)

// A writer lays out text. It holds back breaks, spaces and marks until the next word,
// so that an empty element leaves no trace and no line ends in a space.
type writer struct {
	buf    []byte
	budget budget

	breaks  int
	space   bool
	joint   joint
	lead    string // starts the next line, as "## " does
	bars    int    // cell borders ("|") that are still to be written
	inCell  bool   // a row is one line, so breaks become spaces
	nesting nesting

	spans
	pre preformatted

	// These are for choosing the main content. outline is nil if that was not asked for.
	outline    *extract.Outline
	lines      []line
	headerLine int  // the number, from 1, of the line with the open table's first row
	glued      bool // the next line belongs to the last
}

// apart reports whether the next word is set off from the last.
func (w *writer) apart() bool {
	return w.space || w.breaks > 0 || w.bars > 0
}

// block ends the line, or the paragraph.
func (w *writer) block(breaks int) {
	switch {
	case w.inCell:
		w.space = true
	case w.pre.active:
		w.breaks = max(w.breaks, newLine)
	default:
		w.closeSpans()
		if w.hidden.open {
			w.closeHidden()
		}
		if w.nesting.inList() {
			breaks = newLine
		}
		w.breaks = max(w.breaks, breaks)
	}
}

// lineBreak is a break that adds to the one before it.
func (w *writer) lineBreak() {
	if w.pre.active {
		w.breaks++
		return
	}
	w.block(min(w.breaks+1, blankLine))
}

// A byte is plain if it stands for itself. A special one may start white space, an invisible character or a cell border.
const (
	plain = iota
	space
	special
)

var classes = func() (table [256]uint8) {
	for c := range table {
		if c < ' ' || strings.IndexByte("|\x7f\xc2\xcd\xd8\xe1\xe2\xe3\xef\xf0\xf3", byte(c)) >= 0 {
			table[c] = special
		}
	}
	table[' '] = space
	return table
}()

// plainLen measures the words, with single spaces between them, that s starts with.
func plainLen(s []byte) int {
	n, last := 0, uint8(space)
	// The classes are numbered so that space+space equals special. One comparison then finds both a double space
	// and a special byte.
	for ; n < len(s) && last+classes[s[n]] < special; n++ {
		last = classes[s[n]]
	}
	if n > 0 && last == space {
		n--
	}
	return n
}

// visibleLen measures the visible characters outside ASCII that s starts with.
func visibleLen(s []byte) (n int) {
	for n < len(s) && s[n] >= utf8.RuneSelf {
		r, size := utf8.DecodeRune(s[n:])
		if markup.Invisible(r) || unicode.IsSpace(r) {
			break
		}
		n += size
	}
	return n
}

// text writes s with its white space collapsed.
func (w *writer) text(s []byte) {
	if w.pre.active {
		w.verbatim(s)
		return
	}
	w.buf = slices.Grow(w.buf, len(s))
	for len(s) > 0 {
		if markup.IsSpace(s[0]) {
			w.space, s = true, s[1:]
			continue
		}
		n := plainLen(s)
		if n > 0 {
			w.put(s[:n])
		} else {
			var r rune
			switch r, n = utf8.DecodeRune(s); {
			case unicode.IsSpace(r):
				w.space = true
			case r == '|' && w.inCell:
				w.put([]byte(`\|`))
			case !markup.Invisible(r):
				n += visibleLen(s[n:])
				w.put(s[:n])
			}
		}
		s = s[n:]
	}
}

// attach writes s right after the last word, before any space that waits.
func (w *writer) attach(s string) {
	space := w.space
	w.space, w.joint = false, asWritten
	w.text([]byte(s))
	w.space = space
}

// put writes visible characters, after the breaks, spaces and marks that were held back.
func (w *writer) put(s []byte) {
	if w.setOff {
		w.crossHiddenEdge()
	}
	if w.joint != asWritten {
		w.space = w.joint == newWord && (w.space || w.midWord(s))
		w.joint = asWritten
	}
	if w.link.ending || w.code.ending {
		if s = w.endSpans(s); len(s) == 0 {
			return
		}
	}
	w.flush()
	if w.struck.waiting {
		w.buf, w.struck = append(w.buf, strikeMark...), span{open: true}
	}
	if w.link.waiting || w.code.waiting {
		w.openSpans(s)
	}
	w.buf = append(w.buf, s...)
}

// flush writes the breaks, borders or space that wait.
func (w *writer) flush() {
	if w.breaks > 0 || len(w.buf) == 0 {
		w.startLine()
	} else if w.space || w.bars > 0 {
		w.buf = append(w.buf, ' ')
	}
	for ; w.bars > 0; w.bars-- {
		w.buf = append(w.buf, "| "...)
	}
	w.space = false
}

func (w *writer) startLine() {
	if cap(w.buf)-len(w.buf) < usualLine {
		w.buf = slices.Grow(w.buf, len(w.buf)) // append alone grows a large buffer by a quarter at a time
	}
	lastEnd, blank := len(w.buf), w.breaks > newLine
	if len(w.buf) > 0 {
		for ; w.breaks > 1; w.breaks-- {
			w.buf = append(w.buf, '\n')
			w.buf = bytes.TrimRight(w.nesting.indent(w.buf, &w.budget, true), " ")
		}
		w.buf = append(w.buf, '\n')
	}
	w.noteLine(lastEnd, blank)
	w.buf = append(w.nesting.indent(w.buf, &w.budget, false), w.lead...)
	w.breaks, w.lead = 0, ""
}

// line writes s on a line of its own, outside any link.
func (w *writer) line(s []byte) {
	w.block(newLine)
	w.flush()
	w.buf = append(w.buf, s...)
	w.breaks = newLine
}
