package page

import (
	"bytes"
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/nodionbot/conformance/reference/internal/text/markup"
)

// A notation is a way in which a page gives a formula. KaTeX, MathJax and Wikipedia give each in several.
type notation int

const (
	noFormula notation = iota
	asMathML
	asTeX
)

// formulas is the state that lets the text have each formula once.
type formulas struct {
	mathML *mathReader // of the open math element
	// last is how the last formula was written, until other text follows.
	last     notation
	inScript bool // the open script holds TeX
	// drawing is the tag name of the open element that lays a formula out with CSS, and depth counts the open
	// elements of that name.
	drawing []byte
	depth   int
}

// inFormula handles the current token if it belongs to a formula, and reports whether it did.
func (c *converter) inFormula() bool {
	s, f := c.in, &c.formulas
	switch {
	case f.mathML != nil:
		taken := f.mathML.take(s)
		if !taken || f.mathML.done() {
			c.endMathML()
		}
		return taken
	case f.drawing != nil:
		return f.skipDrawing(s)
	case s.Kind == markup.Script:
		if f.inScript {
			c.formula(asTeX, string(s.Text()), false)
		}
		return true
	}
	return s.Kind == markup.StartTag && c.startFormula()
}

func (c *converter) startFormula() bool {
	s, f := c.in, &c.formulas
	switch s.Tag {
	case atom.Script:
		f.inScript = s.Mentions("math/") && !s.Mentions("math/mml") && bytes.HasPrefix(s.Attr("type"), []byte("math/"))
	case atom.Img:
		if s.HasClass("mwe-math-fallback") {
			c.formula(asTeX, string(s.Attr("alt")), false)
			return true
		}
	case atom.Math, atom.Span, 0:
		if s.Tag == atom.Math || s.Tag == 0 && s.Is("math") {
			f.mathML = newMathReader(s)
			return true
		}
		if c.startsDrawing() {
			f.drawing, f.depth = bytes.Clone(s.Name()), 1
			return true
		}
	}
	return false
}

// startsDrawing reports whether the current tag starts KaTeX's or MathJax's visual copy of a
// formula, which is to be skipped. Without its CSS the copy reads as nonsense, and the page also
// gives the formula as MathML or TeX.
func (c *converter) startsDrawing() bool {
	s := c.in
	if s.Tag == atom.Span {
		return c.formulas.last != noFormula && s.HasClass("katex-html") ||
			s.Mentions("MathJax") && (s.HasClass("MathJax_Preview") || bytes.HasPrefix(s.Attr("id"), []byte("MathJax-Span-"))) ||
			s.HasClass("mjx-math")
	}
	if !s.Is("mjx-math") {
		return false
	}
	tex := s.Attr("data-latex")
	c.formula(asTeX, string(tex), false)
	return len(tex) > 0 || s.Attr("aria-hidden") != nil
}

func (f *formulas) skipDrawing(s *markup.Scanner) (skipped bool) {
	if markup.StartsBlock(s.Tag) {
		f.drawing = nil
		return false
	}
	if (s.Kind == markup.StartTag || s.Kind == markup.EndTag) && bytes.EqualFold(s.Name(), f.drawing) {
		if f.depth = markup.Nest(f.depth, s.Kind); f.depth == 0 {
			f.drawing = nil
		}
	}
	return true
}

func (c *converter) endMathML() {
	if m := c.formulas.mathML; m != nil {
		c.formulas.mathML = nil
		c.formula(asMathML, m.finish(), m.block)
	}
}

// formula writes a formula, unless it is a copy in another notation of the one just written.
func (c *converter) formula(n notation, text string, ownLine bool) {
	w, f := &c.out, &c.formulas
	if strings.TrimSpace(text) == "" {
		return
	}
	if f.last != noFormula && f.last != n {
		return
	}
	if len(c.hidden) > 0 && len(w.buf) == c.hidden[0].start {
		c.hidden, w.hidden, w.setOff = nil, span{}, false // pages hide the MathML or TeX and show a rendering, so do not mark it as hidden
	}
	if ownLine {
		w.block(newLine)
		defer w.block(newLine)
	}
	w.space = w.space || f.last != noFormula
	w.joint = newWord
	w.text([]byte(text))
	w.joint, f.last = newWord, n
}
