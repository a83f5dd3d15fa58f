package page

import "golang.org/x/net/html/atom"

// maxDepth is how many lists and quotes show by their indentation. Deeper ones join the last of those.
const maxDepth = 16

// A level is an open list or quote.
type level struct {
	tag    atom.Atom
	number int  // of the current item
	step   int  // to the next item's number; 0 for bullets
	width  int  // of the current item's marker
	fresh  bool // the current item has no line yet
	used   bool // the level has a line

	style, itemStyle byte // see numberStyle
}

// nesting is the lists and quotes around the current line.
type nesting struct {
	levels [maxDepth]level
	depth  int
	excess int // open levels past maxDepth
}

func (n *nesting) push(l level) {
	if n.depth == maxDepth {
		n.excess++
		return
	}
	n.levels[n.depth] = l
	n.depth++
}

// pop closes the innermost level of that tag, and all that were left open in it.
func (n *nesting) pop(tag atom.Atom) {
	if n.excess > 0 {
		n.excess--
		return
	}
	for i := n.depth - 1; i >= 0; i-- {
		if n.levels[i].tag == tag {
			n.depth = i
			return
		}
	}
}

func (n *nesting) inList() bool {
	return n.depth > 0 && n.levels[n.depth-1].tag != atom.Blockquote
}

// list gives the innermost level, which inList has found to be a list.
func (n *nesting) list() *level {
	return &n.levels[n.depth-1]
}

// indent appends the start of a line to buf. Once the budget is spent, only the innermost level shows.
func (n *nesting) indent(buf []byte, b *budget, blank bool) []byte {
	levels := n.levels[:n.depth]
	if *b == 0 && n.depth > 0 {
		if blank {
			return buf
		}
		levels = levels[n.depth-1:]
	}
	start := len(buf)
	for i := range levels {
		l := &levels[i]
		switch {
		case blank && !l.used:
		case l.tag == atom.Blockquote:
			buf = append(buf, "> "...)
		case l.fresh && !blank:
			buf = l.marker(buf)
		case *b > 0:
			for range l.width {
				buf = append(buf, ' ')
			}
		}
		l.used = l.used || !blank
	}
	b.spend(len(buf) - start)
	return buf
}

func (l *level) marker(buf []byte) []byte {
	start := len(buf)
	if l.step == 0 {
		buf = append(buf, "- "...)
	} else {
		buf = append(appendLabel(buf, l.number, l.itemStyle), ". "...)
	}
	l.fresh, l.width = false, len(buf)-start
	return buf
}
