package verify

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"
)

// checkDNS trusts no reverse name alone, since an address's owner can set it to anything.
func (v *Verifier) checkDNS(ctx context.Context, claim Claim, vendors []string) Result {
	ctx, cancel := context.WithTimeout(ctx, v.Timeout)
	defer cancel()

	result := Result{Claim: claim, Verdict: Fake, Detail: "it has no reverse name"}
	// Doubt outweighs a no for another of the address's names.
	note := func(verdict Verdict, format string, args ...any) {
		if result.Verdict != Unknown {
			result.Verdict, result.Detail = verdict, fmt.Sprintf(format, args...)
		}
	}
	names, err := v.Resolver.LookupAddr(ctx, claim.Addr.String())
	if cause := failure(err); cause != "" {
		note(Unknown, "the reverse look-up failed: %s", cause)
	}
	for _, name := range names {
		name = strings.ToLower(strings.TrimSuffix(name, "."))
		i := slices.IndexFunc(vendors, func(vendor string) bool { return isUnder(name, domains[vendor]...) })
		onAppEngine := isUnder(name, appEngineDomain) && slices.Contains(vendors, google) && !namesCrawler(claim.Bot)
		if i < 0 && !onAppEngine {
			note(Fake, "%s is not a crawler's name at %s", name, strings.Join(vendors, " or "))
			continue
		}
		switch confirmed, cause := v.resolvesTo(ctx, name, claim.Addr); {
		case cause != "":
			note(Unknown, "the look-up of %s failed: %s", name, cause)
		case !confirmed:
			note(Fake, "%s does not resolve back to it", name)
		case onAppEngine:
			note(Unknown, "%s fetches for any customer of Google's cloud", name)
		default:
			claim.Vendor = vendors[i]
			return Result{claim, Verified, "dns", name + " resolves back to it"}
		}
	}
	return result
}

// namesCrawler tells Googlebot and its kin from the fetchers that users trigger.
func namesCrawler(bot string) bool {
	bot = strings.ToLower(bot)
	return strings.Contains(bot, "bot") || strings.HasPrefix(bot, "googleother")
}

func isUnder(name string, domains ...string) bool {
	return slices.ContainsFunc(domains, func(domain string) bool { return strings.HasSuffix(name, "."+domain) })
}

// resolvesTo asks for addr's family alone, so that an answer for the other hides no failure.
func (v *Verifier) resolvesTo(ctx context.Context, name string, addr netip.Addr) (confirmed bool, cause string) {
	family := "ip6"
	if addr.Is4() {
		family = "ip4"
	}
	addrs, err := v.Resolver.LookupNetIP(ctx, family, name+".") // the dot keeps search domains out
	return slices.ContainsFunc(addrs, func(a netip.Addr) bool { return a.Unmap() == addr }), failure(err)
}

// failure says why a look-up had no answer. "No such name" is an answer.
func failure(err error) string {
	if err == nil {
		return ""
	}
	dnsErr, ok := errors.AsType[*net.DNSError](err)
	switch {
	case !ok:
		return err.Error()
	case dnsErr.IsNotFound:
		return ""
	}
	return dnsErr.Err // the full text names the system's server, even if another was asked
}
