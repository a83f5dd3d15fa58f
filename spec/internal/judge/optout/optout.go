// Package optout holds the ways to opt out that go beyond Allow and Disallow.
// Each is one value in one file: its rules, its words on a bot's public page,
// where it is read, and what it causes.
package optout

import (
	"github.com/nodionbot/conformance/spec/internal/judge/model/page"
	"github.com/nodionbot/conformance/spec/internal/judge/model/robotstxt"
	"github.com/nodionbot/conformance/spec/internal/judge/model/ruling"
	"github.com/nodionbot/conformance/spec/policy"
	"github.com/nodionbot/conformance/spec/protocol"
)

// An OptOut is one way in which a site can say no.
type OptOut struct {
	Name policy.OptOut
	// Title heads its Rules, which are one family.
	Title  string
	Rules  []Rule
	Advice Advice
	// Reason is what a result gives for a page that is kept back.
	Reason protocol.Reason
	// IsDisallow says that the opt-out is a Disallow line, so that robots_disallow is a true reason too.
	IsDisallow bool
	// InRobots, if set, reads robots.txt for a path. What it forbids is not requested.
	InRobots func(bot Bot, file *robotstxt.File, path string) ruling.Ruling
	// MayFetch lets a fetcher request what InRobots forbids, as long as it withholds it.
	MayFetch bool
	// InAnswer, if set, reads a page's answer. What it forbids does not reach the client.
	InAnswer func(bot Bot, answer Answer) ruling.Ruling
	// SiteFile is a path that a fetcher may request on a page's origin to learn of the opt-out.
	SiteFile string
	// Samples gives what generated cases scatter over their sites.
	Samples func(policy.Use) Samples
}

// A Rule becomes a rule of the catalogue, where its fields are described. It is a MUST unless Should is set. Its
// prose may have placeholders such as {token} and {signal}.
type Rule struct {
	ID, Statement, Soft, Source string
	Should, NeedsMemory         bool
	BuildsOn                    []string
}

// botPolicy begins the Source of a rule that the bot's own policy states.
const botPolicy = "{publisher} policy, on "

// Advice tells a site owner how to use an opt-out. Its Text may have placeholders too.
type Advice struct {
	Heading, Text string
	// Examples are the ids of the cases whose robots.txt, headers or elements are shown.
	Examples []string
}

// A Bot is the reader of an opt-out.
type Bot struct {
	Policy policy.Policy
	// Strict enforces the SHOULD clauses. Without it, either reading of them passes.
	Strict bool
}

// An Answer is a page with what is known of its site.
type Answer struct {
	*page.Page
	// Path includes the query.
	Path string
	// SiteFile holds the answers that the origin has so far given for OptOut.SiteFile, oldest first.
	SiteFile []*page.Page
}

// Samples are things that sites write: some opt out, some opt in, and some only
// look like either. They need no labels, since the model reads them.
type Samples struct {
	// Lines go into a group of robots.txt, with a pattern in place of PATH.
	Lines []string
	// Headers are written "Name: value". Elements go into a page.
	Headers, Elements []string
	// SiteFiles are bodies for the SiteFile of a site whose pages are /0, /1.html, /2.pdf and so on.
	SiteFiles []string
}

var all []OptOut

func register(o OptOut) { all = append(all, o) }

// All returns every opt-out. The caller must not change the list.
func All() []OptOut { return all }

// RuleIDs returns the ids of the opt-out's rules.
func (o OptOut) RuleIDs() []string {
	ids := make([]string, len(o.Rules))
	for i, r := range o.Rules {
		ids[i] = r.ID
	}
	return ids
}

// Read calls one of the opt-out's readers for a bot. If the bot does not promise the opt-out, it may obey it,
// for any use, but need not.
func (o OptOut) Read(bot Bot, read func(Bot) ruling.Ruling) ruling.Ruling {
	if bot.Policy.Honours(o.Name) {
		return read(bot)
	}
	r := ruling.Free()
	for _, use := range []policy.Use{policy.AIInput, policy.AITrain, policy.Search} {
		bot.Policy.Use, bot.Strict = use, false
		r.MayForbid = r.MayForbid || read(bot).MayForbid
	}
	return r
}
