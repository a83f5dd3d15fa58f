package markup

import (
	"bytes"
	"strings"

	"golang.org/x/net/html/atom"
)

// maxName is the length of the longest element name that matters.
const maxName = len("foreignobject")

// nameAt gives the name of the tag that b starts with, after its "<" or "</".
func nameAt(b []byte) []byte {
	return b[:skip(b, 0, inName)]
}

// TagAt looks up the name that b starts with, in any letter case.
func TagAt(b []byte) atom.Atom {
	name := nameAt(b[:min(len(b), maxName+1)])
	if known := atom.Lookup(name); known != 0 {
		return known
	}
	var lower [maxName + 1]byte
	for i, c := range name {
		if lower[i] = c; isLetter(c) {
			lower[i] |= 0x20
		}
	}
	return atom.Lookup(lower[:len(name)])
}

// tagAt also knows HTML's elements under a prefix, as in <h:meta>.
func (s *Scanner) tagAt(b []byte) atom.Atom {
	if known := TagAt(b); known != 0 {
		return known
	}
	prefix, _, found := bytes.Cut(nameAt(b[:min(len(b), maxPrefix)]), []byte(":"))
	if found && s.isHTMLPrefix(prefix) {
		return TagAt(b[len(prefix)+len(":"):])
	}
	return 0
}

// HTMLNamespace is the name by which XML knows HTML's elements.
const HTMLNamespace = "http://www.w3.org/1999/xhtml"

const maxPrefix = 256

// isHTMLPrefix reports whether the source binds a prefix to HTMLNamespace, on any of its elements.
func (s *Scanner) isHTMLPrefix(prefix []byte) bool {
	if s.htmlPrefixes == nil {
		s.htmlPrefixes = map[string]bool{}
		for after := range bytes.SplitSeq(s.src, []byte("xmlns:")) {
			if name, value, _ := attributeAt(after, 0); string(value) == HTMLNamespace {
				s.htmlPrefixes[string(name)] = true
			}
		}
	}
	return s.htmlPrefixes[string(prefix)]
}

// Name gives the current tag's name as written, less any namespace prefix.
func (s *Scanner) Name() []byte {
	name := nameAt(bytes.TrimLeft(s.data, "</"))
	return name[bytes.IndexByte(name, ':')+1:]
}

// isPrefixed reports whether the current tag has a namespace prefix, as in <m:math>.
func (s *Scanner) isPrefixed() bool {
	return bytes.IndexByte(nameAt(s.data), ':') >= 0
}

// Is compares Name in any letter case. It is for the elements that package atom does not know.
func (s *Scanner) Is(name string) bool {
	return bytes.EqualFold(s.Name(), []byte(name))
}

// Attr gives an attribute of the current start tag, or nil if it has none such. The key is in lower case.
func (s *Scanner) Attr(key string) []byte {
	for i := attributesAt(s.data); ; {
		name, value, next := attributeAt(s.data, i)
		if name == nil {
			return nil
		}
		if i = next; len(name) == len(key) && strings.EqualFold(string(name), key) {
			return unescapeAttribute(value)
		}
	}
}

// Keyword gives an attribute in lower case, without the white space around it.
func (s *Scanner) Keyword(key string) string {
	return strings.ToLower(string(bytes.TrimSpace(s.Attr(key))))
}

// Attributes are those of a start tag. They stay valid when the scanner moves on.
type Attributes []byte

// Attributes gives those of the current start tag.
func (s *Scanner) Attributes() Attributes {
	return s.data[attributesAt(s.data):]
}

// All yields each key and value as written, with its letter case and character references.
func (a Attributes) All(yield func(key, value []byte) bool) {
	for key, value, i := attributeAt(a, 0); key != nil && yield(key, value); {
		key, value, i = attributeAt(a, i)
	}
}

// Mentions reports whether word is anywhere in the current tag. It is quicker than Attr at ruling a tag out.
func (s *Scanner) Mentions(word string) bool {
	return len(s.data) > len(word) && bytes.Contains(s.data, []byte(word))
}

// HasClass reports whether the current start tag has a class that starts with prefix.
func (s *Scanner) HasClass(prefix string) bool {
	if !s.Mentions(prefix) {
		return false
	}
	for class := range bytes.FieldsSeq(s.Attr("class")) {
		if bytes.HasPrefix(class, []byte(prefix)) {
			return true
		}
	}
	return false
}

// StartsBlock tells the common elements that start a new line, and so end any inline element that a page has left open.
func StartsBlock(tag atom.Atom) bool {
	switch tag {
	case atom.P, atom.Div, atom.Li, atom.Ul, atom.Ol, atom.Dl, atom.Dt, atom.Dd, atom.Table, atom.Tr, atom.Td, atom.Th,
		atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6, atom.Blockquote, atom.Pre, atom.Hr,
		atom.Section, atom.Article, atom.Main, atom.Footer, atom.Body:
		return true
	}
	return false
}

// IsVoid tells the elements that have no content and no end tag.
func IsVoid(tag atom.Atom) bool {
	switch tag {
	case atom.Area, atom.Base, atom.Br, atom.Col, atom.Embed, atom.Frame, atom.Hr, atom.Img, atom.Input, atom.Link,
		atom.Meta, atom.Param, atom.Source, atom.Track, atom.Wbr:
		return true
	}
	return false
}
