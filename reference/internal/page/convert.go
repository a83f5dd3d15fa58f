package page

import (
	"bytes"
	"regexp"
	"slices"
	"strconv"

	"golang.org/x/net/html/atom"
)

// A converter says what each element means in text. It builds no tree, so that
// no markup, however deep or broken, costs more than its length.
type converter struct {
	in    *scanner
	out   writer
	links resolver
	grid  grid
	pres  int // open preformatted elements
	seam  seam
}

func newConverter(buf []byte, s *scanner, pageURL string, wanted int) *converter {
	c := &converter{in: s}
	c.out = writer{buf: slices.Grow(buf, min(len(s.src)/2, wanted)), budget: newBudget(len(s.src)), wanted: wanted}
	c.links = resolver{budget: &c.out.budget, pageURL: pageURL}
	return c
}

func (c *converter) finish() []byte {
	c.endPre()
	c.endRow()
	c.out.closeSpans()
	return c.out.buf
}

// convert handles the scanner's current token. An element that it does not know is part of the line, as in a browser.
func (c *converter) convert() {
	s, w := c.in, &c.out
	if s.kind == textToken {
		w.textAfter(c.seam, s.text())
		c.seam = seam{}
		return
	}
	c.seam.add(s.tag, s.kind)
	switch s.tag {
	case atom.Div, atom.Figcaption, atom.Summary, atom.Legend, atom.Center, atom.Search, atom.Dialog, atom.Hgroup,
		atom.Noscript, atom.Noframes, atom.Noembed, atom.Iframe, atom.Marquee, atom.Body:
		w.block(newLine)
	case atom.P, atom.Section, atom.Article, atom.Aside, atom.Header, atom.Footer, atom.Main, atom.Nav, atom.Address,
		atom.Figure, atom.Form, atom.Fieldset, atom.Details, atom.Dl:
		w.block(blankLine)
	case atom.Button, atom.Select, atom.Textarea, atom.Svg, atom.Desc, atom.Foreignobject, atom.Rt, atom.Annotation,
		atom.Object, atom.Video, atom.Audio, atom.Canvas, atom.Mn, svgText:
		w.space = true
	case atom.Title:
		c.title()
	case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		c.led(blankLine, "###### "['6'-s.tag.String()[1]:])
	case atom.Dt:
		c.led(newLine, "")
	case atom.Dd:
		c.led(newLine, ": ")
	case atom.Ul, atom.Ol, atom.Menu, atom.Dir, atom.Blockquote:
		c.level()
	case atom.Li:
		c.item()
	case atom.Table, atom.Caption, atom.Thead, atom.Tbody, atom.Tfoot, atom.Tr, atom.Td, atom.Th:
		c.table()
	case atom.Pre, atom.Xmp, atom.Listing, atom.Plaintext:
		c.preformatted()
	case atom.Code, atom.Kbd, atom.Samp, atom.Tt:
		c.code()
	case atom.A:
		c.link()
	case atom.Q:
		w.text([]byte(`"`))
	case atom.Sup:
		w.raised = s.kind == startTag
	case atom.Del, atom.S, atom.Strike:
		w.strike(s.kind == startTag)
	case atom.Br:
		if !s.closeNext {
			w.lineBreak()
		}
	case atom.Hr, atom.Img, atom.Input, atom.Option, atom.Optgroup, atom.Base, atom.Meta, atom.Frame:
		if s.kind == startTag {
			c.fromAttributes()
		}
	}
}

func (c *converter) title() {
	if c.in.foreign > 0 {
		c.out.space = true // the name of an icon
	} else {
		c.out.block(blankLine)
	}
}

// led handles a block whose first line starts with lead.
func (c *converter) led(breaks int, lead string) {
	w := &c.out
	w.block(breaks)
	if w.inCell || w.pre.active {
		return
	}
	if w.lead = ""; c.in.kind == startTag {
		w.lead = lead
	}
}

func (c *converter) level() {
	s, w := c.in, &c.out
	if s.kind == endTag && !w.inCell {
		c.endPre()
		w.nesting.pop(s.tag)
	}
	w.block(blankLine)
	if s.kind == endTag || w.inCell || w.pre.active {
		return
	}
	l := level{tag: s.tag}
	if s.tag == atom.Ol {
		if s.attr(atom.Reversed) == nil {
			l.step = 1
		} else if s.attr(atom.Start) != nil {
			l.step = -1 // with no start the numbers are unknown, and bullets tell no lie
		}
		l.number = number(s.attr(atom.Start), 1) - l.step
	}
	w.nesting.push(l)
}

