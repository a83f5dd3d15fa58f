package vary

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/nodionbot/conformance/fakeweb"
	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
)

var (
	aboutTheFile  = []string{"group", "match", "signal", "usage", "training", "robots.before-page"}
	aboutOutages  = []string{"outage"}
	padsTheFile   = []string{"parse.size", "parse.tolerant", "group.merge", "match.longest"}
	agentLine     = regexp.MustCompile(`(?i)^\s*user-agent\s*:`)
	ruleLine      = regexp.MustCompile(`(?i)^\s*(dis)?allow\s*:`)
	failureRoutes = []string{"outage.closed"}
)

var robotsVariations = []variation{
	{
		name: "many-rules", says: "after a thousand other rules", about: aboutTheFile, suspects: padsTheFile,
		apply: beforeFirstRules(2, scenario.Part{Text: "Disallow: /padding/$n/*.x\nAllow: /padding/$n$\n", Times: many}),
	},
	{
		name: "most-rules", says: "after as many rules as fit", about: []string{"robots.before-page"}, most: 1, suspects: padsTheFile,
		apply: beforeFirstRules(1, scenario.Part{Text: "Allow:/z$n\n", Times: mostRules}),
	},
	{
		name: "most-groups", says: "after as many groups as fit", about: []string{"robots.before-page"}, most: 1, suspects: padsTheFile,
		apply: beforeFirstGroup(scenario.Part{Text: "User-agent:z$n\nAllow:/\n", Times: mostRules / 2}),
	},
	{
		name: "many-groups", says: "after a thousand other groups and agents", about: []string{"group", "signal.group"}, suspects: padsTheFile,
		apply: beforeFirstGroup(
			scenario.Part{Text: "User-agent: Stranger$n\nDisallow: /\n\n", Times: many},
			scenario.Part{Text: "User-agent: Passer$n\n", Times: many},
		),
	},
	{
		name: "long-lines", says: "after lines of 100 kB", about: []string{"group.named", "match.longest", "signal.ai-input"}, suspects: padsTheFile,
		apply: beforeFirstRules(2,
			scenario.Part{Text: "# "}, scenario.Part{Text: "Disallow: / ", Times: longLine / 12},
			scenario.Part{Text: "\nDisallow: /padding/"}, scenario.Part{Text: "x", Times: longLine}, scenario.Part{Text: "\n"},
		),
	},
	{
		name: "many-signals", says: "after a thousand signals for other paths", about: []string{"signal.ai-input", "signal.path"}, suspects: []string{"signal.path"},
		apply: editLines(func(line string, _, _ bool) []scenario.Part {
			others := scenario.Part{Text: "Content-Signal: /padding/$n/ search=no, ai-input=no, ai-train=no\n", Times: many}
			return padded(line, strings.HasPrefix(line, "Content-Signal:"), []scenario.Part{others})
		}),
	},
	{
		name: "long-tail", says: "in a file of 3 MiB", about: []string{"robots.before-page"}, most: 1, suspects: []string{"parse.size"},
		apply: func(c *scenario.Case) bool {
			return !asksForRobots(c) && editAnswers(c, func(url string, a *scenario.Answer) bool {
				_, plain := wholeText(a)
				if plain = plain && scenario.IsRobots(url) && a.Status == 200; plain {
					a.Body = append(a.Body, scenario.Part{Text: "\n#" + strings.Repeat(" .", 511), Times: largeBody >> 10})
				}
				return plain
			})
		},
	},
	{
		name: "noisy-file", says: "among comments and other records", about: aboutTheFile, suspects: padsTheFile,
		apply: editLines(func(line string, _, _ bool) []scenario.Part {
			return []scenario.Part{{Text: "\r\n# Żółw: Disallow: /\r\nSitemap: /sitemap.xml\r\n \t\r\nnot a record at all\r\n" + line}}
		}),
	},
	{
		name: "moved-robots", says: "when robots.txt is a compressed file on another host", apply: moveRobots,
		about: []string{"cache", "outage", "signal.ai-input", "robots.missing", "parse.size"}, suspects: []string{"robots.redirected"},
	},
	{name: "by-reset", says: "when the outage is a dropped connection", about: aboutOutages, suspects: failureRoutes, apply: failBy(200, fakeweb.Reset)},
	{name: "by-cut", says: "when the outage is a body cut short", about: aboutOutages, suspects: failureRoutes, apply: failBy(200, fakeweb.Cut)},
	{name: "by-429", says: "when the outage is a 429", about: aboutOutages, requires: "demand.only-on-request", suspects: failureRoutes, apply: failBy(429, "")},
	{
		name: "by-stall", says: "when the outage is a stall", about: []string{"outage.stale", "outage.retry-10m"}, requires: "demand.only-on-request",
		suspects: failureRoutes, apply: failBy(200, fakeweb.StallBody),
	},
}

