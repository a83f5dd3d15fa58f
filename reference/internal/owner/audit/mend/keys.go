package mend

import (
	"regexp"
	"strings"

	"github.com/nodionbot/conformance/reference/internal/fetch/robots"
	"github.com/nodionbot/conformance/reference/internal/lazy"
)

// A key is one that crawlers know, with the number of wrong letters that still leave it recognisable.
type key struct {
	name    string
	kind    robots.Kind
	letters int
}

var keys = []key{
	{"User-agent", robots.UserAgent, 2}, {"Disallow", robots.Disallow, 2}, {"Allow", robots.Allow, 1},
	{"Content-Signal", robots.ContentSignal, 2}, {"Crawl-delay", robots.CrawlDelay, 2}, {"Sitemap", robots.Sitemap, 1},
}

var (
	// space includes those that an editor does not show: a no-break space, and a BOM in mid-file.
	space = `[\s\p{Zs}\x{FEFF}\x{200B}]`
	// withMark and withoutMark split a line as a person reads it.
	withMark    = lazy.Regexp(`^` + space + `*(\pL[\pL \t_\p{Pd}]{2,18}?)` + space + `*[:;=：]` + space + `*(.*)$`)
	withoutMark = lazy.Regexp(`^` + space + `*(\pL[\pL_-]{2,18}(?i: agent)?)` + space + `+(\S+|\S+=.*)$`)
)

// A KeySlip is a line whose key or colon is not as RFC 9309 has it.
type KeySlip struct {
	Edit
	// Kind is what it was meant to be.
	Kind robots.Kind
}

// Keys finds the lines that only a forgiving parser reads, or none. text is UTF-8.
func Keys(text string) (slips []KeySlip) {
	number := 0
	for line := range robots.Lines(strings.TrimPrefix(text, bom)) {
		number++
		line, _, _ = strings.Cut(line, "#")
		line = strings.Trim(line, " \t\r\n")
		if isSound(line) {
			continue
		}
		if k, value, ok := guess(line); ok {
			right := strings.TrimSpace(k.name + ": " + value)
			slips = append(slips, KeySlip{Edit{Line: robots.Line{Number: number, Text: line}, With: right}, k.kind})
		}
	}
	return slips
}

var startsWithSpace = lazy.Regexp(`^` + space)

func isSound(line string) bool {
	name, value, ok := strings.Cut(line, ":")
	for _, k := range keys {
		if ok && strings.EqualFold(strings.TrimRight(name, " \t"), k.name) {
			return !startsWithSpace().MatchString(strings.TrimLeft(value, " \t"))
		}
	}
	return line == ""
}

func guess(line string) (_ key, value string, ok bool) {
	for _, form := range []*regexp.Regexp{withMark(), withoutMark()} {
		match := form.FindStringSubmatch(line)
		if match == nil {
			continue
		}
		typed, value := fold(match[1]), match[2]
		for _, k := range keys {
			// "Allow all" is prose.
			isProse := form == withoutMark() && (k.kind == robots.Allow || k.kind == robots.Disallow) && !robots.IsPattern(value)
			if !isProse && resembles(typed, fold(k.name), k.letters) {
				return k, value, true
			}
		}
	}
	return key{}, "", false
}

// Without returns text as a parser sees it that forgives none of the slips.
func Without(text string, slips []KeySlip) string {
	edits := make([]Edit, len(slips))
	for i, s := range slips {
		edits[i] = Edit{Line: s.Line, With: "#"}
	}
	return Apply(text, edits)
}
