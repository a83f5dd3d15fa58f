package audit

import (
	"maps"
	"slices"

	"github.com/nodionbot/conformance/reference/internal/fetch/robots"
	"github.com/nodionbot/conformance/reference/internal/owner/audit/mend"
	"github.com/nodionbot/conformance/reference/internal/owner/crawler"
)

func (a *auditor) checkKeys() {
	decides := func(s mend.KeySlip) bool {
		return s.Kind == robots.UserAgent || s.Kind == robots.Allow || s.Kind == robots.Disallow
	}
	for _, level := range []Level{Error, Warning} {
		slips := filter(a.source.slips, func(s mend.KeySlip) bool { return decides(s) == (level == Error) })
		var lines []robots.Record
		for _, slip := range slips {
			lines = append(lines, robots.Record{Line: slip.Line})
		}
		if len(slips) > 0 {
			a.find(level, keyMisspelt, lines, "A key is misspelt, lacks its colon or hides an odd space, so most crawlers may skip it. Line %d should read %q.",
				slips[0].Line.Number, shorten(slips[0].With))
		}
	}
}

func (a *auditor) checkNames() {
	for _, slip := range mend.Names(a.source.file, a.options.Crawlers) {
		level := Warning
		// An owner who now wants the opposite loses nothing by the slip.
		if wanted := a.options.Want[slip.Meant.Purpose]; slip.Decisive && (wanted == robots.Unstated || slip.Bans == (wanted == robots.No)) {
			level = Error
		}
		id, problem := describe(slip)
		a.find(level, id, []robots.Record{{Line: slip.Line}}, "%s. The right name is %s, which the file never gives.", problem, slip.Meant.Token)
	}
}

func describe(slip mend.NameSlip) (id, problem string) {
	if slip.Retired {
		return nameRetired, "This name is retired"
	}
	return nameMisspelt, "This line names no known crawler"
}

func (a *auditor) checkRunOn() {
	var closing, joined []robots.Record
	closed := map[string]bool{}
	for _, runOn := range mend.RunOns(string(a.source.body), a.source.file, a.options.Crawlers) {
		next := robots.Record{Line: runOn.Next}
		if len(runOn.Closes) == 0 || a.options.Want[crawler.Search] != robots.Unstated {
			joined = append(joined, next)
			continue
		}
		closing = append(closing, next)
		for _, token := range runOn.Closes {
			closed[token] = true
		}
	}
	if len(closing) > 0 {
		who := list(slices.Sorted(maps.Keys(closed)))
		if closed["*"] {
			who = "every crawler that has no group of its own"
		}
		a.find(Error, groupRunsOn, closing, "These lines start no new group, so the ban below them closes the site to %s.", who)
	}
	if len(joined) > 0 {
		a.find(a.guessLevel(), groupRunsOn, joined, "These lines start no new group, so the Disallow lines below also bind the crawlers named above.")
	}
}

// mended returns a UTF-8 text without the slips that the owner has not ignored. With wishes and no
// Fix, it mends only the keys and the names of wanted bans, as no other crawler's access may change.
func (a *auditor) mended(text string) string {
	o := a.options
	all := o.Fix || o.Want == nil
	var edits []mend.Edit
	add := func(id string, edit mend.Edit) {
		if !slices.Contains(o.Ignore, id) {
			edits = append(edits, edit)
		}
	}
	// Each kind of slip is looked for once the kind before it is gone.
	apply := func() { text, edits = mend.Apply(text, edits), nil }

	for _, slip := range mend.Keys(text) {
		add(keyMisspelt, slip.Edit)
	}
	apply()
	for _, slip := range mend.Names(robots.Parse([]byte(text)), a.options.Crawlers) {
		wanted := o.Want[slip.Meant.Purpose]
		if slip.Decisive && (all && wanted == robots.Unstated || slip.Bans && wanted == robots.No) {
			id, _ := describe(slip)
			add(id, slip.Edit)
		}
	}
	apply()
	for _, runOn := range mend.RunOns(text, robots.Parse([]byte(text)), a.options.Crawlers) {
		if all && len(runOn.Closes) > 0 {
			add(groupRunsOn, runOn.Edit)
		}
	}
	apply()
	return text
}
