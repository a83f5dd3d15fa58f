package audit

import (
	"fmt"
	"slices"

	"github.com/nodionbot/conformance/reference/internal/fetch/robots"
	"github.com/nodionbot/conformance/reference/internal/owner/crawler"
)

// guessLevel is the level of a finding that guesses what the owner meant. With --want there is no need to guess, so it is a note.
func (a *auditor) guessLevel() Level {
	if a.options.Want != nil {
		return Note
	}
	return Warning
}

// checkLostBans finds a "Disallow: /" that an "Allow: /" for the same crawler cancels, as when a CDN
// adds its own lines.
func (a *auditor) checkLostBans() {
	seen, done := map[int]bool{}, map[string]bool{}
	for _, c := range a.options.Crawlers {
		group, _ := c.Group(a.source.By(c))
		id := fmt.Sprint(c.Tolerant, group.RulesID())
		if done[id] {
			continue
		}
		done[id] = true
		records := group.Records()
		forSite := func(kind robots.Kind) int {
			return slices.IndexFunc(records, func(r robots.Record) bool { return r.Kind == kind && r.Value == "/" })
		}
		if ban, allow := forSite(robots.Disallow), forSite(robots.Allow); ban >= 0 && allow >= 0 && !seen[records[ban].Line.Number] {
			seen[records[ban].Line.Number] = true
			a.find(a.guessLevel(), banLost, []robots.Record{records[ban], records[allow]}, "A ban on the whole site has no effect.")
		}
	}
}

// shutOut returns the crawlers that may not have a path, and the lines that say so.
func (a *auditor) shutOut(among []crawler.Crawler, path string) (crawlers []crawler.Crawler, lines []robots.Record) {
	for _, c := range among {
		if verdict := c.Check(a.source.By(c), path); !verdict.Allowed {
			crawlers = append(crawlers, c)
			if r := (robots.Record{Line: verdict.Line}); !slices.Contains(lines, r) {
				lines = append(lines, r)
			}
		}
	}
	return crawlers, lines
}

// checkSearch only warns, since many owners shut out a search crawler on purpose.
func (a *auditor) checkSearch() {
	blocked, lines := a.shutOut(filter(a.options.Crawlers, func(c crawler.Crawler) bool { return c.Purpose == crawler.Search }), "/")
	if len(blocked) > 0 && a.options.Want[crawler.Search] == robots.Unstated {
		a.find(Warning, searchBlocked, lines, "Search is closed to %s.", tokens(blocked))
	}
}

func (a *auditor) checkUserFetchers() {
	blocked, lines := a.shutOut(filter(a.options.Crawlers, func(c crawler.Crawler) bool { return c.MayIgnore && c.Purpose == crawler.User }), a.Path)
	level := Warning
	if a.options.Want[crawler.User] != robots.Unstated {
		level = Note // no edit of robots.txt can do more
	}
	if len(blocked) > 0 {
		a.find(level, userUnstoppable, lines, "robots.txt forbids %s, but may not stop that.", tokens(blocked))
	}
}
