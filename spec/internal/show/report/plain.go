package report

import (
	"strconv"
	"strings"
	"unicode"
)

// Plain makes text from a target safe on one line of a terminal or a log, by
// spelling out control characters. A byte that is not UTF-8 becomes U+FFFD.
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

// PlainLines is [Plain] for text of several lines.
func PlainLines(text string) string {
	lines := strings.Split(strings.ReplaceAll(text, "\t", "  "), "\n")
	for i, line := range lines {
		lines[i] = Plain(line)
	}
	return strings.Join(lines, "\n")
}

// TargetLog sets a target's own output apart, for a terminal. No file may hold it.
func TargetLog(log string) string {
	if log == "" {
		return ""
	}
	return "The target's last output:\n  | " + strings.ReplaceAll(PlainLines(log), "\n", "\n  | ") + "\n"
}
