package page

import (
	"bytes"
	"strconv"

	"golang.org/x/net/html/atom"

	"github.com/nodionbot/conformance/reference/internal/text/markup"
	"github.com/nodionbot/conformance/reference/internal/text/signals"
)

// A converter says what each element means in text. It builds no tree, so that
// no markup, however deep or broken, costs more than its length.
type converter struct {
	in    *markup.Scanner
	out   writer
	links resolver
	// signals collects the opt-outs of embedded documents, such as an iframe's srcdoc.
	signals *signals.Reader

	noLinks   bool // links and images lose their addresses
	wordsOnly bool // images and embedded content are left out

	grid        grid
	pres        int // open preformatted elements
	seam        seam
	raised      []marks // of the open sup and sub elements
	ruby        ruby
	hidden      []hiddenElement
	formulas    formulas
	media       string // the label of the video or sound whose source is still to be named
	inlineDepth int
}

func newConverter(s *markup.Scanner, doc document, opts Options, sig *signals.Reader) *converter {
	c := &converter{in: s, signals: sig, noLinks: opts.NoLinks}
	c.out = writer{buf: make([]byte, 0, s.Len()/2), budget: newBudget(s.Len())}
	c.links = resolver{budget: &c.out.budget, pageURL: opts.URL, queries: doc.queries}
	return c
}

func (c *converter) finish() {
	c.endInline()
	c.endPre()
	c.endRow()
	c.out.closeSpans()
	c.out.endLine(len(c.out.buf))
}

// endInline flushes any formula, ruby reading or hidden element that is still open at the end of a document.
func (c *converter) endInline() {
	c.endMathML()
	c.writeReadings()
	c.ruby, c.formulas = ruby{}, formulas{}
	c.endHidden(0)
}

// convert handles the scanner's current token.
func (c *converter) convert() {
	s := c.in
	if c.out.outline != nil {
		c.out.outline.Observe(s)
	}
	switch {
	case c.inFormula():
	case s.Kind == markup.Text:
		c.text(s.Text())
	default:
		if c.ruby.active() {
			c.interruptRuby()
		}
		c.seam.add(s.Tag, s.Kind)
		c.hide()
		c.element()
		if s.Kind == markup.StartTag && s.Mentions("aria-") && s.Tag != atom.Img && s.Tag != atom.Input {
			c.role()
		}
	}
}

func (c *converter) text(text []byte) {
	if c.formulas.last != noFormula && len(bytes.TrimSpace(text)) > 0 {
		c.formulas.last = noFormula
	}
	if c.ruby.active() {
		text = c.rubyText(text)
	}
	before := len(c.out.buf)
	c.out.textAfter(c.seam, text)
	c.out.noteText(text, before)
	c.seam = seam{}
}

// element handles a tag. An element that it does not know is part of the line, as in a browser.
func (c *converter) element() {
	s, w := c.in, &c.out
	switch s.Tag {
	case atom.Div, atom.Figcaption, atom.Summary, atom.Legend, atom.Center, atom.Search, atom.Dialog, atom.Hgroup,
		atom.Noscript, atom.Noframes, atom.Noembed, atom.Marquee, atom.Body:
		w.block(newLine)
	case atom.P, atom.Section, atom.Article, atom.Aside, atom.Header, atom.Footer, atom.Main, atom.Nav, atom.Address,
		atom.Figure, atom.Form, atom.Fieldset, atom.Details, atom.Dl:
		w.block(blankLine)
	case atom.Button, atom.Select, atom.Textarea, atom.Svg, atom.Desc, atom.Foreignobject, atom.Canvas, atom.Mn:
		w.space = true
	case 0:
		w.space = w.space || s.Is("text") // SVG's
	case atom.Title:
		c.title()
	case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		c.led(blankLine, headingMarks[s.Tag.String()[1]-'1'])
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
	case atom.Sup, atom.Sub:
		c.raise()
	case atom.Ruby, atom.Rb, atom.Rt, atom.Rtc, atom.Rp:
		c.rubyTag()
	case atom.Del, atom.S, atom.Strike:
		w.strike(s.Kind == markup.StartTag)
	case atom.Br:
		if !s.ClosesItself() {
			w.lineBreak()
		}
	case atom.Iframe:
		w.block(newLine)
		c.fromAttributes()
	case atom.Object, atom.Video, atom.Audio, atom.Progress, atom.Meter:
		w.space = true
		c.fromAttributes()
	case atom.Hr, atom.Img, atom.Area, atom.Input, atom.Option, atom.Optgroup, atom.Base, atom.Meta, atom.Frame,
		atom.Embed, atom.Source, atom.Track:
		c.fromAttributes()
	}
}

var headingMarks = [...]string{"# ", "## ", "### ", "#### ", "##### ", "###### "}

func (c *converter) title() {
	if c.in.InForeign() {
		c.out.space = true // the name of an icon
	} else {
		c.out.block(blankLine)
	}
}

// led handles a block element whose first line starts with a prefix, such as the "## " of a heading.
func (c *converter) led(breaks int, lead string) {
	w := &c.out
	w.block(breaks)
	if w.inCell || w.pre.active {
		return
	}
	if w.lead = ""; c.in.Kind == markup.StartTag {
		w.lead = lead
	}
}

func (c *converter) preformatted() {
	s, w := c.in, &c.out
	if w.inCell {
		w.space = true
		c.code()
		return
	}
	switch c.pres = markup.Nest(c.pres, s.Kind); {
	case c.pres == 0:
		w.endPre()
	case w.pre.active:
		w.block(newLine)
	default:
		w.startPre()
		w.nameLanguage(s.Attr("class"))
	}
}

// endPre closes a preformatted element that its parent's end has left open.
func (c *converter) endPre() {
	c.pres = 0
	c.out.endPre()
}

func (c *converter) code() {
	switch s, w := c.in, &c.out; {
	case s.Kind == markup.EndTag:
		w.code.end()
	case !w.pre.active:
		w.startCode()
	case !w.pre.fenced:
		w.nameLanguage(s.Attr("class"))
	}
}

func (c *converter) link() {
	switch s, w := c.in, &c.out; {
	case s.Kind == markup.EndTag:
		w.link.end()
	case w.pre.active:
	default:
		if target := c.target(s.Attr("href")); target != nil {
			w.startLink(target)
		} else {
			w.link.end()
		}
	}
}

// target gives the address to write for a link or an image, or nil.
func (c *converter) target(href []byte) []byte {
	if c.noLinks {
		return nil
	}
	return c.links.resolve(href)
}

// fromAttributes handles the elements that show something other than their content.
func (c *converter) fromAttributes() {
	s, w := c.in, &c.out
	if s.Kind != markup.StartTag {
		return
	}
	switch s.Tag {
	case atom.Base:
		c.links.rebase(s.Attr("href"))
	case atom.Hr:
		if w.block(blankLine); !w.inCell && !w.pre.active {
			w.line([]byte("---"))
			w.block(blankLine)
		}
	case atom.Img:
		if description := s.Attr("alt"); len(description) > 0 {
			c.image(description, s.Attr("src"))
		}
	case atom.Area:
		w.space = true
		c.link()
		c.label(s.Attr("alt"))
		w.link.end()
	case atom.Input, atom.Option, atom.Optgroup, atom.Progress, atom.Meter:
		c.control()
	default:
		c.embedded()
	}
}

// label writes text that is set off from its neighbours.
func (c *converter) label(text []byte) {
	c.out.space = true
	c.out.text(text)
	c.out.space = true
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
