package audit

import (
	"strings"

	udiff "github.com/aymanbagabas/go-udiff"

	"github.com/nodionbot/conformance/reference/internal/fetch/robots"
	"github.com/nodionbot/conformance/reference/internal/owner/crawler"
)

func (a *auditor) checkWant() {
	if a.source.State == Unreachable {
		a.find(Error, wantUnmet, nil, "There is no robots.txt to compare with what you want.")
		return
	}
	for _, purpose := range crawler.Purposes {
		unmet := filter(a.options.Crawlers, func(c crawler.Crawler) bool {
			return c.Purpose == purpose && !a.options.Want.IsMet(c, a.source.readBy(c))
		})
		if len(unmet) == 0 {
			continue
		}
		effect := "shuts out"
		if a.options.Want[purpose] == robots.No {
			effect = "lets in"
		}
		a.find(Error, wantUnmet, nil, "You want %s=%s, but robots.txt %s %s.", purpose, a.options.Want[purpose], effect, tokens(unmet))
	}
}

// proposeChange makes the diff that mends the slips and meets the wishes.
func (a *auditor) proposeChange() {
	s := a.source
	if s.State == Unreachable || s.isHTML() && s.URL == "" {
		return
	}
	before := string(s.body)
	if s.isHTML() {
		before = "" // the site has no such file, and answers with its catch-all page
	}
	after := before
	if s.isEditable() {
		after = a.mended(before)
	}
	if a.options.Want != nil {
		var err error
		if after, err = a.options.Want.Rewrite(after, a.options.Crawlers); err != nil {
			a.find(Error, wantUnmet, nil, "There is no diff: %v.", err)
			return
		}
		a.checkStillClosed(robots.Parse([]byte(after)))
	}
	if after != before {
		a.Diff, a.Changed = udiff.Unified(diffLabel("a/"+s.name), diffLabel("b/"+s.name), before, after), after
	}
}

// checkStillClosed finds the welcome crawlers that the changed file keeps from the audited
// path. A diff never opens what the owner keeps private, so that is left to the owner.
func (a *auditor) checkStillClosed(changed *robots.File) {
	for _, purpose := range crawler.Purposes {
		closed := filter(a.options.Crawlers, func(c crawler.Crawler) bool {
			return c.Purpose == purpose && a.options.Want[purpose] == robots.Yes && !c.Check(changed, a.Path).Allowed
		})
		if len(closed) == 0 {
			continue
		}
		_, lines := a.shutOut(closed, a.Path)
		a.find(Error, wantUnmet, lines, "You want %s=yes, but %s stays closed to %s.", purpose, shorten(a.Path), tokens(closed)).Advice =
			"The file keeps this path private, or allows only the paths that it lists, so no diff opens it. Allow it yourself, or audit a path that is meant to be open."
	}
}

// diffLabel ends a name that holds a space with a tab, by which patch finds its end.
func diffLabel(name string) string {
	if strings.Contains(name, " ") {
		return name + "\t"
	}
	return name
}
