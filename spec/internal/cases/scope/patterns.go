package scope

import (
	"fmt"
	"slices"
	"strings"
)

// The units of which patterns are made. No letter is a hex digit, so that none can match a part of an escape.
var (
	// core has what means something in a rule, a dot, and a letter.
	core = []string{"/", "*", "$", "?", ".", "x"}
	// alphabet adds what means something to a URL, a glob or a regular expression, raw and escaped.
	alphabet = slices.Concat(core, strings.Fields(`X + ( ) [ ] { } | ^ \ & = ; : @ , ! ' ~ - _ % é `+
		`%2F %2f %3F %2A %24 %25 %23 %20 %26 %2B %3B %78 %C3%A9 %E9`))
)

// A place is the text before and after the enumerated word in a pattern. TAG in it is replaced by a name that
// only this pattern has, so that many patterns can share a file.
type place struct{ before, after string }

var (
	atStart    = place{"", "TAG/z"}
	inPath     = place{"/TAG/y", "z"}
	atEnd      = place{"/TAG/y", ""}
	inQuery    = place{"/TAG?y", "z"}
	afterStar  = place{"/TAG/*", "z$"}
	everywhere = []place{atStart, inPath, atEnd, inQuery, afterStar}
)

type pattern struct {
	place place
	word  []string
}

// Patterns gives the patterns that a depth adds to the one before, each as one line with
// its paths. Whole has every word of two units, and of three core ones, in each place.
func Patterns(depth Depth) (trials []Trial) {
	var patterns []pattern
	add := func(units []string, length int, places ...place) {
		for _, at := range places {
			for word := range words(units, length) {
				patterns = append(patterns, pattern{at, word})
			}
		}
	}
	switch depth {
	case Sparse:
		add(core, 1, atStart, atEnd)
		add(core, 2, atStart)
		add(alphabet, 1, inPath)
	case Covering:
		add(alphabet, 1, atEnd, inQuery, afterStar)
		add(core, 2, inPath, atEnd, inQuery)
		add(core, 3, atStart)
	case Whole:
		add(alphabet, 2, everywhere...)
		add(core, 3, everywhere[1:]...)
	}
	for i, p := range patterns {
		if t := p.trial(tag(i), depth); t.Paths != nil {
			trials = append(trials, t)
		}
	}
	return trials
}

// tag returns the nth unique name. All have one length, so that none is a prefix of another.
func tag(n int) string {
	const letters = "ghijklmnopqrstuv"
	return string([]byte{letters[n>>12&15], letters[n>>8&15], letters[n>>4&15], letters[n&15]})
}

func (p pattern) text(word []string, tag string) string {
	return strings.Replace(p.place.before+strings.Join(word, "")+p.place.after, "TAG", tag, 1)
}

// trial returns the pattern with paths to test: one that it matches, and those that it would match if one of its
// units were misread.
func (p pattern) trial(tag string, depth Depth) Trial {
	rule := p.text(p.word, tag)
	if rule[0] != '/' && rule[0] != '*' {
		return Trial{}
	}
	paths := []string{pathFor(rule, "w/w")}
	if strings.Contains(strings.Join(p.word, ""), "*") {
		paths = append(paths, pathFor(rule, ""), pathFor(rule, "w?w"))
	}
	for i, unit := range p.word {
		for _, other := range readings(unit, len(p.word) == 1 || depth == Whole) {
			paths = append(paths, pathFor(p.text(slices.Replace(slices.Clone(p.word), i, i+1, other), tag), "w"))
		}
	}
	if p.place == atEnd && (slices.Contains(p.word, "$") || depth == Whole) {
		paths = append(paths, paths[0]+"w", paths[0]+"?w")
	}
	var distinct []string
	for _, path := range paths {
		if !slices.Contains(distinct, path) && isFair(rule, path) {
			distinct = append(distinct, path)
		}
	}
	return Trial{Lines: []string{rule}, Paths: distinct}
}

// twins are the units that a wrong fetcher may confuse, or wrongly tell apart.
var twins = map[string]string{
	"x": "%78", "%78": "x", "X": "x", "~": "%7E", "-": "%2D", "_": "%5F", "é": "%c3%a9", "%C3%A9": "%C3%89", "%E9": "%C3%A9",
	"/": "%2F", "%2F": "/", "%2f": "%2F", "?": "%3F", "%3F": "?", "%2A": "LITERAL-STAR", "%24": "LITERAL-DOLLAR",
	"%25": "%2525", "+": "%20", "%20": "+", "%2B": "%20", ".": "w",
}

// readings returns what a wrong fetcher may take a unit for: nothing, if it treats it as an
// operator, or its twin.
func readings(unit string, all bool) []string {
	if twin, has := twins[unit]; has && all {
		return []string{"", twin}
	}
	return []string{""}
}

// pathFor gives a path that a pattern matches, with each star standing for gap.
func pathFor(rule, gap string) string {
	path := strings.NewReplacer("*", gap, "é", "%C3%A9", "LITERAL-STAR", "*", "LITERAL-DOLLAR", "$").Replace(strings.TrimSuffix(rule, "$"))
	if !strings.HasPrefix(path, "/") {
		return "/" + path
	}
	return path
}

// isFair reports whether every correct fetcher gives the same verdict for rule and path. It is false where the
// documents leave that open, or where clients send the URL in different ways.
func isFair(rule, path string) bool {
	name, query, hasQuery := strings.Cut(path, "?")
	segments := strings.Split(name, "/")
	switch {
	case strings.ContainsAny(path, `{}|^\`), hasQuery && query == "", slices.Contains(segments, "."), slices.Contains(segments, ".."):
		return false
	case hasBarePercent(path), hasBarePercent(rule) && strings.Contains(path, "%"):
		return false
	}
	// In a query, a reserved character may or may not equal its escape.
	for _, reserved := range "/?:@&=+;" {
		escape := fmt.Sprintf("%%%02X", reserved)
		if strings.Contains(strings.ToUpper(query), escape) && strings.ContainsRune(rule[1:], reserved) && !strings.Contains(strings.ToUpper(rule), escape) ||
			strings.ContainsRune(query, reserved) && strings.Contains(strings.ToUpper(rule), escape) {
			return false
		}
	}
	return true
}

func hasBarePercent(text string) bool {
	return slices.ContainsFunc(strings.Split(text, "%")[1:], func(rest string) bool {
		return len(rest) < 2 || strings.Trim(rest[:2], "0123456789ABCDEFabcdef") != ""
	})
}
