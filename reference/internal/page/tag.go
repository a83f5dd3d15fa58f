package page

import (
	"bytes"

	"golang.org/x/net/html/atom"
)

// This file reads a tag where it stands in the source, since the tokenizer copies every name and value that it gives.

// maxName is the length of the longest element or attribute name that matters.
const maxName = len("foreignobject")

// svgText stands for SVG's text element, which package atom lacks. No element has the name that it borrows.
const svgText = atom.Wrap

// An attribute is one that HTML defines.
type attribute struct {
	key    atom.Atom
	value  []byte // with its character references, and never nil
	source []byte
}

func startsTag(src []byte) bool {
	return len(src) > 2 && src[0] == '<' && (isLetter(src[1]) || src[1] == '/' && isLetter(src[2]))
}

// tagAt looks up the name that b starts with.
func tagAt(b []byte) atom.Atom {
	b = b[:min(len(b), maxName+1)]
	return lookup(b[:skip(b, 0, inName)])
}

func lookup(name []byte) atom.Atom {
	if known := atom.Lookup(name); known != 0 || len(name) > maxName {
		return known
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

// parseTag appends to attrs the attributes of the tag that src starts with, less repeats.
// It also gives the tag's last bytes, and their end in src. A tag that never ends has none.
func parseTag(attrs []attribute, src []byte) (_ []attribute, closing []byte, end int) {
	end = skip(src, len("</"), inName)
	for {
		start := skip(src, end, func(c byte) bool { return isSpace(c) || c == '/' })
		if start == len(src) {
			return attrs, nil, start
		}
		if src[start] == '>' {
			return attrs, src[max(end, start-1) : start+1], start + 1
		}
		end = skip(src, start+1, func(c byte) bool { return inName(c) && c != '=' })
		key, value := lookup(src[start:end]), src[end:end]
		if equals := skip(src, end, isSpace); equals < len(src) && src[equals] == '=' {
			value, end = valueAt(src, skip(src, equals+1, isSpace))
		}
		if key != 0 && valueOf(attrs, key) == nil {
			attrs = append(attrs, attribute{key, value, src[start:end]})
		}
	}
}

func valueAt(src []byte, i int) (value []byte, end int) {
	if i == len(src) || src[i] != '"' && src[i] != '\'' {
		end = skip(src, i, func(c byte) bool { return !isSpace(c) && c != '>' })
		return src[i:end], end
	}
	value = src[i+1:]
	if n := bytes.IndexByte(value, src[i]); n >= 0 {
		return value[:n], i + n + len(`""`)
	}
	return value, len(src)
}

func valueOf(attrs []attribute, key atom.Atom) []byte {
	for i := range attrs {
		if attrs[i].key == key {
			return attrs[i].value
		}
	}
	return nil
}

// abridge gives the tag that src starts with, less the attributes that parseTag drops, and its length in src.
func abridge(src []byte) (tag []byte, n int) {
	attrs, closing, n := parseTag(nil, src)
	tag = append(tag, src[:skip(src, len("</"), inName)]...)
	for _, a := range attrs {
		tag = append(append(append(tag, ' '), a.source...), ' ')
	}
	return append(tag, closing...), n
}

// skip gives the index of the first byte from i on that is not in the set.
func skip(src []byte, i int, in func(byte) bool) int {
	for i < len(src) && in(src[i]) {
		i++
	}
	return i
}

func inName(c byte) bool {
	return c > '>' || c != '>' && c != '/' && !isSpace(c)
}

func isSpace(c byte) bool {
	return c <= ' ' && (c == ' ' || c == '\n' || c == '\t' || c == '\r' || c == '\f')
}
