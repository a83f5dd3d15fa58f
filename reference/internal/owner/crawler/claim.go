package crawler

import (
	"slices"

	"github.com/nodionbot/conformance/reference/internal/owner/accesslog"
)

// An Index finds the crawlers of a list in user agents.
type Index struct{ byFirstWord map[string][]name }

// A name is the words by which a crawler is known. Few have more than one.
type name struct {
	words   []string
	crawler Crawler
}

// NewIndex leaves out the tokens that no request carries.
func NewIndex(list List) Index {
	index := Index{map[string][]name{}}
	for _, c := range list {
		words := slices.Collect(accesslog.Entry{UserAgent: c.Token}.Products())
		if len(words) > 1 && words[1][0] <= '9' && words[1][0] >= '0' {
			words = words[:1] // drop the version of a token such as "Brightbot 1.0"
		}
		if len(words) > 0 && !c.TokenOnly {
			index.byFirstWord[words[0]] = append(index.byFirstWord[words[0]], name{words, c})
		}
	}
	return index
}

// Claimed returns the crawler that a request says it is from.
func (x Index) Claimed(request accesslog.Entry) (Crawler, bool) {
	words := slices.AppendSeq(make([]string, 0, 32), request.Products())
	for i, word := range words {
		for _, n := range x.byFirstWord[word] {
			if slices.Equal(words[i:min(i+len(n.words), len(words))], n.words) {
				return n.crawler, true
			}
		}
	}
	return Crawler{}, false
}
