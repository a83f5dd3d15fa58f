// Package enquiry reads the time and the URL that a site owner asks about.
package enquiry

import (
	"cmp"
	"strings"

	"github.com/nodionbot/conformance/reference/internal/fetch/weburl"
	"github.com/nodionbot/conformance/reference/internal/state/blocklist"
	"github.com/nodionbot/conformance/reference/internal/state/store"
)

// A Subject selects requests by their URL. What the owner left out matches
// anything, so the zero Subject selects all.
type Subject struct {
	// Domain and Path are for store.Query.
	Domain, Path string

	scheme string // with its "://"
	port   string // empty for the default
	query  string // unescaped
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
	s.Path, s.query = store.SplitTarget(u.Target())
	return s, nil
}

// Matches reports whether s selects an entry that a query for s.Domain gave.
func (s Subject) Matches(e store.Entry) bool {
	if s.Path == "" {
		return true
	}
	u, err := weburl.Parse(e.URL)
	if err != nil || !strings.HasPrefix(e.URL, s.scheme) {
		return false
	}
	if s.Domain != "" && e.Host() != s.Domain || s.port != "" && u.Std().Port() != s.port {
		return false
	}
	path, query := store.SplitTarget(u.Target())
	return path == s.Path && (s.query == "" || query == s.query)
}
