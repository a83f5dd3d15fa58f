package fetch

import (
	"errors"
	"fmt"
	"slices"

	"github.com/nodionbot/conformance/reference/internal/state/blocklist"
	"github.com/nodionbot/conformance/spec/protocol"
)

// DomainNotAllowed is the reason for a refusal by the call's own Scope.
const DomainNotAllowed protocol.Reason = "domain_not_allowed"

// A Scope limits the hosts from which one call takes content: its page, each redirect, and what a
// rendered page loads. It does not limit where robots.txt redirects, since all calls share that read.
//
// A Scope is a chain of domain lists, and a host must pass them all. The nil Scope allows every host.
type Scope struct {
	domains map[string]bool
	allows  bool // domains are the only ones allowed; otherwise they are blocked
	outer   *Scope
}

// Allow returns s, narrowed to domains and their subdomains. A nil list leaves s as it is.
func (s *Scope) Allow(domains []string) (*Scope, error) {
	if domains != nil && len(domains) == 0 {
		// It could mean "nothing" as well as "no limit".
		return nil, errors.New("is empty: name a domain, or leave it out to allow all")
	}
	return s.narrow(domains, true)
}

// Block returns s, without domains and their subdomains.
func (s *Scope) Block(domains []string) (*Scope, error) { return s.narrow(domains, false) }

func (s *Scope) narrow(domains []string, allows bool) (*Scope, error) {
	if len(domains) == 0 {
		return s, nil
	}
	narrowed := &Scope{domains: make(map[string]bool, len(domains)), allows: allows, outer: s}
	for _, domain := range domains {
		// A URL or a pattern is refused: to cut it down to its host would allow more than it says.
		name, err := blocklist.Normalize(domain)
		if err != nil {
			return nil, fmt.Errorf("takes bare domains, each of which covers its subdomains: %w", err)
		}
		narrowed.domains[name] = true
	}
	return narrowed, nil
}

// check returns the refusal for a host outside s, or nil.
func (s *Scope) check(host string) error {
	if s == nil {
		return nil
	}
	listed := slices.ContainsFunc(blocklist.Covering(host), func(domain string) bool { return s.domains[domain] })
	switch {
	case s.allows && !listed:
		return refusal(DomainNotAllowed, "", host+" is outside the domains that this call allows")
	case !s.allows && listed:
		return refusal(DomainNotAllowed, "", host+" is within a domain that this call blocks")
	}
	return s.outer.check(host)
}
