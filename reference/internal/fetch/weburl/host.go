package weburl

import (
	"errors"
	"strings"

	whatwg "github.com/nlnwa/whatwg-url/url"
	"golang.org/x/net/idna"
	"golang.org/x/net/publicsuffix"
)

var (
	looseParser = whatwg.NewParser(append([]whatwg.ParserOption{whatwg.WithLaxHostParsing()}, escaping...)...)
	// IDNA maps names as the URL Standard does: ß and ς stay themselves, and underscores and hyphens are free.
	IDNA = idna.New(idna.MapForLookup(), idna.BidiRule(), idna.Transitional(false),
		idna.StrictDomainName(false), idna.CheckHyphens(false))
	looseHostBytes = newByteSet(hostChars + "_")
)

// parseLooseHost parses a URL whose host has both an underscore and an international label, which browsers
// accept and the strict parser rejects. The loose parser does not validate hosts, so that is done here.
func parseLooseHost(base, ref string) (*whatwg.Url, error) {
	parsed, err := looseParser.ParseRef(base, ref)
	if err != nil {
		return nil, err
	}
	host := parsed.Hostname()
	if ascii, err := IDNA.ToASCII(host); err != nil || ascii != host || !looseHostBytes.holds(host) || !strings.Contains(host, "_") {
		return nil, errors.New("not a host name")
	}
	return parsed, nil
}

// Site returns the registrable domain of a host, or the host itself if it has none, as with an IP address.
// One owner can make any number of hosts, but each site costs a registration.
func Site(host string) string {
	host = strings.TrimRight(host, ".")
	if site, err := publicsuffix.EffectiveTLDPlusOne(host); err == nil {
		return site
	}
	return host
}
