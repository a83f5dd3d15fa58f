package page

import (
	"bytes"
	"strings"

	"golang.org/x/net/html/atom"
)

// A section is the part of the document in which a token stands. A parser ends the head at the first thing that
// does not belong there, while its author goes on writing it.
type section int

const (
	inHead        section = iota // a parser and the author agree on the head
	displaced                    // only the author is still in the head, having opened it with a tag
	bodyUnlessTag                // the body, unless a later </head> or <body> shows that the head went on
	inBody
)

// blank is what shows nothing. A file made of several includes has a byte order mark for each.
const blank = " \t\r\n\f" + byteOrderMark

// signals gathers what a page says to its fetcher.
type signals struct {
	metadata bool // collect Metas and JSONLD
	found    Page
	base     []byte // the href of the head's first base element

	section  section
	headOpen bool
	disputed bool // the head has ended for parsers that run no scripts
	doubtful Page // what was met in bodyUnlessTag

	inTitle, inNoscript, inJSONLD bool
}

// read observes a page until the rest can add nothing.
func (g *signals) read(s *scanner) {
	for (g.section != inBody || g.metadata) && s.next() {
		g.observe(s)
	}
}

// headEnded reports whether the body has begun, and no reservation waits for a later tag to confirm it.
func (g *signals) headEnded() bool {
	return g.section == inBody || g.section == bodyUnlessTag && g.doubtful.Reservation != Reserved
}

func (g *signals) observe(s *scanner) {
	switch {
	case g.section == inBody && !g.metadata:
	case s.kind == startTag:
		g.found.HasTags = true
		g.start(s)
	case s.kind == endTag:
		g.end(s.tag)
	case s.kind == scriptToken:
		if g.inJSONLD {
			g.found.JSONLD = append(g.found.JSONLD, string(s.text()))
		}
	case g.section == inHead && !g.inTitle && len(bytes.Trim(s.text(), blank)) > 0:
		g.displace()
	}
}

func (g *signals) start(s *scanner) {
	switch s.tag {
	case atom.Meta:
		g.meta(s)
	case atom.Head:
		g.headOpen = true
		if g.section == bodyUnlessTag {
			g.section = displaced
		}
	case atom.Body, atom.Frameset:
		if !g.inNoscript {
			g.confirmHead()
			g.section = inBody
		}
	case atom.Title:
		g.inTitle = true
	case atom.Noscript:
		g.inNoscript = true
	case atom.Script:
		g.inJSONLD = g.metadata && strings.HasPrefix(fold(s.attr("type")), "application/ld+json")
	case atom.Base:
		if g.base == nil {
			g.base = s.attr("href")
		}
	case atom.Html, atom.Link, atom.Style, atom.Basefont, atom.Bgsound, atom.Noframes:
	default:
		g.displace()
	}
}

func (g *signals) end(tag atom.Atom) {
	switch tag {
	case atom.Head:
		g.confirmHead()
		g.headOpen = false
		if g.section == displaced {
			g.section = bodyUnlessTag
		}
	case atom.Title:
		g.inTitle = false
	case atom.Noscript:
		g.inNoscript = false
	}
}

// displace notes something that does not belong in a head.
func (g *signals) displace() {
	switch {
	case g.section != inHead:
	case g.inNoscript:
		g.disputed = true
	case g.headOpen:
		g.section = displaced
	default:
		g.section = bodyUnlessTag
	}
}

// confirmHead counts the meta elements of bodyUnlessTag as the head's, since a tag has shown that the head went on.
func (g *signals) confirmHead() {
	if g.doubtful.Reservation == Reserved {
		g.found.Reservation = Reserved
	}
	g.found.Metas = append(g.found.Metas, g.doubtful.Metas...)
	g.doubtful = Page{}
}

func (g *signals) meta(s *scanner) {
	if g.section == inBody {
		return
	}
	into := &g.found
	if g.section == bodyUnlessTag {
		into = &g.doubtful
	}
	name := fold(s.attr("name"))
	if g.metadata && name != "" {
		into.Metas = append(into.Metas, Meta{Name: name, Content: string(s.attr("content"))})
	}
	if name != "tdm-reservation" {
		return
	}
	switch value := fold(s.attr("content")); {
	case value == "1":
		into.Reservation = Reserved
	case value == "0" && g.section == inHead && !g.disputed && into.Reservation == Unset:
		into.Reservation = Released
	}
}
