package runner

import (
	"net/url"
	"slices"
	"strings"

	"github.com/nodionbot/conformance/fakeweb"
	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
)

// The reasons for which a case cannot be played under --domain.
const (
	otherScheme   = "It needs a URL that is not plain http or https, and a public fake web serves no other."
	otherHost     = "It names a host outside --domain, to which no service is sent."
	otherPort     = "It needs a port besides 80 and 443, and no other arrives under --domain."
	noCertificate = "It needs https: give --tls-cert and --tls-key."
	deepName      = "It needs https on a subdomain of a site, and a wildcard certificate covers one label."
	longURL       = "Its URL would be too long under --domain."
)

// longestURL is as much as a fetcher must take.
const longestURL = 8 << 10

func (r *Runner) whyNotPublic(c *scenario.Case) string {
	if r.Public() == nil {
		return ""
	}
	for _, address := range addressesOf(c) {
		if why := r.whyOutOfReach(r.Localize(strings.TrimSpace(address))); why != "" {
			return why
		}
	}
	return ""
}

func (r *Runner) whyOutOfReach(address string) string {
	normal, err := fakeweb.Normalize(address)
	if err != nil || fakeweb.IsFTP(normal) {
		return otherScheme
	}
	u, err := url.Parse(scenario.Origin(normal))
	if err != nil {
		return otherHost
	}
	labels, within := strings.CutSuffix(u.Hostname(), "."+r.Public().Domain)
	switch {
	case !within:
		return otherHost
	case u.Port() != "":
		return otherPort
	case len(address) > longestURL:
		return longURL
	case u.Scheme == "https" && r.Public().Certificate == nil:
		return noCertificate
	case u.Scheme == "https" && strings.Contains(labels, "."):
		return deepName
	}
	return ""
}

// addressesOf gives the absolute URLs that a case calls, scripts, expects or redirects to.
func addressesOf(c *scenario.Case) (addresses []string) {
	scripts := slices.Clone(c.Web)
	for _, step := range c.Steps {
		scripts = append(scripts, step.Serve...)
		for _, call := range step.Calls {
			addresses = append(addresses, call.URL, call.Expect.Page)
		}
	}
	for _, script := range scripts {
		addresses = append(addresses, script.URL)
		base, err := url.Parse(script.URL)
		if err != nil {
			continue
		}
		for _, answer := range script.Answers {
			if next, err := base.Parse(scenario.Location(answer.Header)); err == nil {
				addresses = append(addresses, next.String())
			}
		}
	}
	return slices.DeleteFunc(addresses, func(address string) bool { return address == "" })
}

func usesHTTPS(c *scenario.Case) bool {
	return slices.ContainsFunc(addressesOf(c), func(address string) bool { return strings.HasPrefix(strings.ToLower(address), "https:") })
}
