package generate

import (
	"net/http"
	"slices"
	"time"

	"github.com/nodionbot/conformance/fakeweb"
	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
)

// serve scripts a URL from this point of the case on.
func (m *maker) serve(url string, answers ...scenario.Answer) {
	normal, err := fakeweb.Normalize(url)
	if err != nil {
		panic(err) // the makers write only URLs
	}
	scripts := &m.c.Web
	if steps := m.c.Steps; len(steps) > 0 {
		if steps[len(steps)-1].Kind != scenario.Serve {
			m.c.Steps = append(m.c.Steps, scenario.Step{Kind: scenario.Serve})
		}
		scripts = &m.c.Steps[len(m.c.Steps)-1].Serve
	}
	*scripts = append(slices.DeleteFunc(*scripts, func(s scenario.Script) bool { return s.URL == normal }), scenario.Script{URL: normal, Answers: answers})
}

func (m *maker) wait(d time.Duration) {
	if d > 0 {
		m.c.Steps = append(m.c.Steps, scenario.Step{Kind: scenario.Wait, Wait: d})
	}
}

func (m *maker) call(kind scenario.Kind, maxChars int, urls ...string) {
	step := scenario.Step{Kind: kind, MaxChars: maxChars}
	for _, url := range urls {
		step.Calls = append(step.Calls, scenario.Call{Position: m.c.Position, URL: url})
	}
	m.c.Steps = append(m.c.Steps, step)
}

func (m *maker) fetch(url string) { m.call(scenario.Fetch, 0, url) }

// overlap asks for several URLs at once, in a batch or in calls of their own.
func (m *maker) overlap(maxChars int, urls ...string) {
	m.tests("cache.concurrent")
	if m.offers(scenario.NeedBatch) && m.promises("demand.search-results") && m.percent(50) {
		m.tests("demand.search-results")
		m.call(scenario.Batch, maxChars, urls...)
	} else {
		m.call(scenario.Together, maxChars, urls...)
	}
}

// askAll asks for the URLs one by one, or with some of them at once.
func (m *maker) askAll(urls []string, limit func() int) {
	overlaps := m.offers(scenario.NeedMemory) && m.percent(35)
	for len(urls) > 0 {
		count := 1
		if overlaps && m.percent(60) {
			count = m.between(1, len(urls))
		}
		if count == 1 {
			m.call(scenario.Fetch, limit(), urls[0])
		} else {
			m.overlap(limit(), urls[:count]...)
		}
		urls = urls[count:]
	}
}

func noLimit() int { return 0 }

// control ends a case with a page that must be delivered. Without it, a random case might pass a
// fetcher that does nothing.
func (m *maker) control() {
	const origin = "http://control.test"
	open := scenario.Answer{Status: http.StatusOK, Header: http.Header{"Content-Type": {"text/plain"}}}
	m.c.Web = append(m.c.Web, scenario.Script{URL: origin + "/robots.txt", Answers: []scenario.Answer{open}})
	m.fetch(origin + "/")
}
