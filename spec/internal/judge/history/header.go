package history

import (
	"net/http"
	"slices"
	"strings"

	"github.com/nodionbot/conformance/spec/internal/secret"
)

// Shown gives a request header's value as a report may show it. It is hidden
// unless the header is known to be harmless, or the fake web chose the value.
func (h History) Shown(name, value string) string {
	switch {
	case secret.IsHarmlessHeader(name) || h.Served(value):
		return value
	case !strings.EqualFold(name, "Cookie"):
		return secret.Hidden
	}
	cookies := strings.Split(value, "; ")
	for i, cookie := range cookies {
		if !h.Served(cookie) {
			cookies[i] = secret.Hidden
		}
	}
	return strings.Join(cookies, "; ")
}

// Served reports whether a text comes from the case: it is in a URL that was
// asked for, or in a header of an answer.
func (h History) Served(text string) bool {
	holds := func(value string) bool { return strings.Contains(value, text) }
	for _, step := range h.Steps {
		if slices.ContainsFunc(step.Calls, func(c Call) bool { return holds(c.URL) }) {
			return true
		}
		for i := range step.Requests {
			for _, values := range step.Requests[i].Response.Header {
				if slices.ContainsFunc(values, holds) {
					return true
				}
			}
		}
	}
	return false
}

func (h History) shownHeader(header http.Header, mask func(string) string) http.Header {
	shown := header.Clone()
	for name, values := range shown {
		for i, value := range values {
			values[i] = mask(h.Shown(name, value))
		}
	}
	return shown
}
