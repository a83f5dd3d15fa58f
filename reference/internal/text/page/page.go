package page

import (
	"crypto/sha256"
	"errors"
	"unicode/utf8"

	"github.com/nodionbot/conformance/reference/internal/text/extract"
	"github.com/nodionbot/conformance/reference/internal/text/markup"
	"github.com/nodionbot/conformance/reference/internal/text/signals"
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
	// Main, if set, narrows the text of an HTML page to its main content.
	Main *extract.Model
}

// Page is what a body says. Only Text and Truncated depend on Offset and MaxChars.
type Page struct {
	Text       string
	Truncated  bool              // more text follows
	TotalChars int               // code points in the whole text
	SHA256     [sha256.Size]byte // of the whole text
	MediaType  string

	About

	IsMain  bool    // Text is the main content alone
	LeftOut float64 // then, the share of the page's text, links aside, that it lacks

	HasTags     bool // the body is HTML with at least one element
	ScriptShell bool // the page has scripts, and nothing to read until they run

	Reservation    Reservation // by a meta element
	XMPReservation Reservation // by a PDF's metadata
	Metas          []Meta
	JSONLD         []string
}

// Reservation is what a document says about text and data mining.
type Reservation = signals.Reservation

// Meta is a named meta element of the head.
type Meta = signals.Meta

// The values of a Reservation.
const (
	Unset    = signals.Unset
	Reserved = signals.Reserved
	Released = signals.Released
)

// Read converts HTML to Markdown-like text, and passes other text unchanged but for its encoding.
// The body has had its content coding removed. Read neither changes nor keeps it.
func Read(body []byte, opts Options) (Page, error) {
	doc, err := decode(body, opts.ContentType)
	if err != nil {
		return Page{}, err
	}
	sig := signals.Reader{Metadata: opts.Metadata}
	var p Page
	text := doc.text
	switch {
	case doc.format != plainText && opts.Main != nil:
		p, text = readMain(doc, opts, &sig)
	case doc.format != plainText:
		var w *writer
		p, w = readHTML(doc, opts, &sig, nil)
		text = w.buf
	case doc.isXML:
		sig.AddXML(doc.text)
	}
	if doc.asASCII != nil {
		sig.AddDocument(markup.NewScanner(doc.asASCII, false))
	}
	if opts.Partial && doc.format != plainText && sig.Found.Reservation != Reserved && !sig.HeadEnded() {
		return Page{}, ErrHeadIncomplete
	}
	p.MediaType, p.Reservation, p.Metas, p.JSONLD = doc.mediaType, sig.Found.Reservation, sig.Found.Metas, sig.Found.JSONLD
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
	p.SHA256 = sha256.Sum256(text)
	p.TotalChars = utf8.RuneCount(text[:start]) + utf8.RuneCountInString(p.Text) + utf8.RuneCount(text[end:])
}

// readHTML makes one pass over the page, in which each reader sees each token. The outline may be nil.
func readHTML(doc document, opts Options, sig *signals.Reader, outline *extract.Outline) (p Page, _ *writer) {
	s := markup.NewScanner(doc.text, doc.format == xhtml)
	c := newConverter(s, doc, opts, sig)
	c.out.outline, c.wordsOnly = outline, outline != nil && opts.NoLinks
	c.forwarding([]byte(opts.Refresh))
	var shell shellDetector
	var declared declarations
	for s.Next() {
		p.HasTags = p.HasTags || s.Kind == markup.StartTag
		sig.Observe(s)
		declared.observe(s)
		shell.observe(s)
		c.convert()
	}
	p.ScriptShell, p.About = shell.isShell(), declared.about(&c.links)
	c.finish()
	return p, &c.out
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
