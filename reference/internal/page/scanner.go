package page

import (
	"bytes"
	"iter"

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

// svgText stands for SVG's text element, which package atom lacks. No element has the name that it borrows.
const svgText = atom.Wrap

// maxName is the length of the longest element or attribute name that matters.
const maxName = len("foreignobject")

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

	data    []byte
	decoded bool // data or attrs hold the current token's
	attrs   []attribute
}

type attribute struct {
	key   atom.Atom
	value []byte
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
			s.templates = nest(s.templates, s.kind)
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
	tt, raw := s.nextToken(within != 0)
	switch tt {
	case html.TextToken:
		s.kind = textToken
		if within == atom.Script {
			s.kind = scriptToken
		}
		return true, within != atom.Style
	case html.StartTagToken, html.SelfClosingTagToken:
		s.kind, s.tag = startTag, tagAt(raw[len("<"):])
		s.open(tt == html.SelfClosingTagToken)
		return true, true
	case html.EndTagToken:
		s.kind, s.tag = endTag, tagAt(raw[len("</"):])
		return true, true
	}
	return tt != html.ErrorToken, false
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

// tagAt looks up the name that b starts with. Tokenizer.TagName would allocate.
func tagAt(b []byte) atom.Atom {
	b = b[:min(len(b), maxName+1)]
	return lookup(b[:skip(b, 0, inName)])
}

func lookup(name []byte) atom.Atom {
	if len(name) > maxName {
		return 0
	}
	var buf [maxName]byte
	lower := buf[:len(name)]
	for i, c := range name {
		if lower[i] = c; isLetter(c) {
			lower[i] |= 0x20
		}
	}
	if string(lower) == "text" {
		return svgText
	}
	return atom.Lookup(lower)
}

func inName(c byte) bool {
	return c != '>' && c != '/' && !isSpace(c)
}

func isSpace(c byte) bool {
	return c == ' ' || c == '\n' || c == '\t' || c == '\r' || c == '\f'
}

// text gives the current text or script, until the next token.
func (s *scanner) text() []byte {
	if !s.decoded {
		s.data, s.decoded = s.z.Text(), true
	}
	return s.data
}

// attr gives an attribute of the current start tag, or nil if it has none such.
func (s *scanner) attr(key atom.Atom) []byte {
	if !s.decoded {
		s.attrs, s.decoded = s.attrs[:0], true
		for more := true; more; {
			var name, value []byte
			name, value, more = s.z.TagAttr()
			if known := atom.Lookup(name); known != 0 {
				if value == nil {
					value = []byte{}
				}
				s.attrs = append(s.attrs, attribute{known, value})
			}
		}
	}
	for _, a := range s.attrs {
		if a.key == key {
			return a.value
		}
	}
	return nil
}
