package botpolicy

import (
	"cmp"
	"crypto"
	"fmt"
	"regexp"
	"strings"

	"github.com/nodionbot/conformance/reference/internal/fetch"
	"github.com/nodionbot/conformance/reference/internal/fetch/robotscache"
	"github.com/nodionbot/conformance/spec/policy"
)

// Own returns the profile of a team's own bot, for the real web. It refuses a
// policy that would make site owners take the bot for someone else's.
func Own(p policy.Policy, keys ...crypto.Signer) (*fetch.Profile, error) {
	if err := cmp.Or(p.Check(), checkIdentity(p), checkPromises(p)); err != nil {
		return nil, err
	}
	profile, err := Apply(p, fetch.Profile{Tokens: []string{p.Token}}, keys...)
	if err != nil {
		return nil, err
	}
	// A policy that sets no retry windows gets NodionBot's, so that a site that is down is not asked on every call.
	w, usual := &profile.Windows, robotscache.NodionBot
	if !p.TurnsOff("robots.retry") {
		w.Retry = cmp.Or(w.Retry, usual.Retry)
	}
	if !p.TurnsOff("robots.retry_stale") {
		w.RetryStale = cmp.Or(w.RetryStale, usual.RetryStale)
	}
	return profile, nil
}

func checkIdentity(p policy.Policy) error {
	for _, field := range []struct{ key, value, example string }{
		{"token", p.Token, "AcmeBot"},
		{"user_agent", p.UserAgent, "AcmeBot/1.0 (+https://acme.example/bot)"},
		{"contact", p.Contact, "bots@acme.example"},
	} {
		advice := fmt.Sprintf("to fetch, a policy needs its own %s, as in `%[1]s: %s`", field.key, field.example)
		if strings.TrimSpace(field.value) == "" {
			return p.Mistake(advice, field.key)
		}
		if nodion.MatchString(field.value) {
			return p.Mistake(fmt.Sprintf("%s %q is Nodion's; %s", field.key, field.value, advice), field.key, "extends")
		}
		if name := otherCrawlerIn(field.value); name != "" && field.key != "contact" {
			return p.Mistake(fmt.Sprintf("%s names %s, which is another vendor's crawler; %s", field.key, name, advice), field.key, "extends")
		}
	}
	return nil
}

var (
	nodion = regexp.MustCompile(`(?i)\bnodion(bot|\.com\b)`)
	word   = regexp.MustCompile(`[a-z0-9]+`)
)

// otherCrawlers are those that sites commonly let in, or shut out, by name.
var otherCrawlers = strings.Fields(`
	AdsBot-Google AhrefsBot Amazonbot anthropic-ai Applebot Baiduspider bingbot Bytespider CCBot ChatGPT-User
	Claude-SearchBot Claude-User ClaudeBot DuckAssistBot DuckDuckBot facebookexternalhit FeedFetcher-Google
	Google-CloudVertexBot Google-Extended Google-InspectionTool Google-Site-Verification Googlebot GoogleOther GPTBot
	iTMS LinkedInBot Mediapartners-Google meta-externalagent meta-externalfetcher meta-webindexer MistralAI-User
	OAI-SearchBot Perplexity-User PerplexityBot PetalBot SemrushBot Slackbot Storebot-Google Twitterbot YandexBot`)

// otherCrawlerIn returns the crawler whose name stands in text as whole words, or "".
func otherCrawlerIn(text string) string {
	words := func(s string) string {
		return " " + strings.Join(word.FindAllString(strings.ToLower(s), -1), " ") + " "
	}
	for _, name := range otherCrawlers {
		if strings.Contains(words(text), words(name)) {
			return name
		}
	}
	return ""
}

// checkPromises refuses the rules of Apple's and Google's crawlers, which only the adapter implements.
func checkPromises(p policy.Policy) error {
	for _, promise := range p.Promises {
		if family, _, _ := strings.Cut(promise, "."); family == "apple" || family == "google" || family == "itms" {
			return p.Mistake(fmt.Sprintf("%q is a promise of another vendor's crawler, which only the adapter plays; extend nodionbot, rfc9309 or ai-training",
				promise), "promises", "extends")
		}
	}
	return nil
}
