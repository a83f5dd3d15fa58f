package optout

import (
	"github.com/nodionbot/conformance/reference/internal/fetch/robots"
	"github.com/nodionbot/conformance/spec/protocol"
)

// usageCategories are the labels of draft-ietf-aipref-vocab.
var usageCategories = map[Use]string{AIInput: "ai-use", AITrain: "train-ai", Search: "search"}

// ContentUsage is the robots.txt rule and the header of draft-ietf-aipref-attach. An "n" in either one wins, so
// a page that the rule forbids is not requested.
var ContentUsage = register(OptOut{
	Name: "content-usage",
	Refuses: func(v Visit) *Objection {
		verdict := v.Group.Usage(usageCategories[v.Use], v.Target)
		if verdict.Allowed {
			return nil
		}
		return &Objection{protocol.ContentUsage, "usage.robots", "forbids using this page " + v.Use.phrase(), verdict.Line}
	},
	Withholds: func(v Visit) *Objection {
		category := usageCategories[v.Use]
		if !robots.UsageForbids(category, v.Header["Content-Usage"]...) {
			return nil
		}
		return &Objection{
			Reason: protocol.ContentUsage, Rule: "usage.header",
			Detail: "the site forbids using this page " + v.Use.phrase() + ": Content-Usage: " + category + "=n",
		}
	},
})
