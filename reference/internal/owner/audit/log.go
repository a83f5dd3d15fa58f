package audit

import (
	"cmp"
	"context"
	"net/http"
	"net/netip"
	"regexp"
	"strings"

	"github.com/nodionbot/conformance/reference/internal/owner/accesslog"
	"github.com/nodionbot/conformance/reference/internal/owner/crawler"
)

// unnamed stands for the clients that read robots.txt in a log with no user
// agents. They are crawlers of some kind, so the * group is the best guess.
var unnamed = crawler.Crawler{Token: "unnamed crawlers"}

// Every site rejects the odd request, and anyone can send one under a crawler's name. So one blocked request, or
// fewer than one in strayShare, does not fail an audit.
const strayShare = 10

// probePath matches what vulnerability scanners look for and no crawler needs: hidden files, backups, and the
// URLs of admin tools.
var probePath = regexp.MustCompile(`(?i)/\.[^/]|\.(env|bak|old|swp|sql|ini|log|conf|config|ya?ml|pem|key|zip|tar|tar\.gz|sql\.gz)$|` +
	`/(wp-(admin|login|config)|xmlrpc|phpinfo|phpmyadmin|admin(istrator|er)?|config|cgi-bin|actuator|server-status|vendor/phpunit|etc/passwd)([/.]|$)`)

func isProbe(target string) bool {
	path, _, _ := strings.Cut(target, "?")
	return probePath.MatchString(strings.TrimPrefix(path, "/.well-known"))
}

func turnsAway(status int) bool {
	return status == http.StatusUnauthorized || status == http.StatusForbidden || status == http.StatusTooManyRequests
}

func (t *Tally) add(e accesslog.Entry) {
	*t = Tally{Count: t.Count + 1, Path: e.Target, Status: e.Status, Line: e.Line}
}

// visits counts a log's requests, by the token that they claim.
type visits struct {
	source *source
	// claimed gives nil for a request that claims to be no crawler.
	claimed    func(accesslog.Entry) *crawler.Crawler
	visitors   map[string]*Visitor
	readRobots map[netip.Addr]bool
}

func (vs *visits) add(e accesslog.Entry) {
	c := vs.claimed(e)
	if !e.Named && e.Addr.IsValid() {
		if e.Target == "/robots.txt" {
			vs.readRobots[e.Addr] = true
		}
		if vs.readRobots[e.Addr] {
			c = &unnamed
		}
	}
	if c == nil || e.Target == "" {
		return
	}
	if vs.visitors[c.Token] == nil {
		vs.visitors[c.Token] = &Visitor{Token: c.Token}
	}
	v := vs.visitors[c.Token]
	v.Requests++
	switch {
	case vs.source.State == Unreachable: // the rules are not known
	case !vs.source.check(*c, e.Target).Allowed:
		v.Forbidden.add(e)
	case !turnsAway(e.Status):
	case !isProbe(e.Target):
		v.Blocked.add(e)
	case v.Blocked.Count == v.Probes:
		v.Probes++
		v.Blocked.add(e)
	default: // count the probe, but keep the real page as the example
		v.Probes++
		v.Blocked.Count++
	}
}

// bareHost strips "www." and an IPv6 address's brackets. One server name usually covers a host with
// and without "www.".
func bareHost(host string) string { return strings.TrimPrefix(strings.Trim(host, "[]"), "www.") }

func (a *auditor) checkLog(ctx context.Context) (err error) {
	index := crawler.NewIndex(a.options.Crawlers)
	claimed := accesslog.ByUserAgent(func(e accesslog.Entry) *crawler.Crawler {
		if c, ok := index.Claimed(e); ok {
			return &c
		}
		return nil
	})
	vs := visits{a.source, claimed, map[string]*Visitor{}, map[netip.Addr]bool{}}
	a.Log = &Log{Visitors: []Visitor{}}
	site, mixed := bareHost(a.options.Host), false
	a.Log.Summary, err = accesslog.Read(ctx, a.options.AccessLog, func(e accesslog.Entry) {
		host := bareHost(e.Host)
		site = cmp.Or(site, host)
		if host != "" && host != site {
			if a.options.Host != "" {
				a.Log.OtherHosts++
				return
			}
			mixed = true
		}
		vs.add(e)
	})
	if err != nil {
		return err
	}

	for _, c := range a.options.Crawlers {
		a.reportVisitor(vs.visitors[c.Token], Error)
	}
	a.reportVisitor(vs.visitors[unnamed.Token], Warning)
	log := a.Log
	if mixed {
		a.find(Warning, logIncomplete, nil, "The log is of several hosts, and all were held to this file. Name yours, as in --path https://example.com/.")
	}
	if log.OtherHosts > 0 && log.OtherHosts == log.Requests {
		a.find(Warning, logIncomplete, nil, "No request in the log is for %s.", a.options.Host)
	}
	if log.Nameless > 0 {
		a.find(Note, logIncomplete, nil, "The log has %s with no user agent. Clients that had read robots.txt were held to the * group.",
			Plural(log.Nameless, "request"))
	}
	if log.Skipped > 0 {
		a.find(Warning, logIncomplete, nil, "%s of the log could not be read. The first is line %d.", Plural(log.Skipped, "line"), log.FirstSkipped)
	}
	return nil
}

func (a *auditor) reportVisitor(v *Visitor, ifBlocked Level) {
	if v == nil {
		return
	}
	v.Blocked.Path, v.Forbidden.Path = shorten(v.Blocked.Path), shorten(v.Forbidden.Path)
	a.Log.Visitors = append(a.Log.Visitors, *v)
	if t := v.Blocked; t.Count > 0 {
		pages := t.Count - v.Probes
		if pages == 0 {
			ifBlocked = Note
		} else if pages == 1 || pages*strayShare < v.Requests-v.Probes {
			ifBlocked = Warning
		}
		f := a.find(ifBlocked, logBlocked, nil, "The server turned away %s from %s that robots.txt allows, such as for %s (status %d, log line %d).",
			Plural(t.Count, "request"), v.Token, t.Path, t.Status, t.Line)
		if pages == 0 {
			f.Advice = "Scanners ask for such paths, so the name was probably borrowed and the server was right. nodionbot verify tells."
		}
	}
	if t := v.Forbidden; t.Count > 0 {
		a.find(Warning, logForbidden, nil, "%s made %s that robots.txt forbids. The last was for %s (status %d, log line %d).",
			v.Token, Plural(t.Count, "request"), t.Path, t.Status, t.Line)
	}
}
