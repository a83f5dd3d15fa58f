package robotstxt

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// A Line is one record of the file.
type Line struct {
	Number int
	// Key is in lower case, and rightly spelt. Value has no comment and no outer spaces.
	Key, Value string
	// Text is the line as it was written.
	Text string
	// Doubtful marks a line that a correct fetcher may also ignore.
	Doubtful bool
	// end is the offset after its last byte.
	end int
	// malformed marks a line that only a forgiving parser reads.
	malformed bool
}

func (l Line) String() string {
	return fmt.Sprintf("line %d: %.120s", l.Number, strings.TrimSpace(l.Text))
}

func (l Line) isRule() bool { return l.Key == "allow" || l.Key == "disallow" }

// unusual reports whether the line is written in any way but "Key: value".
func (l Line) unusual() bool {
	return l.Key != "" && strings.TrimSpace(strings.ToUpper(l.Key[:1])+l.Key[1:]+": "+l.Value) != l.Text &&
		!strings.HasPrefix(l.Text, "Content-")
}

var misspellings = map[string]string{
	"useragent": "user-agent", "user agent": "user-agent", "user_agent": "user-agent",
	"dissallow": "disallow", "dissalow": "disallow", "disalow": "disallow", "diasllow": "disallow", "disallaw": "disallow",
	"content-signals": "content-signal",
}

// split cuts a file at LF, CRLF and CR, and keeps the lines that hold a record.
func split(text string) []Line {
	lines := make([]Line, 0, strings.Count(text, ":"))
	withLF := strings.ReplaceAll(text, "\r", "\n") // one byte is quicker to find than either of two
	for number, start := 1, 0; start < len(text); number++ {
		end := len(text)
		if i := strings.IndexByte(withLF[start:], '\n'); i >= 0 {
			end = start + i
		}
		if line, found := record(text[start:end]); found {
			line.Number, line.end = number, end
			lines = append(lines, line)
		}
		if start = end + 1; strings.HasPrefix(text[end:], "\r\n") {
			start++
		}
	}
	return lines
}

func record(text string) (Line, bool) {
	line := Line{Text: text}
	text, _, _ = strings.Cut(text, "#")
	key, value, hasColon := strings.Cut(text, ":")
	if !hasColon {
		words := strings.Fields(text)
		if len(words) != 2 {
			return line, false
		}
		key, value = words[0], words[1]
	}
	line.Key, line.Value = strings.ToLower(strings.TrimSpace(key)), strings.TrimSpace(value)
	line.malformed = !hasColon || !utf8.ValidString(text) ||
		len(line.Key) != len(strings.Trim(key, " \t")) || line.Value != strings.Trim(value, " \t")
	if meant, misspelt := misspellings[line.Key]; misspelt {
		line.Key, line.malformed = meant, true
	}
	switch {
	case line.Key == "user-agent" && line.Value == "":
		line.malformed = true
	case line.isRule() && line.Value != "" && line.Value[0] != '/' && line.Value[0] != '*':
		line.Value, line.malformed, line.Doubtful = "/"+line.Value, true, true
	}
	return line, true
}
