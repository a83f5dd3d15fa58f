// Package markup cuts HTML and XML into tokens. It builds no tree, so no page costs more than its length.
package markup

import (
	"bytes"
	"iter"
	"slices"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// A Kind is a kind of token.
type Kind int

// The kinds of token.
const (
	Text Kind = iota
	StartTag
	EndTag
	Script // the source of the script that the last start tag opened
)

// Blank is the characters that show nothing. A file made of several includes has a byte order mark for each.
const Blank = " \t\r\n\f\ufeff"

// rawTextTags are the elements whose content is no markup. Browsers count iframe, noscript and the like too, but a reader wants their words.
var rawTextTags = []atom.Atom{atom.Script, atom.Style, atom.Title, atom.Textarea, atom.Xmp, atom.Plaintext}

// A Scanner yields the tokens of a page that matter to a reader: no comments, styles or templates.
type Scanner struct {
	Kind Kind
	Tag  atom.Atom // 0 for text and for unknown elements

	src       []byte
	pos       int // where the next token starts
	xml       bool
	foreign   int       // open svg and math elements
	templates int       // open template elements
	rawTag    atom.Atom // the element whose content the next token is, unparsed
	closeNext bool      // the current start tag closes itself

	htmlPrefixes map[string]bool // see isHTMLPrefix

	data        []byte // the current token's source, or its text once that was asked for
	escaped     bool   // data may hold character references
	selfClosing bool   // data is a tag that ends in "/>"
}

// NewScanner starts before the first token of src. In XML, any element can close itself, and CDATA is text.
func NewScanner(src []byte, xml bool) *Scanner {
	return &Scanner{src: src, xml: xml}
}

// Next moves to the next token. An element that closes itself yields an end tag too.
func (s *Scanner) Next() bool {
	for {
		more, wanted := s.advance()
		if !more {
			return false
		}
		switch {
		case !wanted:
		case s.Tag == atom.Template:
			if s.templates > 0 || !s.opensShadowRoot() {
				s.templates = Nest(s.templates, s.Kind)
			}
		case s.templates == 0:
			if s.Tag == atom.Svg || s.Tag == atom.Math {
				s.foreign = Nest(s.foreign, s.Kind)
			}
			return true
		}
	}
}

// opensShadowRoot tells the one kind of template whose content a browser shows.
func (s *Scanner) opensShadowRoot() bool {
	mode := s.Attr("shadowrootmode")
	return s.Kind == StartTag && (bytes.EqualFold(mode, []byte("open")) || bytes.EqualFold(mode, []byte("closed")))
}

// Len is the length of the whole source.
func (s *Scanner) Len() int { return len(s.src) }

// Rest is the source after the current token.
func (s *Scanner) Rest() []byte { return s.src[s.pos:] }

// InForeign reports whether an svg or a math element is open.
func (s *Scanner) InForeign() bool { return s.foreign > 0 }

// ClosesItself reports whether the next token is the end of the element that has just started.
func (s *Scanner) ClosesItself() bool { return s.closeNext }

// Nest gives the count of open elements after a start tag or an end tag.
func Nest(depth int, kind Kind) int {
	if kind == StartTag {
		return depth + 1
	}
	return max(depth-1, 0)
}

func (s *Scanner) advance() (more, wanted bool) {
	if s.closeNext {
		s.Kind, s.closeNext = EndTag, false
		return true, true
	}
	if s.pos == len(s.src) {
		return false, false
	}
	within := s.rawTag
	s.rawTag = 0
	if wanted = s.readToken(within); wanted && s.Kind == StartTag {
		s.open()
	}
	return true, wanted && within != atom.Style
}

// readToken moves on by one token, which is the content of the element within if that is set.
// It reports whether that was a tag or some text.
func (s *Scanner) readToken(within atom.Atom) bool {
	rest := s.src[s.pos:]
	s.Kind, s.Tag, s.escaped = Text, 0, false
	var n int
	switch {
	case within != 0:
		n, s.escaped = s.rawTextLen(rest, within), within == atom.Title || within == atom.Textarea
		if within == atom.Script {
			s.Kind = Script
		}
	case !startsMarkup(rest):
		n, s.escaped = textLen(rest), true
	case startsTag(rest):
		if n, s.selfClosing = tagLen(rest); n == 0 {
			s.pos = len(s.src)
		}
		if s.Kind, s.Tag = StartTag, s.tagAt(rest[len("<"):]); rest[1] == '/' {
			s.Kind, s.Tag = EndTag, s.tagAt(rest[len("</"):])
		}
	case (s.xml || s.foreign > 0) && bytes.HasPrefix(rest, []byte(cdataStart)):
		s.data, rest, _ = bytes.Cut(rest[len(cdataStart):], []byte(cdataEnd))
		s.pos = len(s.src) - len(rest)
		return len(s.data) > 0
	default:
		s.pos += commentLen(rest)
	}
	s.data = rest[:n]
	s.pos += n
	return n > 0
}

// open decides how to read an element's content. A browser takes the rest of the page for the content of a
// <title> or a <script/> that has no end tag. That would hide a reservation, so here such an element is empty.
func (s *Scanner) open() {
	s.closeNext = s.selfClosing && (s.xml || s.foreign > 0 || s.Tag == atom.Svg || s.Tag == atom.Math || s.Tag == 0 && s.isPrefixed())
	if s.closeNext || !slices.Contains(rawTextTags, s.Tag) {
		return
	}
	if mayBeUnclosed := s.selfClosing || s.Tag == atom.Title || s.Tag == atom.Textarea; mayBeUnclosed && !s.endFollows() {
		s.closeNext = true
	} else {
		s.rawTag = s.Tag
	}
}

// endFollows reports whether the current element ends before another of its kind starts.
func (s *Scanner) endFollows() bool {
	for tag, kind := range s.Ahead() {
		if tag == s.Tag {
			return kind == EndTag
		}
	}
	return false
}

// Ahead yields what looks like a tag in the rest of the source. To stay linear,
// a caller stops at the next tag of the current element's kind, at the latest.
func (s *Scanner) Ahead() iter.Seq2[atom.Atom, Kind] {
	return func(yield func(atom.Atom, Kind) bool) {
		for rest := s.src[s.pos:]; ; {
			i := bytes.IndexByte(rest, '<')
			if i < 0 {
				return
			}
			kind := StartTag
			if rest = rest[i+1:]; len(rest) > 0 && rest[0] == '/' {
				kind, rest = EndTag, rest[1:]
			}
			if !yield(s.tagAt(rest), kind) {
				return
			}
		}
	}
}

// Text gives the current text or script. The caller must not change it.
func (s *Scanner) Text() []byte {
	if s.escaped && bytes.IndexByte(s.data, '&') >= 0 {
		s.data = []byte(html.UnescapeString(string(s.data)))
	}
	s.escaped = false
	return s.data
}
