// Package directive reads how a page may be used, from its robots meta elements,
// its X-Robots-Tag headers and its JSON-LD.
package directive

import (
	"net/http"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/nodionbot/conformance/reference/internal/page"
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
	set := Set{Paywalled: slices.ContainsFunc(p.JSONLD, marksPaywall)}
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

// addHeader reads one header line. An agent's name covers the items after it, up to the next name.
func (s *Set) addHeader(agent, line string) {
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

// add reads one item of a list, in which people also leave out the commas.
func (s *Set) add(item string) {
	words := strings.FieldsFunc(strings.ReplaceAll(item, ":", " : "), isPadding)
	for i, word := range words {
		if i > 0 && words[i-1] == ":" {
			// A value, like the "none" of max-image-preview. A snippet of no length is no snippet.
			s.NoSnippet = s.NoSnippet || i > 1 && words[i-2] == "max-snippet" && word == "0"
			continue
		}
		s.NoIndex = s.NoIndex || word == "noindex" || word == "none"
		s.NoSnippet = s.NoSnippet || word == "nosnippet" || word == "none"
		s.NoFollow = s.NoFollow || word == "nofollow" || word == "none"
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

// isPadding covers typographic quotes, which an HTML parser leaves in the value.
func isPadding(r rune) bool {
	return unicode.IsSpace(r) || unicode.Is(unicode.Quotation_Mark, r)
}

func unquote(s string) string {
	return strings.TrimFunc(s, isPadding)
}
