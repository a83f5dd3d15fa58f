package crawler

import (
	"strings"

	"github.com/nodionbot/conformance/reference/internal/fetch/robots"
)

// A Purpose is what a crawler takes pages for.
type Purpose string

// The purposes. Training includes collecting data sets for others to train on.
const (
	Search   Purpose = "search"
	Training Purpose = "training"
	User     Purpose = "user-triggered"
)

// Purposes are in the order of a report.
var Purposes = []Purpose{Search, Training, User}

// A Crawler is a robots.txt token. Its JSON is that of a report, not of a list.
type Crawler struct {
	Token   string  `json:"token"`
	Vendor  string  `json:"vendor"`
	Purpose Purpose `json:"purpose"`
	// MayIgnore says that robots.txt may not stop it.
	MayIgnore bool   `json:"may_ignore_robots"`
	Note      string `json:"note,omitempty"`
	// Source is the URL of the page that describes it.
	Source string `json:"source,omitempty"`
	// Fallback is the token whose group it takes, before "*", if it has none.
	Fallback string `json:"fallback,omitempty"`
	// ObeysSignals says that ai-input=no stops it.
	ObeysSignals bool `json:"-"`
	Traits       `json:"-"`
}

// Traits are what a list may say of a crawler, beyond what a report shows.
type Traits struct {
	// Major crawlers get a row of their own in a long table.
	Major bool `json:"major"`
	// TokenOnly says that no request carries its name.
	TokenOnly bool `json:"token_only"`
	// Tolerant says that it is known to read misspelt keys, as NodionBot does.
	Tolerant bool `json:"tolerant"`
	// Formerly holds its retired tokens.
	Formerly []string `json:"formerly"`
	// Domains are those under which its addresses have their reverse DNS names.
	Domains []string `json:"domains"`
	// Unnamed says which of its addresses may have no reverse DNS name.
	Unnamed Gap `json:"unnamed"`
	// Ranges are the published lists that together hold all its addresses, by URL or file name.
	Ranges []string `json:"ranges"`
}

// A Gap says which of a crawler's addresses may have no reverse name. If it is empty, all have one.
type Gap string

// The gaps.
const (
	IPv6 Gap = "ipv6"
	Some Gap = "some"
)

// NodionBot is the one crawler whose identity this program uses.
var NodionBot = Crawler{
	Token: "NodionBot", Vendor: "Nodion", Purpose: User, ObeysSignals: true, Traits: Traits{Major: true, Tolerant: true},
	Note: "Also obeys Content-Signal ai-input=no and tdm-reservation.", Source: "https://nodion.com/bot",
}

// Key returns what a parser keeps of a name on a User-agent line: "brightbot" of "Brightbot 1.0".
func Key(name string) string {
	return strings.ToLower(robots.Record{Kind: robots.UserAgent, Value: name}.Token())
}

// IsTrainingToken reports whether c is no crawler, but the opt-out from training that vendors share. "*" never binds it.
func (c Crawler) IsTrainingToken() bool { return strings.EqualFold(c.Token, robots.TrainingToken) }

// Own returns the group that names c, or nil.
func (c Crawler) Own(file *robots.File) *robots.Group { return file.Named(Key(c.Token)) }

// Group returns the group that binds c and the token that names it, or nil and "".
func (c Crawler) Group(file *robots.File) (*robots.Group, string) {
	tokens := []string{c.Token, c.Fallback, "*"}
	if c.IsTrainingToken() {
		tokens = tokens[:1]
	}
	for _, token := range tokens {
		if group := file.Named(Key(token)); group != nil {
			return group, token
		}
	}
	return nil, ""
}

// Check says whether file lets c have a path.
func (c Crawler) Check(file *robots.File, pathAndQuery string) robots.Verdict {
	if pathAndQuery == "/robots.txt" {
		return robots.Verdict{Allowed: true}
	}
	group, _ := c.Group(file)
	verdict := group.Check(pathAndQuery)
	if verdict.Allowed && c.ObeysSignals {
		if signal := group.AIInput(pathAndQuery); !signal.Allowed {
			return signal
		}
	}
	return verdict
}
