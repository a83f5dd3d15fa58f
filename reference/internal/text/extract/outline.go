// Package extract chooses a page's main content, on any kind of page, in linear time.
//
// While package page writes the text, an Outline records where in the markup each line stands. A line with words
// is a block. A Sheet describes each block by a row of features (its columns), and a Model of gradient-boosted
// trees gives the probability (its chance) that the block is content. The rules in choose.go and rules.go turn
// those into a choice that errs toward keeping. Package train makes the Model.
package extract

import (
	"bytes"

	"golang.org/x/net/html/atom"

	"github.com/nodionbot/conformance/reference/internal/text/markup"
)

// Elements deeper than maxDepth count as their parent. A page past one of the other limits is given whole.
const (
	maxDepth    = 200
	maxLines    = 20_000
	maxElements = 50_000 // that hold text
)

// An element holds some text. Its parent has a lower index, and element 0 stands for the page.
type element struct {
	attrs      markup.Attributes
	tag        atom.Atom
	name       uint32 // a hash, which tells apart the elements that have no atom
	parent     int32
	first, end int32 // its blocks
}

// A block is a line that has words: a paragraph, a heading, an item, a table's row or a whole fence of code.
type block struct {
	start, end int32 // in Outline.text
	element    int32 // the innermost that holds all of its text
	linked     int32 // bytes of text in links
	bold       int32
	// Elements of these kinds since the previous block's last word.
	links, images, controls int32
}

// A line is a block, or has no words of the page's own: an image, a rule, a frame.
type line struct {
	block  int32 // -1 for none
	shared int32 // how many elements hold both it and the line before it
}

// An Outline is the structure of a page's text. The zero value is ready for the page's first token.
type Outline struct {
	elements []element
	blocks   []block
	lines    []line
	text     []byte // of all blocks
	declared declared
	tooLarge bool

	open           []int32
	excess         int // open elements past maxDepth
	inLink, inBold int
	sinceLine      int // the least depth of open elements since the last line began
	sinceWord      int // the same, since the current block began
	pending        block
}

// Observe takes each token of the page, before its text is written.
func (o *Outline) Observe(s *markup.Scanner) {
	if o.elements == nil {
		o.elements, o.open = []element{{first: -1}}, []int32{0}
	}
	switch {
	case o.tooLarge:
	case s.Kind == markup.StartTag:
		o.declared.start(s)
		o.start(s)
	case s.Kind == markup.EndTag && !ignored(s.Tag):
		o.end(s.Tag, nameOf(s))
	case s.Kind == markup.Script:
		o.declared.script(s.Text())
	}
}

// NewLine says that the text has begun another line. It reports false once the page is past the limits.
func (o *Outline) NewLine() bool {
	if o.tooLarge = o.tooLarge || len(o.lines) == maxLines; !o.tooLarge {
		o.lines = append(o.lines, line{block: -1, shared: int32(o.sinceLine)})
		o.sinceLine = len(o.open)
	}
	return !o.tooLarge
}

// AddText adds text to the current line, after a space if apart is true.
func (o *Outline) AddText(text []byte, apart bool) {
	if o.tooLarge || len(o.lines) == 0 {
		return
	}
	current := &o.lines[len(o.lines)-1]
	if current.block < 0 {
		current.block, o.sinceWord = int32(len(o.blocks)), len(o.open)
		o.blocks = append(o.blocks, block{start: int32(len(o.text))})
	} else if apart {
		o.text = append(o.text, ' ')
	}
	b, before := &o.blocks[current.block], len(o.text)
	o.text = appendCollapsed(o.text, text)
	size := int32(len(o.text) - before)
	b.end, b.element = int32(len(o.text)), o.open[o.sinceWord-1]
	b.linked += size * int32(min(o.inLink, 1))
	b.bold += size * int32(min(o.inBold, 1))
	b.links, b.images, b.controls = b.links+o.pending.links, b.images+o.pending.images, b.controls+o.pending.controls
	o.pending = block{}
	for i := len(o.open) - 1; i >= 0 && o.elements[o.open[i]].first < 0; i-- {
		o.elements[o.open[i]].first = current.block
	}
}

