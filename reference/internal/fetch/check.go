package fetch

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/nodionbot/conformance/reference/internal/fetch/robots"
	"github.com/nodionbot/conformance/reference/internal/state/store"
	"github.com/nodionbot/conformance/spec/protocol"
)

// checkHost decides whether h's host may be contacted at all.
func (f *Fetcher) checkHost(ctx context.Context, h *hop) error {
	host := h.url.Host()
	domain, blocked, err := f.blocklist.Blocked(ctx, host)
	if err != nil {
		return err
	}
	if blocked {
		rule := "block.domain"
		if h.redirects > 0 {
			rule = "block.redirect"
		} else if strings.TrimSuffix(host, ".") != domain {
			rule = "block.subdomains"
		}
		return refusal(protocol.DomainBlocked, rule, domain+" is on the blocklist, with all its subdomains")
	}
	if f.config.VetHost != nil {
		if err := f.config.VetHost(host); err != nil {
			return refusal(protocol.AddressBlocked, "", err.Error())
		}
	}
	return f.client.CheckHost(host)
}

// checkRobots decides whether robots.txt allows h's URL, and reads it first if that is due.
func (f *Fetcher) checkRobots(ctx context.Context, h *hop) (err error) {
	if len(f.profile.Tokens) > 0 && !h.url.IsRobotsTxt() {
		if h.rules, err = f.robots.Get(ctx, h.url.Origin(), f.reader(store.KindRobots, h.url.RobotsTxt(), h)); err != nil {
			return err
		}
	}
	var verdict robots.Verdict
	if h.group, verdict = f.profile.judge(h.rules.File, h.url.Target()); !verdict.Allowed {
		rule := "match.longest"
		if h.redirects > 0 {
			rule = "robots.each-hop"
		}
		return refusal(protocol.RobotsDisallow, rule, cite(h, verdict.Line, "forbids this page"))
	}
	h.Rule, h.Detail = whyAllowed(h, verdict.Line)
	return nil
}

// whyAllowed gives the request log the rule that let h's page through.
func whyAllowed(h *hop, line robots.Line) (rule, detail string) {
	switch {
	case h.url.IsRobotsTxt():
		return "robots.exempt", ""
	case h.rules.Open:
		return "robots.missing", "robots.txt has been unreachable for so long that it counts as missing"
	case h.rules.File == nil:
		rule, detail = "robots.missing", "there is no robots.txt"
	case line.Number == 0:
		rule, detail = "match.longest", "no line of robots.txt applies"
	default:
		rule, detail = "match.longest", "robots.txt allows it, in "+line.String()
	}
	if h.rules.Stale {
		rule = "outage.stale"
	}
	return rule, detail
}

// cite tells a person which line of robots.txt decided.
func cite(h *hop, line robots.Line, decision string) string {
	text := fmt.Sprintf("%s %s, at %s", h.url.RobotsTxt(), decision, line)
	if h.rules.Stale {
		text += fmt.Sprintf(" (as read at %s; it has been unreachable since)", h.rules.ReadAt.UTC().Format(time.RFC3339))
	}
	return text
}
