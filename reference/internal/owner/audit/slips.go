package audit

import (
	"fmt"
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
		slips := filter(a.source.Slips, func(s mend.KeySlip) bool { return decides(s) == (level == Error) })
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

func (a *auditor) checkPaths() {
	slips := mend.Paths(a.source.Tolerant)
	for _, kind := range []robots.Kind{robots.Disallow, robots.Allow} {
		var lines []robots.Record
		for _, slip := range slips {
			if slip.Kind == kind {
				lines = append(lines, robots.Record{Line: slip.Line})
			}
		}
		level := Error
		if kind == robots.Allow {
			level = Warning
		}
		if len(lines) > 0 {
			a.find(level, pathMistyped, lines, "A rule holds more than one path: a comment, a stray mark or a second path. It matches next to nothing.")
		}
	}
}

func (a *auditor) checkNames(slips []mend.NameSlip) {
	for _, slip := range slips {
		// A slip does no harm if --want asks for the opposite of what the line meant.
		stillMeant := func(c crawler.Crawler) bool {
			wanted := a.options.Want[c.Purpose]
			return wanted == robots.Unstated || slip.Bans == (wanted == robots.No)
		}
		bansAnother := slip.Bans && slip.Mistake == mend.Misspelt && slip.Binds != nil && a.options.Want[slip.Binds.Purpose] != robots.No
		level := Warning
		if bansAnother || slices.ContainsFunc(slip.Missed, stillMeant) {
			level = Error
		}
		a.find(level, idOf(slip), []robots.Record{{Line: slip.Line}}, "%s", describe(slip))
	}
}

func idOf(slip mend.NameSlip) string {
	if slip.Mistake == mend.Retired {
		return nameRetired
	}
	return nameMisspelt
}

func describe(slip mend.NameSlip) string {
	meant := tokens(slip.Meant)
	switch {
	case slip.Mistake == mend.Retired:
		return fmt.Sprintf("This name is retired. The right name is %s, which the file never gives.", meant)
	case slip.Mistake == mend.Several:
		return fmt.Sprintf("Only the first name on a line counts, so this one does not bind %s.", meant)
	case slip.Mistake == mend.Vague:
		return fmt.Sprintf("This line names no known crawler, so it binds nobody. Those of %s are %s.", slip.Meant[0].Vendor, meant)
	case slip.Binds != nil:
		return fmt.Sprintf("A name ends at a space, so this line binds %s, and not %s.", slip.Binds.Token, meant)
	}
	return fmt.Sprintf("This line names no known crawler, so it binds nobody. The right name is %s.", meant)
}

func (a *auditor) checkRunOn() {
	var closing, joined []robots.Record
	closed := map[string]bool{}
	for _, runOn := range mend.RunOns(string(a.source.body), a.source.Readings, a.options.Crawlers) {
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
