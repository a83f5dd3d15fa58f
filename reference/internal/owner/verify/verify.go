// Package verify tells whether an address belongs to a crawler's vendor: by its
// reverse name confirmed forwards, and by the vendor's published ranges.
package verify

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/nodionbot/conformance/reference/internal/owner/crawler"
)

// A Verdict is the answer for one address.
type Verdict string

// Fake needs a clear no from a source that covers the claimed bot. Any doubt makes the verdict Unknown.
const (
	Verified Verdict = "verified"
	Fake     Verdict = "fake"
	Unknown  Verdict = "unknown"
)

// A Claim is an address to check.
type Claim struct {
	// Addr is invalid for the requests that a log has no address for.
	Addr netip.Addr `json:"address"`
	// Vendor is whose it is said to be. Empty means any vendor's that can be checked.
	Vendor string `json:"vendor,omitempty"`
	// Bot is the one that it is said to be. Empty means any of the vendor's.
	Bot string `json:"bot,omitempty"`
	// Requests are counted in an access log.
	Requests int `json:"requests,omitempty"`
	// Forwarded says that the log shows Addr to be a proxy's.
	Forwarded bool `json:"-"`
}

// A Finding judges a Claim. Once verified, its Vendor is set.
type Finding struct {
	Claim
	Verdict Verdict `json:"verdict"`
	// Method is "ranges" or "dns", once verified.
	Method string `json:"method,omitempty"`
	Detail string `json:"detail"`
}

// A Verifier holds the sources to check against.
type Verifier struct {
	Directory *Directory
	// Resolver is nil to leave DNS out.
	Resolver *net.Resolver
	// Timeout limits the look-ups for one address.
	Timeout time.Duration
	Ranges  []Ranges
}

const concurrency = 16

// Check judges the claims, and returns the findings in the same order.
func (v *Verifier) Check(ctx context.Context, claims []Claim) ([]Finding, error) {
	findings := make([]Finding, len(claims))
	var checks errgroup.Group
	checks.SetLimit(concurrency)
	for i, claim := range claims {
		checks.Go(func() error {
			findings[i] = v.check(ctx, claim)
			return ctx.Err()
		})
	}
	return findings, checks.Wait()
}

func (v *Verifier) check(ctx context.Context, claim Claim) Finding {
	if claim.Addr = claim.Addr.Unmap().WithZone(""); !claim.Addr.IsValid() {
		return Finding{Claim: claim, Verdict: Unknown, Detail: "the log has a name, or nothing, in place of the address"}
	}
	ctx, cancel := context.WithTimeout(ctx, v.Timeout)
	defer cancel()
	reverse := sync.OnceValues(func() ([]string, string) { return v.reverseNames(ctx, claim.Addr) })

	bots := v.Directory.claimed(claim)
	byRanges := v.checkRanges(claim, bots)
	if byRanges.Verdict != Fake {
		return byRanges
	}
	finding, forged := Finding{Claim: claim, Verdict: Fake}, false
	if v.Resolver != nil && slices.ContainsFunc(bots, func(c crawler.Crawler) bool { return len(c.Domains) > 0 }) {
		if finding, forged = v.checkDNS(ctx, claim, bots, reverse); finding.Verdict == Verified {
			return finding
		}
	}
	proxy, doubt := proxySign(claim), ""
	if proxy == "" && finding.Verdict == Fake && !forged {
		if doubt = v.doubt(claim, bots); doubt == "" && v.Resolver != nil {
			names, _ := reverse() // the ranges alone have said no, so a failure here changes nothing
			proxy = v.proxyName(ctx, claim.Addr, names)
		}
	}
	if proxy != "" {
		doubt = proxy + ", so probably your proxy's and not the visitor's: log the visitor's address"
	}
	if doubt != "" {
		finding.Verdict = Unknown
	}
	reasons := slices.DeleteFunc([]string{finding.Detail, byRanges.Detail, doubt}, func(reason string) bool { return reason == "" })
	finding.Detail = strings.Join(reasons, "; ")
	return finding
}

// customersList is Google's list of the addresses from which it fetches for any customer of its cloud.
const customersList = "user-triggered-fetchers"

// checkRanges looks the address up in the published lists. A miss gives Fake even if the lists are incomplete
// for the claimed bot, so the caller must check that.
func (v *Verifier) checkRanges(claim Claim, bots []crawler.Crawler) Finding {
	var listed []string
	miss := Finding{Claim: claim, Verdict: Fake}
	for _, r := range v.Ranges {
		if claim.Vendor != "" && claim.Vendor != r.Owner.Vendor || claim.Vendor == crawler.NoVendor && claim.Bot != r.Owner.Bot {
			continue
		}
		switch prefix, found := containing(r.Prefixes, claim.Addr); {
		case found && listName(r.Source) != customersList:
			claim.Vendor = r.Owner.Vendor
			return Finding{claim, Verified, "ranges", fmt.Sprintf("in the published range %s", prefix)}
		case found:
			miss.Detail = fmt.Sprintf("%s fetches for any customer of Google's cloud", prefix)
			if slices.ContainsFunc(bots, isGoogleFetcher) {
				miss.Verdict = Unknown
			}
		case !slices.Contains(listed, r.Owner.Vendor):
			listed = append(listed, r.Owner.Vendor)
		}
	}
	if miss.Detail == "" && len(listed) > 0 {
		miss.Detail = "in no given range of " + strings.Join(listed, " or ")
	}
	return miss
}

// doubt says why an address that no source confirms may be genuine all the same, or "".
func (v *Verifier) doubt(claim Claim, bots []crawler.Crawler) string {
	if claim.Vendor == "" {
		return "not every vendor can be checked, so say whose it claims to be with --vendor"
	}
	for _, bot := range bots {
		if v.Resolver != nil && dnsCovers(bot, claim, bots) || v.rangesCover(bot) {
			continue
		}
		if len(bot.Ranges) == 0 {
			return fmt.Sprintf("no list of %s's addresses is known or was given", bot.Token)
		}
		return fmt.Sprintf("to rule out %s, give --ranges for %s", bot.Token, strings.Join(bot.Ranges, " and "))
	}
	return ""
}
