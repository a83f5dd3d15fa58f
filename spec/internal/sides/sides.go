// Package sides finds out how a target answers the questions that the rules leave
// open. It judges nothing: every answer passes.
package sides

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/nodionbot/conformance/fakeweb"
	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/drive/play"
	"github.com/nodionbot/conformance/spec/internal/rule"
	"github.com/nodionbot/conformance/spec/internal/show/report"
	"github.com/nodionbot/conformance/spec/protocol"
)

// A probe puts one question to a target. Its id is stored in reports, and never changes.
type probe struct {
	id, rule, question string
	needs              []scenario.Need
	// readsText is set if the probe needs a reply's text, so that it cannot be put to a crawler.
	readsText bool
	// blocks is a subdomain of the site, for the blocklist.
	blocks string
	ask    func(*site) bool
}

// Find asks the questions that concern the rules of the suite's chosen cases. It
// stops at the target's first error, and gives the answers so far.
func Find(ctx context.Context, stage *play.Stage, suite scenario.Suite) []report.Side {
	answers := make([]report.Side, len(probes))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(stage.Jobs())
	for i, p := range probes {
		chosen := slices.ContainsFunc(suite.Cases, func(c *scenario.Case) bool { return c.Tests(p.rule) })
		lacking := slices.ContainsFunc(p.needs, func(n scenario.Need) bool {
			return !stage.Target().Has(n) || n == scenario.NeedClock && stage.RealWait() > 0
		})
		if !chosen || stage.Crawler != nil && p.readsText || lacking {
			continue
		}
		group.Go(func() error {
			yes, err := p.put(ctx, stage)
			if err == nil {
				answers[i] = report.Side{ID: p.id, Rule: p.rule, Question: p.question, Yes: yes}
			}
			return err
		})
	}
	_ = group.Wait() // the verdict is the cases' alone
	return slices.DeleteFunc(answers, func(s report.Side) bool { return s.ID == "" })
}

func (p probe) put(ctx context.Context, stage *play.Stage) (bool, error) {
	if err := ctx.Err(); err != nil {
		return false, err
	}
	s := &site{ctx: ctx, host: stage.NewHost(), profile: stage.Profile()}
	var err error
	s.session, err = stage.Open(ctx, func(config *protocol.InstanceConfig) {
		if p.blocks != "" {
			config.BlockedDomains = []string{p.blocks + "." + s.host}
		}
	})
	if err != nil {
		return false, err
	}
	s.robots("")
	yes := p.ask(s)
	return yes, cmp.Or(s.err, s.session.Close(ctx))
}

// A site is the origin on which one probe is played. After an error it does nothing more.
type site struct {
	ctx     context.Context
	session *play.Session
	host    string
	profile rule.Profile
	err     error
}

func (s *site) url(path string) string { return "http://" + s.host + path }

func (s *site) serve(path string, responses ...fakeweb.Response) {
	s.err = cmp.Or(s.err, s.session.Web().Serve(s.url(path), responses...))
}

func (s *site) robots(body string) { s.serve("/robots.txt", fakeweb.Text(body)) }

func (s *site) wait(d time.Duration) {
	if s.err == nil {
		s.err = s.session.Wait(s.ctx, d)
	}
}

func (s *site) visit(url string) (v play.Visit) {
	if s.err == nil {
		v, s.err = s.session.Fetch(s.ctx, url)
	}
	return v
}

// requests reports whether a call for a path leads to a request for it.
func (s *site) requests(path string) bool { return s.visit(s.url(path)).Asked(s.url(path)) }

// result is the reply to a call for /page.
func (s *site) result() protocol.Result {
	if v := s.visit(s.url("/page")); len(v.Replies) > 0 {
		return v.Replies[0].Result
	}
	return protocol.Result{}
}

// gives reports whether the client gets a word from /page.
func (s *site) gives(word string) bool { return strings.Contains(s.result().Text, word) }
