package fetch

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/nodionbot/conformance/reference/internal/robots"
	"github.com/nodionbot/conformance/reference/internal/robotscache"
	"github.com/nodionbot/conformance/spec/protocol"
)

// check decides whether h's page may be requested, and returns the rules of its origin.
func (f *Fetcher) check(ctx context.Context, h *hop) (rules robotscache.Rules, err error) {
	if err := f.checkHost(ctx, h); err != nil {
		return rules, err
	}
	if len(f.profile.Tokens) > 0 && !h.url.IsRobotsTxt() {
		if rules, err = f.rulesFor(ctx, h); err != nil {
			return rules, err
		}
	}

	group, named := f.profile.group(rules.File)
	target := h.url.Target()
	verdict := group.Check(target)
	if verdict.Allowed && named && f.profile.Wildcard == WildcardAlways {
		verdict = rules.File.Named("*").Check(target)
	}
	if !verdict.Allowed {
		rule := "match.longest"
		if h.redirects > 0 {
			rule = "robots.each-hop"
		}
		return rules, refusal(protocol.RobotsDisallow, rule, cite(h, rules, verdict.Line, "forbids this page"))
	}
	if f.profile.Reservations {
		if verdict := group.AIInput(target); !verdict.Allowed {
			return rules, refusal(protocol.ContentSignal, "signal.ai-input", cite(h, rules, verdict.Line, "forbids using this page as AI input"))
		}
	}
	h.Rule, h.Detail = whyAllowed(h, rules, verdict.Line)
	return rules, f.checkPace(h, group)
}

// whyAllowed gives the request log the rule that let h's page through.
func whyAllowed(h *hop, rules robotscache.Rules, line robots.Line) (rule, detail string) {
	switch {
	case h.url.IsRobotsTxt():
		return "robots.exempt", ""
	case rules.File == nil:
		rule, detail = "robots.missing", "there is no robots.txt"
	case line.Number == 0:
		rule, detail = "match.longest", "no line of robots.txt applies"
	default:
		rule, detail = "match.longest", "robots.txt allows it, in "+line.String()
	}
	if rules.Stale {
		rule = "outage.stale"
	}
	return rule, detail
}

// checkHost decides whether h's host may be contacted at all.
func (f *Fetcher) checkHost(ctx context.Context, h *hop) error {
	host := h.url.Host()
	name := strings.TrimSuffix(host, ".")
	domain, blocked, err := f.blocklist.Blocked(ctx, host)
	if err != nil {
		return err
	}
	if blocked {
		rule := "block.domain"
		if h.redirects > 0 {
			rule = "block.redirect"
		} else if name != domain {
			rule = "block.subdomains"
		}
		return refusal(protocol.DomainBlocked, rule, domain+" is on the blocklist, with all its subdomains")
	}
	if f.profile != nodionBot && !strings.HasSuffix(name, ".test") {
		return refusal(protocol.AddressBlocked, "", "this profile is played only for host names under .test")
	}
	return f.client.CheckHost(host)
}

func (f *Fetcher) checkPace(h *hop, group *robots.Group) error {
	if f.pacer == nil {
		return nil
	}
	var delay time.Duration
	rule, cause := "apple.backoff", "the site has been failing or slow"
	if f.profile.CrawlDelay {
		delay = group.CrawlDelay()
		rule, cause = "claude.crawl-delay", fmt.Sprintf("robots.txt has a Crawl-delay of %s", delay)
	}
	if wait := f.pacer.claim(h.url.Origin(), f.config.Clock.Now(), delay); wait > 0 {
		f.pacer.postpone(*h)
		return refusal(protocol.TooSoon, rule, fmt.Sprintf("%s; ask again in %s", cause, wait))
	}
	return nil
}

// cite tells a person which line of robots.txt decided.
func cite(h *hop, rules robotscache.Rules, line robots.Line, decision string) string {
	text := fmt.Sprintf("%s %s, at %s", h.url.RobotsTxt(), decision, line)
	if rules.Stale {
		text += fmt.Sprintf(" (as read at %s; it has been unreachable since)", rules.ReadAt.UTC().Format(time.RFC3339))
	}
	return text
}
