package page

import (
	"bytes"
	"errors"
	"io"
	"iter"
	"slices"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

type tokenKind int

const (
	textToken tokenKind = iota
	startTag
	endTag
	scriptToken // the source of the script that the last start tag opened
)

// maxTag is the longest tag that the tokenizer reads as it stands. It keeps a map of a tag's attribute names
// and clears it for each later tag, so one tag with a million names would make the rest of the page quadratic.
const maxTag = 2048

// A scanner yields the tokens of a page that matter to a reader: no comments, styles or templates.
// It makes the few decisions that html.Tokenizer leaves to a parser.
type scanner struct {
	kind tokenKind
	tag  atom.Atom // 0 for text and for unknown elements

	z         *html.Tokenizer
	src       []byte
	pos       int // where the next token starts
	xml       bool
	foreign   int       // open svg and math elements
	templates int       // open template elements
	rawTag    atom.Atom // the element whose content the next token is, unparsed
	closeNext bool      // the current start tag closes itself

	data    []byte // the current token's source, or its text once decoded
	decoded bool
	attrs   []attribute
}

func newScanner(src []byte, xml bool) *scanner {
	return &scanner{z: html.NewTokenizer(bytes.NewReader(src)), src: src, xml: xml}
}

// next moves to the next token. An element that closes itself yields an end tag too.
func (s *scanner) next() bool {
	for {
		more, wanted := s.advance()
		if !more {
			return false
		}
		switch {
		case !wanted:
		case s.tag == atom.Template:
			// A declarative shadow root is shown.
			if s.templates > 0 || !bytes.Contains(s.data, []byte("shadowrootmode")) {
				s.templates = nest(s.templates, s.kind)
			}
		case s.templates == 0:
			if s.tag == atom.Svg || s.tag == atom.Math {
				s.foreign = nest(s.foreign, s.kind)
			}
			return true
		}
	}
}

// nest counts open elements.
func nest(depth int, kind tokenKind) int {
	if kind == startTag {
		return depth + 1
	}
	return max(depth-1, 0)
}

func (s *scanner) advance() (more, wanted bool) {
	if s.closeNext {
		s.kind, s.closeNext = endTag, false
		return true, true
	}
	within := s.rawTag
	s.tag, s.rawTag, s.decoded = 0, 0, false
	s.z.AllowCDATA(s.xml || s.foreign > 0)
	tt := s.readToken(within != 0)
	switch tt {
	case html.TextToken:
		s.kind = textToken
		if within == atom.Script {
			s.kind = scriptToken
		}
		return true, within != atom.Style
	case html.StartTagToken, html.SelfClosingTagToken:
		s.kind, s.tag = startTag, tagAt(s.data[len("<"):])
		s.open(tt == html.SelfClosingTagToken)
		return true, true
	case html.EndTagToken:
		s.kind, s.tag = endTag, tagAt(s.data[len("</"):])
		return true, true
	}
	return tt != html.ErrorToken, false
}

func (s *scanner) readToken(inRawText bool) html.TokenType {
	rest := s.src[s.pos:]
	s.z.SetMaxBuf(0)
	if !inRawText && startsTag(rest) {
		s.z.SetMaxBuf(maxTag)
	}
	tt := s.z.Next()
	if tt == html.ErrorToken && errors.Is(s.z.Err(), html.ErrBufferExceeded) {
		tag, n := abridge(rest)
		s.z = html.NewTokenizer(io.MultiReader(bytes.NewReader(tag), bytes.NewReader(rest[n:])))
		s.pos += n - len(tag)
		tt = s.z.Next()
	}
	s.data = s.z.Raw()
	s.pos += len(s.data)
	return tt
}

// open decides how to read an element's content. Where a browser would swallow the rest of the page,
// and with it a reservation, for want of an end tag, it reads what the author meant.
func (s *scanner) open(selfClosing bool) {
	s.closeNext = selfClosing && (s.xml || s.foreign > 0 || s.tag == atom.Svg || s.tag == atom.Math)
	switch s.tag {
	case atom.Script, atom.Style, atom.Title, atom.Textarea, atom.Xmp, atom.Plaintext:
		mayBeUnclosed := selfClosing || s.tag == atom.Title || s.tag == atom.Textarea
		if !s.closeNext && (!mayBeUnclosed || s.endFollows()) {
			s.rawTag = s.tag
			return
		}
		s.closeNext = true
	}
	s.z.NextIsNotRawText()
}

// endFollows reports whether the current element ends before another of its kind starts.
func (s *scanner) endFollows() bool {
	for tag, kind := range s.ahead() {
		if tag == s.tag {
			return kind == endTag
		}
	}
	return false
}

// ahead yields what looks like a tag in the rest of the source. To stay linear,
// a caller stops at the next tag of the current element's kind, at the latest.
func (s *scanner) ahead() iter.Seq2[atom.Atom, tokenKind] {
	return func(yield func(atom.Atom, tokenKind) bool) {
		for rest := s.src[s.pos:]; ; {
			i := bytes.IndexByte(rest, '<')
			if i < 0 {
				return
			}
			kind := startTag
			if rest = rest[i+1:]; len(rest) > 0 && rest[0] == '/' {
				kind, rest = endTag, rest[1:]
			}
			if !yield(tagAt(rest), kind) {
				return
			}
		}
	}
}

// text gives the current text or script, until the next token.
func (s *scanner) text() []byte {
	if !s.decoded {
		s.decoded = true
		if s.data[0] == '<' || bytes.IndexByte(s.data, '&') >= 0 || bytes.IndexByte(s.data, '\r') >= 0 {
			s.data = s.z.Text()
		}
	}
	return s.data
}

// attr gives an attribute of the current start tag, or nil if it has none such.
func (s *scanner) attr(key atom.Atom) []byte {
	if !s.decoded {
		s.decoded = true
		s.attrs, _, _ = parseTag(s.attrs[:0], s.data)
		if bytes.IndexByte(s.data, '&') >= 0 {
			s.unescapeAttrs()
		}
	}
	return valueOf(s.attrs, key)
}

// unescapeAttrs asks the tokenizer, since html.UnescapeString would read the "&copy=" of a URL as ©.
func (s *scanner) unescapeAttrs() {
	for more := true; more; {
		var name, value []byte
		name, value, more = s.z.TagAttr()
		key := lookup(name)
		if i := slices.IndexFunc(s.attrs, func(a attribute) bool { return a.key == key }); i >= 0 && len(value) > 0 {
			s.attrs[i].value = value
		}
	}
}
