package extract

import "math/bits"

// The columns of a Row come in three groups. Each constant is the index after the last of its group.
const (
	layoutColumns = 48 + 2*neighbourColumns + 4*3 + ancestors*10 + kindCount + 9 + len(schemaTypes) // by NewSheet
	// ReadColumns are those that the first trees may use.
	ReadColumns = layoutColumns + 15 // by Read
	// AllColumns are those that the second trees may use.
	AllColumns = ReadColumns + 20 + 2*ancestors // by Review

	neighbourColumns = 6
	ancestors        = 5 // how many of the elements around a block are described
)

// A Row describes a block by numbers below Levels. Its length lets a byte pick any column.
type Row [256]byte

// describe fills the layout columns.
func (s *Sheet) describe() {
	s.Rows = make([]Row, len(s.blocks))
	byPath := make([]tally, s.paths)
	for i := range s.blocks {
		t := &byPath[s.blocks[i].path]
		*t = t.plus(s.between(i, i+1), 1)
	}
	page, densest := s.describePage(), s.densest()
	for i := range s.Rows {
		row := s.describeBlock(s.Rows[i][:0], i, byPath[s.blocks[i].path])
		row = s.describePlace(row, i, densest)
		for _, j := range [...]int{i - 1, i + 1} {
			row = s.describeNeighbour(row, i, j)
		}
		for _, near := range [...]tally{s.between(i-5, i), s.between(i+1, i+6), s.between(i-20, i), s.between(i+1, i+21)} {
			row = append(row, amount(near.size), share(near.linked, near.size), share(near.prose, near.size))
		}
		row = s.describeAncestors(row, i)
		row = s.describeKinds(row, i)
		mustEndAt(append(row, page...), layoutColumns)
	}
}

// mustEndAt catches a column that was added above and not counted.
func mustEndAt(row []byte, columns int) {
	if len(row) != columns {
		panic("extract: the count of columns is wrong")
	}
}

func (s *Sheet) describePage() []byte {
	all := s.whole()
	var present kinds
	var articles, replies int32
	for i := range s.nodes {
		k := s.nodes[i].kinds
		present, articles, replies = present|k, articles+one(k&article != 0), replies+one(k&reply != 0)
	}
	// The scales are coarse, so that the trees cannot overfit to single pages.
	row := []byte{
		amount(all.size/16) / 4, amount(all.prose/16) / 4, share(all.linked, all.size) / 8, share(all.prose, all.size) / 8, amount(all.prices) / 4,
		amount(articles) / 2, amount(replies) / 4, flag(present&mainPart != 0), flag(s.headline >= 0),
	}
	for _, is := range s.declared.types {
		row = append(row, flag(is))
	}
	return row
}

// densest finds the element with the most prose in its children and grandchildren.
func (s *Sheet) densest() *node {
	scores, best := make([]int32, len(s.nodes)), int32(0)
	for i := range s.blocks {
		prose, parent := s.between(i, i+1).prose, s.nodeOf(i).wider
		scores[parent] += 2 * prose
		scores[s.nodes[parent].wider] += prose
	}
	for i, score := range scores {
		if score > scores[best] {
			best = int32(i)
		}
	}
	return &s.nodes[best]
}

func (s *Sheet) describeBlock(row []byte, i int, alike tally) []byte {
	b, n, all := &s.blocks[i], s.nodeOf(i), s.whole()
	size, terms := b.size(), min(b.words, maxBlockTerms)
	return append(row,
		amount(size), amount(b.words), share(b.linked, size), share(b.bold, size), amount(b.links), amount(b.images), amount(b.controls),
		share(b.digits, size), share(b.capitals, size), share(b.capitals, 2*b.words), share(b.foreign, size)/8, amount(b.commas), amount(b.stops),
		amount(b.separators), flag(b.hasPrice()), b.ending(), amount(b.copies), amount(b.earlier),
		share(b.inTitle, terms), amount(b.inTitle), share(b.inSummary, terms), amount(b.inSummary), amount(n.twins), amount(n.end-n.first),
		amount(alike.blocks), amount(alike.size/alike.blocks), share(alike.size, all.size), share(alike.prose, all.prose),
		share(alike.linked, alike.size), share(alike.repeats, alike.blocks), share(alike.images, 2*alike.blocks),
	)
}

