package page

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/nodionbot/conformance/reference/internal/text/markup"
)

// Past these limits a formula keeps its signs, but not its structure.
const (
	maxMathDepth = 48
	maxMathTerms = 10_000
)

// A mathReader turns the tokens of one math element into a line of text, such as 1/2 + √(x^3).
type mathReader struct {
	open   []mathElement
	excess int // open elements past maxMathDepth
	terms  int
	block  bool
	source string // the formula in TeX, for a page that gives nothing else
	result string
}

// A mathElement is an open element, with the terms that its children have given.
type mathElement struct {
	name  string
	attrs map[string]string // those in mathAttributes
	terms []term
}

// mathAttributes lists, by element, those that change a formula's meaning.
var mathAttributes = map[string][]string{
	"mfenced":  {"open", "close", "separators"},
	"mfrac":    {"linethickness"},
	"menclose": {"notation"},
}

func newMathReader(s *markup.Scanner) *mathReader {
	return &mathReader{
		open:   []mathElement{{name: "math"}},
		block:  s.Keyword("display") == "block",
		source: string(s.Attr("alttext")),
	}
}

func (m *mathReader) done() bool { return len(m.open) == 0 }

// take reports whether the token is part of the formula. A block of HTML is not: the formula was left open.
func (m *mathReader) take(s *markup.Scanner) bool {
	switch {
	case markup.StartsBlock(s.Tag), m.terms > maxMathTerms:
		return false
	case s.Kind == markup.Text:
		if text := bytes.Trim(s.Text(), markup.Blank); len(text) > 0 {
			m.add(term{text: string(text)})
		}
	case s.Kind == markup.StartTag:
		m.start(s)
	case s.Kind == markup.EndTag:
		m.end(strings.ToLower(string(s.Name())))
	}
	return true
}

func (m *mathReader) start(s *markup.Scanner) {
	if len(m.open) == maxMathDepth {
		m.excess++
		return
	}
	e := mathElement{name: strings.ToLower(string(s.Name()))}
	if keys := mathAttributes[e.name]; keys != nil {
		e.attrs = map[string]string{}
		for _, key := range keys {
			if value := s.Attr(key); value != nil {
				e.attrs[key] = strings.TrimSpace(string(value))
			}
		}
	}
	m.open = append(m.open, e)
}

// end closes the innermost element of that name, and all that were left open in it.
func (m *mathReader) end(name string) {
	if m.excess > 0 && name != "math" {
		m.excess--
		return
	}
	for i, e := range slices.Backward(m.open) {
		if e.name == name {
			m.closeDownTo(i)
			return
		}
	}
}

func (m *mathReader) closeDownTo(depth int) {
	for len(m.open) > depth {
		e := m.open[len(m.open)-1]
		m.open = m.open[:len(m.open)-1]
		switch t := e.term(); {
		case m.done():
			m.result = t.text
		case strings.HasPrefix(e.name, "annotation"):
			m.source = cmp.Or(m.source, t.text)
		default:
			m.add(t)
		}
	}
}

func (m *mathReader) add(t term) {
	e := &m.open[len(m.open)-1]
	e.terms = append(e.terms, t)
	m.terms++
}

func (m *mathReader) finish() string {
	m.closeDownTo(0)
	return cmp.Or(strings.TrimSpace(m.result), m.source)
}

// term returns the element's text. An element with the wrong number of children is written as a plain row, so
// that none is lost.
func (e mathElement) term() term {
	t := e.terms
	switch n := len(t); {
	case e.name == "mo":
		return operatorTerm(row(t).text)
	case e.name == "mtext", e.name == "ms":
		return term{text: row(t).text, kind: words}
	case e.name == "mspace":
		return term{text: " ", kind: gap}
	case e.name == "mphantom", e.name == "none":
		return term{}
	case e.name == "mprescripts":
		return term{kind: prescripts}
	case e.name == "maction" && n > 0:
		return t[0]
	case e.name == "msqrt":
		return squareRoot(row(t))
	case n == 0 && !strings.HasPrefix(e.name, "m") && !strings.HasPrefix(e.name, "annotation") && e.name != "semantics",
		n == 0 && slices.Contains([]string{"minus", "min", "max", "mean"}, e.name):
		return term{text: e.name} // an operation in content markup, such as <plus/>
	case n == 0 && e.name != "mfenced":
		return term{}
	}
	return e.layout()
}

func (e mathElement) layout() term {
	t := e.terms
	switch two, three := len(t) == 2, len(t) == 3; {
	case e.name == "mfrac" && two && e.attrs["linethickness"] != "" && strings.Trim(e.attrs["linethickness"], "0.emptx") == "":
		return term{text: t[0].text + " choose " + t[1].text, kind: compound}
	case e.name == "mfrac" && two:
		return term{text: t[0].grouped() + "/" + t[1].grouped(), kind: fraction}
	case e.name == "mroot" && two:
		return scripted(t[0], term{}, term{text: "1/" + t[1].grouped(), kind: fraction})
	case e.name == "mover" && two && accents[t[1].text] != "", e.name == "munder" && two && accents[t[1].text] == "bar":
		return term{text: accents[t[1].text] + "(" + t[0].text + ")", kind: call}
	case (e.name == "msup" || e.name == "mover") && two:
		return scripted(t[0], term{}, t[1])
	case (e.name == "msub" || e.name == "munder") && two:
		return scripted(t[0], t[1], term{})
	case (e.name == "msubsup" || e.name == "munderover") && three:
		return scripted(t[0], t[1], t[2])
	case e.name == "mmultiscripts":
		return multiscripts(t)
	}
	return e.container()
}

func (e mathElement) container() term {
	t := e.terms
	switch notation := e.attrs["notation"]; {
	case e.name == "mfenced":
		given := func(key, otherwise string) string {
			if value, ok := e.attrs[key]; ok {
				return value
			}
			return otherwise
		}
		separator := []byte(given("separators", ","))
		return term{text: given("open", "(") + join(t, string(separator[:prefixLen(separator, 1)])+" ") + given("close", ")"), kind: compound}
	case e.name == "mtable":
		return term{text: "[" + join(t, "; ") + "]"}
	case e.name == "mtr", e.name == "mlabeledtr":
		return term{text: strings.ReplaceAll(join(t, ", "), ", =", " ="), kind: compound} // equations are aligned in cells
	case e.name == "apply":
		return term{text: t[0].text + "(" + join(t[1:], ", ") + ")", kind: call}
	case strings.Contains(notation, "radical"):
		return squareRoot(row(t))
	case strings.Contains(notation, "strike"):
		return term{text: strikeMark + row(t).text + strikeMark, kind: compound}
	}
	return row(t)
}
