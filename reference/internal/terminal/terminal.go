// Package terminal makes text from the web safe to print.
package terminal

import (
	"strconv"
	"strings"
	"unicode"
)

// Text spells out, as Go escapes, the characters of s that would command a
// terminal or reorder what it shows. Tabs and line ends stay.
func Text(s string) string {
	return escape(strings.ReplaceAll(s, "\r\n", "\n"), "\n\t")
}

// Line is Text for a value that must stay in its line and its column.
func Line(s string) string {
	return escape(s, "")
}

func escape(s, keep string) string {
	var safe strings.Builder
	safe.Grow(len(s))
	for _, r := range s {
		if (unicode.IsControl(r) || reorders(r)) && !strings.ContainsRune(keep, r) {
			safe.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			safe.WriteRune(r)
		}
	}
	return safe.String()
}

// reorders reports the bidirectional embeddings, overrides and isolates.
func reorders(r rune) bool {
	return '\u202a' <= r && r <= '\u202e' || '\u2066' <= r && r <= '\u2069'
}
