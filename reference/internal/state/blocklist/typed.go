package blocklist

import (
	"fmt"
	"net/netip"
	"regexp"
	"strings"

	"golang.org/x/net/publicsuffix"

	"github.com/nodionbot/conformance/reference/internal/fetch/weburl"
)

// wildcard is how lists say "and its subdomains", which every block means anyway.
var wildcard = regexp.MustCompile(`^((?i:https?)://)?\*?\.`)

// ParseHost returns the normal form of the host that a person means by text: a
// domain, an IP address, *.domain or a URL.
func ParseHost(text string) (string, error) {
	text = wildcard.ReplaceAllString(strings.TrimSpace(text), "$1")
	if _, err := netip.ParsePrefix(text); err == nil {
		return "", fmt.Errorf("%q is an address range, not a domain name", text)
	}
	name, err := Normalize(text)
	if err == nil || !strings.ContainsAny(text, "/:") {
		return name, err
	}
	rawURL := text
	if !strings.Contains(text, "://") {
		rawURL = "http://" + text
	}
	u, urlErr := weburl.Parse(rawURL)
	if urlErr != nil && rawURL == text {
		return "", urlErr
	}
	// Reject an IP address that the text does not spell out: a URL parser finds one even in a date
	// such as 1/2/2026.
	if urlErr != nil || isAddress(u.Host()) && !strings.Contains(strings.ToLower(text), u.Host()) {
		return "", err
	}
	return Normalize(u.Host())
}

// ParseBlockable is ParseHost for a new block. It refuses a public suffix, under
// which lie the domains of many owners.
func ParseBlockable(text string) (string, error) {
	name, err := ParseHost(text)
	if err != nil || isAddress(name) {
		return name, err
	}
	suffix, listed := publicsuffix.PublicSuffix(name)
	switch {
	case suffix != name:
		return name, nil
	case !listed && !strings.Contains(name, "."):
		return "", fmt.Errorf("%q is not a whole domain name such as example.com: a single word counts as a public suffix", name)
	default:
		return "", fmt.Errorf("%s is a public suffix, shared by many owners: name a domain under it", name)
	}
}
