// Package render shows an audit to people.
package render

import (
	"fmt"
	"strings"

	"github.com/nodionbot/conformance/reference/internal/owner/audit"
	"github.com/nodionbot/conformance/reference/internal/owner/crawler"
)

func verdict(r *audit.Report) string {
	word := "Failed"
	if r.Passed {
		word = "Passed"
	}
	return fmt.Sprintf("%s: %s, %s, %s.", word,
		audit.Plural(r.Count(audit.Error), "error"), audit.Plural(r.Count(audit.Warning), "warning"), audit.Plural(r.Count(audit.Note), "note"))
}

// A fact is a line of a report's head.
type fact struct{ Name, Value string }

func facts(r *audit.Report) []fact {
	robots := "A local file"
	if r.Robots.URL != "" {
		robots = r.Robots.URL + ": " + string(r.Robots.State) + status(r.Robots.Status)
	}
	all := []fact{{"robots.txt", robots + ". It covers one host, and no subdomain."}}
	if p := r.Page; p != nil {
		outcome := p.URL + ": " + p.Outcome + status(p.Status)
		if p.Detail != "" {
			outcome += "; " + p.Detail
		}
		all = append(all, fact{"NodionBot", outcome})
	}
	if r.Log != nil {
		requests := audit.Plural(r.Log.Requests, "request")
		if r.Log.OtherHosts > 0 {
			requests += fmt.Sprintf("; left out as another host's: %d", r.Log.OtherHosts)
		}
		all = append(all, fact{"Access log", requests})
	}
	if r.Want != "" {
		all = append(all, fact{"You want", r.Want})
	}
	return all
}

// A side holds the crawlers of one purpose, split into allowed and forbidden.
type side struct {
	Purpose            crawler.Purpose
	Allowed, Forbidden []audit.Verdict
}

func sides(verdicts []audit.Verdict) (all []side) {
	for _, purpose := range crawler.Purposes {
		s := side{Purpose: purpose}
		for _, v := range verdicts {
			switch {
			case v.Purpose != purpose:
			case v.Allowed:
				s.Allowed = append(s.Allowed, v)
			default:
				s.Forbidden = append(s.Forbidden, v)
			}
		}
		if s.Total() > 0 {
			all = append(all, s)
		}
	}
	return all
}

func (s side) Total() int { return len(s.Allowed) + len(s.Forbidden) }

func status(code int) string {
	if code == 0 {
		return ""
	}
	return fmt.Sprintf(" (%d)", code)
}

func access(v audit.Verdict) string {
	if v.Allowed {
		return "allowed"
	}
	return "forbidden"
}

func reason(r *audit.Report, v audit.Verdict) string {
	switch {
	case r.Robots.State == audit.Unreachable:
		return "robots.txt is unreachable"
	case v.Line != nil:
		return line(*v.Line)
	case v.IsTrainingToken():
		return "no preference"
	case v.Group == "":
		return "no group"
	}
	return "no rule matches"
}

func line(l audit.Line) string { return fmt.Sprintf("line %d: %s", l.Number, l.Text) }

func binding(s audit.Signal) string {
	switch {
	case s.Usage:
		return "NodionBot does not read Content-Usage"
	case !s.Binds:
		return "not in NodionBot's group"
	case s.AIInput == "":
		return "NodionBot reads only ai-input"
	}
	return "NodionBot obeys ai-input=" + s.AIInput
}

// who names the crawlers of a change.
func who(c audit.Change) []string {
	names := make([]string, len(c.Tokens))
	for i, token := range c.Tokens {
		if names[i] = token; token == "*" {
			names[i] = "any other crawler"
		}
	}
	return names
}

func edit(e audit.Edit) string {
	return fmt.Sprintf("%s  →  %s", line(e.Line), strings.Join(e.With, "  +  "))
}
