package extract

import (
	"math/bits"
	"strings"
)

// A Sheet describes the blocks of one page, in the same way for training and for use.
type Sheet struct {
	// Rows has one row for each block. NewSheet fills its first columns, and Read and Review add theirs.
	Rows []Row

	blocks   []blockFacts
	nodes    []node // one for each element
	lines    []line
	totals   []tally // of the blocks before each index
	text     []byte
	terms    []Term
	paths    int
	headline int // the block that best matches the title; -1 for none
	// titled is true if the headline is the start of the title, and most of it. That seldom holds
	// for a site's name.
	titled   bool
	declared declared
}

type blockFacts struct {
	block
	wording
	terms     span
	path      int32 // an id for the shapes of its ancestors, which similar blocks share
	copies    int32 // blocks with the same words
	earlier   int32 // of those, the ones before it
	inTitle   int32 // how many of its terms are in the title
	inSummary int32 // and in the page's description
}

func (b *blockFacts) size() int32 { return b.end - b.start }

func (b *blockFacts) isLink() bool { return 2*b.linked > b.size() }

// A span is a range of Sheet.terms.
type span struct{ start, end int32 }

type node struct {
	parent     int32
	wider      int32 // the nearest ancestor that holds more blocks
	first, end int32
	depth      int32
	twins      int32 // siblings of the same shape, itself included
	shape      uint32
	path       uint32
	terms      span
	kinds      kinds // of it alone
	within     kinds // with those of all its ancestors
	used       bool  // it holds a whole block
}

// A tally sums up some blocks.
type tally struct {
	blocks, size, linked, prose, links, images, controls, headings, prices, repeats int32
}

func (t tally) plus(u tally, sign int32) tally {
	return tally{
		t.blocks + sign*u.blocks, t.size + sign*u.size, t.linked + sign*u.linked, t.prose + sign*u.prose, t.links + sign*u.links,
		t.images + sign*u.images, t.controls + sign*u.controls, t.headings + sign*u.headings, t.prices + sign*u.prices, t.repeats + sign*u.repeats,
	}
}

// between sums up the blocks from first to before end, as far as there are any.
func (s *Sheet) between(first, end int) tally {
	return s.totals[min(max(end, 0), len(s.blocks))].plus(s.totals[min(max(first, 0), len(s.blocks))], -1)
}

func (s *Sheet) inside(n *node) tally { return s.totals[n.end].plus(s.totals[n.first], -1) }

func (s *Sheet) whole() tally { return s.totals[len(s.blocks)] }

func (s *Sheet) nodeOf(block int) *node { return &s.nodes[s.blocks[block].element] }

func (n *node) holds(block int) bool { return int(n.first) <= block && block < int(n.end) }

// NewSheet describes the page that o has seen to its end. It gives nil for one with no words, or past the limits.
func NewSheet(o *Outline, title string) *Sheet {
	if o.tooLarge || len(o.blocks) == 0 {
		return nil
	}
	o.closeDownTo(0)
	s := &Sheet{text: o.text, lines: o.lines, declared: o.declared, terms: make([]Term, 0, len(o.text)/4+4*len(o.elements))}
	s.readElements(o)
	s.readBlocks(o, title)
	s.findHeadline(title)
	s.describe()
	return s
}

func (s *Sheet) readElements(o *Outline) {
	s.nodes = make([]node, len(o.elements))
	for _, b := range o.blocks {
		for i := b.element; !s.nodes[i].used; i = o.elements[i].parent {
			s.nodes[i].used = true
		}
	}
	s.nodes[0].end = int32(len(o.blocks))
	twins := make(map[uint32]int32, len(o.blocks))
	for i := 1; i < len(s.nodes); i++ {
		e, n := &o.elements[i], &s.nodes[i]
		if !n.used {
			continue
		}
		parent := &s.nodes[e.parent]
		n.parent, n.wider, n.first, n.end, n.depth, n.terms.start = e.parent, e.parent, e.first, e.end, parent.depth+1, int32(len(s.terms))
		n.kinds, n.shape, s.terms = readNames(e, s.terms)
		n.terms.end, n.within, n.path = int32(len(s.terms)), n.kinds|parent.within, mix(parent.path, n.shape)
		twins[mix(uint32(n.parent), n.shape)]++
	}
	for i := 1; i < len(s.nodes); i++ {
		if n := &s.nodes[i]; n.used {
			n.twins = twins[mix(uint32(n.parent), n.shape)]
			if parent := &s.nodes[n.parent]; n.parent > 0 && parent.end-parent.first == n.end-n.first {
				n.wider, n.twins = parent.wider, max(n.twins, parent.twins)
			}
		}
	}
}