// describePlace says where a block stands: in the page, from the headline, and from the densest prose.
func (s *Sheet) describePlace(row []byte, i int, densest *node) []byte {
	all, before, n := s.whole(), s.totals[i], s.nodeOf(i)
	headline := max(s.headline, 0)
	sinceHeadline := before.plus(s.totals[headline], -1)
	withHeadline, upToHeadline := s.common(i, headline)
	withDensest, upToDensest := s.common(i, int(densest.first))
	return append(row,
		share(before.blocks, all.blocks), share(before.size, all.size), share(before.prose, all.prose), amount(all.blocks-before.blocks),
		amount(n.depth), offset(n.depth-densest.depth),
		offset(sinceHeadline.blocks), offset(sinceHeadline.prose/16), offset(sinceHeadline.links), offset(sinceHeadline.headings),
		amount(upToHeadline), share(s.inside(withHeadline).size, all.size), offset(s.nodeOf(headline).depth-withHeadline.depth),
		offset(min(int32(i)-densest.first, 0)+max(int32(i)-densest.end+1, 0)), amount(upToDensest),
		share(s.inside(withDensest).size, all.size), share(s.inside(densest).prose, all.prose)/4,
	)
}

// common returns the lowest common ancestor of two blocks, and the number of steps up to it from the first. An
// element that holds no more blocks than its child is not a step.
func (s *Sheet) common(from, other int) (n *node, steps int32) {
	for n = s.nodeOf(from); !n.holds(other); n = &s.nodes[n.wider] {
		steps++
	}
	return n, steps
}

func (s *Sheet) describeNeighbour(row []byte, i, j int) []byte {
	if j < 0 || j >= len(s.blocks) {
		return append(row, make([]byte, neighbourColumns)...)
	}
	b := &s.blocks[j]
	_, steps := s.common(i, j)
	return append(row, amount(b.size()), share(b.linked, b.size()), b.ending(), amount(steps),
		flag(b.path == s.blocks[i].path), flag(s.nodeOf(j).within&heading != 0))
}

// around returns a block's nearest ancestors, each of which holds more blocks than the one before. If there are
// too few, the root repeats.
func (s *Sheet) around(block int) (chain [ancestors]*node) {
	n := s.nodeOf(block)
	if n.end-n.first == 1 {
		n = &s.nodes[n.wider]
	}
	for i := range chain {
		chain[i], n = n, &s.nodes[n.wider]
	}
	return chain
}

func (s *Sheet) describeAncestors(row []byte, i int) []byte {
	all := s.whole()
	for _, n := range s.around(i) {
		t := s.inside(n)
		row = append(row, amount(t.blocks), amount(t.size/t.blocks), share(t.prose, all.prose), share(t.linked, t.size),
			share(t.images, 2*t.blocks), amount(t.controls), share(t.prices, t.blocks), share(t.repeats, t.blocks),
			amount(n.twins), share(int32(i)-n.first, t.blocks))
	}
	return row
}

// describeKinds adds a column for each kind: the share of the page's text in the block's nearest ancestor of
// that kind. That tells a real sidebar from a wrapper of the whole page with the class "has-sidebar".
func (s *Sheet) describeKinds(row []byte, i int) []byte {
	columns, size := row[len(row):len(row)+kindCount], s.whole().size
	n := s.nodeOf(i)
	for wanted := n.within; wanted != 0; n = &s.nodes[n.parent] {
		for k := n.kinds & wanted; k != 0; k &= k - 1 {
			columns[bits.TrailingZeros64(uint64(k))] = share(s.totals[n.end].size-s.totals[n.first].size, size)
		}
		wanted &^= n.kinds
	}
	return row[:len(row)+kindCount]
}
