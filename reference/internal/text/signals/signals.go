// Package signals reads what a page tells its fetcher: its TDM reservation, its named meta elements and its JSON-LD.
// It writes no text, and leaves their meaning to the opt-outs.
package signals

import (
	"bytes"
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/nodionbot/conformance/reference/internal/text/markup"
)

// Reservation is what a document says about text and data mining.
type Reservation int

// It says nothing readable, says 1, or says 0.
const (
	Unset Reservation = iota
	Reserved
	Released
)

// Meta is a named meta element of the head. Name is in lower case.
type Meta struct {
	Name, Content string
}

// Found is what a Reader has read.
type Found struct {
	Reservation Reservation
	Metas       []Meta
	JSONLD      []string
}

// restrict adds other's restrictions to f. A tdm-reservation of 0 in other lifts nothing.
func (f *Found) restrict(other Found) {
	if other.Reservation == Reserved {
		f.Reservation = Reserved
	}
	f.Metas = append(f.Metas, other.Metas...)
	f.JSONLD = append(f.JSONLD, other.JSONLD...)
}

// A section is the part of the document in which a token stands. A parser ends the head at a stray <div> or word,
// though the page's author meant the head to go on. A reservation counts if either of them would place it in the head.
type section int

const (
	inHead        section = iota // a parser and the author agree on the head
	displaced                    // after a stray element, but between <head> and </head>
	bodyUnlessTag                // the body, unless a later </head> or <body> shows that the head went on
	inBody
)

// A Reader gathers the signals of one page from its tokens.
type Reader struct {
	Metadata bool // collect Metas and JSONLD
	Found    Found

	section  section
	headOpen bool
	disputed bool  // a <noscript> has ended the head, for parsers that run no scripts
	doubtful Found // found in bodyUnlessTag; it counts only if confirmHead runs

	inTitle, inNoscript, inJSONLD bool
}

// AddDocument reads another document whose text goes out with the page's, such as an inline frame's.
// It can forbid what the page allows, and can allow nothing.
func (g *Reader) AddDocument(s *markup.Scanner) {
	inner := Reader{Metadata: g.Metadata}
	for (inner.section != inBody || inner.Metadata) && s.Next() {
		inner.Observe(s)
	}
	g.Found.restrict(inner.Found)
}

// AddXML reads the meta elements that a feed or a drawing borrows from HTML. It has no head, so they count anywhere.
func (g *Reader) AddXML(source []byte) {
	if !bytes.Contains(source, []byte(markup.HTMLNamespace)) {
		return
	}
	inner := Reader{Metadata: g.Metadata}
	for s := markup.NewScanner(source, true); s.Next(); {
		if s.Kind == markup.StartTag && s.Tag == atom.Meta {
			inner.meta(s)
		}
	}
	g.Found.restrict(inner.Found)
}

// HeadEnded reports whether the body has begun, and no reservation waits for a later tag to confirm it.
func (g *Reader) HeadEnded() bool {
	return g.section == inBody || g.section == bodyUnlessTag && g.doubtful.Reservation != Reserved
}

// Observe takes the scanner's current token.
func (g *Reader) Observe(s *markup.Scanner) {
	switch {
	case g.section == inBody && !g.Metadata:
	case s.Kind == markup.StartTag:
		g.start(s)
	case s.Kind == markup.EndTag:
		g.end(s.Tag)
	case s.Kind == markup.Script:
		if g.inJSONLD {
			g.Found.JSONLD = append(g.Found.JSONLD, string(s.Text()))
		}
	case g.section == inHead && !g.inTitle && len(bytes.Trim(s.Text(), markup.Blank)) > 0:
		g.displace()
	}
}

func (g *Reader) start(s *markup.Scanner) {
	switch s.Tag {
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
		g.inJSONLD = g.Metadata && strings.HasPrefix(s.Keyword("type"), "application/ld+json")
	case atom.Html, atom.Base, atom.Link, atom.Style, atom.Basefont, atom.Bgsound, atom.Noframes:
	default:
		if s.Tag == 0 && s.Is("meta") { // under a prefix that the page has not declared
			g.meta(s)
		}
		g.displace()
	}
}

func (g *Reader) end(tag atom.Atom) {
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

// displace handles an element or text at which a parser would end the head.
func (g *Reader) displace() {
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

// confirmHead runs at </head> or <body>. The meta elements that were in doubt stood before that, so they count.
func (g *Reader) confirmHead() {
	g.Found.restrict(g.doubtful)
	g.doubtful = Found{}
}

func (g *Reader) meta(s *markup.Scanner) {
	if g.section == inBody {
		return
	}
	into := &g.Found
	if g.section == bodyUnlessTag {
		into = &g.doubtful
	}
	name := s.Keyword("name")
	if g.Metadata && name != "" {
		into.Metas = append(into.Metas, Meta{Name: name, Content: string(s.Attr("content"))})
	}
	if name != "tdm-reservation" {
		return
	}
	switch value := s.Keyword("content"); {
	case value == "1":
		into.Reservation = Reserved
	case value == "0" && g.section == inHead && !g.disputed && into.Reservation == Unset:
		into.Reservation = Released
	}
}
