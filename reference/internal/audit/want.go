package audit

import (
	"strings"

	udiff "github.com/aymanbagabas/go-udiff"

	"github.com/nodionbot/conformance/reference/internal/crawler"
	"github.com/nodionbot/conformance/reference/internal/robots"
)

func (a *auditor) checkWant() {
	s := a.source
	before := string(s.body)
	switch {
	case s.State == Unreachable:
		a.find(Error, wantUnmet, nil, "There is no robots.txt to compare with what you want.")
		return
	case s.isHTML():
		before = "" // the site has no such file, and answers with its catch-all page
	}
	for _, purpose := range []crawler.Purpose{crawler.Search, crawler.Training, crawler.User} {
		unmet := filter(a.options.Want.Unmet(s.file), func(c crawler.Crawler) bool { return c.Purpose == purpose })
		if len(unmet) == 0 {
			continue
		}
		effect := "shuts out"
		if a.options.Want[purpose] == robots.No {
			effect = "lets in"
		}
		a.find(Error, wantUnmet, nil, "You want %s=%s, but robots.txt %s %s.", purpose, a.options.Want[purpose], effect, tokens(unmet))
	}
	if s.isHTML() && s.URL == "" {
		return
	}
	after, err := a.options.Want.Rewrite(before)
	if err != nil {
		a.find(Error, wantUnmet, nil, "There is no diff: %v.", err)
		return
	}
	a.Diff = udiff.Unified(diffLabel("a/"+s.name), diffLabel("b/"+s.name), before, after)
}

// diffLabel ends a name that holds a space with a tab, by which patch finds its end.
func diffLabel(name string) string {
	if strings.Contains(name, " ") {
		return name + "\t"
	}
	return name
}
