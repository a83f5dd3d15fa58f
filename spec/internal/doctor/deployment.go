package doctor

import (
	"context"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/drive/play"
)

const (
	restartFix   = `Answer POST /v1/instances/{id}/restart with 204 once the instance can fetch again, or take "restart" out of the capabilities.`
	replicasFix  = `Hand a call to the replica that its "replica" names, from 1, or take "replicas" out of the capabilities.`
	liveBlockFix = `Add the "domains" of POST /v1/instances/{id}/block to the blocklist and answer 204, or take "live_block" out of the capabilities.`
	abandonFix   = `Go on serving after a caller has closed its connection, or take "abandon" out of the capabilities.`
)

// deliversAfter plays a step, and then asks every replica for a page.
func (d *doctor) deliversAfter(ctx context.Context, fix, when string, step func(*play.Session, origin) error) (Finding, error) {
	return d.with(ctx, nil, func(s *play.Session) (Finding, error) {
		o := newOrigin("http", s)
		if err := step(s, o); err != nil {
			return Finding{}, err
		}
		v, err := s.Act(ctx, fetchEverywhere(o.page("page")))
		for i := range v.Replies {
			if !v.Got(i) {
				return fail(fix, "%s, a page that nothing forbids was not delivered", when), err
			}
		}
		return ok("%s, a page is delivered", when), err
	})
}

func fetchEverywhere(url string) scenario.Step {
	return scenario.Step{Kind: scenario.Fetch, Calls: []scenario.Call{{URL: url, Replica: scenario.EveryReplica}}}
}

func (d *doctor) restart(ctx context.Context) (Finding, error) {
	return d.deliversAfter(ctx, restartFix, "after a restart", func(s *play.Session, _ origin) error {
		_, err := s.Act(ctx, scenario.Step{Kind: scenario.Restart})
		return err
	})
}

func (d *doctor) replicas(ctx context.Context) (Finding, error) {
	return d.deliversAfter(ctx, replicasFix, "on every replica", func(*play.Session, origin) error { return nil })
}

func (d *doctor) abandon(ctx context.Context) (Finding, error) {
	return d.deliversAfter(ctx, abandonFix, "after a caller has hung up", func(s *play.Session, o origin) error {
		held := scenario.Unscripted(o.page("slow"))
		held.Hold = true
		_, err := s.Act(ctx,
			scenario.Step{Kind: scenario.Serve, Serve: []scenario.Script{{URL: o.page("slow"), Answers: []scenario.Answer{held}}}},
			scenario.Step{Kind: scenario.Abandon, Calls: []scenario.Call{{URL: o.page("slow")}}})
		return err
	})
}

func (d *doctor) liveBlock(ctx context.Context) (Finding, error) {
	return d.with(ctx, nil, func(s *play.Session) (Finding, error) {
		host := play.NewHost()
		page := "http://" + host + "/"
		v, err := s.Act(ctx, scenario.Step{Kind: scenario.Block, Domains: []string{host}}, fetchEverywhere(page))
		if v.Asked(page) {
			return fail(liveBlockFix, "a page of a newly blocked domain was requested"), err
		}
		return ok("a page of a newly blocked domain is not requested"), err
	})
}
