package mend

import (
	"slices"
	"strings"

	"github.com/nodionbot/conformance/reference/internal/fetch/robots"
	"github.com/nodionbot/conformance/reference/internal/owner/crawler"
)

// A RunOn is a group with no Allow or Disallow line, which parsers therefore merge with the next group. No edit
// is offered, since ending the group would open paths.
type RunOn struct {
	// Next is the User-agent line that seems to start a new group.
	Next robots.Line
	// Closes lists which of "*" and the major search crawlers are shut out of the site by the merge.
	Closes []string
}

// RunOns finds the groups that take on the next group's Disallow in this way. file is text, parsed.
func RunOns(text string, file Readings, list crawler.List) (runOns []RunOn) {
	lines := slices.Collect(robots.Lines(text))
	closed := closedToSearch(file, list)
	for block := range robots.Blocks(file.Tolerant.Records()) {
		if !slices.ContainsFunc(block, func(r robots.Record) bool { return r.Kind == robots.Disallow && r.Value != "" }) {
			continue
		}
		first := len(runOns)
		var above []string
		for i, r := range block {
			if r.Kind != robots.UserAgent {
				continue
			}
			// A blank line within a list of names is common and harmless, but one after "*" is meant
			// to end that group.
			if len(above) > 0 && (block[i-1].Kind != robots.UserAgent || block[i-1].Token() == "*" && hasBlank(lines, block[i-1].Line, r.Line)) {
				runOns = append(runOns, RunOn{r.Line, namesOf(above, closed)})
				above = nil
			}
			above = append(above, crawler.Key(r.Value))
		}
		if len(runOns) > first && opensHome(block) {
			for i := first; i < len(runOns); i++ {
				runOns[i].Closes = nil // they are shut out by other lines
			}
		}
	}
	return runOns
}

// closedToSearch returns "*" and the major search crawlers, by key, where file forbids them the home page.
func closedToSearch(file Readings, list crawler.List) map[string]string {
	closed := map[string]string{}
	for _, c := range append(crawler.List{{Token: "*"}}, list...) {
		if (c.Token == "*" || c.Major && c.Purpose == crawler.Search) && !c.Check(file.By(c), "/").Allowed {
			closed[crawler.Key(c.Token)] = c.Token
		}
	}
	return closed
}

func namesOf(keys []string, names map[string]string) (found []string) {
	for _, key := range keys {
		if name := names[key]; name != "" && !slices.Contains(found, name) {
			found = append(found, name)
		}
	}
	return found
}

func hasBlank(lines []string, from, to robots.Line) bool {
	return to.Number <= len(lines) && slices.ContainsFunc(lines[from.Number:to.Number-1], func(line string) bool { return strings.TrimSpace(line) == "" })
}
