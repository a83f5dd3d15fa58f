package audit

import (
	"fmt"
	"slices"

	"github.com/nodionbot/conformance/reference/internal/fetch/robots"
	"github.com/nodionbot/conformance/reference/internal/owner/audit/want"
	"github.com/nodionbot/conformance/reference/internal/owner/crawler"
)

// checkInheritance gives one finding for all the crawlers that miss the same lines.
func (a *auditor) checkInheritance() {
	file := a.source.file
	private := want.PrivateOf(file)
	var leaks [][]robots.Record
	var affected [][]crawler.Crawler
	for _, c := range a.options.Crawlers {
		group, token := c.Group(file)
		if token == "*" {
			continue
		}
		lines := private.OpenTo(group)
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
		f := a.find(Error, notInherited, lines, "Paths that are closed to * are open to %s.", tokens(affected[i]))
		if len(filter(file.Named("*").Records(), robots.Record.IsRule)) > want.MaxProbes {
			f.Advice += fmt.Sprintf(" Only the first %d Disallow lines of * were tried, so repeat any later ones too.", want.MaxProbes)
		}
	}
}

// guessLevel is for a finding that guesses what the owner meant. One who has said so is held to that instead.
func (a *auditor) guessLevel() Level {
	if a.options.Want != nil {
		return Note
	}
	return Warning
}

// checkLostBans finds a ban on the whole site that ties with an Allow, such as the one that a CDN adds.
func (a *auditor) checkLostBans() {
	seen := map[int]bool{}
	for _, c := range a.options.Crawlers {
		group, _ := c.Group(a.source.file)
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
		if verdict := c.Check(a.source.readBy(c), path); !verdict.Allowed {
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

func (a *auditor) checkSignals() {
	file := a.source.file
	group, token := crawler.NodionBot.Group(file)
	own := group.Records()
	binds := func(r robots.Record) bool {
		_, ok := slices.BinarySearchFunc(own, r.Line.Number, func(o robots.Record, n int) int { return o.Line.Number - n })
		return ok
	}
	var orphans, unreadable, usage []robots.Record
	inGroup := false
	for _, r := range file.Records() {
		inGroup = inGroup || r.Kind == robots.UserAgent
		if r.Kind == robots.ContentUsage {
			usage = append(usage, r)
		}
		if r.Kind != robots.ContentSignal {
			continue
		}
		s := robots.ParseSignal(r.Value)
		a.Signals = append(a.Signals, Signal{cite(r.Line), s.Path, s.Search.String(), s.AIInput.String(), s.AITrain.String(), binds(r)})
		if !inGroup {
			orphans = append(orphans, r)
		} else if s == (robots.Signal{Path: s.Path}) {
			unreadable = append(unreadable, r)
		}
	}
	if len(orphans) > 0 {
		a.find(Warning, signalIgnored, orphans, "A Content-Signal above the first User-agent line binds nobody.")
	}
	if len(unreadable) > 0 {
		a.find(Warning, signalIgnored, unreadable, "A Content-Signal sets none of search, ai-input and ai-train to yes or no.")
	}
	if len(usage) > 0 {
		a.find(Warning, signalIgnored, usage, "NodionBot does not obey Content-Usage lines.")
	}

	namesAIInput := func(r robots.Record) bool { return aiInput(r) != robots.Unstated }
	hidden := filter(file.Named("*").Records(), func(r robots.Record) bool { return aiInput(r) == robots.No })
	if token != "*" && len(hidden) > 0 && !slices.ContainsFunc(own, namesAIInput) && !want.IsClosed(group) &&
		a.options.Want[crawler.User] == robots.Unstated {
		a.find(Warning, signalHidden, hidden, "NodionBot has its own group, so it does not obey the ai-input=no of *.")
	}
}

func aiInput(r robots.Record) robots.Preference {
	if r.Kind != robots.ContentSignal {
		return robots.Unstated
	}
	return robots.ParseSignal(r.Value).AIInput
}
