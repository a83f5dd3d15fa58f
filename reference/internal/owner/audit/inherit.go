package audit

import (
	"slices"

	"github.com/nodionbot/conformance/reference/internal/fetch/robots"
	"github.com/nodionbot/conformance/reference/internal/owner/audit/mend"
	"github.com/nodionbot/conformance/reference/internal/owner/audit/want"
	"github.com/nodionbot/conformance/reference/internal/owner/crawler"
)

// privatePaths holds the paths that a file forbids to "*", as a tolerant and as a strict parser read it.
type privatePaths struct {
	file             mend.Readings
	tolerant, strict *want.Private
}

func privatePathsOf(file mend.Readings) privatePaths {
	p := privatePaths{file: file, tolerant: want.PrivateOf(file.Tolerant)}
	if p.strict = p.tolerant; file.Strict != file.Tolerant {
		p.strict = want.PrivateOf(file.Strict)
	}
	return p
}

func (p privatePaths) by(c crawler.Crawler) *want.Private {
	if c.Tolerant {
		return p.tolerant
	}
	return p.strict
}

func (p privatePaths) paths() []string {
	if p.strict == p.tolerant {
		return p.strict.Paths()
	}
	return slices.Concat(p.strict.Paths(), p.tolerant.Paths())
}

// has reports whether a path is private in either reading.
func (p privatePaths) has(path string) bool { return p.tolerant.Has(path) || p.strict.Has(path) }

// checkInheritance reports the named groups that lack Disallow lines of "*", with one finding for all the
// crawlers that lack the same lines.
func (a *auditor) checkInheritance() {
	var leaks [][]robots.Record
	var affected [][]crawler.Crawler
	for _, c := range a.options.Crawlers {
		lines := a.private.by(c).OpenTo(c)
		if len(lines) == 0 {
			continue
		}
		i := slices.IndexFunc(leaks, func(other []robots.Record) bool { return slices.Equal(other, lines) })
		if i < 0 {
			i, leaks, affected = len(leaks), append(leaks, lines), append(affected, nil)
		}
		affected[i] = append(affected[i], c)
	}
	for i, lines := range leaks {
		a.find(Error, notInherited, lines, "Paths that are closed to * are open to %s.", tokens(affected[i]))
	}
}

// repeat returns the edits that copy the missing Disallow lines of "*" to the end of each
// named group. withExceptions copies the Allow lines that go with them too.
func (p privatePaths) repeat(crawlers crawler.List, withExceptions bool) []mend.Edit {
	type addition struct {
		below int
		text  string
	}
	var edits []mend.Edit
	added, done := map[addition]bool{}, map[*robots.Record]bool{}
	for _, c := range crawlers {
		lines := p.by(c).OpenTo(c)
		if len(lines) == 0 || done[&lines[0]] { // OpenTo returns the same slice for groups with the same rules
			continue
		}
		done[&lines[0]] = true
		group, _ := c.Group(p.file.By(c))
		if withExceptions {
			lines = slices.Concat(lines, p.by(c).Exceptions(lines, group))
		}
		last := lastLine(group)
		i := slices.IndexFunc(edits, func(e mend.Edit) bool { return e.Line == last })
		if i < 0 {
			i, edits = len(edits), append(edits, mend.Edit{Line: last, With: last.Text})
		}
		for _, r := range lines {
			if line := (addition{last.Number, r.Line.Text}); !added[line] {
				added[line], edits[i].Below = true, append(edits[i].Below, r.Line.Text)
			}
		}
	}
	return edits
}

// lastLine returns a group's last line, not counting those that belong to no group, such as a
// Sitemap at the end of the file.
func lastLine(group *robots.Group) robots.Line {
	own := filter(group.Records(), func(r robots.Record) bool {
		return r.Kind != robots.Unknown && r.Kind != robots.Sitemap && r.Kind != robots.License
	})
	return own[len(own)-1].Line
}
