package page

import (
	"bytes"
	"io"

	"golang.org/x/net/html"
)

// maxTag is the longest tag that html.Tokenizer reads as it stands. It keeps a map of a tag's attribute names
// and clears it for each later tag, so one tag with a million names would make the rest of the page quadratic.
const maxTag = 2048

// nextToken reads a token, and moves pos past it.
func (s *scanner) nextToken(inRawText bool) (html.TokenType, []byte) {
	rest := s.src[s.pos:]
	s.z.SetMaxBuf(0)
	if !inRawText && startsTag(rest) {
		s.z.SetMaxBuf(maxTag)
	}
	tt := s.z.Next()
	if tt == html.ErrorToken && s.z.Err() == html.ErrBufferExceeded { //nolint:errorlint // never wrapped
		tag, n := abridge(rest)
		s.z = html.NewTokenizer(io.MultiReader(bytes.NewReader(tag), bytes.NewReader(rest[n:])))
		s.pos += n - len(tag)
		tt = s.z.Next()
	}
	raw := s.z.Raw()
	s.pos += len(raw)
	return tt, raw
}

func startsTag(src []byte) bool {
	return len(src) > 2 && src[0] == '<' && (isLetter(src[1]) || src[1] == '/' && isLetter(src[2]))
}

// abridge gives the tag that src starts with, less the attributes that HTML does not define, and its length in src.
// A tag that never ends gives nothing.
func abridge(src []byte) (tag []byte, n int) {
	end := skip(src, len("</"), inName)
	tag = append(tag, src[:end]...)
	for {
		start := skip(src, end, func(c byte) bool { return isSpace(c) || c == '/' })
		if start == len(src) {
			return nil, len(src)
		}
		if src[start] == '>' {
			return append(tag, src[max(end, start-1):start+1]...), start + 1
		}
		end = skip(src, start+1, func(c byte) bool { return inName(c) && c != '=' })
		known := lookup(src[start:end]) != 0
		if equals := skip(src, end, isSpace); equals < len(src) && src[equals] == '=' {
			end = valueEnd(src, skip(src, equals+1, isSpace))
		}
		if known {
			tag = append(append(append(tag, ' '), src[start:end]...), ' ')
		}
	}
}

func valueEnd(src []byte, i int) int {
	if i == len(src) || src[i] != '"' && src[i] != '\'' {
		return skip(src, i, func(c byte) bool { return !isSpace(c) && c != '>' })
	}
	_, after, _ := bytes.Cut(src[i+1:], src[i:i+1])
	return len(src) - len(after)
}

// skip gives the index of the first byte from i on that is not in the set.
func skip(src []byte, i int, in func(byte) bool) int {
	for i < len(src) && in(src[i]) {
		i++
	}
	return i
}
