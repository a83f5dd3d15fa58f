package check

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

func containsFold(text, part string) bool {
	return strings.Contains(strings.ToLower(text), strings.ToLower(part))
}

// emphasis is what a converter may put inside a word, as in un_der_.
var emphasis = strings.NewReplacer("*", "", "_", "", "~", "", "`", "", `\`, "", "<u>", "", "</u>", "")

// hasWords reports whether text has each of the words, whole and in order.
func hasWords(text, words string) bool {
	wanted := split(words)
	return len(wanted) == 0 || inOrder(split(text), wanted) || inOrder(split(emphasis.Replace(text)), wanted)
}

// split gives the words of a text. Signs outside ASCII belong to words, so that
// a stray BOM or a wrongly decoded letter spoils one.
func split(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsPunct(r) || r <= unicode.MaxASCII && unicode.IsSymbol(r)
	})
}

func inOrder(have, wanted []string) bool {
	for _, word := range have {
		if len(wanted) > 0 && strings.EqualFold(word, wanted[0]) {
			wanted = wanted[1:]
		}
	}
	return len(wanted) == 0
}

func quote(text string) string {
	const longest = 200
	if start := fmt.Sprintf("%.*s", longest, text); start != text {
		text = start + "…"
	}
	return strconv.Quote(text)
}

// quoteAround quotes a text from just before a part of it.
func quoteAround(text, part string) string {
	before, _, _ := strings.Cut(strings.ToLower(text), strings.ToLower(part))
	if start := len([]rune(before)) - 40; start > 0 {
		text = "…" + string([]rune(text)[start:])
	}
	return quote(text)
}
