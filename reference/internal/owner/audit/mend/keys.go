package mend

import (
	"regexp"
	"strings"

	"github.com/nodionbot/conformance/reference/internal/fetch/robots"
	"github.com/nodionbot/conformance/reference/internal/owner/crawler"
)

// A key is a robots.txt key that crawlers know. letters is how many typos a misspelling of it may have.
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
	// space matches white space, including the kinds that an editor does not show: a no-break space,
	// and a BOM in mid-file.
	space = `[\s\p{Zs}\x{FEFF}\x{200B}]`
	// withMark splits a line at a colon or its like, and withoutMark at a space.
	withMark    = regexp.MustCompile(`^` + space + `*(\pL[\pL \t_\p{Pd}]{2,18}?)` + space + `*[:;=：]` + space + `*(.*)$`)
	withoutMark = regexp.MustCompile(`^` + space + `*(\pL[\pL_-]{2,18}(?i: agent)?)` + space + `+(\S+|\S+=.*)$`)
)

// A KeySlip is a line with a misspelt key or a wrong or missing colon, such as "Disalow: /a".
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

var startsWithSpace = regexp.MustCompile(`^` + space)

func isSound(line string) bool {
	name, value, ok := strings.Cut(line, ":")
	for _, k := range keys {
		if ok && strings.EqualFold(strings.TrimRight(name, " \t"), k.name) {
			return !startsWithSpace.MatchString(strings.TrimLeft(value, " \t"))
		}
	}
	return line == ""
}

func guess(line string) (_ key, value string, ok bool) {
	for _, form := range []*regexp.Regexp{withMark, withoutMark} {
		match := form.FindStringSubmatch(line)
		if match == nil {
			continue
		}
		typed, value := fold(match[1]), match[2]
		for _, k := range keys {
			// "Allow all" is prose.
			isProse := form == withoutMark && (k.kind == robots.Allow || k.kind == robots.Disallow) && !robots.IsPattern(value)
			if !isProse && resembles(typed, fold(k.name), k.letters) {
				return k, value, true
			}
		}
	}
	return key{}, "", false
}

// Readings are a file as a tolerant and a strict parser see it. The two are the same if no key is misspelt.
type Readings struct {
	// Tolerant is NodionBot's reading, which accepts the commonest misspellings. Strict skips every
	// line that has one.
	Tolerant, Strict *robots.File
	Slips            []KeySlip
}

// Read parses a file both ways. One that is not UTF-8 text has no slips.
func Read(text string) Readings {
	file := robots.Parse([]byte(text))
	r := Readings{Tolerant: file, Strict: file}
	if !strings.Contains(text, "\x00") {
		r.Slips = Keys(text)
	}
	if len(r.Slips) > 0 {
		skips := make([]Edit, len(r.Slips))
		for i, s := range r.Slips {
			skips[i] = Edit{Line: s.Line, With: "#"}
		}
		r.Strict = robots.Parse([]byte(Apply(text, skips)))
	}
	return r
}

// By returns the file as c can be relied on to read it.
func (r Readings) By(c crawler.Crawler) *robots.File {
	if c.Tolerant {
		return r.Tolerant
	}
	return r.Strict
}
