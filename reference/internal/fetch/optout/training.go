package optout

import "github.com/nodionbot/conformance/spec/protocol"

// TrainingToken is the group of robots.txt that speaks to all who train. A page that may not
// be trained on is of no use to such a bot, so it is not requested. No other signal overrides it.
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
