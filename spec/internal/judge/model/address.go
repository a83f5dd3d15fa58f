package model

import (
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/nodionbot/conformance/fakeweb"
	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
)

// An address is a URL that a call or a redirect names.
type address struct {
	// url is normalised, or empty if the text is no URL that can be fetched.
	url, host string
	// path is the path and query as they were written.
	path string
	// odd is set if correct fetchers may refuse the text, or read it in several ways.
	odd bool
	// alias is set if they may take it for another origin than its normal form.
	alias bool
}

// longestURL is what a fetcher must take. RFC 9110, section 4.1, asks for about as much.
const longestURL = 8 << 10

var (
	usualHost = regexp.MustCompile(`^([a-z0-9]([a-z0-9-]*[a-z0-9])?\.)+test$`)
	oddEscape = regexp.MustCompile(`%($|[^0-9A-Fa-f]|.$|.[^0-9A-Fa-f])|(?i:%2e|%00)`)
)

// isOdd reports whether URL parsers differ on a character.
func isOdd(r rune) bool { return r <= ' ' || strings.ContainsRune("\x7f\"<>\\^{|}`ßς", r) }

func parseAddress(base, text string) address {
	written, err := url.Parse(strings.TrimSpace(text))
	if err != nil {
		return address{odd: true}
	}
	absolute := written
	if from, err := url.Parse(base); err == nil && !written.IsAbs() {
		absolute = from.ResolveReference(written)
	}
	normal, err := fakeweb.Normalize(absolute.String())
	if err != nil {
		return address{odd: true}
	}
	a := address{url: normal, host: hostOf(normal), path: absolute.RequestURI()}
	a.odd = absolute.User != nil || absolute.ForceQuery || !usualHost.MatchString(a.host) || !strings.HasPrefix(normal, "http") ||
		strings.HasPrefix(text, "///") || len(text) > longestURL || strings.ContainsFunc(text, isOdd) || strings.Contains(text, "%") && oddEscape.MatchString(text)
	a.alias = strings.ToLower(absolute.Hostname()) != a.host
	return a
}

func hostOf(normal string) string {
	origin, err := url.Parse(scenario.Origin(normal))
	if err != nil {
		return ""
	}
	return origin.Hostname()
}

func pathOf(normal string) string { return normal[len(scenario.Origin(normal)):] }

// redirectStatuses must be followed. Any other 3xx may be.
var redirectStatuses = []int{
	http.StatusMovedPermanently, http.StatusFound, http.StatusSeeOther, http.StatusTemporaryRedirect, http.StatusPermanentRedirect,
}

// location gives the target of a 3xx, if it names one.
func (s *sent) location() (address, bool) {
	lines := s.answer.Values("Location")
	if s.Status/100 != 3 || len(lines) == 0 {
		return address{}, false
	}
	a := parseAddress(s.URL, lines[0])
	// Clients disagree on the charset of a header.
	a.odd = a.odd || len(lines) > 1 || lines[0] == "" || strings.ContainsFunc(lines[0], func(r rune) bool { return r > '~' })
	return a, true
}

// mustFollow reports whether every correct fetcher follows this answer's Location.
func (s *sent) mustFollow() bool {
	return slices.Contains(redirectStatuses, s.Status) && !s.isBroken() && !s.isBlock()
}

var refreshTarget = regexp.MustCompile(`(?i)url\s*=\s*['"]?([^'"]+)`)

// refreshes gives where a Refresh header or element leads. Unless the answer is
// a block, a fetcher may follow it as it would a redirect.
func (s *sent) refreshes() []address {
	if s.isBlock() {
		return nil
	}
	values := slices.Clone(s.answer.Values("Refresh"))
	for _, meta := range s.page().Metas() {
		if meta.Name == "refresh" {
			values = append(values, meta.Content)
		}
	}
	var targets []address
	for _, value := range values {
		if found := refreshTarget.FindStringSubmatch(value); found != nil {
			targets = append(targets, parseAddress(s.URL, found[1]))
		}
	}
	return targets
}

func blocklist(domains []string) map[string]bool {
	blocked := make(map[string]bool, len(domains))
	for _, domain := range domains {
		if normal, err := fakeweb.Normalize("http://" + strings.TrimSpace(domain)); err == nil {
			blocked[hostOf(normal)] = true
		}
	}
	return blocked
}

// blockOn gives the blocked domain that covers a host, if there is one.
func (j *judge) blockOn(host string) (string, bool) {
	for domain, more := host, true; more; _, domain, more = strings.Cut(domain, ".") {
		if j.blocked[domain] {
			return domain, true
		}
	}
	return "", false
}
