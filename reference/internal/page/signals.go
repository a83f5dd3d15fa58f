package page

import (
	"bytes"
	"regexp"
	"strings"

	"golang.org/x/net/html/atom"
)

// A place is where in the document a token stands. A parser ends the head at the first thing that
// does not belong there, while its author goes on writing it.
type place int

const (
	inHead        place = iota // a parser and the author agree on the head
	displaced                  // only the author is still in the head, having opened it with a tag
	bodyUnlessTag              // the body, unless a later </head> or <body> shows that the head went on
	inBody
)

// maxPlaceholder is the most text, in bytes, that a script shell shows.
const maxPlaceholder = 120

var placeholder = regexp.MustCompile(`(?i)^[\s\pP]*((loading|please wait)[\s\pP]*)*$|(enable|requires?|turn on) javascript`)

// signals gathers all that a page says apart from its text.
type signals struct {
	metadata bool // collect Metas and JSONLD
	found    Page

	place    place
	headOpen bool
	disputed bool // the head has ended for parsers that run no scripts
	doubtful Page // what was met in bodyUnlessTag

	inTitle, inNoscript, inJSONLD bool
	scripted                      bool
	shown                         []byte // the start of what a browser shows before scripts run
}

// complete reports whether the rest of the page can add nothing.
func (g *signals) complete() bool {
	return g.place == inBody && !g.metadata
}

func (g *signals) mayBeShell() bool {
	return len(g.shown) <= maxPlaceholder
}

func (g *signals) page() Page {
	g.found.ScriptShell = g.scripted && g.mayBeShell() && placeholder.Match(g.shown)
	return g.found
}

func (g *signals) observe(s *scanner) {
	switch s.kind {
	case startTag:
		g.start(s)
	case endTag:
		g.end(s.tag)
	case scriptToken:
		if g.inJSONLD && g.metadata {
			g.found.JSONLD = append(g.found.JSONLD, string(s.text()))
		}
	case textToken:
		if !g.inTitle && (g.place == inHead || g.mayBeShell()) {
			g.show(s.text())
		}
	}
}

func (g *signals) start(s *scanner) {
	switch s.tag {
	case atom.Meta:
		g.meta(s)
	case atom.Head:
		g.headOpen = true
		if g.place == bodyUnlessTag {
			g.place = displaced
		}
	case atom.Body, atom.Frameset:
		if !g.inNoscript {
			g.confirmHead()
			g.place = inBody
		}
	case atom.Title:
		g.inTitle = true
	case atom.Noscript:
		g.inNoscript = true
	case atom.Script:
		mediaType := fold(s.attr(atom.Type))
		g.inJSONLD = strings.HasPrefix(mediaType, "application/ld+json")
		g.scripted = g.scripted || mediaType == "" || mediaType == "module" || strings.Contains(mediaType, "script")
	case atom.Img, atom.Input:
		g.displace()
		if g.mayBeShell() {
			g.show(shownText(s))
		}
	case atom.Html, atom.Base, atom.Link, atom.Style, atom.Basefont, atom.Bgsound, atom.Noframes:
	default:
		g.displace()
	}
}

func (g *signals) end(tag atom.Atom) {
	switch tag {
	case atom.Head:
		g.confirmHead()
		g.headOpen = false
		if g.place == displaced {
			g.place = bodyUnlessTag
		}
	case atom.Title:
		g.inTitle = false
	case atom.Noscript:
		g.inNoscript = false
	}
}

func (g *signals) show(text []byte) {
	// A file made of several includes has a byte order mark for each.
	if text = bytes.Trim(text, " \t\r\n\f\ufeff"); len(text) == 0 {
		return
	}
	g.displace()
	if !g.inNoscript && g.mayBeShell() {
		g.shown = append(append(g.shown, ' '), text[:min(len(text), maxPlaceholder)]...)
	}
}

func (g *signals) displace() {
	switch {
	case g.place != inHead:
	case g.inNoscript:
		g.disputed = true
	case g.headOpen:
		g.place = displaced
	default:
		g.place = bodyUnlessTag
	}
}

func (g *signals) confirmHead() {
	if g.doubtful.Reservation == Reserved {
		g.found.Reservation = Reserved
	}
	g.found.Metas = append(g.found.Metas, g.doubtful.Metas...)
	g.doubtful = Page{}
}

func (g *signals) meta(s *scanner) {
	if g.place == inBody {
		return
	}
	into := &g.found
	if g.place == bodyUnlessTag {
		into = &g.doubtful
	}
	name := fold(s.attr(atom.Name))
	if g.metadata && name != "" {
		into.Metas = append(into.Metas, Meta{Name: name, Content: string(s.attr(atom.Content))})
	}
	if name != "tdm-reservation" {
		return
	}
	switch value := fold(s.attr(atom.Content)); {
	case value == "1":
		into.Reservation = Reserved
	case value == "0" && g.place == inHead && !g.disputed && into.Reservation == Unset:
		into.Reservation = Released
	}
}
