package audit

import (
	"slices"

	"github.com/nodionbot/conformance/reference/internal/fetch/robots"
	"github.com/nodionbot/conformance/reference/internal/owner/audit/mend"
	"github.com/nodionbot/conformance/reference/internal/owner/crawler"
)

// A repair is the edits for one group, which are made together or not at all. A corrected Disallow below a
// User-agent line that is still misspelt would apply to the group above.
type repair []mend.Edit

// repairs returns the edits for the slips that the owner has not ignored, and the misspelt names that they
// replace. With Want and without Fix, it corrects only keys, and the names in the bans that Want affects.
func (a *auditor) repairs(text string) (repairs []repair, replaced map[string]bool) {
	o, file := a.options, a.source.Readings
	var edits []mend.Edit
	if len(file.Slips) > 0 && !o.ignores(keyMisspelt) {
		for _, slip := range file.Slips {
			edits = append(edits, slip.Edit)
		}
		file = mend.Read(mend.Apply(text, edits)) // every line keeps its number
	}
	replaced = map[string]bool{}
	for _, slip := range mend.Names(file, o.Crawlers) {
		if slip.With != "" && !o.ignores(idOf(slip)) && o.mendsName(slip) {
			edits = append(edits, slip.Edit)
			if slip.Mistake == mend.Misspelt && slip.Binds == nil {
				replaced[slip.Key] = true
			}
		}
	}
	for _, slip := range mend.Paths(file.Tolerant) {
		if slip.With != "" && !o.ignores(pathMistyped) && o.mendsAll() {
			edits = append(edits, slip.Edit)
		}
	}
	return byGroup(edits, file.Tolerant), replaced
}

func (o Options) ignores(id string) bool { return slices.Contains(o.Ignore, id) }

func (o Options) mendsAll() bool { return o.Fix || o.Want == nil }

func (o Options) mendsName(slip mend.NameSlip) bool {
	// --want may remove this line for the sake of the crawler that it matches by mistake. The ban on the crawler
	// that it was meant for must survive that.
	mayGo := slip.Bans && slip.Binds != nil && o.Want[slip.Binds.Purpose] != robots.Unstated
	return slices.ContainsFunc(slip.Missed, func(c crawler.Crawler) bool {
		wanted := o.Want[c.Purpose]
		return wanted == robots.Unstated && (o.mendsAll() || mayGo) || wanted == robots.No && slip.Bans
	})
}

func byGroup(edits []mend.Edit, file *robots.File) (repairs []repair) {
	slices.SortStableFunc(edits, func(a, b mend.Edit) int { return a.Line.Number - b.Line.Number })
	for block := range robots.Blocks(file.Records()) {
		n := 0
		for n < len(edits) && edits[n].Line.Number <= block[len(block)-1].Line.Number {
			n++
		}
		if n > 0 {
			repairs, edits = append(repairs, edits[:n]), edits[n:]
		}
	}
	return repairs
}
