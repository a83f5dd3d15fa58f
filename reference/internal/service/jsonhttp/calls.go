package jsonhttp

import (
	"net/http"

	"github.com/nodionbot/conformance/reference/internal/fetch"
)

// A Call is the body of a fetch or of a batch.
type Call struct {
	// An empty URL gets a result, as any invalid one does; an absent one is a mistake.
	URL      *string       `json:"url"`
	URLs     []string      `json:"urls"`
	MaxChars int           `json:"max_chars"`
	Offset   int           `json:"offset"`
	Content  fetch.Content `json:"content"`
	Links    *bool         `json:"links"`
}

// ReadFetch reads the body of a fetch call. If that has a mistake, it answers 4xx and ok is false.
func ReadFetch(w http.ResponseWriter, r *http.Request) (url string, opts fetch.Options, ok bool) {
	var c Call
	if !Read(w, r, &c) || !c.check(w, c.URL != nil, `"url" is required`) {
		return "", opts, false
	}
	return *c.URL, c.options(c.Offset), true
}

// ReadBatch is ReadFetch for a batch call.
func ReadBatch(w http.ResponseWriter, r *http.Request) (urls []string, opts fetch.Options, ok bool) {
	var c Call
	if !Read(w, r, &c) || !c.check(w, c.URLs != nil, `"urls" is required`) {
		return nil, opts, false
	}
	return c.URLs, c.options(0), true
}

func (c Call) options(offset int) fetch.Options {
	return fetch.Options{MaxChars: c.MaxChars, Offset: offset, Content: c.Content, NoLinks: c.Links != nil && !*c.Links}
}

func (c Call) check(w http.ResponseWriter, complete bool, lack string) bool {
	switch {
	case !complete:
		Error(w, http.StatusBadRequest, lack)
	case c.MaxChars < 0:
		Error(w, http.StatusBadRequest, `"max_chars" must not be negative`)
	case c.Offset < 0:
		Error(w, http.StatusBadRequest, `"offset" must not be negative`)
	case c.Content.Check() != nil:
		Error(w, http.StatusBadRequest, `"content" `+c.Content.Check().Error())
	default:
		return true
	}
	return false
}
