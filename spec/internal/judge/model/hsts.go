package model

import "strings"

// A fetcher may obey Strict-Transport-Security (RFC 6797), or ignore it. So a call or
// a redirect may lead to the https form of its URL, which is then judged as any other.

// noteStrictTransport looks at the whole step at once, since its calls may overlap.
func (r *round) noteStrictTransport() {
	for _, s := range r.sent {
		if value := s.answer.Get("Strict-Transport-Security"); value != "" && strings.HasPrefix(s.URL, "https:") {
			r.strictHosts[s.Host] = r.strictHosts[s.Host] || strings.Contains(strings.ToLower(value), "includesubdomains")
		}
	}
}

// upgraded gives the https address that a fetcher may use in place of an http one.
func (j *judge) upgraded(a address) (address, bool) {
	rest, plain := strings.CutPrefix(a.url, "http://")
	if !plain || !j.isStrictHost(a.host) {
		return address{}, false
	}
	a.url = parseAddress("", "https://"+rest).url
	return a, true
}

func (j *judge) isStrictHost(host string) bool {
	for domain, more := host, true; more; _, domain, more = strings.Cut(domain, ".") {
		if subdomains, sent := j.strictHosts[domain]; sent && (subdomains || domain == host) {
			return true
		}
	}
	return false
}
