package optout

import (
	"regexp"

	"github.com/nodionbot/conformance/spec/internal/judge/model/robotstxt"
	"github.com/nodionbot/conformance/spec/internal/judge/model/ruling"
	"github.com/nodionbot/conformance/spec/policy"
	"github.com/nodionbot/conformance/spec/protocol"
)

const (
	trainingToken = "__usage_ai-training"
	trainingDraft = "Published accounts of draft-kelley-aipref-training-preference-signal-00, “Machine-Readable Training Preference Signal”, "
)

func init() {
	register(OptOut{
		Name: policy.TrainingToken, Reason: protocol.TrainingToken, IsDisallow: true,
		Title: "The shared training token",
		Rules: []Rule{
			{
				ID: "training.group", Source: trainingDraft + "on the token",
				Statement: "If the group for `" + trainingToken + "`, in any letter case, disallows a page, none of its content is delivered. " +
					"The longest match decides. The page may be refused, or fetched and withheld.",
				BuildsOn: []string{"robots.before-page"},
			},
			{
				ID: "training.no-preference", Source: trainingDraft + "section 4.2",
				Statement: "Without that group, or a rule in it that matches, a site has stated no preference. " +
					"Neither `*` nor a similar name stands in for it.",
				BuildsOn: []string{"demand.delivers"},
			},
			{
				ID: "training.not-access", Source: trainingDraft + "section 4.3",
				Statement: "That group never allows a fetch. The crawler's own group, or else `*`, still decides what may be requested.",
				BuildsOn:  []string{"robots.before-page"},
			},
		},
		Advice: Advice{
			Heading: "With the shared training token",
			Text: "A page that this group of your robots.txt disallows is not used for training. The same group speaks to every " +
				"crawler that honours it, and leaves search alone. It follows a draft, which may still change.",
			Examples: []string{"training-token-keeps-pages-back"},
		},
		InRobots: trainingInRobots, MayFetch: true,
		// A page's own signals may override the token, so random ones beside it would decide nothing.
		Samples: func(policy.Use) Samples { return Samples{} },
	})
}

var allowsTraining = regexp.MustCompile(`(?i)(ai-train|train-ai)\s*=\s*y`)

func trainingInRobots(_ Bot, file *robotstxt.File, path string) ruling.Ruling {
	if !file.Mentions(trainingToken) {
		return ruling.Free()
	}
	r := file.For(trainingToken).Access(path)
	if !r.MayForbid {
		return ruling.Ruling{MayAllow: true, Suspects: []string{"training.no-preference", "training.group", "training.not-access"}}
	}
	// Whether a more specific signal overrides the token is open.
	overridden := file.NamesCrawler || allowsTraining.MatchString(file.Body)
	return ruling.Ruling{MayForbid: true, MayAllow: r.MayAllow || overridden, Why: r.Why, Rules: []string{"training.group"}}
}
