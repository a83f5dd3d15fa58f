package doctor

import (
	"context"

	"github.com/nodionbot/conformance/spec/internal/drive/play"
)

const (
	restartFix   = `Answer POST /v1/instances/{id}/restart with 204 once the instance can fetch again from what it stored, or take "restart" out of the capabilities.`
	replicasFix  = `Hand a call to the replica that its "replica" names, from 1, and let them share their state. Or take "replicas" out of the capabilities.`
	liveBlockFix = `Add the "domains" of POST /v1/instances/{id}/block to the blocklist and answer 204, or take "live_block" out of the capabilities.`
	abandonFix   = `Go on serving after a caller has closed its connection, or take "abandon" out of the capabilities.`
)

// withFix wraps a check so that it advises fix. It lets an adapter reuse a check that was written
// for a config file.
func withFix(check func(*doctor, context.Context) (Finding, error), fix string) func(*doctor, context.Context) (Finding, error) {
	return func(d *doctor, ctx context.Context) (Finding, error) {
		found, err := check(d, ctx)
		if found.Fix != "" {
			found.Fix = fix
		}
		return found, err
	}
}

func (d *doctor) abandon(ctx context.Context) (Finding, error) {
	return d.with(ctx, nil, func(s *play.Session) (Finding, error) {
		o := newOrigin("http", s)
		if err := s.Abandon(ctx, o.page("slow")); err != nil {
			return Finding{}, err
		}
		v, err := s.Fetch(ctx, o.page("page"))
		if err == nil && !v.Got(0) {
			return fail(abandonFix, "after a caller had hung up, a page was %s", replyOf(v)), nil
		}
		return ok("it answers after a caller has hung up"), err
	})
}
