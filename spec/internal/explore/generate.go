package explore

import (
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/nodionbot/conformance/spec/internal/rule"
)

const (
	// rounds is how often a timeline turns to one of its origins.
	rounds = 14
	margin = time.Second
)

var (
	paths        = []string{"/a", "/b"}
	missing      = []int{404, 404, 400, 401, 403, 410, 451}
	failures     = []int{503, 503, 500, 502, 504, 429}
	cacheControl = []string{"Cache-Control: max-age=60", "Cache-Control: max-age=604800", "Cache-Control: no-store"}
	idleWaits    = []time.Duration{time.Second, time.Minute, 7 * time.Minute, time.Hour, 13 * time.Hour, 25 * time.Hour, 9 * day, 40 * day}
)

// A generator runs the model beside the timeline that it writes, to know where the edges are.
type generator struct {
	random   *rand.Rand
	world    *world
	timeline timeline
}

// generate gives the same timeline for the same seed and number.
func generate(seed uint64, number int) timeline {
	g := &generator{random: rand.New(rand.NewPCG(seed, uint64(number))), world: newWorld(rule.Should)}
	cast := []string{home}
	if g.percent(40) {
		cast = []string{pick(g, origins), pick(g, origins), pick(g, origins)}
	}
	for _, origin := range cast {
		g.add(event{kind: serve, origin: origin, answer: g.answer(20)})
	}
	for range rounds {
		g.round(pick(g, cast))
	}
	return g.timeline.tidy()
}

func (g *generator) round(origin string) {
	s := g.world.site(origin)
	// Outages start often and end seldom, since most windows lie inside one.
	switch down := s.serves.fails(); {
	case len(g.timeline) < 2:
	case down && g.percent(25):
		g.add(event{kind: serve, origin: origin, answer: g.answer(15)})
	case !down && g.percent(55):
		g.add(event{kind: serve, origin: origin, answer: g.answer(45)})
	}

	if edges := s.edges(g.world.now); len(edges) > 0 && g.percent(80) {
		edge := pick(g, edges)
		if edge-margin > g.world.now && g.percent(50) {
			g.waitUntil(edge - margin)
			g.fetch(origin)
		}
		g.waitUntil(edge + margin)
	} else {
		g.waitUntil(g.world.now + pick(g, idleWaits))
	}
	g.fetch(origin)
	if g.percent(30) {
		g.waitUntil(g.world.now + margin)
		g.fetch(origin)
	}
}

func (g *generator) answer(failurePercent int) answer {
	switch {
	case g.percent(failurePercent):
		a := answer{status: pick(g, failures)}
		if g.percent(25) {
			a.header = "Retry-After: 1"
		}
		return a
	case g.percent(25):
		return answer{status: pick(g, missing)}
	}
	a := answer{status: 200, forbids: pick(g, []string{"", "/", "/a", "/a", "/b"})}
	a.bySignal = a.forbids != "" && g.percent(35)
	if g.percent(30) {
		a.header = pick(g, cacheControl)
	}
	return a
}

func (g *generator) fetch(origin string) {
	if other := pick(g, slices.Sorted(maps.Keys(respellings))); respellings[other] == origin && g.percent(15) {
		origin = other
	}
	g.add(event{kind: fetch, origin: origin, path: pick(g, paths)})
}

func (g *generator) waitUntil(t time.Duration) { g.add(event{kind: wait, wait: t - g.world.now}) }

func (g *generator) add(e event) {
	g.timeline = append(g.timeline, e)
	g.world.apply(e)
}

func (g *generator) percent(chance int) bool { return g.random.IntN(100) < chance }

func pick[T any](g *generator, choices []T) T { return choices[g.random.IntN(len(choices))] }
