package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"

	"github.com/nodionbot/conformance/reference/internal/owner/crawler"
)

// appEngineDomain holds the reverse names of the addresses from which Google fetches for its cloud's customers.
// Google also lists its parent, googleusercontent.com, which proves nothing: every customer gets a name there.
const appEngineDomain = "gae.googleusercontent.com"

// checkDNS does forward-confirmed reverse DNS: the address's reverse name must be under a bot's domain, and
// resolve back to the address. forged says that a name poses as a crawler's and is not.
func (v *Verifier) checkDNS(ctx context.Context, claim Claim, bots []crawler.Crawler, reverse func() ([]string, string)) (finding Finding, forged bool) {
	finding = Finding{Claim: claim, Verdict: Fake, Detail: "it has no reverse name"}
	// If an address has several names, Unknown for one of them overrides Fake for the others.
	note := func(verdict Verdict, format string, args ...any) {
		if finding.Verdict != Unknown {
			finding.Verdict, finding.Detail = verdict, fmt.Sprintf(format, args...)
		}
	}
	names, cause := reverse()
	if cause != "" {
		note(Unknown, "the reverse look-up failed: %s", cause)
	}
	for _, name := range names {
		i := slices.IndexFunc(bots, func(c crawler.Crawler) bool { return isUnder(name, c.Domains...) })
		onAppEngine := isUnder(name, appEngineDomain) && slices.ContainsFunc(bots, isGoogleFetcher)
		if i < 0 && !onAppEngine {
			note(Fake, "%s is not a name of %s", name, cmp.Or(claim.Bot, claim.Vendor, "a known crawler"))
			forged = forged || imitates(name, bots)
			continue
		}
		switch confirmed, cause := v.resolvesTo(ctx, name, claim.Addr); {
		case cause != "":
			note(Unknown, "the look-up of %s failed: %s", name, cause)
		case !confirmed:
			note(Fake, "%s does not resolve back to it", name)
			forged = true
		case onAppEngine:
			note(Unknown, "%s fetches for any customer of Google's cloud", name)
		default:
			claim.Vendor = bots[i].Vendor
			return Finding{claim, Verified, "dns", name + " resolves back to it"}, false
		}
	}
	return finding, forged
}

// reverseNames returns an address's names in lower case, and why the look-up failed, if it did.
func (v *Verifier) reverseNames(ctx context.Context, addr netip.Addr) (names []string, cause string) {
	names, err := v.Resolver.LookupAddr(ctx, addr.String())
	for i, name := range names {
		names[i] = strings.ToLower(strings.TrimSuffix(name, "."))
	}
	return names, failure(err)
}

func isGoogleFetcher(c crawler.Crawler) bool {
	return c.Vendor == "Google" && c.Purpose == crawler.User
}

// imitates reports whether a name merely holds a bot's domain, as googlebot.com.example.net does.
func imitates(name string, bots []crawler.Crawler) bool {
	return slices.ContainsFunc(bots, func(c crawler.Crawler) bool {
		return slices.ContainsFunc(c.Domains, func(domain string) bool { return strings.Contains(name, domain) })
	})
}

func isUnder(name string, domains ...string) bool {
	return slices.ContainsFunc(domains, func(domain string) bool { return strings.HasSuffix(name, "."+domain) })
}

// resolvesTo reports whether name resolves to addr. It asks only for addr's family (A or AAAA), so that an
// answer for the other cannot hide a failed look-up.
func (v *Verifier) resolvesTo(ctx context.Context, name string, addr netip.Addr) (confirmed bool, cause string) {
	family := "ip6"
	if addr.Is4() {
		family = "ip4"
	}
	addrs, err := v.Resolver.LookupNetIP(ctx, family, name+".") // the dot keeps search domains out
	return slices.ContainsFunc(addrs, func(a netip.Addr) bool { return a.Unmap() == addr }), failure(err)
}

// failure describes a failed look-up, or returns "". "No such name" is an answer, not a failure.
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
