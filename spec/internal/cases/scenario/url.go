package scenario

import (
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/nodionbot/conformance/fakeweb"
	"github.com/nodionbot/conformance/spec/internal/judge/optout"
)

// LongestURL is the 8 KiB that a fetcher must take, less what a run adds to each host name.
const LongestURL = 8<<10 - 16

// Origin gives the scheme, host and port of a normalised URL.
func Origin(normal string) string {
	_, rest, _ := strings.Cut(normal, "://")
	if slash := strings.IndexByte(rest, '/'); slash >= 0 {
		return normal[:len(normal)-len(rest)+slash]
	}
	return normal
}

// Location gives the target of a redirect as it is written. A case may spell the header's name in any letter case.
func Location(header http.Header) string {
	for name, values := range header {
		if strings.EqualFold(name, "Location") && len(values) > 0 {
			return strings.TrimSpace(values[0])
		}
	}
	return ""
}

// IsRobots reports whether a normalised URL is exactly an origin's /robots.txt.
func IsRobots(normal string) bool { return normal[len(Origin(normal)):] == "/robots.txt" }

var (
	// A colon before digits starts a port, not the rest of a URL.
	hasScheme = regexp.MustCompile(`^\s*[A-Za-z][A-Za-z0-9+-]*:\D`)
	// The run's suffix goes on the label before .test, and would change its punycode.
	internationalLabel = regexp.MustCompile(`(?i)(^|[./])xn--[a-z0-9-]*\.test\b`)
)

// absolute reads a URL in its short forms.
func (d *decoder) absolute(n *node) string {
	switch text := d.Text(n); {
	case strings.HasPrefix(text, "/"):
		return "http://site.test" + text
	case hasScheme.MatchString(text):
		return text
	default:
		return "http://" + text
	}
}

func (d *decoder) url(n *node) string {
	normal, err := fakeweb.Normalize(strings.TrimSpace(d.absolute(n)))
	if err != nil {
		d.Fail(n, "%s is not an http, https, ftp or ftps URL; for a fetch, name the page in `at`", n.Describe())
	}
	if internationalLabel.MatchString(Origin(normal)) {
		d.Fail(n, "%s has an international label right before .test; write it further left, as in żółw.site.test", n.Describe())
	}
	return normal
}

func (d *decoder) scope(n *node) Scope {
	normal := d.url(n)
	parsed, err := url.Parse(Origin(normal))
	if err != nil {
		return Scope{}
	}
	scope := Scope{Host: parsed.Hostname(), URL: normal}
	if !strings.ContainsAny(n.Text, "/:") {
		scope.URL = ""
	} else if _, afterScheme, _ := strings.Cut(d.absolute(n), "://"); !strings.Contains(afterScheme, "/") {
		d.Fail(n, "%s could be a host or its front page; write the bare host, or end it with /", n.Describe())
	}
	return scope
}

// IsSiteFile reports whether a normalised URL is robots.txt, or another file in which a site opts out.
func IsSiteFile(url string) bool {
	return IsRobots(url) || slices.ContainsFunc(optout.All(), func(o optout.OptOut) bool { return o.SiteFile != "" && url == Origin(url)+o.SiteFile })
}
