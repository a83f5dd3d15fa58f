package main

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/temoto/robotstxt"

	"github.com/nodionbot/conformance/reference/internal/fetch/robots"
)

const (
	token       = "NodionBot"
	usualRobots = 30 << 10
	hugeRobots  = 500 << 10
	longPath    = 8 << 10
)

func robotsDecision(m meter) ([]row, error) {
	a := newAuthor()
	file, paths := a.robotsTxt(usualRobots)
	for range len(paths) {
		paths = append(paths, a.path()+"/"+a.name()+".html") // as many that no rule names
	}
	c, err := compareDecisions(m, file, paths)
	if err != nil {
		return nil, err
	}
	group := robots.Parse(file).For(token)
	allocs := testing.AllocsPerRun(10, func() {
		for _, path := range paths {
			group.Check(path)
		}
	}) / float64(len(paths))
	return []row{
		speedRow("one robots.txt decision, 30 KiB file", "temoto/robotstxt", c, len(paths), 20),
		{"its allocations", "", fmt.Sprint(allocs), "", fmt.Sprint(allocs), "0", verdict(allocs == 0)},
	}, nil
}

func wildcardDecision(m meter) ([]row, error) {
	a := newAuthor()
	file := rulesOf(func(int) string { return "/*" + a.name() + "*" + a.name() + "/*." + a.name() + "$" })
	var path string
	for len(path) < longPath {
		path += "/" + a.name() + "-" + a.name()
	}
	// The last rule with its gaps filled is forbidden; the path alone, which has no dot, is not.
	last := string(file[strings.LastIndex(string(file), " /")+len(" /"):])
	forbidden := path + strings.NewReplacer("*", "", "$\n", "").Replace(last)
	m.rounds = min(m.rounds, 3) // the peer takes seconds
	c, err := compareDecisions(m, file, []string{path, forbidden})
	if err != nil {
		return nil, err
	}
	return []row{speedRow("500 KiB of wildcard rules, 8 KiB path", "temoto/robotstxt", c, 2, 1000)}, nil
}

// rulesOf is one group of Disallow lines that fills hugeRobots.
func rulesOf(pattern func(i int) string) []byte {
	file := []byte("User-agent: *\n")
	for i := 0; ; i++ {
		line := "Disallow: " + pattern(i) + "\n"
		if len(file)+len(line) > hugeRobots {
			return file
		}
		file = append(file, line...)
	}
}

// compareDecisions leaves parsing, compiling and the choice of group out of both sides.
func compareDecisions(m meter, file []byte, paths []string) (comparison, error) {
	parsed, err := robotstxt.FromBytes(file)
	if err != nil {
		return comparison{}, err
	}
	ours, theirs := robots.Parse(file).For(token), parsed.FindGroup(token)
	verdicts := make([]bool, len(paths))
	for i, path := range paths {
		verdicts[i] = ours.Check(path).Allowed
	}
	decideAll := func(allowed func(string) bool) work {
		return func() error {
			for i, path := range paths {
				if allowed(path) != verdicts[i] {
					return fmt.Errorf("the two sides disagree on %.80s", path)
				}
			}
			return nil
		}
	}
	return m.compare(decideAll(func(path string) bool { return ours.Check(path).Allowed }), decideAll(theirs.Test))
}

// worstRules tries files built against a matcher that backtracks, follows all rules at once, or searches for each piece.
func worstRules(m meter) ([]row, error) {
	a := newAuthor()
	letters := func(n int, gap string) string { return repeat(n, func() string { return a.pick("a", "b") + gap }) }
	files := [][]byte{
		rulesOf(func(i int) string { return fmt.Sprintf("/%s%d", strings.Repeat("*a", 30), i) }),
		rulesOf(func(i int) string { return fmt.Sprintf("/*%s*%d", strings.Repeat("a", 1+i), i) }),
		rulesOf(func(i int) string { return "/" + strings.Repeat("*"+strings.Repeat("a", 1+i), 4) + "*c" }),
		rulesOf(func(int) string { return "/*" + letters(14, "*") + "c" }),
		rulesOf(func(int) string { return "/*" + letters(2000, "*") + "c" }),
		rulesOf(func(int) string { return "/*" + letters(6, "") + "*" + letters(12, "") + "*c$" }),
	}
	var worst time.Duration
	for _, file := range files {
		for _, path := range []string{"/" + strings.Repeat("a", longPath), "/" + letters(longPath, "")} {
			var durations []time.Duration
			for range m.rounds {
				start := time.Now()
				if !robots.Parse(file).For(token).Check(path).Allowed {
					return nil, fmt.Errorf("%.40s is forbidden, though no rule matches it", path)
				}
				durations = append(durations, time.Since(start))
			}
			worst = max(worst, median(durations))
		}
	}
	const target = 100 * time.Millisecond
	return []row{{"the slowest of six hostile 500 KiB files: parse, compile and decide an 8 KiB path", duration(worst), target.String(), verdict(worst < target)}}, nil
}

func ruleGrowth(m meter) ([]row, error) {
	useFile := func(size int) work {
		file, paths := newAuthor().robotsTxt(size)
		return func() error {
			group := robots.Parse(file).For(token)
			for _, path := range paths {
				if group.Check(path).Line.Number == 0 {
					return fmt.Errorf("no rule matches %s", path)
				}
			}
			return nil
		}
	}
	c, err := m.compare(useFile(usualRobots), useFile(10*usualRobots))
	return growthRow("rules, each parsed and matched", "30 KiB", c), err
}
