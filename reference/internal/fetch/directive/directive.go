// Package directive reads how a page may be used, from its robots meta elements,
// its X-Robots-Tag headers and its JSON-LD.
package directive

import (
	"net/http"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/nodionbot/conformance/reference/internal/text/page"
)

// Set is what a page forbids. Directives add up, and none lifts another.
type Set struct {
	NoIndex, NoSnippet, NoFollow bool
	Paywalled                    bool
}

// agentName tells the "applebot" of "applebot: noindex" from the "25 Jun 2030 15" of a date.
var agentName = regexp.MustCompile(`^(\*|[a-z][\w./-]*)$`)

// Read gives the directives for agent and those for every crawler. Read p with Options.Metadata.
func Read(agent string, header http.Header, p page.Page) Set {
	said := words(agent, header, p)
	return Set{
		NoIndex:   said["noindex"] || said["none"],
		NoSnippet: said["nosnippet"] || said["none"] || said["max-snippet:0"], // a snippet of no length is no snippet
		NoFollow:  said["nofollow"] || said["none"],
		Paywalled: slices.ContainsFunc(p.JSONLD, marksPaywall),
	}
}

// Has reports whether word, in lower case, is among the directives that Read reads.
func Has(word, agent string, header http.Header, p page.Page) bool {
	return words(agent, header, p)[word]
}

// A wordSet holds directives in lower case. One with a value is written "name:value".
type wordSet map[string]bool

func words(agent string, header http.Header, p page.Page) wordSet {
	set := wordSet{}
	for _, line := range header.Values("X-Robots-Tag") {
		set.addHeader(agent, line)
	}
	for _, meta := range p.Metas {
		if addresses(meta.Name, agent) {
			for item := range strings.FieldsFuncSeq(strings.ToLower(meta.Content), endsItem) {
				set.add(item)
			}
		}
	}
	return set
}

// addHeader reads one X-Robots-Tag line. A prefix such as "applebot:" applies to the items after it, up to the
// next such prefix.
func (s wordSet) addHeader(agent, line string) {
	applies := true
	for item := range strings.FieldsFuncSeq(strings.ToLower(line), endsItem) {
		name, rest, found := strings.Cut(item, ":")
		if name = unquote(name); found && !takesValue(name) && agentName.MatchString(name) {
			applies, item = addresses(name, agent), rest
		}
		if applies {
			s.add(item)
		}
	}
}

// add reads one item of a comma-separated list. It may hold several directives, as in "noindex nofollow".
func (s wordSet) add(item string) {
	words := strings.FieldsFunc(strings.ReplaceAll(item, ":", " : "), isPadding)
	for i, word := range words {
		switch {
		case i == 0 || words[i-1] != ":":
			s[word] = true
		case i > 1: // a value, like the "none" of max-image-preview
			s[words[i-2]+":"+word] = true
		}
	}
}

func addresses(name, agent string) bool {
	name = unquote(name)
	return name == "*" || strings.EqualFold(name, "robots") || strings.EqualFold(name, agent)
}

func takesValue(name string) bool {
	return strings.HasPrefix(name, "max-") || strings.HasPrefix(name, "unavailable")
}

func endsItem(r rune) bool {
	return r == ',' || r == ';'
}

// isPadding reports whether r is a space or a quote. An HTML parser leaves typographic quotes in an
// attribute's value.
func isPadding(r rune) bool {
	return unicode.IsSpace(r) || unicode.Is(unicode.Quotation_Mark, r)
}

func unquote(s string) string {
	return strings.TrimFunc(s, isPadding)
}
