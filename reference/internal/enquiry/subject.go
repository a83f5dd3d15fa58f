// Package enquiry reads the time and the URL that a site owner asks about.
package enquiry

import (
	"cmp"
	"net/url"
	"strings"

	"github.com/nodionbot/conformance/reference/internal/blocklist"
	"github.com/nodionbot/conformance/reference/internal/store"
	"github.com/nodionbot/conformance/reference/internal/weburl"
)

// A Subject selects requests by their URL. What the owner left out matches
// anything, so the zero Subject selects all.
type Subject struct {
	// Domain is for store.Query.
	Domain string

	scheme      string // with its "://"
	port        string // empty for the default
	path, query string // unescaped, as servers log them either way
}

// ParseSubject reads a host, which covers its subdomains, a URL with or without
// its scheme, or a path.
func ParseSubject(text string) (Subject, error) {
	var (
		s      Subject
		err    error
		rawURL = strings.TrimSpace(text)
	)
	if strings.HasPrefix(rawURL, "/") {
		rawURL = "any.invalid" + rawURL
	} else if s.Domain, err = blocklist.ParseHost(rawURL); err != nil {
		return s, err
	}
	if scheme, rest, given := strings.Cut(rawURL, "://"); given && !strings.Contains(scheme, "/") {
		s.scheme, rawURL = strings.ToLower(scheme)+"://", rest
	}
	if !strings.Contains(rawURL, "/") {
		return s, nil
	}
	u, err := weburl.Parse(cmp.Or(s.scheme, "http://") + rawURL)
	if err != nil {
		return Subject{}, err
	}
	s.port = u.Std().Port()
	s.path, s.query = splitTarget(u.Target())
	return s, nil
}

// Matches reports whether s selects an entry that a query for s.Domain gave.
func (s Subject) Matches(e store.Entry) bool {
	if s.path == "" {
		return true
	}
	u, err := weburl.Parse(e.URL)
	if err != nil || !strings.HasPrefix(e.URL, s.scheme) {
		return false
	}
	if s.Domain != "" && e.Host() != s.Domain || s.port != "" && u.Std().Port() != s.port {
		return false
	}
	path, query := splitTarget(u.Target())
	return path == s.path && (s.query == "" || query == s.query)
}

func splitTarget(target string) (path, query string) {
	path, query, _ = strings.Cut(target, "?")
	return unescape(path), unescape(query)
}

func unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}
