package adapter

import (
	"cmp"
	"crypto"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/nodionbot/conformance/reference/internal/fetch"
	"github.com/nodionbot/conformance/reference/internal/fetch/botpolicy"
	"github.com/nodionbot/conformance/reference/internal/fetch/directive"
	"github.com/nodionbot/conformance/reference/internal/fetch/optout"
	"github.com/nodionbot/conformance/reference/internal/fetch/robotscache"
	"github.com/nodionbot/conformance/spec/protocol"
)

// otherCrawlers are the identities of other companies. They live here so that
// nothing but the adapter can take them on.
var otherCrawlers = map[string]*fetch.Profile{
	"applebot": {
		UserAgent: "Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7) AppleWebKit/605.1.15 (KHTML, like Gecko) " +
			"Version/17.4 Safari/605.1.15 (Applebot/0.1; +http://www.apple.com/go/applebot)",
		Tokens:        []string{"Applebot", "Googlebot"},
		Windows:       robotscache.NodionBot,
		Wildcard:      fetch.WildcardAlways, // as in the example of Apple's page, against the RFC
		BackOff:       true,
		Revalidate:    true,
		Render:        true,
		ExtendedToken: "Applebot-Extended",
		Permits: func(d directive.Set, optedOut bool) protocol.Permits {
			return protocol.Permits{
				Index: !d.NoIndex, Snippet: !d.NoSnippet, Follow: !d.NoFollow,
				AIInput: !d.NoSnippet && !d.Paywalled, AITrain: !optedOut,
			}
		},
	},
	"itms": {UserAgent: "iTMS"},
	"googlebot": {
		UserAgent:     "Mozilla/5.0 (compatible; Googlebot/2.1; +http://www.google.com/bot.html)",
		Tokens:        []string{"Googlebot"},
		Windows:       robotscache.NodionBot,
		Revalidate:    true,
		HTTP2:         true,
		FTP:           true,
		Render:        true,
		ExtendedToken: "Google-Extended",
		Permits: func(d directive.Set, optedOut bool) protocol.Permits {
			return protocol.Permits{
				Index: !d.NoIndex, Snippet: !d.NoSnippet, Follow: !d.NoFollow,
				AIInput: !optedOut, AITrain: !optedOut,
			}
		},
	},
	"adsbot-google": {
		UserAgent: "AdsBot-Google (+http://www.google.com/adsbot.html)",
		Tokens:    []string{"AdsBot-Google"},
		Windows:   robotscache.NodionBot,
		Wildcard:  fetch.WildcardNever,
		FTP:       true,
		HTTP2:     true,
	},
	// It must send one request for each call, so it stays on HTTP/1.1: over HTTP/2, a 421 would force a second.
	"google-user-fetcher": {UserAgent: "Mozilla/5.0 (compatible; Google-Site-Verification/1.0)", FTP: true},
	"claudebot": {
		UserAgent:     "Mozilla/5.0 AppleWebKit/537.36 (KHTML, like Gecko; compatible; ClaudeBot/1.0; +claudebot@anthropic.com)",
		Tokens:        []string{"ClaudeBot"},
		Windows:       robotscache.NodionBot,
		MaxCrawlDelay: fetch.AnyCrawlDelay,
	},
}

// RFC 9309 has no digits in a product token, but real crawlers do.
var productToken = regexp.MustCompile(`^[A-Za-z0-9_-]{1,100}$`)

// profileFor returns the profile that config asks for, or nil for NodionBot's. A built-in profile uses the
// reference's own copy of its settings, so that a mistake in the harness's copy makes a case fail.
func profileFor(config protocol.InstanceConfig, keys []crypto.Signer) (*fetch.Profile, error) {
	p := config.Policy
	if p == nil || p.IsBuiltIn() {
		if p != nil {
			config.Profile = cmp.Or(config.Profile, p.Extends)
		}
		return builtIn(config.Profile, cmp.Or(config.Token, fetch.Token))
	}
	base := fetch.Profile{Tokens: []string{p.Token}}
	// Apple's and Google's crawlers have behaviour that a policy cannot express.
	if other, ok := otherCrawlers[p.Extends]; ok {
		base = *other
		if !strings.Contains(base.UserAgent, p.Token) {
			base.UserAgent = ""
		}
	}
	if p.Signatures == nil {
		keys = nil // they are for other policies
	}
	return botpolicy.Apply(*p, base, keys...)
}

func builtIn(name, token string) (*fetch.Profile, error) {
	switch name {
	case "", "nodionbot":
		return nil, nil
	case "rfc9309", "ai-training":
		if !productToken.MatchString(token) {
			return nil, fmt.Errorf("token %q is not a product token: use letters, digits, _ and -", token)
		}
		profile := &fetch.Profile{UserAgent: token + "/1.0", Tokens: []string{token}, Windows: robotscache.NodionBot}
		if name == "ai-training" {
			profile.Use, profile.OptOuts = optout.AITrain, optout.All()
		}
		return profile, nil
	}
	if profile, ok := otherCrawlers[name]; ok {
		return profile, nil
	}
	return nil, fmt.Errorf("unknown profile %q: use nodionbot, rfc9309, ai-training, %s",
		name, strings.Join(slices.Sorted(maps.Keys(otherCrawlers)), ", "))
}
