// Package weburl reads http and https URLs as browsers do, into the one form
// that is both checked and sent.
package weburl

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	whatwg "github.com/nlnwa/whatwg-url/url"
)

const maxHostLength = 254 // DNS's 253, and a trailing dot

var errScheme = errors.New("the URL must start with http:// or https://")

// net/url would escape "|", "^" and a stray "%" when it sends a path. The parser escapes them first, so that the
// path that is checked is the one that is sent.
var escaping = []whatwg.ParserOption{
	whatwg.WithPathPercentEncodeSet(whatwg.PathPercentEncodeSet.Set('|', '^')),
	whatwg.WithPercentEncodeSinglePercentSign(),
}

var parser = whatwg.NewParser(escaping...)

// A URL is a normalised http or https URL, with no credentials and no fragment.
// It is all printable ASCII. Equal URLs compare equal.
type URL struct {
	href           string
	hostAt, pathAt int
}

// Parse reads an absolute URL. Its errors never quote raw, which may hold a password.
func Parse(raw string) (URL, error) {
	if isNormal(raw) {
		return split(raw), nil
	}
	return parse("", raw)
}

// Resolve reads the value of a Location header that came from u.
func (u URL) Resolve(location string) (URL, error) {
	if !utf8.ValidString(location) {
		location = escapeHighBytes(location)
	}
	return parse(u.href, location)
}

// Join gives the address of a link on the page at base, which may be empty.
// Unlike a URL, it may have credentials and a fragment, and be an ftp, mailto or tel link.
func Join(base, link string) (string, error) {
	if isNormal(link) {
		return link, nil
	}
	parsed, err := parseRef(base, link, "http", "https", "ftp", "mailto", "tel")
	if err != nil {
		return "", err
	}
	return parsed.Href(false), nil
}

func parse(base, ref string) (URL, error) {
	parsed, err := parseRef(base, ref, "http", "https")
	if err != nil {
		return URL{}, err
	}
	return accept(parsed.Href(true))
}

// accept checks the parser's output, and makes a URL of it.
func accept(href string) (URL, error) {
	u := split(href)
	switch {
	case strings.Contains(u.Origin(), "@"):
		return URL{}, errors.New("the URL holds a user name or password")
	case !isHostName(u.Host()):
		return URL{}, errors.New("the URL's host name is too long or has an empty label")
	}
	if err := checkLimits(href); err != nil {
		return URL{}, err
	}
	return u, nil
}

// parseRef parses ref against base. Every use of the parser goes through it, so that the limits always apply.
func parseRef(base, ref string, schemes ...string) (*whatwg.Url, error) {
	if err := cmp.Or(checkLimits(ref), checkLimits(base)); err != nil {
		return nil, err
	}
	parsed, err := parser.ParseRef(base, ref)
	if err != nil {
		parsed, err = parseLooseHost(base, ref)
	}
	switch {
	case err != nil && base == "" && !strings.Contains(ref, "://"):
		return nil, errScheme
	case err != nil:
		return nil, errors.New("the URL has no valid host and port")
	case !slices.Contains(schemes, parsed.Scheme()):
		return nil, errScheme
	}
	return parsed, nil
}

func isHostName(host string) bool {
	return host != "" && len(host) <= maxHostLength && host[0] != '.' && !strings.Contains(host, "..")
}

// escapeHighBytes keeps the bytes of a header in a legacy charset, which the
// parser would replace.
func escapeHighBytes(s string) string {
	var escaped []byte
	for _, b := range []byte(s) {
		if b < utf8.RuneSelf {
			escaped = append(escaped, b)
		} else {
			escaped = fmt.Appendf(escaped, "%%%02X", b)
		}
	}
	return string(escaped)
}

func split(href string) URL {
	hostAt := strings.IndexByte(href, ':') + len("://")
	return URL{href: href, hostAt: hostAt, pathAt: hostAt + strings.IndexByte(href[hostAt:], '/')}
}

// String returns the whole URL, or "" for the zero URL.
func (u URL) String() string { return u.href }

// Origin returns the scheme, the host and any port but the default, as in "https://a.test:8443".
func (u URL) Origin() string { return u.href[:u.pathAt] }

// Target returns the escaped path and query, as they are sent.
func (u URL) Target() string { return u.href[u.pathAt:] }

// Host returns the host name in lower-case ASCII, or the address without brackets.
func (u URL) Host() string {
	authority := u.href[u.hostAt:u.pathAt]
	if address, _, ok := strings.Cut(authority, "]"); ok {
		return address[len("["):]
	}
	host, _, _ := strings.Cut(authority, ":")
	return host
}

// RobotsTxt returns the URL of the robots.txt that applies to u.
func (u URL) RobotsTxt() URL {
	u.href = u.Origin() + "/robots.txt"
	return u
}

// IsRobotsTxt reports whether u is exactly its origin's robots.txt.
func (u URL) IsRobotsTxt() bool { return u.Target() == "/robots.txt" }

// Std returns u in the form that net/http sends unchanged.
func (u URL) Std() *url.URL {
	rawPath, query, hasQuery := strings.Cut(u.Target(), "?")
	path, _ := url.PathUnescape(rawPath) // parsing left no stray "%"
	return &url.URL{
		Scheme:     u.href[:u.hostAt-len("://")],
		Host:       u.href[u.hostAt:u.pathAt],
		Path:       path,
		RawPath:    rawPath,
		RawQuery:   query,
		ForceQuery: hasQuery,
	}
}
