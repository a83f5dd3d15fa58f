package robotstxt

import (
	"regexp"
	"slices"
	"strings"
)

// A group is its user-agent lines and all that follows them, in the file's order.
type group []Line

// groupsOf starts a group at each user-agent line that follows a rule. The
// first entry is no group: it holds the lines above the first one.
func groupsOf(lines []Line) []group {
	var groups []group
	start, closed := 0, true
	for i, line := range lines {
		switch {
		case line.Key == "user-agent" && closed:
			groups, start, closed = append(groups, lines[start:i]), i, false
		case line.isRule():
			closed = true
		}
	}
	return append(groups, lines[start:])
}

// strayLines gives what may count of the lines above the first group. That
// rules there are ignored is a SHOULD; for other records it is open.
func strayLines(above group, strict bool) []Line {
	var lines []Line
	for _, line := range above {
		if !line.isRule() || !strict {
			line.Doubtful = true
			lines = append(lines, line)
		}
	}
	return lines
}

// linesFor merges the groups that name a crawler. It gives nil only if none does.
func linesFor(groups []group, n names) []Line {
	var lines []Line
	for _, g := range groups {
		if !slices.ContainsFunc(g, n.crawler) {
			continue
		}
		// A record between two user-agent lines may bind only the agents just above it.
		named := false
		lines = slices.Grow(lines, len(g))
		for i, line := range g {
			if line.Key == "user-agent" {
				named = n.crawler(line) || named && g[i-1].Key == "user-agent"
			}
			line.Doubtful = line.Doubtful || !named && !line.isRule()
			lines = append(lines, line)
		}
	}
	return lines
}

// names decides whether a user-agent line is for a token.
type names struct {
	token  string
	strict bool
	// word, if set, is enough as one of a value's words.
	word string
}

// The RFC's grammar ends a token at any other character, a digit too.
var tokenForm = regexp.MustCompile(`[a-z_-]+|^\*`)

func namesOf(token string, strict, loosely bool) names {
	n := names{token: strings.ToLower(token), strict: strict}
	if loosely {
		n.word = tokenForm.FindString(n.token)
	}
	return n
}

func (n names) crawler(line Line) bool {
	if line.Key != "user-agent" {
		return false
	}
	value := strings.ToLower(line.Value)
	if value == n.token || n.strict && strings.HasPrefix(value, n.token+"/") {
		return true
	}
	return n.word != "" && strings.Contains(value, n.word) && slices.Contains(tokenForm.FindAllString(value, -1), n.word)
}
