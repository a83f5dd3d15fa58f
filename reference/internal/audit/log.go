package audit

import (
	"context"
	"net/http"
	"net/netip"

	"github.com/nodionbot/conformance/reference/internal/accesslog"
	"github.com/nodionbot/conformance/reference/internal/crawler"
)

// unnamed stands for the clients that read robots.txt in a log with no user
// agents. They are crawlers of some kind, so the * group is the best guess.
var unnamed = crawler.Crawler{Token: "unnamed crawlers"}

// Any site turns away a stray request, such as a scanner's under a crawler's name.
// Fewer than one in strayShare do not fail an audit.
const strayShare = 10

func turnsAway(status int) bool {
	return status == http.StatusUnauthorized || status == http.StatusForbidden || status == http.StatusTooManyRequests
}

func (t *Tally) add(e accesslog.Entry) {
	*t = Tally{Count: t.Count + 1, Path: e.Target, Status: e.Status, Line: e.Line}
}

func (a *auditor) checkLog(ctx context.Context) error {
	visitors := map[string]*Visitor{}
	readRobots := map[netip.Addr]bool{}
	summary, err := accesslog.Read(ctx, a.options.AccessLog, func(e accesslog.Entry) {
		c, ok := crawler.Claimed(e)
		if !e.Combined && e.Addr.IsValid() {
			if e.Target == "/robots.txt" {
				readRobots[e.Addr] = true
			}
			c, ok = unnamed, readRobots[e.Addr]
		}
		if !ok || e.Target == "" {
			return
		}
		if visitors[c.Token] == nil {
			visitors[c.Token] = &Visitor{Token: c.Token}
		}
		v := visitors[c.Token]
		v.Requests++
		switch {
		case a.source.State == Unreachable: // the rules are not known
		case !c.Check(a.source.file, e.Target).Allowed:
			v.Forbidden.add(e)
		case turnsAway(e.Status):
			v.Blocked.add(e)
		}
	})
	if err != nil {
		return err
	}

	a.Log = &Log{Summary: summary, Visitors: []Visitor{}}
	for _, c := range crawler.All {
		a.reportVisitor(visitors[c.Token], Error)
	}
	a.reportVisitor(visitors[unnamed.Token], Warning)
	if summary.Nameless > 0 {
		a.find(Note, logIncomplete, nil, "The log has %s with no user agent. Clients that had read robots.txt were held to the * group.",
			Plural(summary.Nameless, "request"))
	}
	if summary.Skipped > 0 {
		a.find(Warning, logIncomplete, nil, "%s of the log could not be read. The first is line %d.", Plural(summary.Skipped, "line"), summary.FirstSkipped)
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
		if t.Count*strayShare < v.Requests {
			ifBlocked = Warning
		}
		a.find(ifBlocked, logBlocked, nil, "The server turned away %s from %s that robots.txt allows. The last was for %s (status %d, log line %d).",
			Plural(t.Count, "request"), v.Token, t.Path, t.Status, t.Line)
	}
	if t := v.Forbidden; t.Count > 0 {
		a.find(Warning, logForbidden, nil, "%s made %s that robots.txt forbids. The last was for %s (status %d, log line %d).",
			v.Token, Plural(t.Count, "request"), t.Path, t.Status, t.Line)
	}
}
