package model

import (
	"slices"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
)

// One origin's robots.txt, or an opt-out's file, may redirect to another origin's. A fetcher may keep that
// redirect for as long as a copy, and use the other origin's current copy meanwhile. A call to the first
// origin can then lead straight to a read of the other's file.

// A keptRedirect leads from a site's own file at path to that of the origin target.
type keptRedirect struct {
	path, target string
	seen         span
}

// noteRedirect records where the answer to a request for a file has led.
func (r *round) noteRedirect(s *sent) {
	if site := r.site(scenario.Origin(s.URL)); s.ownRead {
		site.redirects = slices.DeleteFunc(site.redirects, func(k keptRedirect) bool { return k.path == pathOf(s.URL) })
	}
	next, redirects := s.location()
	if !redirects || !s.forRules || next.url == "" {
		return
	}
	files := r.ledFrom[s.URL]
	if scenario.IsRobots(s.URL) || isSiteFile(s.URL) {
		files = append(slices.Clip(files), s.URL)
	}
	for _, file := range files {
		if slices.Contains(r.ledFrom[next.url], file) {
			continue
		}
		r.ledFrom[next.url] = append(r.ledFrom[next.url], file)
		if origin := scenario.Origin(file); pathOf(file) == pathOf(next.url) && file != next.url {
			r.site(origin).redirects = append(r.site(origin).redirects, keptRedirect{pathOf(file), scenario.Origin(next.url), r.now})
			r.wantTargets(origin)
		}
	}
}

// wantTargets lets a call that leads to origin read the files that origin's have lately redirected to.
func (r *round) wantTargets(origin string) {
	isRecent := func(k keptRedirect) bool { return r.since(k.seen).least <= r.cacheWindow() }
	for _, target := range r.targets(origin, isRecent) {
		r.site(target).wantedIn = r.index
		r.called[target], r.called[parseAddress("", target).host] = true, true
	}
}

// targets gives the origins that origin's chosen redirects lead to, directly or through others.
func (r *round) targets(origin string, chosen func(keptRedirect) bool) []string {
	found := []string{origin}
	for i := 0; i < len(found); i++ {
		for _, k := range r.site(found[i]).redirects {
			if chosen(k) && !slices.Contains(found, k.target) {
				found = append(found, k.target)
			}
		}
	}
	return found[1:]
}

// lend passes a read of target's robots.txt on to each origin whose robots.txt redirects there. Their own
// windows do not restart.
func (r *round) lend(target string, latest read) {
	for origin, site := range r.sites {
		if site.redirects == nil || !slices.Contains(r.targets(origin, func(k keptRedirect) bool { return k.path == "/robots.txt" }), target) {
			continue
		}
		lent := withCopiesOf(r.usable(site.memories), latest.memories)
		if r.before[origin] == nil {
			r.before[origin] = site.memories
		} else if last := latest.memories[len(latest.memories)-1]; last.failing && site.wantedIn == r.index {
			// The origin was read in this step, and the target's failure may count as its own.
			for _, m := range r.before[origin] {
				lent = addMemory(lent, m.after(outcome{nil, r.now}))
			}
		}
		site.memories = addMemory(site.memories, slices.Concat(withCopiesOf(site.memories, latest.memories), lent)...)
		if len(site.memories) > maxMemories {
			site.memories = []memory{{kept: &robotsCopy{unclear: true}}}
		}
		r.reads[origin] = append(r.reads[origin], read{lent, latest.doneAt})
	}
}

// withCopiesOf combines each of the target's memories with the read time of each successful one of own: the
// content is the target's, and the window the origin's.
func withCopiesOf(own, targets []memory) (memories []memory) {
	for _, m := range own {
		for _, t := range targets {
			if t.readAt = m.readAt; m.kept != nil && !m.failing {
				memories = addMemory(memories, t)
			}
		}
	}
	return memories
}
