package optout

import (
	"github.com/nodionbot/conformance/reference/internal/fetch/directive"
	"github.com/nodionbot/conformance/reference/internal/text/page"
	"github.com/nodionbot/conformance/spec/protocol"
)

// NoAI is the word noai among a page's robots directives. It is a convention, which no standard defines.
var NoAI = register(OptOut{
	Name:       "noai",
	NeedsMetas: true,
	Withholds: func(v Visit) *Objection {
		const detail = "the site has marked this page noai, in "
		switch {
		case directive.Has("noai", v.Token, v.Header, page.Page{}):
			return &Objection{Reason: protocol.NoAI, Rule: "noai.header", Detail: detail + "its X-Robots-Tag header"}
		case directive.Has("noai", v.Token, nil, v.Page):
			return &Objection{Reason: protocol.NoAI, Rule: "noai.meta", Detail: detail + "a meta element"}
		}
		return nil
	},
})
