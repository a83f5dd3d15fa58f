package audit

import (
	"fmt"
	"slices"
	"strings"

	udiff "github.com/aymanbagabas/go-udiff"

	"github.com/nodionbot/conformance/reference/internal/owner/audit/access"
	"github.com/nodionbot/conformance/reference/internal/owner/audit/mend"
)

// proposeChange makes the diff that repairs the file's mistakes and applies --want. It also records whose access
// the diff changes, and which findings remain.
func (a *auditor) proposeChange() {
	s := a.source
	if s.State == Unreachable || s.isHTML() && s.URL == "" {
		return
	}
	f := finisher{Options: a.options, original: draft{text: string(s.body), Readings: s.Readings}, private: a.private, editable: s.isEditable()}
	var repairs []repair
	if s.isHTML() { // the site has no such file, and answers with its catch-all page
		f.original = draft{Readings: mend.Read("")}
		f.private = privatePathsOf(f.original.Readings)
	} else if f.editable {
		repairs, f.replaced = a.repairs(f.original.text)
	}
	f.finish(repairs)
	a.Withheld = f.withheld
	if f.failure != nil {
		a.find(Error, wantUnmet, nil, "There is no diff: %v.", f.failure)
		return
	}
	a.checkStillClosed(f.best.Readings)
	if before, after := f.original.text, f.best.text; after != before {
		a.Diff, a.Changed = udiff.Unified(diffLabel("a/"+s.name), diffLabel("b/"+s.name), before, after), after
		a.Changes, a.Remaining = summarize(f.best.changes), a.remaining(f.best)
	}
}

// remaining audits the corrected file, and returns its errors and warnings.
func (a *auditor) remaining(finished draft) []Finding {
	again := newAuditor(a.Subject, a.Path, &source{Robots: Robots{State: Read}, body: []byte(finished.text), Readings: finished.Readings}, a.options)
	again.checkRules()
	again.checkStillClosed(finished.Readings)
	again.judge()
	return filter(again.Findings, func(f Finding) bool { return f.Level != Note })
}

// summarize puts the crawlers with the same change together, those that gain paths first.
func summarize(changes []access.Change) (all []Change) {
	index := map[string]int{}
	for _, c := range changes {
		change := Change{Opened: examples(c.Opened), Closed: examples(c.Closed)}
		key := fmt.Sprintf("%q %q", change.Opened, change.Closed)
		i, known := index[key]
		if !known {
			i, index[key], all = len(all), len(all), append(all, change)
		}
		all[i].Tokens = append(all[i].Tokens, shorten(c.Token))
	}
	for i := range all {
		all[i].Tokens = slices.Compact(all[i].Tokens) // a name outside the list appears twice: for a strict parser and a tolerant one
	}
	slices.SortStableFunc(all, func(a, b Change) int { return len(b.Opened) - len(a.Opened) })
	return all
}

const maxExamples = 5

// examples returns the first few paths, but not "/a/*" after "/a/".
func examples(paths []string) (shown []string) {
	for _, path := range paths {
		if len(shown) == maxExamples {
			break
		}
		if !slices.Contains(shown, shorten(strings.TrimSuffix(path, "*"))) {
			shown = append(shown, shorten(path))
		}
	}
	return shown
}

// diffLabel ends a name that holds a space with a tab, by which patch finds its end.
func diffLabel(name string) string {
	if strings.Contains(name, " ") {
		return name + "\t"
	}
	return name
}
