package robots

import (
	"slices"
	"strings"

	"github.com/dunglas/httpsfv"
)

// usageCategories are those of draft-ietf-aipref-vocab.
var usageCategories = [...]string{"train-ai", "ai-use", "search"}

// Usage applies the Content-Usage rules for a category, as draft-ietf-aipref-attach says. The
// longest path wins, even if its rule is silent on the category, and "n" wins a tie.
func (g *Group) Usage(category, pathAndQuery string) Verdict {
	i := slices.Index(usageCategories[:], category)
	if g == nil || i < 0 {
		return Verdict{Allowed: true}
	}
	return g.decide(g.usages[i].get(forbiddingWins, func() []pattern { return g.usagePatterns(category) }), pathAndQuery)
}

func (g *Group) usagePatterns(category string) (patterns []pattern) {
	for _, s := range g.spans {
		ruled := false
		for i := s.start; i < s.end; i++ {
			r := g.file.records[i]
			// The draft makes Content-Usage a rule, so the next User-agent line starts another group.
			if ruled && r.Kind == UserAgent {
				break
			}
			if r.Kind != ContentUsage {
				continue
			}
			ruled = true
			path, statement := cutUsagePath(r.Value)
			patterns = append(patterns, parsePattern(path, UsageForbids(category, statement), i))
		}
	}
	return patterns
}

func cutUsagePath(value string) (path, statement string) {
	if strings.HasPrefix(value, "/") {
		return cutSpace(value)
	}
	return "", value
}

// ParseUsage reads the value of a Content-Usage line, whose categories are Content-Signal's by other names.
func ParseUsage(value string) Signal {
	path, statement := cutUsagePath(value)
	return Signal{Path: path, Search: usage("search", statement), AIInput: usage("ai-use", statement), AITrain: usage("train-ai", statement)}
}

// UsageForbids reports whether a statement of preference, in one or more lines,
// says "n" to a category. One that is no RFC 9651 dictionary says nothing.
func UsageForbids(category string, statement ...string) bool {
	return usage(category, statement...) == No
}

func usage(category string, statement ...string) Preference {
	dictionary, err := httpsfv.UnmarshalDictionary(statement)
	if err != nil {
		return Unstated
	}
	member, _ := dictionary.Get(category)
	switch item, _ := member.(httpsfv.Item); item.Value {
	case httpsfv.Token("y"):
		return Yes
	case httpsfv.Token("n"):
		return No
	}
	return Unstated
}
