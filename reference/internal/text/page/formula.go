package page

import (
	"bytes"
	"strings"

	"golang.org/x/net/html/atom"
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
	// drawing is the name of the open element that draws a formula sign by sign, and depth the open ones of that name.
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
	case s.kind == scriptToken:
		if f.inScript {
			c.formula(asTeX, string(s.text()), false)
		}
		return true
	}
	return s.kind == startTag && c.startFormula()
}

func (c *converter) startFormula() bool {
	s, f := c.in, &c.formulas
	switch s.tag {
	case atom.Script:
		f.inScript = s.mentions("math/") && !s.mentions("math/mml") && bytes.HasPrefix(s.attr("type"), []byte("math/"))
	case atom.Img:
		if s.hasClass("mwe-math-fallback") {
			c.formula(asTeX, string(s.attr("alt")), false)
			return true
		}
	case atom.Math, atom.Span, 0:
		if s.tag == atom.Math || s.tag == 0 && s.is("math") {
			f.mathML = newMathReader(s)
			return true
		}
		if c.startsDrawing() {
			f.drawing, f.depth = bytes.Clone(s.name()), 1
			return true
		}
	}
	return false
}

// startsDrawing tells the elements that set a formula by CSS. Their bare signs read as nonsense,
// so they are left out wherever the formula is also given in a notation.
func (c *converter) startsDrawing() bool {
	s := c.in
	if s.tag == atom.Span {
		return c.formulas.last != noFormula && s.hasClass("katex-html") ||
			s.mentions("MathJax") && (s.hasClass("MathJax_Preview") || bytes.HasPrefix(s.attr("id"), []byte("MathJax-Span-"))) ||
			s.hasClass("mjx-math")
	}
	if !s.is("mjx-math") {
		return false
	}
	tex := s.attr("data-latex")
	c.formula(asTeX, string(tex), false)
	return len(tex) > 0 || s.attr("aria-hidden") != nil
}

func (f *formulas) skipDrawing(s *scanner) (skipped bool) {
	if startsBlock(s.tag) {
		f.drawing = nil
		return false
	}
	if (s.kind == startTag || s.kind == endTag) && bytes.EqualFold(s.name(), f.drawing) {
		if f.depth = nest(f.depth, s.kind); f.depth == 0 {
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

// formula writes one, unless it directly follows itself in another notation.
func (c *converter) formula(n notation, text string, ownLine bool) {
	w, f := &c.out, &c.formulas
	if strings.TrimSpace(text) == "" {
		return
	}
	if f.last != noFormula && f.last != n {
		return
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
