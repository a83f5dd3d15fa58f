package optout

import "github.com/nodionbot/conformance/spec/protocol"

// ContentSignal is the Content-Signal line of robots.txt, whose keys are the uses.
var ContentSignal = register(OptOut{
	Name: "content-signal",
	Refuses: func(v Visit) *Objection {
		verdict := v.Group.Signal(string(v.Use), v.Target)
		if verdict.Allowed {
			return nil
		}
		return &Objection{protocol.ContentSignal, "signal.ai-input", "forbids using this page " + v.Use.phrase(), verdict.Line}
	},
})
