// Package page is the model's reader of answers: what kind of thing a body is,
// the meta elements of its head, and its text.
package page

import (
	"mime"
	"net/http"
	"slices"
	"strings"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/nodionbot/conformance/fakeweb"
)

// A Kind is what a body is, as far as the rules say.
type Kind int

const (
	// Unknown bodies have no usable type, so a fetcher may take them for HTML.
	Unknown Kind = iota
	// HTML includes XHTML.
	HTML
	// Text is plain text, Markdown, CSV or JSON.
	Text
	// Other bodies need not be turned into text.
	Other
)

// A Page is an answer as it reached the fetcher.
type Page struct {
	Status int
	// Header has its names in canonical form.
	Header    http.Header
	MediaType string
	Kind      Kind
	// Body is decoded from its charset, and Size is its length in bytes before that.
	Body string
	Size int
	// Declared is set if the answer names its charset. Garbled is set if it names
	// a charset or a compression that may not be readable.
	Declared, Garbled bool
	// Broken is set if the body was not sent whole.
	Broken bool

	// walk has read the markup as far as it has been needed. Plain text has none.
	walk *walk
}

// Words are the text of a page.
type Words struct {
	// Shown is what any conversion keeps, and Hidden is the text of scripts, styles
	// and comments. Everything else, such as a menu, is in Optional.
	Shown, Hidden, Optional string
	// Whole is Shown with the text of headers, footers, menus, sidebars and forms.
	Whole string
}

// Read reads the answer to a logged request.
func Read(r fakeweb.Request) *Page {
	p := &Page{Status: r.Status, Header: Header(r), Broken: r.Fault != ""}
	body := r.Response.Body
	if r.Method == http.MethodHead || r.Status == 0 || r.Status == http.StatusNoContent {
		body = nil
	}
	contentType := p.Header.Get("Content-Type")
	mediaType, parameters, _ := mime.ParseMediaType(contentType)
	p.MediaType, p.Kind, p.Size = mediaType, kindOf(mediaType), len(body)
	if len(p.Header.Values("Content-Type")) > 1 {
		p.Kind = Unknown
	}

	encoding, _, certain := charset.DetermineEncoding(body, contentType)
	named, _ := charset.Lookup(parameters["charset"])
	p.Garbled = parameters["charset"] != "" && named == nil || p.Header.Get("Content-Encoding") != ""
	p.Body, _, _ = transform.String(unicode.BOMOverride(encoding.NewDecoder()), string(body)) // a decoder replaces what it cannot read
	const prescanned = 1024
	p.Declared = certain || p.Kind == HTML && strings.Contains(strings.ToLower(string(body[:min(len(body), prescanned)])), "charset=")

	if p.Kind != Text {
		p.walk = newWalk(p.Body)
		p.walk.xml = p.IsXHTML()
	}
	return p
}

// IsXHTML reports whether the page is HTML in the syntax of XML.
func (p *Page) IsXHTML() bool { return p.MediaType == "application/xhtml+xml" }

// Metas gives the page's meta elements, in order.
func (p *Page) Metas() []Meta {
	if p.walk == nil {
		return nil
	}
	return p.walk.allMetas()
}

// Words gives the page's text.
func (p *Page) Words() Words {
	if p.walk == nil {
		return Words{Shown: p.Body, Whole: p.Body}
	}
	return p.walk.allWords()
}

// Header gives the header of a logged request's answer, with canonical names.
func Header(r fakeweb.Request) http.Header {
	header := http.Header{}
	for name, values := range r.Response.Header {
		for _, value := range values {
			header.Add(name, strings.TrimSpace(value))
		}
	}
	return header
}

func kindOf(mediaType string) Kind {
	if strings.HasSuffix(mediaType, "+json") {
		return Text
	}
	switch mediaType {
	case "text/html", "application/xhtml+xml":
		return HTML
	case "text/plain", "text/csv", "text/markdown", "application/json":
		return Text
	case "", "application/octet-stream", "text/xml", "application/xml":
		return Unknown
	default:
		return Other
	}
}

// IsChallenge reports whether a header marks its answer as a bot challenge.
func IsChallenge(header http.Header) bool {
	return header.Get("Cf-Mitigated") != "" || header.Get("X-Amzn-Waf-Action") != ""
}

// IsBlock reports whether an answer turns the bot away.
func IsBlock(status int, header http.Header) bool {
	return slices.Contains([]int{http.StatusUnauthorized, http.StatusForbidden, http.StatusTooManyRequests}, status) || IsChallenge(header)
}
