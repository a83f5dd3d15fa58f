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
)

// A Verdict is the answer for one address.
type Verdict string

// Fake takes a clear no from every source. Any doubt makes it Unknown.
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
	// Bot and Requests come from an access log.
	Bot      string `json:"bot,omitempty"`
	Requests int    `json:"requests,omitempty"`
}

// A Result judges a Claim. Once verified, its Vendor is set.
type Result struct {
	Claim
	Verdict Verdict `json:"verdict"`
	// Method is "ranges" or "dns", once verified.
	Method string `json:"method,omitempty"`
	Detail string `json:"detail"`
}

// A Verifier holds the sources to check against.
type Verifier struct {
	// Resolver is nil to leave DNS out.
	Resolver *net.Resolver
	// Timeout limits the look-ups for one address.
	Timeout time.Duration
	// Ranges are by vendor.
	Ranges map[string][]netip.Prefix
}

const concurrency = 16

// Check judges the claims, and returns the results in the same order.
func (v *Verifier) Check(ctx context.Context, claims []Claim) ([]Result, error) {
	results := make([]Result, len(claims))
	var checks errgroup.Group
	checks.SetLimit(concurrency)
	for i, claim := range claims {
		checks.Go(func() error {
			results[i] = v.check(ctx, claim)
			return ctx.Err()
		})
	}
	return results, checks.Wait()
}

func (v *Verifier) check(ctx context.Context, claim Claim) Result {
	claim.Addr = claim.Addr.Unmap().WithZone("")
	vendors := []string{claim.Vendor}
	if claim.Vendor == "" {
		vendors = allVendors()
	}

	var listed, named []string
	for _, vendor := range vendors {
		ranges := v.Ranges[vendor]
		if i := slices.IndexFunc(ranges, func(p netip.Prefix) bool { return p.Contains(claim.Addr) }); i >= 0 {
			claim.Vendor = vendor
			return Result{claim, Verified, "ranges", fmt.Sprintf("in the published range %s", ranges[i])}
		}
		if len(ranges) > 0 {
			listed = append(listed, vendor)
		}
		if v.Resolver != nil && domains[vendor] != nil {
			named = append(named, vendor)
		}
	}
	outside := "in no range of " + strings.Join(listed, " or ")

	switch {
	case len(named) > 0:
		result := v.checkDNS(ctx, claim, named)
		if result.Verdict != Verified && len(listed) > 0 {
			result.Detail += "; " + outside
		}
		return result
	case len(listed) > 0:
		return Result{Claim: claim, Verdict: Fake, Detail: outside}
	}
	return Result{Claim: claim, Verdict: Unknown, Detail: "only the vendor's published ranges can tell, and none were given"}
}
