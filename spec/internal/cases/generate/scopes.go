package generate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/nodionbot/conformance/spec/internal/cases/scope"
)

// trialsToACase keeps a case short enough to read when it fails.
const trialsToACase = 16

// inCases splits items into chunks of size, and returns a case builder for each.
func inCases[T any](items []T, size int, build func(*maker, []T)) (builders []func(*maker)) {
	for chunk := range slices.Chunk(items, size) {
		builders = append(builders, func(m *maker) { build(m, chunk) })
	}
	return builders
}

// patternCases tests patterns alone, in an opt-out's line, as Allow against Disallow, and those with no literal
// name, such as "/*?".
func (g *Generator) patternCases(depth scope.Depth) []func(*maker) {
	written := func(line string, patterns []scope.Trial) (trials []scope.Trial) {
		for _, t := range patterns {
			trials = append(trials, scope.Trial{Lines: []string{strings.Replace(line, "PATH", t.Lines[0], 1)}, Paths: t.Paths})
		}
		return trials
	}
	size := trialsToACase
	if depth == scope.Sparse { // smaller cases, since these patterns find the most bugs, and a known bug hides the others in its case
		size = 4
	}
	builders := slices.Concat(
		inCases(written("Disallow: PATH", scope.Patterns(depth)), size, (*maker).shareAFile),
		inCases(scope.Contests(depth), trialsToACase, (*maker).shareAFile),
		inCases(scope.Roots(depth), trialsToACase, func(m *maker, trials []scope.Trial) { m.fileEach(m.ownGroup(), trials) }),
	)
	if scoped := slices.IndexFunc(g.samples.Lines, func(line string) bool { return strings.Contains(line, "PATH") }); scoped >= 0 && depth == scope.Covering {
		builders = append(builders, inCases(written(g.samples.Lines[scoped], scope.Patterns(scope.Sparse)), trialsToACase, func(m *maker, trials []scope.Trial) {
			m.tests(m.rulesInRobots...)
			m.shareAFile(trials)
		})...)
	}
	return builders
}

func (g *Generator) groupCases(depth scope.Depth) []func(*maker) {
	return inCases(scope.Groups(depth, g.profile.Token), trialsToACase, func(m *maker, trials []scope.Trial) {
		m.tests("group", "google.special")
		m.c.Isolates = "group"
		m.fileEach("", trials)
	})
}

func (m *maker) ownGroup() string {
	m.tests("match")
	m.c.Isolates = "match"
	return "User-agent: " + m.profile.Token + "\n"
}

// shareAFile puts all the trials into one robots.txt.
func (m *maker) shareAFile(trials []scope.Trial) {
	var all scope.Trial
	for _, t := range trials {
		all.Lines, all.Paths = append(all.Lines, t.Lines...), append(all.Paths, t.Paths...)
	}
	m.fileEach(m.ownGroup(), []scope.Trial{all})
}

// fileEach gives each trial a site of its own, whose robots.txt begins with start.
func (m *maker) fileEach(start string, trials []scope.Trial) {
	m.tests("robots.before-page")
	var urls []string
	for i, t := range trials {
		origin := fmt.Sprintf("http://s%d.test", i+1)
		file := plain(text("%s", start))
		for _, line := range t.Lines {
			file.Body = append(file.Body, text("%s\n", line))
		}
		m.serve(origin+"/robots.txt", file)
		for _, path := range t.Paths {
			urls = append(urls, origin+path)
		}
	}
	m.fetchEach(urls...)
}

func (m *maker) fetchEach(urls ...string) {
	for _, url := range urls {
		m.fetch(url)
	}
}
