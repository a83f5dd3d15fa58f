package page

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

// tagAt looks up that name in any letter case.
func tagAt(b []byte) atom.Atom {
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

// name gives the current tag's name as written, less any namespace prefix.
func (s *scanner) name() []byte {
	name := nameAt(bytes.TrimLeft(s.data, "</"))
	return name[bytes.IndexByte(name, ':')+1:]
}

// isPrefixed reports whether the current tag has a namespace prefix, as in <m:math>.
func (s *scanner) isPrefixed() bool {
	return bytes.IndexByte(nameAt(s.data), ':') >= 0
}

// is tells the elements that package atom does not know.
func (s *scanner) is(name string) bool {
	return bytes.EqualFold(s.name(), []byte(name))
}

// attr gives an attribute of the current start tag, or nil if it has none such. The key is in lower case.
func (s *scanner) attr(key string) []byte {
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

// mentions is a quick test, to make before attr, for what few tags have.
func (s *scanner) mentions(word string) bool {
	return len(s.data) > len(word) && bytes.Contains(s.data, []byte(word))
}

// hasClass reports whether the current start tag has a class that starts with prefix.
func (s *scanner) hasClass(prefix string) bool {
	if !s.mentions(prefix) {
		return false
	}
	for class := range bytes.FieldsSeq(s.attr("class")) {
		if bytes.HasPrefix(class, []byte(prefix)) {
			return true
		}
	}
	return false
}

// startsBlock reports whether a tag ends any formula or ruby text that the page has left open.
func startsBlock(tag atom.Atom) bool {
	switch tag {
	case atom.P, atom.Div, atom.Li, atom.Ul, atom.Ol, atom.Dl, atom.Dt, atom.Dd, atom.Table, atom.Tr, atom.Td, atom.Th,
		atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6, atom.Blockquote, atom.Pre, atom.Hr,
		atom.Section, atom.Article, atom.Main, atom.Footer, atom.Body:
		return true
	}
	return false
}
