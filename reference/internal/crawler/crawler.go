// Package crawler lists the AI crawlers that a site owner decides about, as
// their vendors document them.
package crawler

import (
	"strings"

	"github.com/nodionbot/conformance/reference/internal/accesslog"
	"github.com/nodionbot/conformance/reference/internal/robots"
)

// A Purpose is what a crawler takes pages for.
type Purpose string

// The purposes.
const (
	Search   Purpose = "search"
	Training Purpose = "training"
	User     Purpose = "user-triggered"
)

// A Crawler is a robots.txt token.
type Crawler struct {
	Token   string  `json:"token"`
	Vendor  string  `json:"vendor"`
	Purpose Purpose `json:"purpose"`
	// MayIgnore says that, by its vendor's word, robots.txt may not stop it.
	MayIgnore bool `json:"may_ignore_robots"`
	// Fallback is the token whose group it takes, before "*", if it has none.
	Fallback string `json:"fallback,omitempty"`
	Note     string `json:"note,omitempty"`
	// ObeysSignals says that ai-input=no stops it.
	ObeysSignals bool `json:"-"`
	// TokenOnly says that no request carries its name.
	TokenOnly bool `json:"-"`
}

// NodionBot is the one crawler whose identity this program uses.
var NodionBot = Crawler{
	Token: "NodionBot", Vendor: "Nodion", Purpose: User, ObeysSignals: true,
	Note: "Also obeys Content-Signal ai-input=no and tdm-reservation.",
}

// All is NodionBot, then the other tokens by vendor.
var All = []Crawler{
	NodionBot,
	{Token: "OAI-SearchBot", Vendor: "OpenAI", Purpose: Search},
	{Token: "GPTBot", Vendor: "OpenAI", Purpose: Training},
	{Token: "ChatGPT-User", Vendor: "OpenAI", Purpose: User, MayIgnore: true, Note: "May ignore robots.txt, says OpenAI."},
	{Token: "Claude-SearchBot", Vendor: "Anthropic", Purpose: Search},
	{Token: "ClaudeBot", Vendor: "Anthropic", Purpose: Training, Note: "Also obeys Crawl-delay."},
	{Token: "Claude-User", Vendor: "Anthropic", Purpose: User},
	{Token: "PerplexityBot", Vendor: "Perplexity", Purpose: Search},
	{Token: "Perplexity-User", Vendor: "Perplexity", Purpose: User, MayIgnore: true, Note: "Usually ignores robots.txt, says Perplexity."},
	{Token: "Googlebot", Vendor: "Google", Purpose: Search, Note: "Serves Search and its AI answers, which nosnippet and noindex limit."},
	{
		Token: "Google-Extended", Vendor: "Google", Purpose: Training, TokenOnly: true,
		Note: "Sends no requests. Governs Gemini's training and grounding, not Search.",
	},
	{
		Token: "Applebot", Vendor: "Apple", Purpose: Search, Fallback: "Googlebot",
		Note: "Falls back on Googlebot's group. Beside a named group it may obey * too, as in Apple's example.",
	},
	{
		Token: "Applebot-Extended", Vendor: "Apple", Purpose: Training, TokenOnly: true,
		Note: "Sends no requests. Governs the training of Apple's models, not search.",
	},
	{Token: "meta-externalagent", Vendor: "Meta", Purpose: Training, Note: "Also indexes for Meta's products."},
	{Token: "meta-webindexer", Vendor: "Meta", Purpose: Search},
	{Token: "CCBot", Vendor: "Common Crawl", Purpose: Training, Note: "Builds a public archive that anyone can train on."},
}

var byProduct = func() map[string]Crawler {
	crawlers := map[string]Crawler{}
	for _, c := range All {
		if !c.TokenOnly {
			crawlers[strings.ToLower(c.Token)] = c
		}
	}
	return crawlers
}()

// Claimed returns the crawler that a request says it is from.
func Claimed(request accesslog.Entry) (Crawler, bool) {
	for product := range request.Products() {
		if c, ok := byProduct[product]; ok {
			return c, true
		}
	}
	return Crawler{}, false
}

// Group returns the group that binds c and the token that names it, or nil and "".
func (c Crawler) Group(file *robots.File) (*robots.Group, string) {
	for _, token := range []string{c.Token, c.Fallback, "*"} {
		if group := file.Named(token); group != nil {
			return group, token
		}
	}
	return nil, ""
}

// Check says whether file lets c have a path.
func (c Crawler) Check(file *robots.File, pathAndQuery string) robots.Verdict {
	if pathAndQuery == "/robots.txt" {
		return robots.Verdict{Allowed: true}
	}
	group, _ := c.Group(file)
	verdict := group.Check(pathAndQuery)
	if verdict.Allowed && c.ObeysSignals {
		if signal := group.AIInput(pathAndQuery); !signal.Allowed {
			return signal
		}
	}
	return verdict
}
