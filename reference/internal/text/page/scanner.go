package page

import (
	"bytes"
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

// rawTextTags are the elements whose content is no markup. Browsers count iframe, noscript and the like too, but a reader wants their words.
var rawTextTags = []atom.Atom{atom.Script, atom.Style, atom.Title, atom.Textarea, atom.Xmp, atom.Plaintext}

// A scanner yields the tokens of a page that matter to a reader: no comments, styles or templates.
type scanner struct {
	kind tokenKind
	tag  atom.Atom // 0 for text and for unknown elements

	src       []byte
	pos       int // where the next token starts
	xml       bool
	foreign   int       // open svg and math elements
	templates int       // open template elements
	rawTag    atom.Atom // the element whose content the next token is, unparsed
	closeNext bool      // the current start tag closes itself

	data        []byte // the current token's source, or its text once that was asked for
	escaped     bool   // data may hold character references
	selfClosing bool   // data is a tag that ends in "/>"
}

func newScanner(src []byte, xml bool) *scanner {
	return &scanner{src: src, xml: xml}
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
	if s.pos == len(s.src) {
		return false, false
	}
	within := s.rawTag
	s.rawTag = 0
	if wanted = s.readToken(within); wanted && s.kind == startTag {
		s.open()
	}
	return true, wanted && within != atom.Style
}

// readToken moves on by one token, which is the content of the element within if that is set.
// It reports whether that was a tag or some text.
func (s *scanner) readToken(within atom.Atom) bool {
	rest := s.src[s.pos:]
	s.kind, s.tag, s.escaped = textToken, 0, false
	var n int
	switch {
	case within != 0:
		n, s.escaped = rawTextLen(rest, within), within == atom.Title || within == atom.Textarea
		if within == atom.Script {
			s.kind = scriptToken
		}
	case !startsMarkup(rest):
		n, s.escaped = textLen(rest), true
	case startsTag(rest):
		if n, s.selfClosing = tagLen(rest); n == 0 {
			s.pos = len(s.src)
		}
		if s.kind, s.tag = startTag, tagAt(rest[len("<"):]); rest[1] == '/' {
			s.kind, s.tag = endTag, tagAt(rest[len("</"):])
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
func (s *scanner) open() {
	s.closeNext = s.selfClosing && (s.xml || s.foreign > 0 || s.tag == atom.Svg || s.tag == atom.Math || s.tag == 0 && s.isPrefixed())
	if s.closeNext || !slices.Contains(rawTextTags, s.tag) {
		return
	}
	if mayBeUnclosed := s.selfClosing || s.tag == atom.Title || s.tag == atom.Textarea; mayBeUnclosed && !s.endFollows() {
		s.closeNext = true
	} else {
		s.rawTag = s.tag
	}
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

// text gives the current text or script. The caller must not change it.
func (s *scanner) text() []byte {
	if s.escaped && bytes.IndexByte(s.data, '&') >= 0 {
		s.data = []byte(html.UnescapeString(string(s.data)))
	}
	s.escaped = false
	return s.data
}