func appendCollapsed(buf, text []byte) []byte {
	last := byte(' ')
	for _, c := range bytes.TrimSpace(text) {
		if c = max(c, ' '); c != ' ' || last != ' ' {
			buf = append(buf, c)
		}
		last = c
	}
	return buf
}

// ignored reports whether an element is left out of the outline, since it says nothing about where a
// text stands.
func ignored(tag atom.Atom) bool {
	return tag == atom.Html || tag == atom.Head || tag == atom.Body || markup.IsVoid(tag)
}

func nameOf(s *markup.Scanner) uint32 {
	if s.Tag != 0 {
		return uint32(s.Tag)
	}
	return hashFolded(s.Name())
}

func (o *Outline) start(s *markup.Scanner) {
	switch s.Tag {
	case atom.A:
		o.pending.links++
	case atom.Img, atom.Video, atom.Iframe:
		o.pending.images++
	case atom.Input, atom.Button, atom.Select, atom.Textarea:
		o.pending.controls++
	}
	if ignored(s.Tag) {
		return
	}
	o.endImplied(s.Tag)
	if len(o.open) == maxDepth {
		o.excess++
		return
	}
	o.tooLarge = len(o.elements) == maxElements
	o.elements = append(o.elements, element{attrs: s.Attributes(), tag: s.Tag, name: nameOf(s), parent: o.open[len(o.open)-1], first: -1})
	o.open = append(o.open, int32(len(o.elements)-1))
	o.count(s.Tag, 1)
}

func (o *Outline) count(tag atom.Atom, step int) {
	switch tag {
	case atom.A:
		o.inLink += step
	case atom.B, atom.Strong:
		o.inBold += step
	}
}

// endImplied closes the elements whose end tags HTML lets a page leave out, as a new <li> ends the last.
func (o *Outline) endImplied(next atom.Atom) {
	if next == atom.A && o.inLink > 0 {
		o.end(atom.A, uint32(atom.A))
	}
	if next != atom.Option && !markup.StartsBlock(next) && tagKinds[next]&landmarks == 0 {
		return
	}
	for i := len(o.open) - 1; i > 0; i-- {
		switch tag := o.elements[o.open[i]].tag; {
		case implies(next, tag):
			o.closeDownTo(i)
		case markup.StartsBlock(tag):
			return
		}
	}
}

func implies(next, open atom.Atom) bool {
	switch open {
	case atom.P:
		return next != atom.Option
	case atom.Li, atom.Option, atom.Tr:
		return next == open
	case atom.Dt, atom.Dd:
		return next == atom.Dt || next == atom.Dd
	case atom.Td, atom.Th:
		return next == atom.Td || next == atom.Th || next == atom.Tr
	}
	return false
}

// end closes the innermost element of that name, and all that were left open in it. A stray end tag cannot leave its table.
func (o *Outline) end(tag atom.Atom, name uint32) {
	if o.excess > 0 {
		o.excess--
		return
	}
	for i := len(o.open) - 1; i > 0; i-- {
		switch e := &o.elements[o.open[i]]; {
		case e.name == name, tagKinds[tag]&tagKinds[e.tag]&heading != 0:
			o.closeDownTo(i)
			return
		case e.tag == atom.Table:
			return
		}
	}
}

func (o *Outline) closeDownTo(depth int) {
	for len(o.open) > depth {
		i := o.open[len(o.open)-1]
		o.open = o.open[:len(o.open)-1]
		e := &o.elements[i]
		o.count(e.tag, -1)
		if e.end = int32(len(o.blocks)); e.first < 0 {
			o.elements = o.elements[:i]
		}
	}
	o.excess, o.sinceLine, o.sinceWord = 0, min(o.sinceLine, depth), min(o.sinceWord, depth)
}
