package want

import (
	"slices"
	"strings"

	"github.com/nodionbot/conformance/reference/internal/fetch/robots"
)

// unlisted is a path that no site has, so in practice only a rule for the whole site matches it.
const unlisted = "/*"

// coversRoot reports whether a pattern matches "/", as "/", "*" and "/$" do.
func coversRoot(pattern string) bool {
	rest := strings.ReplaceAll(strings.TrimSuffix(pattern, "$"), "*", "")
	return robots.IsPattern(pattern) && (rest == "" || rest == "/")
}

func isAllow(r robots.Record) bool { return r.Kind == robots.Allow && robots.IsPattern(r.Value) }

func isDisallow(r robots.Record) bool { return r.Kind == robots.Disallow && robots.IsPattern(r.Value) }

// isPrivate reports whether r closes a part of the site, not all of it.
func isPrivate(r robots.Record) bool { return isDisallow(r) && !coversRoot(r.Value) }

// coversSite reports whether a pattern matches every path, as "/" and "/*" do.
func coversSite(pattern string) bool {
	open, exact := strings.CutSuffix(pattern, "$")
	return coversRoot(pattern) && (!exact || strings.HasSuffix(open, "*"))
}

func closesSite(g *robots.Group) bool {
	return !g.Check(unlisted).Allowed &&
		slices.ContainsFunc(g.Records(), func(r robots.Record) bool { return r.Kind == robots.Disallow && coversSite(r.Value) })
}

// IsClosed reports whether a group forbids every path.
func IsClosed(g *robots.Group) bool {
	return closesSite(g) && !slices.ContainsFunc(g.Records(), isAllow)
}

// IsAllowList reports whether a group forbids all but the paths that it lists.
func IsAllowList(g *robots.Group) bool {
	return closesSite(g) && slices.ContainsFunc(g.Records(), isAllow)
}
