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
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/nodionbot/conformance/reference/internal/owner/crawler"
)

// A Verdict is the answer for one address.
type Verdict string

// Fake takes a clear no from a source that covers the claimed bot. Any doubt makes it Unknown.
const (
	Verified Verdict = "verified"
	Fake     Verdict = "fake"
	Unknown  Verdict = "unknown"
)

// A Claim is an address to check.
type Claim struct {
	Addr netip.Addr `json:"address"`
	// Vendor is whose it is said to be. Empty means any vendor's that can be checked.
	Vendor string `json:"vendor,omitempty"`
	// Bot is the one that it is said to be. Empty means any of the vendor's.
	Bot string `json:"bot,omitempty"`
	// Requests are counted in an access log.
	Requests int `json:"requests,omitempty"`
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
	claim.Addr = claim.Addr.Unmap().WithZone("")
	var listed []string
	for _, r := range v.Ranges {
		if claim.Vendor != "" && claim.Vendor != r.Owner.Vendor || claim.Vendor == crawler.NoVendor && claim.Bot != r.Owner.Bot {
			continue
		}
		if i := slices.IndexFunc(r.Prefixes, func(p netip.Prefix) bool { return p.Contains(claim.Addr) }); i >= 0 {
			claim.Vendor = r.Owner.Vendor
			return Finding{claim, Verified, "ranges", fmt.Sprintf("in the published range %s", r.Prefixes[i])}
		}
		if !slices.Contains(listed, r.Owner.Vendor) {
			listed = append(listed, r.Owner.Vendor)
		}
	}

	bots := v.Directory.claimed(claim)
	finding, forged := Finding{Claim: claim, Verdict: Fake}, false
	var reasons []string
	if v.Resolver != nil && slices.ContainsFunc(bots, func(c crawler.Crawler) bool { return len(c.Domains) > 0 }) {
		if finding, forged = v.checkDNS(ctx, claim, bots); finding.Verdict == Verified {
			return finding
		}
		reasons = append(reasons, finding.Detail)
	}
	if len(listed) > 0 {
		reasons = append(reasons, "in no given range of "+strings.Join(listed, " or "))
	}
	if finding.Verdict == Fake && !forged {
		if doubt := v.doubt(claim, bots); doubt != "" {
			finding.Verdict, reasons = Unknown, append(reasons, doubt)
		}
	}
	finding.Detail = strings.Join(reasons, "; ")
	return finding
}

// doubt says why an address that no source confirms may be genuine all the same, or "".
func (v *Verifier) doubt(claim Claim, bots []crawler.Crawler) string {
	switch {
	case claim.Addr.IsPrivate() || claim.Addr.IsLoopback() || claim.Addr.IsLinkLocalUnicast():
		return "it is a private address, so probably your proxy's and not the visitor's"
	case claim.Vendor == "":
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
