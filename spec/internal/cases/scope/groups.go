package scope

import (
	"fmt"
	"slices"
	"strings"
)

// The kinds of line of which files are made.
const (
	ownAgent   = 'T'
	anyAgent   = '*'
	otherAgent = 'O'
	disallow   = 'D'
	// idleRule forbids nothing, but ends a run of user-agent lines.
	idleRule = 'A'
	blank    = '_'
	// otherRecord is neither a rule nor an agent.
	otherRecord = 'R'
)

var (
	lineKinds    = []byte{ownAgent, anyAgent, otherAgent, disallow, idleRule, blank, otherRecord}
	idleRules    = []string{"Disallow:", "Allow: /open", "Allow:"}
	otherRecords = []string{"Sitemap: /sitemap.xml", "Crawl-delay: 0", "# A comment", "Host: example.org"}
)

// Groups gives the files that a depth adds, for a bot's token. Covering has every
// file of up to four lines that can forbid something, and Whole every one of five.
func Groups(depth Depth, token string) (trials []Trial) {
	short, long := slices.Concat(shapes(2), shapes(3)), shapes(5)
	covering, rest := cover(long, func(shape string) (triples []string) {
		for i := range len(shape) - 2 {
			triples = append(triples, fmt.Sprint(shape[0] == otherAgent, i, shape[i+1:i+3]))
		}
		return triples
	})
	for n, shape := range [][]string{short, append(shapes(4), covering...), rest}[depth] {
		trials = append(trials, fileOf(shape, token, n))
	}
	return trials
}

// shapes gives the files of so many lines that start with an agent, speak to the bot, and have a Disallow.
func shapes(length int) (all []string) {
	agents := string([]byte{ownAgent, anyAgent, otherAgent})
	for word := range words(lineKinds, length) {
		shape, last := string(word), word[length-1]
		if strings.ContainsAny(shape[:1], agents) && strings.ContainsAny(shape, agents[:2]) && slices.Contains(word, disallow) &&
			(last == disallow || last == idleRule || last == ownAgent) {
			all = append(all, shape)
		}
	}
	return all
}

// fileOf writes the lines of a shape. Where a kind has several forms, they take turns by the file's number.
func fileOf(shape, token string, number int) (t Trial) {
	for i, kind := range []byte(shape) {
		path := fmt.Sprint("/line", i+1)
		t.Lines = append(t.Lines, map[byte]string{
			ownAgent: "User-agent: " + token, anyAgent: "User-agent: *", otherAgent: "User-agent: Wanderer", disallow: "Disallow: " + path,
			idleRule: idleRules[(number+i)%len(idleRules)], otherRecord: otherRecords[(number+i)%len(otherRecords)],
		}[kind])
		if kind == disallow {
			t.Paths = append(t.Paths, path)
		}
	}
	return t
}
