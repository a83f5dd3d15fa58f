package report

import (
	"strconv"
	"strings"
	"unicode"
)

// Plain makes text from a target safe on one line of a terminal or a log, by
// spelling out control characters and bytes that are not UTF-8.
func Plain(text string) string {
	var out strings.Builder
	for _, r := range text {
		if unicode.IsGraphic(r) {
			out.WriteRune(r)
		} else {
			out.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return out.String()
}
