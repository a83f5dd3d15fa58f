package optout

import (
	"regexp"
	"slices"
	"strings"

	"github.com/nodionbot/conformance/spec/internal/judge/model/robotstxt"
	"github.com/nodionbot/conformance/spec/internal/judge/model/ruling"
	"github.com/nodionbot/conformance/spec/policy"
	"github.com/nodionbot/conformance/spec/protocol"
)

func init() {
	register(OptOut{
		Name: policy.ContentSignal, Reason: protocol.ContentSignal,
		Title: "Content-Signal", Rules: signalRules,
		Advice: Advice{
			Heading: "With Content-Signal",
			Text: "If the group of robots.txt that applies to {token} sets `{signal}=no`, the page is not fetched, even where " +
				"its path is allowed. A signal may be limited to a path, and the most specific path wins.",
			Examples: []string{"policy-example-signal-path-path-last"},
		},
		InRobots: signalInRobots,
		// Whether a signal counts as a response header is open.
		InAnswer: func(_ Bot, answer Answer) ruling.Ruling {
			return ruling.Ruling{MayAllow: true, MayForbid: answer.Header.Get("Content-Signal") != ""}
		},
		Samples: signalSamples,
	})
}

var (
	// usualSignal is written as the Content Signals Policy writes it. Any other form is a SHOULD.
	usualSignal = regexp.MustCompile(`^Content-Signal: (/[^ *$%#[:^ascii:]]* )?[a-z-]+=[a-z]+(, [a-z-]+=[a-z]+)*$`)
	signalPath  = regexp.MustCompile(`^[/*]\S*`)
	signalPair  = regexp.MustCompile(`([^,;\s=]+)\s*=\s*([a-z]*)`)
	// signalInComment is no signal, but only as a SHOULD.
	signalInComment = regexp.MustCompile(`(?i)#[^\r\n]*= *no`)
)

func signalInRobots(bot Bot, file *robotstxt.File, path string) ruling.Ruling {
	if !file.Mentions("content-signal") {
		return ruling.Free()
	}
	commented := !bot.Strict && signalInComment.MatchString(file.Body)
	if !slices.ContainsFunc(file.Readings, func(lines []robotstxt.Line) bool { return slices.ContainsFunc(lines, isSignal) }) {
		return ruling.Ruling{MayAllow: true, MayForbid: commented, Suspects: []string{"signal.group", "signal.syntax"}}
	}
	r := file.Ask(robotstxt.Question{Topic: "signal", TieForbids: true, Claims: bot.signalClaims}, path)
	r.MayForbid = r.MayForbid || commented
	plainest := "signal.others"
	if !r.MayAllow {
		plainest = "signal.ai-input"
	}
	return r.Or(ruling.Ruling{Rules: []string{plainest}, Suspects: []string{"signal.ai-input", "signal.others", "signal.group"}})
}

func isSignal(line robotstxt.Line) bool { return line.Key == "content-signal" }

func (b Bot) signalClaims(line robotstxt.Line) []robotstxt.Claim {
	if !isSignal(line) {
		return nil
	}
	claim := robotstxt.Claim{Line: line, Pattern: signalPath.FindString(line.Value)}
	if claim.Pattern != "" {
		claim.Rules = []string{"signal.path"}
	}
	if !usualSignal.MatchString(line.Text) {
		claim.Rules, claim.Doubtful = append(claim.Rules, "signal.syntax"), claim.Doubtful || !b.Strict
	}
	pairs := strings.ToLower(line.Value[len(claim.Pattern):])
	mentions := slices.DeleteFunc(signalPair.FindAllStringSubmatch(pairs, -1), func(pair []string) bool { return pair[1] != string(b.Policy.Use) })
	wellParted := !strings.Contains(pairs, ";") && strings.Count(pairs, "=") <= strings.Count(pairs, ",")+1

	var claims []robotstxt.Claim
	for _, found := range mentions {
		c, value := claim, found[2]
		c.Forbids = slices.Contains([]string{"no", "n", "false", "disallow"}, value)
		c.Doubtful = c.Doubtful || value != "yes" && value != "no" || len(mentions) > 1 || !wellParted
		// A signal for / may or may not be more specific than one with no path.
		if c.Pattern == "/" {
			claims = append(claims, robotstxt.Claim{Line: c.Line, Forbids: c.Forbids, Rules: c.Rules})
			c.Doubtful = true
		}
		claims = append(claims, c)
	}
	// It is open whether a line with a longer path that does not mention the use overrides a "no".
	if len(mentions) == 0 && claim.Pattern != "" {
		claim.Doubtful = true
		claims = append(claims, claim)
	}
	return claims
}

func signalSamples(use policy.Use) Samples {
	others := slices.DeleteFunc([]string{"search", "ai-input", "ai-train"}, func(key string) bool { return key == string(use) })
	lines := []string{
		"Content-Signal: USE=no", "Content-Signal: USE=yes", "Content-Signal: ONE=yes, USE=no, TWO=yes",
		"Content-Signal: ONE=no, TWO=no", "Content-Signal: ONE=no, TWO=no, USE=yes",
		"Content-Signal: PATH USE=no", "Content-Signal: PATH USE=no", "Content-Signal: PATH USE=yes", "Content-Signal: PATH USE=yes",
		"Content-Signal: PATH ONE=yes, TWO=yes, USE=no", "Content-Signal: PATH USE=yes, ONE=no",
		"Content-Signal: a=yes, b=no, c=no, d=yes, e=no, ONE=yes, TWO=no, USE=no", "Content-Signal: non-USE=no, USE-images=no",
		"content-signal:ONE=yes,USE=no", "CONTENT-SIGNAL: PATH\tUSE = NO", "Content-Signal: PATH USE=Yes # USE=no", "# Content-Signal: USE=no",
	}
	for i, line := range lines {
		lines[i] = strings.NewReplacer("USE", string(use), "ONE", others[0], "TWO", others[1]).Replace(line)
	}
	return Samples{Lines: lines}
}

var signalRules = []Rule{
	{
		ID: "signal.ai-input", Source: botPolicy + "Content-Signal",
		Statement: "`Content-Signal: {signal}=no` in the group that applies forbids the fetch, even where the path is " +
			"allowed.",
		BuildsOn: []string{"robots.before-page"},
	},
	{
		ID: "signal.others", Source: botPolicy + "Content-Signal",
		Statement: "`{other_signal}`, `{third_signal}`, unknown keys and a missing `{signal}` forbid nothing. `{signal}=yes` never " +
			"overrides a Disallow.",
		BuildsOn: []string{"robots.before-page"},
	},
	{
		ID: "signal.group", Source: botPolicy + "Content-Signal",
		Statement: "Only the signals of the groups that apply count, and they are merged. A group that names the bot hides " +
			"the signals of `*`.",
		BuildsOn: []string{"signal.ai-input"},
	},
	{
		ID: "signal.path", Source: botPolicy + "Content-Signal",
		Statement: "A signal may be limited to a path, as in `Content-Signal: /docs/ {signal}=yes`. The most specific " +
			"matching path wins, in any order of lines.",
		Soft:     "Wildcards and escapes work as in Disallow, and `no` wins a tie.",
		BuildsOn: []string{"signal.ai-input"},
	},
	{
		ID: "signal.syntax", Should: true, Source: botPolicy + "Content-Signal",
		Statement: "The key and its values may be in any letter case, with or without spaces. A comment is never a signal.",
		BuildsOn:  []string{"signal.ai-input"},
	},
}
