package scope

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// A contest is an Allow and a Disallow that match one path.
type contest struct {
	allow, disallow, path string
	allowFirst            bool
}

// Contests gives the pairs of an Allow and a Disallow that a depth adds. Whole has every two
// patterns of up to three units that match one path, in both orders.
func Contests(depth Depth) (trials []Trial) {
	var contests []contest
	for _, path := range []string{"/x", "/x/x"} {
		matching := patternsMatching(path)
		for pair := range words(matching, 2) {
			contests = append(contests, contest{pair[0], pair[1], path, true}, contest{pair[0], pair[1], path, false})
		}
	}
	sparse, rest := cover(contests, func(c contest) []string { return c.features()[:1] })
	covering, rest := cover(rest, contest.features)
	for i, c := range [][]contest{sparse, covering, rest}[depth] {
		folder := "/" + tag(i)
		lines := []string{"Disallow: " + folder + c.disallow, "Allow: " + folder + c.allow}
		if c.allowFirst {
			slices.Reverse(lines)
		}
		trials = append(trials, Trial{Lines: lines, Paths: []string{folder + c.path}})
	}
	return trials
}

// features lists what cover should vary among contests: which rule is longer, and what a wrong fetcher might go
// by instead, such as their order and their wildcards.
func (c contest) features() []string {
	longer := cmp.Compare(len(c.allow), len(c.disallow))
	kind := func(pattern string) string {
		return fmt.Sprint(strings.Contains(pattern, "*"), strings.HasSuffix(pattern, "*"), strings.HasSuffix(pattern, "$"))
	}
	return []string{
		fmt.Sprint(longer, c.allowFirst, strings.Contains(c.allow, "*"), strings.Contains(c.disallow, "*")),
		fmt.Sprint(longer, kind(c.allow), kind(c.disallow)),
		fmt.Sprint(len(c.allow), len(c.disallow), strings.Count(c.allow, "*")-strings.Count(c.disallow, "*")),
	}
}

func patternsMatching(path string) (patterns []string) {
	for length := range 4 {
		for word := range words([]string{"/", "x", "*", "$"}, length) {
			if pattern := strings.Join(word, ""); matches(pattern, path) {
				patterns = append(patterns, pattern)
			}
		}
	}
	return patterns
}

func matches(pattern, path string) bool {
	switch {
	case pattern == "" || pattern == "$":
		return pattern == "" || path == ""
	case pattern[0] == '*':
		return matches(pattern[1:], path) || path != "" && matches(pattern, path[1:])
	}
	return path != "" && pattern[0] == path[0] && matches(pattern[1:], path[1:])
}

// Roots returns the patterns with no literal name, such as "/*?" and "*$", that a depth adds. They can match any
// path, so each needs a file of its own.
func Roots(depth Depth) (trials []Trial) {
	for _, length := range [][]int{{1}, {2}, {3, 4}}[depth] {
		for word := range words(core, length) {
			rule := strings.Join(word, "")
			if word[0] != "/" && word[0] != "*" {
				continue
			}
			paths := []string{"/", "/w", "/?w", pathFor(rule, "w") + "w"}
			paths = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(paths))), func(path string) bool { return !isFair(rule, path) })
			trials = append(trials, Trial{Lines: []string{"Disallow: " + rule}, Paths: paths})
		}
	}
	return trials
}
