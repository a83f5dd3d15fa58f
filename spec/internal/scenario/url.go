package scenario

import (
	"net/url"
	"regexp"
	"strings"

	"github.com/nodionbot/conformance/fakeweb"
)

// Origin gives the scheme, host and port of a normalised URL.
func Origin(normal string) string {
	scheme, rest, _ := strings.Cut(normal, "://")
	authority, _, _ := strings.Cut(rest, "/")
	return scheme + "://" + authority
}

// IsRobots reports whether a normalised URL is exactly an origin's /robots.txt.
func IsRobots(normal string) bool { return normal == Origin(normal)+"/robots.txt" }

var (
	// A colon before digits starts a port, not the rest of a URL.
	hasScheme = regexp.MustCompile(`^\s*[A-Za-z][A-Za-z0-9+-]*:\D`)
	// The run's suffix goes on the label before .test, and would change its punycode.
	internationalLabel = regexp.MustCompile(`(?i)(^|[./])xn--[a-z0-9-]*\.test\b`)
)

// absolute reads a URL in its short forms.
func (f *faults) absolute(n *node) string {
	switch text := f.text(n); {
	case strings.HasPrefix(text, "/"):
		return "http://site.test" + text
	case hasScheme.MatchString(text):
		return text
	default:
		return "http://" + text
	}
}

func (f *faults) url(n *node) string {
	normal, err := fakeweb.Normalize(strings.TrimSpace(f.absolute(n)))
	if err != nil {
		f.fail(n, "%s is not an http or https URL; for a fetch, name the page in `at`", n.describe())
	}
	if internationalLabel.MatchString(Origin(normal)) {
		f.fail(n, "%s has an international label right before .test; write it further left, as in żółw.site.test", n.describe())
	}
	return normal
}

func (f *faults) place(n *node) Place {
	normal := f.url(n)
	parsed, err := url.Parse(Origin(normal))
	if err != nil {
		return Place{}
	}
	place := Place{Host: parsed.Hostname(), URL: normal}
	if !strings.ContainsAny(n.text, "/:") {
		place.URL = ""
	} else if _, afterScheme, _ := strings.Cut(f.absolute(n), "://"); !strings.Contains(afterScheme, "/") {
		f.fail(n, "%s could be a host or its front page; write the bare host, or end it with /", n.describe())
	}
	return place
}
