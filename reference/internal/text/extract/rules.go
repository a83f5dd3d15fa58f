package extract

import "slices"

// The rules in this file keep blocks that the model may drop. Its training labels leave much out, and count
// every word alike, but a missing warning, answer or price costs a reader more than a stray line does.

const (
	// furniture is the kinds that are plainly boilerplate, such as menus and adverts.
	furniture = navigation | footer | dialog | control | noscript | drawing | titleElement | menu | breadcrumb | footerName |
		related | sharing | advert | consent | popup | signup | filter | paging
	// marginal is the kinds that may be boilerplate or content.
	marginal = aside | form | sidebar | comment | byline | review | caption
)

// keepMainElement keeps the content of the page's main element, if the model has kept nothing in it
// but the headline.
func (c *chooser) keepMainElement() {
	at := slices.IndexFunc(c.nodes, func(n node) bool { return n.kinds&mainPart != 0 && n.within&(hidden|dialog) == 0 })
	if at < 0 {
		return
	}
	main := &c.nodes[at]
	for i := int(main.first); i < int(main.end); i++ {
		if c.keep[i] && i != c.headline {
			return
		}
	}
	for i := range c.keep {
		within := c.nodeOf(i).within
		c.keep[i] = main.holds(i) && within&^main.within&(navigation|consent) == 0 || c.keep[i] && within&(consent|dialog) == 0
	}
}

const (
	// minChance is the chance below which the model all but rules a block out.
	minChance = 0.1
	// reach is how many blocks before or after the content a note or a piece of code may stand.
	reach = 6
)

// keepWithin keeps the blocks that lie among the kept content, unless they are plainly boilerplate.
func (c *chooser) keepWithin() {
	first, last := slices.Index(c.keep, true), len(c.keep)-1
	for !c.keep[last] {
		last--
	}
	for i, inner := range c.inner {
		between := first < i && i < last || i == last+1 && inner&paragraph != 0
		switch {
		case c.keep[i]:
		case inner&(note|code) != 0 && inner&(comment|review|furniture&^advert) == 0: // keep notes and code, even if classed as an advert: a warning's class may be "banner"
			c.keep[i] = c.core.holds(i) || first-reach <= i && i <= last+reach
		case inner&furniture == 0 && c.core.holds(i):
			c.keep[i] = between && c.isAuthors(i) || inner&marginal == 0 && !c.blocks[i].isLink() && c.chances[i] >= minChance
		}
	}
}

// isAuthors reports whether block i looks like the author's own and not the template's: markup without a class,
// or a sentence in a caption or an aside.
func (c *chooser) isAuthors(i int) bool {
	b, inner := &c.blocks[i], c.inner[i]
	return inner&(styled|form) == 0 || inner&(caption|aside) != 0 && b.endsSentence() && !b.isLink() && b.earlier == 0
}

// keepReplies keeps the answers to a post, if they are shorter than what the model has chosen.
// Under a page that calls itself an article they are readers' comments, and stay out.
func (c *chooser) keepReplies() {
	if c.declared.types[articleType] && !c.declared.types[discussionType] {
		return
	}
	var replies []int
	var size int32
	for i := int(c.core.first); i < len(c.keep); i++ {
		b, inner := &c.blocks[i], c.inner[i]
		if !c.keep[i] && inner&(reply|comment) != 0 && inner&(furniture|marginal&^comment) == 0 && !b.isLink() && b.earlier == 0 {
			replies, size = append(replies, i), size+b.size()
		}
	}
	for _, i := range replies {
		c.keep[i] = size < c.inside(c.core).size
	}
}

const (
	maxPrices = 3 // such as an old one, a new one and that of delivery
	// maxPriceBox is the size in bytes of the largest box that is kept for the price in it.
	maxPriceBox = 250
)

// keepPrices keeps the first prices that stand by themselves outside furniture, and the small box around each.
func (c *chooser) keepPrices() {
	const elsewhere = furniture&^popup | hidden // not popups, since the box to buy from often has the class "cart"
	for i, found := 0, 0; i < len(c.keep) && found < maxPrices; i++ {
		b, inner := &c.blocks[i], c.inner[i]
		isPrice := b.size() < minProse && b.linked == 0 && (b.hasPrice() || inner&price != 0 && b.digits > 0)
		if !isPrice || inner&elsewhere != 0 || i < c.headline && inner&(header|headerName|popup) != 0 {
			continue
		}
		if box := c.around(i)[0]; !c.keep[i] && c.inside(box).size <= maxPriceBox {
			for j := box.first; j < box.end; j++ {
				c.keep[j] = c.keep[j] || c.inner[j]&elsewhere == 0
			}
		}
		c.keep[i], found = true, found+1
	}
}

// keepHeadings keeps the heading above each block that is kept, whatever the heading's class.
func (c *chooser) keepHeadings() {
	for i := len(c.keep) - 2; i >= 0; i-- {
		if c.keep[i+1] && c.inner[i]&heading != 0 && (c.core.holds(i) || c.blocks[i].linked == 0) {
			c.keep[i] = c.keep[i] || c.inner[i]&^c.inner[i+1]&(navigation|aside|footer|dialog) == 0
		}
	}
}