// minProse is the size in bytes from which a block that is mostly not links counts as prose.
const minProse = 80

func (s *Sheet) readBlocks(o *Outline, title string) {
	var inTitle, inSummary termSet
	_, terms := readWording([]byte(title), nil)
	inTitle.add(terms)
	_, terms = readWording(o.declared.description, nil)
	inSummary.add(terms)

	s.blocks, s.totals = make([]blockFacts, len(o.blocks)), make([]tally, len(o.blocks)+1)
	copies, paths := make(map[uint32]int32, len(o.blocks)), map[uint32]int32{}
	for i := range s.blocks {
		b := &s.blocks[i]
		b.block, b.terms.start = o.blocks[i], int32(len(s.terms))
		b.wording, s.terms = readWording(s.Text(i), s.terms)
		b.inTitle, b.inSummary = inTitle.count(s.terms[b.terms.start:]), inSummary.count(s.terms[b.terms.start:])
		if b.words <= 4 { // a short label, such as "Read more", also gets a term as a whole
			s.terms = append(s.terms, termOf(mix(b.hash, 1))&^1)
		}
		b.terms.end, b.earlier = int32(len(s.terms)), copies[b.hash]
		copies[b.hash]++
		n := s.nodeOf(i)
		if _, known := paths[n.path]; !known {
			paths[n.path] = int32(len(paths))
		}
		b.path = paths[n.path]
		s.totals[i+1] = s.totals[i].plus(tally{
			blocks: 1, size: b.size(), linked: b.linked, prose: (b.size() - b.linked) * one(b.size() >= minProse && 2*b.linked < b.size()),
			links: b.links, images: b.images, controls: b.controls, headings: one(n.within&heading != 0), prices: one(b.hasPrice()), repeats: one(b.earlier > 0),
		}, 1)
	}
	s.paths = len(paths)
	for i := range s.blocks {
		s.blocks[i].copies = copies[s.blocks[i].hash]
	}
}

// findHeadline prefers an h1, and a block that is much like the title.
func (s *Sheet) findHeadline(title string) {
	titleWording, _ := readWording([]byte(title), nil)
	best := float32(0.7)
	s.headline = -1
	for i := range s.blocks {
		b, within := &s.blocks[i], s.nodeOf(i).within
		likeness := 2 * float32(b.inTitle) / float32(max(b.words+titleWording.words, 1))
		score := min(likeness, 1) + 0.75*float32(one(within&topHeading != 0)) + 0.2*float32(one(within&heading != 0)) -
			0.3*float32(one(b.linked > 0)) - 0.4*float32(one(within&(navigation|breadcrumb|footer|hidden) != 0))
		if score > best && within&(drawing|titleElement) == 0 {
			best, s.headline = score, i
			s.titled = 2*b.words >= titleWording.words && strings.HasPrefix(title, string(s.Text(i)))
		}
	}
}

// Text gives a block's words as the page has them, with no marks.
func (s *Sheet) Text(block int) []byte {
	return s.text[s.blocks[block].start:s.blocks[block].end]
}

// Levels is how many values a column can take.
const Levels = 64

// amount maps a count to a logarithmic scale, with four levels to each doubling.
func amount(n int32) byte {
	if n < 8 {
		return byte(max(n, 0))
	}
	shift := bits.Len32(uint32(n)) - 3
	return byte(min(4*shift+int(n>>shift), Levels-1))
}

// offset is amount for a distance that may be negative.
func offset(n int32) byte {
	if n < 0 {
		return Levels/2 - min((amount(-n)+1)/2, Levels/2)
	}
	return Levels/2 + min((amount(n)+1)/2, Levels/2-1)
}

// share maps part/whole to a linear scale of Levels values.
func share[T int32 | float32](part, whole T) byte {
	if whole <= 0 || part <= 0 {
		return 0
	}
	return byte(min(1+float32(part)/float32(whole)*(Levels-2), Levels-1))
}

func flag(is bool) byte { return byte(one(is)) }
