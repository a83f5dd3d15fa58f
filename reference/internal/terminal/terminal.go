// Package terminal makes text from the web safe to print.
package terminal

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

// Text spells out, as Go escapes, the characters of s that would command a
// terminal or reorder what it shows. Tabs and line ends stay.
func Text(s string) string {
	return escape(strings.ReplaceAll(s, "\r\n", "\n"), "\n\t", goEscape)
}

// Line is Text for a value that must stay in its line and its column.
func Line(s string) string {
	return escape(s, "", goEscape)
}

// JSON escapes those of the same characters that encoding/json leaves in. The value stays the same.
func JSON(encoded []byte) string {
	return escape(string(encoded), "\n\t", func(r rune) string { return fmt.Sprintf(`\u%04x`, r) })
}

func goEscape(r rune) string { return strings.Trim(strconv.QuoteRuneToASCII(r), "'") }

func escape(s, keep string, spell func(rune) string) string {
	var safe strings.Builder
	safe.Grow(len(s))
	for _, r := range s {
		if (unicode.IsControl(r) || reorders(r)) && !strings.ContainsRune(keep, r) {
			safe.WriteString(spell(r))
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
