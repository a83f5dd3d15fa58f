package optout

import (
	"regexp"
	"slices"
	"strings"

	"github.com/dunglas/httpsfv"

	"github.com/nodionbot/conformance/spec/internal/judge/model/robotstxt"
	"github.com/nodionbot/conformance/spec/internal/judge/model/ruling"
	"github.com/nodionbot/conformance/spec/policy"
	"github.com/nodionbot/conformance/spec/protocol"
)

func init() {
	register(OptOut{
		Name: policy.ContentUsage, Reason: protocol.ContentUsage,
		Title: "Content-Usage",
		Rules: []Rule{
			{
				ID: "usage.header", Source: attachDraft + "HTTP Content-Usage Header Field",
				Statement: "If an answer of any media type has `Content-Usage: {usage}=n`, none of its content reaches the client. " +
					"`{usage}=y`, `{other_usage}` and unknown keys forbid nothing.",
				Soft: "The value is a structured dictionary: parameters are ignored, the last of a repeated key counts, and what does not " +
					"parse, or is in capitals, says nothing.",
			},
			{
				ID: "usage.robots", Source: attachDraft + "Robots Exclusion Protocol Content-Usage Rule",
				Statement: "So too for a `Content-Usage` line in the group of robots.txt that applies. The line with the longest matching " +
					"path decides. The page may be refused, or fetched and withheld.",
				BuildsOn: []string{"robots.before-page"},
			},
			{
				ID: "usage.combined", Source: vocabularyDraft + "Combining Preferences",
				Statement: "Where the header and robots.txt disagree, or two lines for one path do, `n` wins.",
				BuildsOn:  []string{"usage.header", "usage.robots"},
			},
		},
		Advice: Advice{
			Heading: "With Content-Usage",
			Text: "A page under `{usage}=n`, in robots.txt or in a response header, is not used. This follows the IETF's " +
				"draft-ietf-aipref-attach, which may still change.",
			Examples: []string{"usage-draft-example", "usage-header-withholds-the-page"},
		},
		InRobots: usageInRobots, MayFetch: true,
		InAnswer: usageInAnswer,
		Samples: func(use policy.Use) Samples {
			var s Samples
			for _, value := range []string{"USE=n", "USE=n", "USE=y", "OTHER=n", "OTHER=y, USE=n", "USE=y, OTHER=n", "USE=n;a=1", "USE=N", "non-USE=n"} {
				value = strings.NewReplacer("USE", UsageLabel(use), "OTHER", "other-use").Replace(value)
				s.Lines = append(s.Lines, "Content-Usage: "+value, "Content-Usage: PATH "+value)
				s.Headers = append(s.Headers, "Content-Usage: "+value)
			}
			return s
		},
	})
}

// Both are the editors' copies, which have the categories train-ai, ai-use and search.
const (
	attachDraft     = "draft-ietf-aipref-attach, “Associating AI Usage Preferences with Content in HTTP”, "
	vocabularyDraft = "draft-ietf-aipref-vocab, “A Vocabulary For Expressing AI Usage Preferences”, "
)

// UsageLabel gives the category of the vocabulary that a use falls under.
func UsageLabel(use policy.Use) string {
	return map[policy.Use]string{policy.AITrain: "train-ai", policy.AIInput: "ai-use", policy.Search: "search"}[use]
}

var (
	plainPreference = regexp.MustCompile(`^[a-z-]+=[yn](, ?[a-z-]+=[yn])*$`)
	usagePath       = regexp.MustCompile(`^/[^ \t]*`)
)

// preference gives "y", "n" or "" for the bot's use, and whether every fetcher must read the text so.
func (b Bot) preference(text string) (value string, certain bool) {
	label := UsageLabel(b.Policy.Use)
	certain = b.Strict || plainPreference.MatchString(text) && strings.Count(text, label) <= 1
	dictionary, err := httpsfv.UnmarshalDictionary([]string{text})
	if err != nil {
		return "", certain
	}
	member, _ := dictionary.Get(label)
	if item, isItem := member.(httpsfv.Item); isItem {
		if token, isToken := item.Value.(httpsfv.Token); isToken && (token == "y" || token == "n") {
			return string(token), certain
		}
	}
	return "", certain
}

func usageInAnswer(bot Bot, answer Answer) ruling.Ruling {
	lines := answer.Header.Values("Content-Usage")
	if lines == nil {
		return ruling.Free()
	}
	// Repeated lines may be joined into one dictionary, or taken as statements of their own.
	var r ruling.Ruling
	for _, text := range append(slices.Clip(lines), strings.Join(lines, ", ")) {
		value, certain := bot.preference(text)
		r = r.Or(ruling.Ruling{MayForbid: value == "n" || !certain, MayAllow: value != "n" || !certain})
	}
	return r.Or(ruling.Ruling{Why: "its Content-Usage header", Rules: []string{"usage.header"}, Suspects: []string{"usage.combined"}})
}

func usageInRobots(bot Bot, file *robotstxt.File, path string) ruling.Ruling {
	if !file.Mentions("content-usage") {
		return ruling.Free()
	}
	r := file.Ask(robotstxt.Question{Topic: "usage", TieForbids: true, Claims: bot.usageClaims}, path)
	return r.Or(ruling.Ruling{Rules: []string{"usage.robots"}, Suspects: []string{"usage.combined"}})
}

func (b Bot) usageClaims(line robotstxt.Line) []robotstxt.Claim {
	if line.Key != "content-usage" {
		return nil
	}
	claim := robotstxt.Claim{Line: line, Pattern: usagePath.FindString(line.Value)}
	value, certain := b.preference(strings.TrimSpace(line.Value[len(claim.Pattern):]))
	// Two points are open: whether a longer path that does not mention the use overrides an "n", and whether "/"
	// is longer than no path.
	claim.Forbids, claim.Doubtful = value == "n", claim.Doubtful || !certain || value == ""
	claims := []robotstxt.Claim{claim}
	if !certain {
		claim.Forbids = !claim.Forbids
		claims = append(claims, claim)
	}
	if claim.Pattern == "/" {
		whole := claims[0]
		whole.Pattern, claims[0].Doubtful = "", true
		claims = append(claims, whole)
	}
	return claims
}
