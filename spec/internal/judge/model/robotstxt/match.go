package robotstxt

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

// A spelling is one way to normalise percent-encoding in a path, or in the text between a pattern's wildcards.
// Each takes one side of the open points.
type spelling struct {
	// plain lists the reserved characters that equal their escapes.
	plain string
	// distinct lists the other characters that do not.
	distinct string
	foldCase bool
}

// An escape of these is not the character (RFC 9309, section 2.2.2), unless a spelling says so.
const reserved = ":/?#[]@!$&'()*+,;=%"

// No URL may hold these as they are, so no document says whether they equal their escapes.
const unsafe = "\"<>\\^`{|}"

func spellings(strict bool) []spelling {
	all := []spelling{{plain: "*$", distinct: unsafe}, {plain: ":[]@!$&'()*+,;="}}
	if !strict {
		all = append(all, spelling{}, spelling{plain: "*$", foldCase: true})
	}
	return all
}

// of unescapes every octet but the reserved ones, whose hex digits it writes in capitals.
func (s spelling) of(text string, inQuery bool) string {
	if strings.Contains(text, "%") {
		text = s.unescape(text, inQuery)
	}
	if s.foldCase {
		return strings.ToLower(text)
	}
	return text
}

func (s spelling) unescape(text string, inQuery bool) string {
	var out strings.Builder
	for i := 0; i < len(text); i++ {
		inQuery = inQuery || text[i] == '?'
		octet, escaped := escapeAt(text[i:])
		if !escaped {
			out.WriteByte(text[i])
			continue
		}
		i += 2
		// A spelling that unescapes the colon does the same for a slash in the query.
		plain := strings.IndexByte(s.plain, octet) >= 0 || inQuery && octet == '/' && strings.Contains(s.plain, ":")
		if strings.IndexByte(reserved, octet) >= 0 && !plain || strings.IndexByte(s.distinct, octet) >= 0 {
			fmt.Fprintf(&out, "%%%02X", octet)
		} else {
			out.WriteByte(octet)
		}
	}
	return out.String()
}

func escapeAt(text string) (octet byte, found bool) {
	if len(text) < 3 || text[0] != '%' {
		return 0, false
	}
	value, err := strconv.ParseUint(text[1:3], 16, 8)
	return byte(value), err == nil
}

// matches reports whether a pattern covers a path that is already in this spelling.
func (s spelling) matches(pattern, path string) bool {
	pattern, anchored := strings.CutSuffix(pattern, "$")
	inQuery := false
	for first := true; ; first = false {
		piece, rest, more := strings.Cut(pattern, "*")
		piece, inQuery = s.of(piece, inQuery), inQuery || strings.Contains(piece, "?")
		at := strings.Index(path, piece)
		switch {
		case !more && anchored:
			return path == piece || !first && strings.HasSuffix(path, piece)
		case at < 0 || first && at > 0:
			return false
		case !more:
			return true
		}
		pattern, path = rest, path[at+len(piece):]
	}
}

// A measure gives the length by which the longest match is chosen.
type measure func(pattern string) int

func measures(strict bool) []measure {
	decoded := func(pattern string) string { return spelling{}.of(pattern, false) }
	all := []measure{
		func(pattern string) int { return len(pattern) },
		func(pattern string) int { return len(decoded(pattern)) },
		func(pattern string) int { return utf8.RuneCountInString(decoded(pattern)) },
		func(pattern string) int { return escapedLength(decoded(pattern)) },
		func(pattern string) int { return escapedLength(spelling{plain: reserved}.of(pattern, false)) },
	}
	if strict {
		return all
	}
	// That wildcards count is a SHOULD: they may count for nothing, or for all that they cover.
	return append(all,
		func(pattern string) int {
			return len(pattern) - strings.Count(pattern, "*") - strings.Count(pattern, "$")
		},
		func(pattern string) int { return len(pattern) + strings.Count(pattern, "*")*sizeLimit },
	)
}

func escapedLength(text string) int {
	length := len(text)
	for _, octet := range []byte(text) {
		if octet <= ' ' || octet > '~' {
			length += 2
		}
	}
	return length
}
