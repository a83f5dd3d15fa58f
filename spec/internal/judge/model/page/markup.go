package page

import (
	"bytes"
	"math"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/nodionbot/conformance/spec/internal/judge/anycase"
)

// A Meta is a meta element.
type Meta struct {
	// Name is in lower case. Content is as it was written.
	Name, Content string
	Section       Section
}

// A Section is where a meta element stands.
type Section int

const (
	// InHead is where every parser finds it.
	InHead Section = iota
	// InDoubt is where parsers differ: after an element that closes the head,
	// inside noscript, or named by another attribute than name.
	InDoubt
	// InBody is outside the head.
	InBody
)

var (
	headElements = []string{"html", "head", "title", "base", "link", "meta", "script", "style", "noscript", "template"}
	// A conversion to text may drop these with all that they hold.
	droppable = []string{
		"title", "noscript", "template", "button", "select", "textarea",
		"svg", "math", "iframe", "object", "video", "audio", "canvas", "dialog", "details", "figure", "noframes", "noembed", "xmp",
	}
	// A conversion that keeps only a page's main text may drop these too.
	margins = []string{"nav", "header", "footer", "aside", "form"}
)

// A walk goes through the tokens of a page once, and no further than it is asked to.
type walk struct {
	markup string
	// xml is set where <script/> is a whole element. In HTML it is only a start tag.
	xml    bool
	tokens *html.Tokenizer
	// read counts the bytes that have been walked, and no meta element starts after lastMeta of them.
	read, lastMeta          int
	metas                   []Meta
	section                 Section
	wroteHead               bool
	shown, hidden, optional strings.Builder
	whole                   strings.Builder
	// inMargins counts the open elements of that kind.
	inMargins int
	// raw is the element whose text comes next, and dropped the one that is open, depth times.
	raw, dropped string
	depth        int
}

func newWalk(markup string) *walk {
	w := &walk{markup: markup}
	for start := range anycase.Offsets(markup, "<meta") {
		w.lastMeta = start + 1
	}
	return w
}

func (w *walk) allMetas() []Meta {
	w.readTo(w.lastMeta)
	return w.metas
}

func (w *walk) allWords() Words {
	w.readTo(math.MaxInt)
	return Words{Shown: w.shown.String(), Whole: w.whole.String(), Hidden: w.hidden.String(), Optional: w.optional.String()}
}

func (w *walk) readTo(offset int) {
	for w.read < offset {
		if w.tokens == nil {
			w.tokens = html.NewTokenizer(strings.NewReader(w.markup))
			w.tokens.AllowCDATA(w.xml)
		}
		kind := w.tokens.Next()
		w.read += len(w.tokens.Raw())
		switch kind {
		case html.ErrorToken:
			return
		case html.StartTagToken, html.SelfClosingTagToken:
			token := w.tokens.Token()
			if w.start(token); w.xml && kind == html.SelfClosingTagToken {
				w.tokens.NextIsNotRawText()
				w.end(token.Data)
			}
		case html.EndTagToken:
			w.end(w.tokens.Token().Data)
		case html.CommentToken:
			addLine(&w.hidden, w.tokens.Text())
		case html.TextToken:
			w.text()
		}
	}
}

func addLine(to *strings.Builder, text []byte) {
	to.Grow(len(text) + 1)
	to.Write(text)
	to.WriteByte('\n')
}

// attribute gives the first value of a repeated attribute, as parsers do.
func attribute(token html.Token, key string) (value string, found bool) {
	for _, a := range token.Attr {
		if a.Key == key {
			return a.Val, true
		}
	}
	return "", false
}

func (w *walk) start(token html.Token) {
	name := token.Data
	for _, a := range token.Attr {
		addLine(&w.optional, []byte(a.Val))
	}
	switch {
	case name == "head":
		w.wroteHead = true
	case name == "body":
		w.section = InBody
	case name == "meta":
		w.meta(token)
	case !slices.Contains(headElements, name) && w.dropped == "":
		w.leaveHead()
	}
	_, hidden := attribute(token, "hidden")
	style, _ := attribute(token, "style")
	unspoken, _ := attribute(token, "aria-hidden")
	if w.dropped == "" && (slices.Contains(droppable, name) || hidden || style+unspoken != "") {
		w.dropped = name
	}
	if name == w.dropped {
		w.depth++
	}
	if slices.Contains(margins, name) {
		w.inMargins++
	}
	w.raw = name
}

// leaveHead notes content that ends the head for a parser. Where the author
// wrote a head, the rest of it is in doubt.
func (w *walk) leaveHead() {
	if w.wroteHead {
		w.section = max(w.section, InDoubt)
	} else {
		w.section = InBody
	}
}

func (w *walk) end(name string) {
	w.raw = ""
	if slices.Contains(margins, name) {
		w.inMargins = max(w.inMargins-1, 0)
	}
	if name == "head" {
		// Parsers move a meta element that follows at once back into the head.
		w.section, w.wroteHead = max(w.section, InDoubt), false
	}
	if name == w.dropped {
		if w.depth--; w.depth == 0 {
			w.dropped = ""
		}
	}
}

func (w *walk) text() {
	switch {
	case w.raw == "script" || w.raw == "style":
		addLine(&w.hidden, w.tokens.Text())
	case w.raw == "noscript":
		// The tokenizer takes its content for text, but to a reader without scripts it is markup.
		inner := w.nested()
		w.doubt(inner.allMetas())
		words := inner.allWords()
		addLine(&w.optional, []byte(words.Whole+words.Optional))
		addLine(&w.hidden, []byte(words.Hidden))
	case w.raw == "title":
		w.doubt(w.nested().allMetas())
		fallthrough
	case w.dropped != "":
		addLine(&w.optional, w.tokens.Text())
	default:
		w.visible(w.tokens.Text())
	}
}

// nested reads the current text token as markup.
func (w *walk) nested() *walk {
	inner := newWalk(string(w.tokens.Raw()))
	inner.xml = w.xml
	return inner
}

// doubt adds meta elements that only some parsers find.
func (w *walk) doubt(metas []Meta) {
	for _, meta := range metas {
		meta.Section = max(w.section, InDoubt)
		w.metas = append(w.metas, meta)
	}
}

func (w *walk) visible(text []byte) {
	if len(bytes.TrimSpace(text)) == 0 {
		return
	}
	w.leaveHead()
	addLine(&w.whole, text)
	if w.inMargins > 0 {
		addLine(&w.optional, text)
	} else {
		addLine(&w.shown, text)
	}
}

func (w *walk) meta(token html.Token) {
	content, _ := attribute(token, "content")
	for _, key := range []string{"name", "http-equiv", "property"} {
		name, named := attribute(token, key)
		if !named {
			continue
		}
		meta := Meta{Name: strings.ToLower(strings.TrimSpace(name)), Content: content, Section: w.section}
		if key != "name" || w.dropped != "" || len(meta.Name) != len(name) {
			meta.Section = max(meta.Section, InDoubt)
		}
		w.metas = append(w.metas, meta)
	}
}
