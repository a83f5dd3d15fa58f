// Package page turns a response body into text for a model to read, and finds the signals in its head.
package page

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"unicode/utf8"
)

var (
	// ErrUnsupported reports a body that gives no text. It comes wrapped in an UnsupportedError.
	ErrUnsupported = errors.New("the content is not text")
	// ErrHeadIncomplete reports a partial body that stops before the end of its head, where a reservation may follow.
	ErrHeadIncomplete = errors.New("the page stops within its head")
)

// An UnsupportedError says why a body gives no text, and quotes nothing of it.
type UnsupportedError string

func (e UnsupportedError) Error() string { return string(e) }

// Unwrap gives ErrUnsupported.
func (UnsupportedError) Unwrap() error { return ErrUnsupported }

// Options say how to read a body.
type Options struct {
	ContentType string // as the origin sent it, however sloppy; may be empty
	Refresh     string // the header of that name
	URL         string // the base for links
	Partial     bool   // the body may lack its end
	Offset      int    // code points of text to skip
	MaxChars    int    // code points of text to keep; 0 keeps all
	NoLinks     bool   // write the words of links and images without their addresses
	Metadata    bool   // collect Metas and JSONLD
	// FindArticle, if set, narrows the text of an HTML page to its article.
	FindArticle func(page []byte) (_ Article, found bool)
}

// An ArticleFinder picks the article out of an HTML page in UTF-8, if there is one. It must not change the page.
type ArticleFinder func(ctx context.Context, page []byte) (_ Article, found bool)

// An Article is a page's main content.
type Article struct {
	Title string
	HTML  []byte
}

// Page is what a body says. Only Text and Truncated depend on Offset and MaxChars.
type Page struct {
	Text       string
	Truncated  bool // more text follows
	TotalChars int  // code points in the whole text
	MediaType  string

	About

	IsArticle bool // Text is the article alone

	HasTags     bool // the body is HTML with at least one element
	ScriptShell bool // the page has scripts, and nothing to read until they run

	Reservation    Reservation // by a meta element
	XMPReservation Reservation // by a PDF's metadata
	Metas          []Meta
	JSONLD         []string
}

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

// Read converts HTML to Markdown-like text, and passes other text unchanged but for its encoding.
// The body has had its content coding removed. Read neither changes nor keeps it.
func Read(body []byte, opts Options) (Page, error) {
	doc, err := decode(body, opts.ContentType)
	if err != nil {
		return Page{}, err
	}
	sig := signals{metadata: opts.Metadata}
	var p Page
	text := doc.text
	if doc.format != plainText {
		p, text = readHTML(doc, opts, &sig)
	}
	if doc.asASCII != nil {
		hidden := signals{metadata: opts.Metadata}
		hidden.read(newScanner(doc.asASCII, false))
		p.Metas = append(p.Metas, hidden.found.Metas...)
		if hidden.found.Reservation == Reserved {
			p.Reservation = Reserved
		}
	}
	if opts.Partial && doc.format != plainText && p.Reservation != Reserved && !sig.headEnded() {
		return Page{}, ErrHeadIncomplete
	}
	p.MediaType = doc.mediaType
	p.SetText(text, opts)
	return p, nil
}

// SetText gives p the part of a whole text that opts ask for.
func (p *Page) SetText(text []byte, opts Options) {
	start, end := prefixLen(text, opts.Offset), len(text)
	if opts.MaxChars > 0 {
		end = start + prefixLen(text[start:], opts.MaxChars)
	}
	p.Text, p.Truncated = string(text[start:end]), end < len(text)
	p.TotalChars = utf8.RuneCount(text[:start]) + utf8.RuneCountInString(p.Text) + utf8.RuneCount(text[end:])
}

func readHTML(doc document, opts Options, sig *signals) (Page, []byte) {
	if opts.FindArticle != nil {
		if article, found := opts.FindArticle(doc.text); found {
			return readArticle(doc, article, opts, sig)
		}
	}
	s := newScanner(doc.text, doc.format == xhtml)
	c := newConverter(s, doc, opts)
	c.forwarding([]byte(opts.Refresh))
	var shell shellDetector
	var declared declarations
	for s.next() {
		sig.observe(s)
		declared.observe(s)
		shell.observe(s)
		c.convert()
	}
	p := sig.found
	p.ScriptShell, p.About = shell.isShell(), declared.about(&c.links)
	return p, c.finish()
}

// readArticle takes the text from the article, and the signals and the base of links from the whole page.
func readArticle(doc document, article Article, opts Options, sig *signals) (Page, []byte) {
	var declared declarations
	for s := newScanner(doc.text, doc.format == xhtml); s.next(); {
		sig.observe(s)
		declared.observe(s)
	}
	s := newScanner(article.HTML, false)
	c := newConverter(s, doc, opts)
	c.links.rebase(sig.base)
	c.wordsOnly = opts.NoLinks
	for s.next() {
		c.convert()
	}
	p := sig.found
	p.IsArticle, p.About = true, declared.about(&c.links)
	p.Title = cmp.Or(oneLine(article.Title), p.Title)
	return p, c.finish()
}

// prefixLen is the length in bytes of the first n code points of text.
func prefixLen(text []byte, n int) int {
	if n >= len(text) {
		return len(text)
	}
	i := 0
	for ; n > 0 && i < len(text); n-- {
		_, size := utf8.DecodeRune(text[i:])
		i += size
	}
	return i
}

func fold(b []byte) string {
	return strings.ToLower(strings.TrimSpace(string(b)))
}
