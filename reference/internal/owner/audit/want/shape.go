package want

import (
	"slices"
	"strings"

	"github.com/nodionbot/conformance/reference/internal/fetch/robots"
)

// unlisted is a path that, in practice, only a rule for the whole site matches.
const unlisted = "/*"

// MaxProbes bounds the search for private paths that a named group opens, where each probe may run every wildcard rule.
const MaxProbes = 1000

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

// Private holds the Disallow lines by which "*" closes parts of a site.
type Private []robots.Record

// PrivateOf returns those of file that are in force, among the first MaxProbes.
func PrivateOf(file *robots.File) Private {
	star := file.Named("*")
	lines := slices.DeleteFunc(star.Records(), func(r robots.Record) bool { return !isPrivate(r) })
	return withVerdict(star, lines[:min(len(lines), MaxProbes)], forbidden)
}

// OpenTo returns the lines whose paths a group opens merely by not repeating
// them. An Allow at least as long shows that the owner meant it.
func (p Private) OpenTo(group *robots.Group) []robots.Record {
	suspects := withVerdict(group, p, allowed)
	if len(suspects) == 0 {
		return nil
	}
	repeated := robots.GroupOf(slices.Concat(suspects, group.Records()))
	return withVerdict(repeated, suspects, forbidden)
}

const allowed, forbidden = true, false

// withVerdict returns the rules on whose own path g gives that verdict.
func withVerdict(g *robots.Group, rules []robots.Record, verdict bool) []robots.Record {
	return slices.DeleteFunc(slices.Clone(rules), func(r robots.Record) bool { return g.Check(samplePath(r.Value)).Allowed != verdict })
}

// samplePath returns a path that pattern matches: its own text will do.
func samplePath(pattern string) string {
	if pattern[0] == '*' {
		pattern = "/" + pattern
	}
	return strings.TrimSuffix(pattern, "$")
}
