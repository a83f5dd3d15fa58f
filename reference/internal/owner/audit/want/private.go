package want

import (
	"slices"

	"github.com/nodionbot/conformance/reference/internal/fetch/robots"
	"github.com/nodionbot/conformance/reference/internal/owner/audit/access"
	"github.com/nodionbot/conformance/reference/internal/owner/crawler"
)

// Private holds a file's private paths: the parts of the site that it forbids to "*".
type Private struct {
	file      *robots.File
	disallows []robots.Record
	allows    *robots.Group
	// leaks caches the results of OpenTo, by RulesID.
	leaks map[string][]robots.Record
}

// PrivateOf returns the private paths of file.
func PrivateOf(file *robots.File) *Private {
	star := file.Named("*").Records()
	return &Private{file, only(star, isPrivate), robots.GroupOf(only(star, isAllow)), map[string][]robots.Record{}}
}

func only(records []robots.Record, keep func(robots.Record) bool) (kept []robots.Record) {
	for _, r := range records {
		if keep(r) {
			kept = append(kept, r)
		}
	}
	return kept
}

// Paths returns a path for each rule that closes a part of the site to "*".
func (p *Private) Paths() (paths []string) {
	for _, r := range p.disallows {
		paths = append(paths, access.Sample(r.Value))
	}
	return paths
}

// Has reports whether "*" is kept from a path by a rule for a part of the site.
func (p *Private) Has(path string) bool {
	verdict := p.file.Named("*").Check(path)
	_, found := slices.BinarySearchFunc(p.disallows, verdict.Line.Number, func(r robots.Record, n int) int { return r.Line.Number - n })
	return found
}

// OpenTo returns the Disallow lines of "*" whose paths c may fetch only because its own group does not repeat
// them. A line is left out if an Allow at least as long shows that the owner meant to open the path.
func (p *Private) OpenTo(c crawler.Crawler) []robots.Record {
	group, token := c.Group(p.file)
	if token == "*" || c.IsTrainingToken() {
		return nil
	}
	id := group.RulesID()
	if _, known := p.leaks[id]; !known {
		repeated := ruleSet(group.Records())
		p.leaks[id] = only(p.disallows, func(r robots.Record) bool {
			if repeated[ruleOf(r)] {
				return false
			}
			path, length := access.Sample(r.Value), robots.Length(r.Value)
			own := group.Check(path)
			return own.Allowed && own.Length < length && p.allows.Check(path).Length < length
		})
	}
	return p.leaks[id]
}

// Exceptions returns the Allow lines by which "*" reopens a part of what these lines close,
// such as "Allow: /admin/ajax" under "Disallow: /admin/", if group allows that part today.
func (p *Private) Exceptions(lines []robots.Record, group *robots.Group) []robots.Record {
	closing, has := robots.GroupOf(lines), ruleSet(group.Records())
	return only(p.allows.Records(), func(r robots.Record) bool {
		path := access.Sample(r.Value)
		closed := closing.Check(path)
		return !has[ruleOf(r)] && !closed.Allowed && closed.Length <= robots.Length(r.Value) && group.Check(path).Allowed
	})
}
