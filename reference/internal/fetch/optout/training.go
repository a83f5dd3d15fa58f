package optout

import "github.com/nodionbot/conformance/spec/protocol"

// TrainingToken is the robots.txt group that addresses every bot that trains AI models. Such a bot has no use
// for a page that the group forbids, so it does not request it. No other signal overrides it.
var TrainingToken = register(OptOut{
	Name: "training-token",
	Refuses: func(v Visit) *Objection {
		if v.Use != AITrain {
			return nil
		}
		verdict := v.Robots.Training().Check(v.Target)
		if verdict.Allowed {
			return nil
		}
		return &Objection{protocol.TrainingToken, "training.group", "forbids using this page " + v.Use.phrase(), verdict.Line}
	},
})