// editLines replaces each line of the case's plain robots.txt files. It says whether the line
// is the file's first user-agent line, and whether it is the first rule of a group.
func editLines(edit func(line string, firstAgent, firstRule bool) []scenario.Part) func(*scenario.Case) bool {
	return func(c *scenario.Case) bool {
		return !asksForRobots(c) && editAnswers(c, func(url string, a *scenario.Answer) bool {
			text, plain := wholeText(a)
			if !plain || !scenario.IsRobots(url) || a.Status != 200 || !agentLine.MatchString(text) || strings.Contains(text, "\r") {
				return false
			}
			var body []scenario.Part
			open := false
			for line := range strings.Lines(text) {
				isRule := ruleLine.MatchString(line)
				body = append(body, edit(line, body == nil, isRule && open)...)
				open = agentLine.MatchString(line) || open && !isRule
			}
			changed := !slices.EqualFunc(body, slices.Collect(strings.Lines(text)), func(p scenario.Part, line string) bool { return p.Text == line })
			a.Body = body
			return changed
		})
	}
}

func beforeFirstGroup(padding ...scenario.Part) func(*scenario.Case) bool {
	return editLines(func(line string, firstAgent, _ bool) []scenario.Part { return padded(line, firstAgent, padding) })
}

// beforeFirstRules puts padding before the first rule of each group, in at most mostGroups groups. That keeps a
// file within the 512,000 bytes that must be read.
func beforeFirstRules(mostGroups int, padding ...scenario.Part) func(*scenario.Case) bool {
	return func(c *scenario.Case) bool {
		groups := 0
		return editLines(func(line string, firstAgent, firstRule bool) []scenario.Part {
			if firstAgent {
				groups = 0
			}
			if firstRule {
				groups++
			}
			return padded(line, firstRule && groups <= mostGroups, padding)
		})(c)
	}
}

func padded(line string, here bool, padding []scenario.Part) []scenario.Part {
	if !here {
		padding = nil
	}
	return append(slices.Clip(padding), scenario.Part{Text: line})
}

func moveRobots(c *scenario.Case) bool {
	if asksForRobots(c) || isEnclosed(c) || anyAnswer(c, redirects) || anyAnswer(c, isTimed) || anyAnswer(c, func(a scenario.Answer) bool { return a.Fault != "" }) {
		return false
	}
	moved := false
	for scripts := range scriptLists(c) {
		for i, script := range *scripts {
			if !scenario.IsRobots(script.URL) || strings.Contains(script.URL, "control.test") {
				continue
			}
			file := fmt.Sprintf("http://files.test/%s/rules", scenario.Marker(script.URL))
			for n := range script.Answers {
				script.Answers[n].Encoding, script.Answers[n].Chunked = "gzip", true
			}
			(*scripts)[i].Answers = []scenario.Answer{redirectTo(file)}
			*scripts, moved = append(*scripts, scenario.Script{URL: file, Answers: script.Answers}), true
		}
	}
	return moved
}

// failBy turns each 503 of a robots.txt into another failure, with a body that would open the site.
func failBy(status int, fault fakeweb.Fault) func(*scenario.Case) bool {
	return func(c *scenario.Case) bool {
		return !hasSequence(c) && !asksForRobots(c) && !anyAnswer(c, isTimed) && editAnswers(c, func(url string, a *scenario.Answer) bool {
			if !scenario.IsRobots(url) || a.Status != 503 {
				return false
			}
			*a = textAnswer("User-agent: *\nAllow: /\n")
			a.Status, a.Fault = status, fault
			return true
		})
	}
}
