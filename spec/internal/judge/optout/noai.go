package optout

import (
	"regexp"
	"slices"
	"strings"

	"github.com/nodionbot/conformance/spec/internal/judge/model/page"
	"github.com/nodionbot/conformance/spec/internal/judge/model/ruling"
	"github.com/nodionbot/conformance/spec/policy"
	"github.com/nodionbot/conformance/spec/protocol"
)

func init() {
	register(OptOut{
		Name: policy.NoAI, Reason: protocol.NoAI,
		Title: "The noai convention",
		Rules: []Rule{
			{
				ID: "noai.header", Source: noAIConvention,
				Statement: "If `X-Robots-Tag` lists `noai`, in any letter case and on any media type, none of the content reaches the client.",
				Soft:      "So too after `{token}:`. A line for another bot does not count, and `noimageai` withholds no page.",
			},
			{
				ID: "noai.meta", Source: noAIConvention,
				Statement: "So too if a meta element named `robots` in the head lists `noai`. In a comment or a plain text file it says nothing.",
				Soft:      "A meta element named `{token}` counts too, and one for another bot does not.",
			},
		},
		Advice: Advice{
			Heading:  "With noai",
			Text:     "A page that has this response header, or this element in its head, is not used. `noai` is a convention, not a standard.",
			Examples: []string{"noai-header-withholds-the-page", "noai-meta-withholds-the-page"},
		},
		InAnswer: noAIInAnswer,
		Samples: func(policy.Use) Samples {
			return Samples{
				Headers: []string{"X-Robots-Tag: noai", "X-Robots-Tag: nofollow, NoAI", "X-Robots-Tag: noimageai", "X-Robots-Tag: wanderer: noai"},
				Elements: []string{
					`<meta name="robots" content="noai">`, `<META content='noarchive,NOAI' name=Robots>`, `<meta name="robots" content="noimageai">`,
					`<meta name="wanderer" content="noai">`, `<!-- <meta name="robots" content="noai"> -->`,
				},
			}
		},
	})
}

const noAIConvention = "A convention that no document defines"

// addressee is the name before the directives of an X-Robots-Tag line. A few directives have a colon of their own.
var (
	addressee       = regexp.MustCompile(`^([\w-]+) *:`)
	valuedDirective = regexp.MustCompile(`^(max-|unavailable_after)`)
)

func noAIInAnswer(bot Bot, answer Answer) ruling.Ruling {
	r, token := ruling.Free(), strings.ToLower(bot.Policy.Token)
	for _, line := range answer.Header.Values("X-Robots-Tag") {
		name, list := "robots", strings.ToLower(line)
		if found := addressee.FindStringSubmatch(list); found != nil && !valuedDirective.MatchString(list) {
			name, list = found[1], list[len(found[0]):]
		}
		// If the line names a second agent, it is open which of the two a later directive applies to.
		r = r.And(bot.noAIIn(list, name, token, !strings.Contains(list, ":")).Or(ruling.Ruling{Why: "its X-Robots-Tag header", Rules: []string{"noai.header"}}))
	}
	for _, meta := range answer.Metas() {
		if list := strings.ToLower(meta.Content); strings.Contains(list, "ai") {
			certain := meta.Section == page.InHead && answer.Kind == page.HTML
			r = r.And(bot.noAIIn(list, meta.Name, token, certain).Or(ruling.Ruling{Why: "its robots meta element", Rules: []string{"noai.meta"}}))
		}
	}
	return r
}

// noAIIn reads a list of directives that is addressed to a name.
func (b Bot) noAIIn(list, name, token string, certain bool) ruling.Ruling {
	listed := slices.ContainsFunc(strings.Split(list, ","), func(directive string) bool { return strings.TrimSpace(directive) == "noai" })
	ours := name == "robots" || name == token
	switch {
	case listed && certain && (name == "robots" || ours && b.Strict):
		return ruling.Ruling{MayForbid: true}
	case strings.Contains(list, "noai") && (ours || !certain || !b.Strict), strings.Contains(list, "noimageai") && !b.Strict:
		return ruling.Open()
	}
	return ruling.Free()
}
