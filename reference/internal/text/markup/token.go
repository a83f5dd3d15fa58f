package markup

import (
	"bytes"
	"io"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// This file and tag.go read tags without copying them. On real pages, html.Tokenizer alone takes a third longer
// than all of page.Read does with them. It still reads the hard parts, and FuzzTokens checks the rest against it.

const cdataStart, cdataEnd = "<![CDATA[", "]]>"

func startsTag(src []byte) bool {
	return len(src) > 2 && src[0] == '<' && (isLetter(src[1]) || src[1] == '/' && isLetter(src[2]))
}

// startsMarkup is also true for a comment, and for what browsers take as one, such as a doctype.
func startsMarkup(src []byte) bool {
	return len(src) > 1 && src[0] == '<' && (isLetter(src[1]) || src[1] == '!' || src[1] == '?' || src[1] == '/' && len(src) > 2)
}

// textLen measures the text that src starts with.
func textLen(src []byte) int {
	for n := 0; ; n++ {
		i := bytes.IndexByte(src[n:], '<')
		if i < 0 {
			return len(src)
		}
		if n += i; startsMarkup(src[n:]) {
			return n
		}
	}
}

// commentLen measures the markup that src starts with, which is no tag.
func commentLen(src []byte) int {
	isReal := bytes.HasPrefix(src, []byte("<!--"))
	for n := 0; ; {
		i := bytes.IndexByte(src[n:], '>')
		if i < 0 {
			return len(src)
		}
		n += i + 1
		if !isReal || bytes.HasSuffix(src[:n], []byte("-->")) || bytes.HasSuffix(src[len("<!--"):n], []byte("--!>")) {
			return n
		}
	}
}

// rawTextLen measures the content of an element, such as a script, in which only its own end tag is markup.
func (s *Scanner) rawTextLen(src []byte, tag atom.Atom) int {
	for n := 0; tag != atom.Plaintext; n++ {
		i := bytes.IndexByte(src[n:], '<')
		if i < 0 {
			break
		}
		n += i
		if tag == atom.Script && bytes.HasPrefix(src[n:], []byte("<!--")) { // after "<!--", a </script> may be part of the script
			z := html.NewTokenizer(io.MultiReader(strings.NewReader("<script>"), bytes.NewReader(src)))
			z.Next() // skip the <script> tag
			z.Next()
			return len(z.Raw())
		}
		if name, ends := bytes.CutPrefix(src[n:], []byte("</")); ends && s.tagAt(name) == tag && len(name) > len(nameAt(name)) {
			return n
		}
	}
	return len(src)
}

// tagLen measures the tag that src starts with. It gives 0 for one that never ends.
func tagLen(src []byte) (n int, selfClosing bool) {
	for end := attributesAt(src); ; {
		key, _, next := attributeAt(src, end)
		switch {
		case key != nil:
			end = next
		case next == len(src):
			return 0, false
		default:
			return next + 1, next > end && src[next-1] == '/'
		}
	}
}

// attributesAt gives the index after the name of the tag that src starts with.
func attributesAt(src []byte) int {
	return len("</") + len(nameAt(src[len("</"):]))
}

// attributeAt reads the next attribute of a tag from index i on, and gives the index after it.
// If there is none, key is nil and the index is that of the tag's ">".
func attributeAt(src []byte, i int) (key, value []byte, next int) {
	start := skip(src, i, func(c byte) bool { return IsSpace(c) || c == '/' })
	if start == len(src) || src[start] == '>' {
		return nil, nil, start
	}
	next = skip(src, start+1, func(c byte) bool { return inName(c) && c != '=' })
	key = src[start:next]
	equals := skip(src, next, IsSpace)
	if equals == len(src) || src[equals] != '=' {
		return key, src[next:next], next
	}
	start = skip(src, equals+1, IsSpace)
	if start == len(src) || src[start] != '"' && src[start] != '\'' {
		next = skip(src, start, func(c byte) bool { return !IsSpace(c) && c != '>' })
		return key, src[start:next], next
	}
	value = src[start+1:]
	if n := bytes.IndexByte(value, src[start]); n >= 0 {
		return key, value[:n], start + n + len(`""`)
	}
	return key, value, len(src)
}

// unescapeAttribute asks the tokenizer, since html.UnescapeString would read the "&copy=" of a URL as ©.
func unescapeAttribute(value []byte) []byte {
	switch bytes.Count(value, []byte("&")) {
	case 0:
		return value
	case bytes.Count(value, []byte("&amp;")):
		return bytes.ReplaceAll(value, []byte("&amp;"), []byte("&"))
	}
	z := html.NewTokenizer(bytes.NewReader([]byte(`<a b="` + string(bytes.ReplaceAll(value, []byte(`"`), []byte("&quot;"))) + `">`)))
	z.Next()
	_, value, _ = z.TagAttr()
	return value
}

// skip gives the index of the first byte from i on that is not in the set.
func skip(src []byte, i int, in func(byte) bool) int {
	for i < len(src) && in(src[i]) {
		i++
	}
	return i
}

func inName(c byte) bool {
	return c > '>' || c != '>' && c != '/' && !IsSpace(c)
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

// IsSpace tells the white space of HTML.
func IsSpace(c byte) bool {
	return c <= ' ' && (c == ' ' || c == '\n' || c == '\t' || c == '\r' || c == '\f')
}
