// Package page turns a response body into text for a model to read, and finds the signals in its head.
package page

import (
	"errors"
	"math"
	"strings"
	"sync"
	"unicode/utf8"
)

// ErrUnsupported reports a body that is binary data, by its label or by its bytes.
var ErrUnsupported = errors.New("the content is not text")

// Options say how to read a body.
type Options struct {
	ContentType string // as the origin sent it, however sloppy; may be empty
	URL         string // the base for links
	Offset      int    // code points of text to skip
	MaxChars    int    // code points of text to keep; 0 keeps all
	Metadata    bool   // collect Metas and JSONLD
}

// Page is what a body says. Only Text and Truncated depend on Offset and MaxChars.
type Page struct {
	Text        string
	Truncated   bool // more text follows
	Reservation Reservation
	ScriptShell bool // the page has scripts, and nothing to read until they run
	Metas       []Meta
	JSONLD      []string
}

// Reservation is what the tdm-reservation meta element says.
type Reservation int

// The element is absent or unreadable, says 1, or says 0.
const (
	Unset Reservation = iota
	Reserved
	Released
)

// Meta is a named meta element of the head. Name is in lower case.
type Meta struct {
	Name, Content string
}

// textBuffers spares a usual page the making and growing of a buffer, which Read copies anyway.
var textBuffers = sync.Pool{New: func() any { return new([]byte) }}

const maxKeptBuffer = 256 << 10

// Read converts HTML to Markdown-like text, and passes other text unchanged but for its encoding.
// The body has had its content coding removed. Read neither changes nor keeps it.
func Read(body []byte, opts Options) (Page, error) {
	text, format, err := decode(body, opts.ContentType)
	if err != nil {
		return Page{}, err
	}
	var p Page
	if format != plainText {
		buf := textBuffers.Get().(*[]byte)
		defer textBuffers.Put(buf)
		if p, text = readHTML(*buf, text, format, opts); cap(text) <= maxKeptBuffer {
			*buf = text[:0]
		}
	}
	text = text[prefixLen(text, opts.Offset):]
	if opts.MaxChars > 0 {
		n := prefixLen(text, opts.MaxChars)
		text, p.Truncated = text[:n], n < len(text)
	}
	p.Text = string(text)
	return p, nil
}

// readHTML makes one pass over the tokens, and ends it once the rest can change nothing that was asked for.
func readHTML(buf, src []byte, f format, opts Options) (Page, []byte) {
	s := newScanner(src, f == xhtml)
	c := newConverter(buf, s, opts.URL, opts.wanted())
	sig := signals{metadata: opts.Metadata}
	converting := true
	for (converting || !sig.complete()) && s.next() {
		sig.observe(s)
		if converting {
			c.convert()
			converting = sig.mayBeShell() || !c.out.full()
		}
	}
	return sig.page(), c.finish()
}

// wanted is the number of code points after which text no longer matters.
func (o Options) wanted() int {
	offset := max(o.Offset, 0)
	if o.MaxChars <= 0 || o.MaxChars > math.MaxInt-offset {
		return math.MaxInt
	}
	return offset + o.MaxChars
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
