// Package anycase searches long texts without regard to letter case, and without a lowered copy of them.
package anycase

import (
	"iter"
	"strings"
	"unicode"
)

// Offsets gives each place where an ASCII word stands in a text. The word must hold a
// character that is no letter, such as the dot of ".test", since the search skips from one to the next.
func Offsets(text, word string) iter.Seq[int] {
	at := strings.IndexFunc(word, func(r rune) bool { return !unicode.IsLetter(r) })
	anchor := word[at : at+1]
	return func(yield func(int) bool) {
		for _, rest, more := strings.Cut(text, anchor); more; _, rest, more = strings.Cut(rest, anchor) {
			start := len(text) - len(rest) - 1 - at
			if end := start + len(word); start >= 0 && end <= len(text) && strings.EqualFold(text[start:end], word) && !yield(start) {
				return
			}
		}
	}
}
