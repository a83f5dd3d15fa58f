package robots

import (
	"bytes"
	"fmt"
	"io"
	"iter"
	"strings"
	"unicode"

	"github.com/nodionbot/conformance/internal/textfile"
)

// A Line is a line of robots.txt, without its comment and outer spaces.
type Line struct {
	Number int
	// Text is as the site wrote it: of any length, and not safe to print.
	Text string
	// Presumed is set in a Verdict whose line was taken to match without being tried,
	// because the file has too many wildcard rules for so long a path.
	Presumed bool
}

// String cites the line, shortened and with control characters escaped.
func (l Line) String() string {
	text := fmt.Sprintf("line %d: %.200q", l.Number, l.Text)
	if l.Presumed {
		text += " (presumed to match: too many wildcard rules for so long a path)"
	}
	return text
}

// A Kind says which key a line has.
type Kind uint8

// The keys that are recognised. Sitemap and RSL's License belong to no group, and decide nothing.
const (
	Unknown Kind = iota
	UserAgent
	Allow
	Disallow
	ContentSignal
	ContentUsage
	CrawlDelay
	Sitemap
	License
)

// keys holds the misspellings that Google reads too.
var keys = map[string]Kind{
	"user-agent": UserAgent, "useragent": UserAgent, "user agent": UserAgent,
	"allow":    Allow,
	"disallow": Disallow, "dissallow": Disallow, "dissalow": Disallow,
	"disalow": Disallow, "diasllow": Disallow, "disallaw": Disallow,
	"content-signal": ContentSignal, "content-signals": ContentSignal,
	"content-usage": ContentUsage,
	"crawl-delay":   CrawlDelay,
	"sitemap":       Sitemap, "site-map": Sitemap,
	"license": License,
}

// A Record is a line split into key and value.
type Record struct {
	Line  Line
	Kind  Kind
	Value string
}

// IsRule reports whether r is an Allow or Disallow line.
func (r Record) IsRule() bool { return r.Kind == Allow || r.Kind == Disallow }

// Token returns the product token or "*" that a User-agent line names, without
// a version or anything else after it. For other lines it is empty.
func (r Record) Token() string {
	if r.Kind != UserAgent {
		return ""
	}
	if first, _ := cutSpace(r.Value); first == "*" {
		return first
	}
	return r.Value[:len(r.Value)-len(strings.TrimLeftFunc(r.Value, isTokenChar))]
}

// isTokenChar admits digits beside the RFC's characters, for names like MJ12bot.
func isTokenChar(c rune) bool {
	return c == '-' || c == '_' || unicode.IsLetter(c) || unicode.IsDigit(c)
}

// Lines splits text after each LF, CRLF or CR, as Line.Number counts.
func Lines(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		start := 0
		for i := range len(text) {
			ends := text[i] == '\n' || text[i] == '\r' && !strings.HasPrefix(text[i+1:], "\n")
			if ends || i == len(text)-1 {
				if !yield(text[start : i+1]) {
					return
				}
				start = i + 1
			}
		}
	}
}

// LineEnd returns the LF, CRLF or CR that ends a line, if any does.
func LineEnd(line string) string { return line[len(strings.TrimRight(line, "\r\n")):] }

// decode returns the text that counts. Bytes that are not UTF-8 stay as they
// are, so that a Latin-1 rule matches its escaped URL.
func decode(body []byte) string {
	// Neither transformer fails: a broken UTF-16 unit becomes U+FFFD.
	decoded, _ := io.ReadAll(textfile.NewExactReader(bytes.NewReader(body[:min(len(body), MaxBytes+1)])))
	text := string(decoded)
	if len(body) > MaxBytes {
		return strings.Clone(text[:strings.LastIndexAny(text, "\r\n")+1])
	}
	return text
}

// maxUnknown is enough lines to show an owner what is wrong with a file.
const maxUnknown = 20

func readRecords(text string) []Record {
	records := make([]Record, 0, min(strings.Count(text, ":"), len(text)/len("Allow:\n")))
	number, unknown := 0, 0
	for line := range Lines(text) {
		number++
		line, _, _ = strings.Cut(line, "#")
		if line = trim(line); line == "" {
			continue
		}
		kind, value := splitLine(line)
		if kind == Unknown {
			if unknown++; unknown > maxUnknown {
				continue
			}
		}
		records = append(records, Record{Line{Number: number, Text: line}, kind, value})
	}
	return records
}

func splitLine(line string) (Kind, string) {
	if len(line) < len("Allow:") {
		return Unknown, ""
	}
	if key, value, ok := strings.Cut(line, ":"); ok {
		if kind := keys[strings.ToLower(trim(key))]; kind != Unknown {
			return kind, trim(value)
		}
	}
	// If the colon is missing, accept "Disallow /a", but not a sentence such as "Allow all cookies".
	key, value := cutSpace(line)
	kind := keys[strings.ToLower(key)]
	_, more := cutSpace(value)
	if value == "" || more != "" && kind != ContentSignal || (kind == Allow || kind == Disallow) && !IsPattern(value) {
		return Unknown, ""
	}
	return kind, value
}

// isSpace includes the BOM, which lands mid-file when a CDN prepends its own lines.
func isSpace(c rune) bool { return unicode.IsSpace(c) || c == '\uFEFF' }

func trim(s string) string { return strings.TrimFunc(s, isSpace) }

func cutSpace(s string) (first, rest string) {
	if i := strings.IndexFunc(s, isSpace); i >= 0 {
		return s[:i], trim(s[i:])
	}
	return s, ""
}