func (c *converter) item() {
	s, w := c.in, &c.out
	if w.inCell && s.kind == startTag {
		c.label([]byte("•")) // a hyphen would read as a minus
		return
	}
	if w.inCell || w.pre.active || !w.nesting.inList() {
		c.led(newLine, "- ")
		return
	}
	w.block(newLine)
	l := w.nesting.list()
	if l.fresh = s.kind == startTag; l.fresh && l.step != 0 {
		l.number = number(s.attr(atom.Value), l.number+l.step)
	}
}

func (c *converter) preformatted() {
	s, w := c.in, &c.out
	if w.inCell {
		w.space = true
		c.code()
		return
	}
	switch c.pres = nest(c.pres, s.kind); {
	case c.pres == 0:
		w.endPre()
	case w.pre.active:
		w.block(newLine)
	default:
		w.startPre()
		w.nameLanguage(s.attr(atom.Class))
	}
}

// endPre closes a preformatted element that its parent's end has left open.
func (c *converter) endPre() {
	c.pres = 0
	c.out.endPre()
}

func (c *converter) code() {
	switch s, w := c.in, &c.out; {
	case s.kind == endTag:
		w.code.end()
	case !w.pre.active:
		w.startCode()
	case !w.pre.fenced:
		w.nameLanguage(s.attr(atom.Class))
	}
}

func (c *converter) link() {
	switch s, w := c.in, &c.out; {
	case s.kind == endTag:
		w.link.end()
	case w.pre.active:
	default:
		if target := c.links.resolve(s.attr(atom.Href)); target != nil {
			w.startLink(target)
		} else {
			w.link.end()
		}
	}
}

// fromAttributes handles the elements that show something other than their content.
func (c *converter) fromAttributes() {
	s, w := c.in, &c.out
	switch s.tag {
	case atom.Base:
		c.links.rebase(s.attr(atom.Href))
	case atom.Hr:
		if w.block(blankLine); !w.inCell && !w.pre.active {
			w.line([]byte("---"))
			w.block(blankLine)
		}
	case atom.Img:
		c.image()
	case atom.Frame:
		c.elsewhere("Frame:", s.attr(atom.Src))
	case atom.Meta:
		c.elsewhere("Forwards to:", refreshTarget(s))
	case atom.Input:
		c.label(shownText(s))
	default:
		c.label(s.attr(atom.Label))
	}
}

// elsewhere names a page that a browser would load by itself. Without it, a reader would see an empty page.
func (c *converter) elsewhere(label string, href []byte) {
	if address := c.links.resolve(href); address != nil {
		c.out.block(newLine)
		c.label([]byte(label))
		c.label(address)
		c.out.block(newLine)
	}
}

var refreshContent = regexp.MustCompile(`(?i)^\s*[\d.]+\s*[;,]\s*(?:url\s*=\s*)?["']?([^"']+)`)

func refreshTarget(s *scanner) []byte {
	if bytes.EqualFold(s.attr(atom.HttpEquiv), []byte("refresh")) {
		if m := refreshContent.FindSubmatch(s.attr(atom.Content)); m != nil {
			return m[1]
		}
	}
	return nil
}

func (c *converter) label(text []byte) {
	c.out.space = true
	c.out.text(text)
	c.out.space = true
}

// shownText is what a reader sees of an image or an input.
func shownText(s *scanner) []byte {
	if s.tag == atom.Img {
		return s.attr(atom.Alt)
	}
	switch fold(s.attr(atom.Type)) {
	case "hidden", "checkbox", "radio", "file", "range", "color":
		return nil
	case "image":
		return s.attr(atom.Alt)
	case "password":
	default:
		if value := s.attr(atom.Value); len(value) > 0 {
			return value
		}
	}
	return s.attr(atom.Placeholder)
}

// image writes nothing for an image without a description.
func (c *converter) image() {
	w := &c.out
	alt := bytes.TrimSpace(shownText(c.in))
	if len(alt) == 0 {
		return
	}
	w.text([]byte("!["))
	w.text(alt)
	w.text([]byte("]"))
	if src := c.links.resolve(c.in.attr(atom.Src)); src != nil {
		w.buf = append(append(append(w.buf, '('), src...), ')')
	}
}

// number reads an attribute that holds a whole number.
func number(value []byte, otherwise int) int {
	if value != nil {
		if n, err := strconv.ParseInt(string(bytes.TrimSpace(value)), 10, 24); err == nil {
			return int(n)
		}
	}
	return otherwise
}
