package page

import (
	"bytes"
	"slices"

	"golang.org/x/net/html/atom"

	"github.com/nodionbot/conformance/reference/internal/text/markup"
)

const hiddenOpen, hiddenClose = "[hidden: ", "]"

// maxHiddenDepth is how many hidden elements within each other are told apart.
const maxHiddenDepth = 8

// A hiddenElement is an open inline element that the page hides. Its text stays, since a click may show it, but
// never joins the text around it: <span hidden>99</span>5 gives "[hidden: 99] 5". A hidden block has lines of its own.
type hiddenElement struct {
	name   []byte
	depth  int  // open elements of that name
	marked bool // it has the marks; otherwise spaces alone set it off

	start     int  // the length of the text when it opened
	wasSetOff bool // writer.setOff at that time
}

// hide follows hidden elements from their start tags to their end tags.
func (c *converter) hide() {
	s, w := c.in, &c.out
	if markup.StartsBlock(s.Tag) {
		c.endHidden(0)
		return
	}
	if !sharesLine(s.Tag) || s.InForeign() {
		return
	}
	if s.Kind == markup.StartTag && len(c.hidden) < maxHiddenDepth {
		if visibility := s.Attributes().Visibility(); visibility != markup.Shown {
			marked := visibility == markup.Hidden && w.hidden == span{}
			c.hidden = append(c.hidden, hiddenElement{name: s.Name(), depth: 1, marked: marked, start: len(w.buf), wasSetOff: w.setOff})
			w.setOff, w.hidden.waiting = true, w.hidden.waiting || marked
			return
		}
	}
	for i := range slices.Backward(c.hidden) {
		if h := &c.hidden[i]; bytes.EqualFold(s.Name(), h.name) {
			if h.depth = markup.Nest(h.depth, s.Kind); h.depth == 0 {
				c.endHidden(i)
			}
			return
		}
	}
}

// endHidden closes open hidden elements until only keep are left. One that had no words writes nothing.
func (c *converter) endHidden(keep int) {
	for w := &c.out; len(c.hidden) > keep; c.hidden = c.hidden[:len(c.hidden)-1] {
		h := c.hidden[len(c.hidden)-1]
		if w.setOff = len(w.buf) > h.start || h.wasSetOff; h.marked {
			w.closeHidden()
		}
	}
}

// sharesLine tells the elements whose text would run into its neighbours'.
func sharesLine(tag atom.Atom) bool {
	switch tag {
	case atom.Span, atom.A, atom.B, atom.I, atom.U, atom.Em, atom.Strong, atom.Small, atom.Big, atom.Font, atom.Label, atom.Time,
		atom.Code, atom.Kbd, atom.Samp, atom.Tt, atom.Var, atom.Sup, atom.Sub, atom.S, atom.Del, atom.Strike, atom.Ins, atom.Mark,
		atom.Abbr, atom.Cite, atom.Dfn, atom.Q, atom.Bdi, atom.Bdo, atom.Data, atom.Output, atom.Nobr, atom.Slot, 0:
		return true
	}
	return false
}

// crossHiddenEdge separates hidden text from visible text. It runs before the first word inside a hidden
// element, and before the first word after it.
func (w *writer) crossHiddenEdge() {
	if w.setOff = false; w.pre.active {
		w.breaks, w.hidden.waiting = max(w.breaks, newLine), false // code takes no marks
		return
	}
	if w.link.ending || w.code.ending || w.hidden.waiting {
		w.splitSpans()
	}
	if w.space, w.joint = true, asWritten; w.hidden.waiting {
		w.flush()
		w.buf, w.hidden = append(w.buf, hiddenOpen...), span{open: true}
	}
}

func (w *writer) closeHidden() {
	if w.hidden.open {
		w.splitSpans()
		w.buf = append(w.buf, hiddenClose...)
	}
	w.hidden = span{}
}
