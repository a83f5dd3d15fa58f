package extract

import "slices"

// A Choice is the main content of a page.
type Choice struct {
	// Lines says of each line whether it is kept.
	Lines []bool
	// Headline is the h1 that the title starts with, or nil, and HeadlineAt is its line.
	Headline   []byte
	HeadlineAt int
	// LeftOut is the share of the page's text, links aside, that is not kept.
	LeftOut float64
}

// minPage is the size in bytes below which a page's text is not worth cutting. Every word of a notice may matter.
const minPage = 200

// Choose finds the main content of a page. It reports false if it finds none, and for a nil Sheet.
func (m *Model) Choose(s *Sheet) (_ Choice, found bool) {
	if s == nil || s.whole().size < minPage {
		return Choice{}, false
	}
	c := chooser{Sheet: s, chances: m.chances(s), keep: make([]bool, len(s.blocks))}
	for i := range c.chances {
		c.chances[i] *= float32(one(s.nodeOf(i).within&titleElement == 0)) // never keep the <title>, which the result has as a field
	}
	limit := c.bestLimit()
	for i, chance := range c.chances {
		c.keep[i] = chance > limit
	}
	c.keepMainElement()
	if !slices.Contains(c.keep, true) {
		return Choice{}, false
	}
	c.findCore()
	c.keepWithin()
	c.keepReplies()
	c.keepPrices()
	c.keepHeadings()
	return c.choice()
}

// A chooser starts from the blocks that the model favours. Its rules, in rules.go, add to them.
type chooser struct {
	*Sheet
	chances []float32
	keep    []bool
	core    *node   // the innermost element that holds most of the favoured blocks
	inner   []kinds // for each block, the kinds of its ancestors that do not also hold the core
}

// bestLimit returns the probability above which a block is kept. The threshold that maximises the expected F1
// score is half of that score: near 0.5 where the model is sure, and lower where it sees little content.
func (c *chooser) bestLimit() float32 {
	const steps = 200
	var sizes, content [steps + 1]float32
	var all float32
	for i, chance := range c.chances {
		size, step := float32(c.blocks[i].size()), int(chance*steps)
		sizes[step], content[step], all = sizes[step]+size, content[step]+chance*size, all+chance*size
	}
	var kept, hits, best float32
	for step := steps; step >= 0; step-- {
		kept, hits = kept+sizes[step], hits+content[step]
		best = max(best, 2*hits/(kept+all+1))
	}
	return best / 2
}

func (c *chooser) findCore() {
	kept := make([]float32, len(c.keep))
	for i, keep := range c.keep {
		kept[i] = float32(one(keep))
	}
	c.core = c.coreOf(c.newSeries(kept))
	byNode := make([]kinds, len(c.nodes))
	for i := range c.nodes {
		if n := &c.nodes[i]; n.first > c.core.first || n.end < c.core.end {
			byNode[i] = byNode[n.parent] | n.kinds
		}
	}
	c.inner = make([]kinds, len(c.blocks))
	for i := range c.inner {
		if c.inner[i] = byNode[c.blocks[i].element]; c.inner[i]&quote != 0 {
			c.inner[i] &^= footer // a footer in a quote names its source, and is not the page's footer
		}
	}
}

func (c *chooser) choice() (choice Choice, found bool) {
	var leftOut int32
	for i, keep := range c.keep {
		found = found || keep && i != c.headline
		leftOut += one(!keep) * (c.blocks[i].size() - c.blocks[i].linked)
	}
	all := c.whole()
	choice.Lines, choice.LeftOut = c.keptLines(), float64(leftOut)/float64(max(all.size-all.linked, 1))
	if c.titled && c.nodeOf(c.headline).within&topHeading != 0 {
		choice.Headline = c.Text(c.headline)
		choice.HeadlineAt = slices.IndexFunc(c.lines, func(l line) bool { return int(l.block) == c.headline })
	}
	return choice, found
}

// keptLines decides on every line. One without words, such as an image, follows whichever neighbouring block is
// nearer in the markup.
func (c *chooser) keptLines() []bool {
	type neighbour struct {
		kept   bool
		shared int32 // elements that hold both
	}
	keep, before := make([]bool, len(c.lines)), make([]neighbour, len(c.lines))
	var last, next neighbour
	for i, l := range c.lines {
		last.shared = min(last.shared, l.shared)
		if before[i] = last; l.block >= 0 {
			last = neighbour{c.keep[l.block], maxDepth}
		}
	}
	for i, l := range slices.Backward(c.lines) {
		switch last = before[i]; {
		case l.block >= 0:
			keep[i], next = c.keep[l.block], neighbour{c.keep[l.block], maxDepth}
		case last.shared > next.shared:
			keep[i] = last.kept
		case last.shared < next.shared:
			keep[i] = next.kept
		default:
			keep[i] = last.kept && next.kept || (last.kept || next.kept) && last.shared > c.core.depth
		}
		next.shared = min(next.shared, l.shared)
	}
	return keep
}
