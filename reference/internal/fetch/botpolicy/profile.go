// Package botpolicy turns a policy file into the profile that the fetch loop runs.
package botpolicy

import (
	"cmp"
	"crypto"
	"time"

	"github.com/nodionbot/conformance/reference/internal/fetch"
	"github.com/nodionbot/conformance/reference/internal/fetch/optout"
	"github.com/nodionbot/conformance/reference/internal/fetch/robotscache"
	"github.com/nodionbot/conformance/reference/internal/fetch/signing"
	"github.com/nodionbot/conformance/spec/policy"
)

// rfcCache is the longest that RFC 9309 lets a copy of robots.txt be used.
const rfcCache = 24 * time.Hour

// Apply returns base, changed to keep p's promises. It does not check the identity: for the real web, use [Own].
// If p promises signatures, it needs their keys.
func Apply(p policy.Policy, base fetch.Profile, keys ...crypto.Signer) (*fetch.Profile, error) {
	if err := p.Check(); err != nil {
		return nil, err
	}
	profile := base
	profile.UserAgent = cmp.Or(p.UserAgent, base.UserAgent, p.Token+"/1.0")
	if len(base.Tokens) > 0 {
		profile.Tokens = append([]string{p.Token}, base.Tokens[1:]...)
	}
	profile.Windows = windows(p.Robots)
	profile.BackOff, profile.Revalidate, profile.Render = p.BackOff, p.Revalidate, p.Render
	profile.MaxCrawlDelay = 0
	if p.CrawlDelay != nil {
		profile.MaxCrawlDelay = cmp.Or(time.Duration(p.CrawlDelay.Max), fetch.AnyCrawlDelay)
	}
	profile.Use, profile.OptOuts = optout.Use(p.Use), nil
	for _, name := range p.OptOuts {
		o, err := optout.Named(string(name))
		if err != nil {
			return nil, p.Mistake(err.Error(), "opt_outs")
		}
		profile.OptOuts = append(profile.OptOuts, o)
	}
	var err error
	if profile.Signer, err = signing.New(p, keys); err != nil {
		return nil, err
	}
	return &profile, nil
}

func windows(r policy.Robots) robotscache.Windows {
	// If the policy sets no cache time, the default one must not exceed its stale window.
	unpromised := min(rfcCache, cmp.Or(time.Duration(r.Stale), rfcCache))
	return robotscache.Windows{
		Fresh:      cmp.Or(time.Duration(r.Cache), unpromised),
		Stale:      time.Duration(r.Stale),
		Retry:      time.Duration(r.Retry),
		RetryStale: time.Duration(r.RetryStale),
		OpenAfter:  time.Duration(r.OpenAfter),
	}
}
