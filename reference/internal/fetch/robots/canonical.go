package robots

import (
	"encoding/hex"
	"strings"
)

// A class says how an octet is spelt when patterns and paths are compared.
type class uint8

const (
	escaped   class = iota // always as %XX
	bare                   // always as itself
	reserved               // as it was written, since its escape means something else
	queryBare              // reserved in the path, bare in the query (RFC 9309, Figure 4)
)

var classes = func() (table [256]class) {
	for class, members := range map[class]string{
		// "*" and "$" equal their escapes, since an escape is a rule's only way to write them literally. So does
		// "'", which browsers escape in a query however the link wrote it.
		bare:      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-._~*$'",
		reserved:  "?[]@!&()+,;=",
		queryBare: ":/",
	} {
		for _, c := range []byte(members) {
			table[c] = class
		}
	}
	return table
}()

// canonical normalises a path's percent-encoding, so that equal paths are equal strings of printable ASCII.
// inQuery says that s starts after the "?". It does not copy a string that is canonical already.
func canonical(s string, inQuery bool) string {
	for i := range len(s) {
		if classes[s[i]] == escaped {
			return respell(s, inQuery)
		}
	}
	return s
}

// canonicalStart is canonical for a part of a pattern that need not end the path. A
// final "%" stays as it is, so that "/*%" matches any escape, as owners mean it to.
func canonicalStart(s string, inQuery bool) string {
	if head, ok := strings.CutSuffix(s, "%"); ok {
		return canonical(head, inQuery) + "%"
	}
	return canonical(s, inQuery)
}

const hexDigits = "0123456789ABCDEF"

func respell(s string, inQuery bool) string {
	out := make([]byte, 0, 3*len(s))
	for i := 0; i < len(s); i++ {
		c := s[i]
		escape := classes[c] == escaped
		if octet, ok := unescape(s[i:]); ok {
			c, i = octet, i+2
			escape = classes[c] != bare && (classes[c] != queryBare || !inQuery)
		}
		if escape {
			out = append(out, '%', hexDigits[c>>4], hexDigits[c&15])
		} else {
			out = append(out, c)
			inQuery = inQuery || c == '?'
		}
	}
	return string(out)
}

// unescape reads the escape that s starts with, if it does.
func unescape(s string) (octet byte, ok bool) {
	if len(s) < 3 || s[0] != '%' {
		return 0, false
	}
	var decoded [1]byte
	_, err := hex.Decode(decoded[:], []byte(s[1:3]))
	return decoded[0], err == nil
}
