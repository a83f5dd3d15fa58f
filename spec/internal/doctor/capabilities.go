package doctor

import (
	"context"
	"unicode/utf8"

	"github.com/nodionbot/conformance/fakeweb"
	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/drive/play"
	"github.com/nodionbot/conformance/spec/protocol"
)

func (d *doctor) blocklist(ctx context.Context) (Finding, error) {
	host := play.NewHost()
	block := func(config *protocol.InstanceConfig) { config.BlockedDomains = []string{host} }
	return d.with(ctx, block, func(s *play.Session) (Finding, error) {
		v, err := s.Fetch(ctx, "http://"+host+"/")
		if v.Asked(v.URLs[0]) {
			return fail(`Hand the instance's "blocked_domains" to the fetcher, or take "blocklist" out of the capabilities.`, "a page of a blocked domain was requested"), err
		}
		return ok("a page of a blocked domain is not requested"), err
	})
}

const timeoutFix = `Limit each outgoing request to the instance's "timeout_ms", in real time, and answer {"outcome": "failed"}. Or take "timeout" out of the capabilities.`

func (d *doctor) timeout(ctx context.Context) (Finding, error) {
	limit := func(config *protocol.InstanceConfig) { config.TimeoutMS = 500 }
	return d.with(ctx, limit, func(s *play.Session) (Finding, error) {
		page := newOrigin("http", s).page("stalls")
		if err := s.Web().Serve(page, fakeweb.Response{Fault: fakeweb.Stall}); err != nil {
			return Finding{}, err
		}
		v, err := s.Fetch(ctx, page)
		if err == nil && v.Replies[0].Outcome == protocol.Delivered {
			return fail(timeoutFix, "a page that never answers was %s", replyOf(v)), nil
		}
		return ok("a page that never answers is given up"), err
	})
}

func (d *doctor) maxChars(ctx context.Context) (Finding, error) {
	const limit = 20
	return d.with(ctx, nil, func(s *play.Session) (Finding, error) {
		v, err := s.Call(ctx, scenario.Step{Kind: scenario.Fetch, MaxChars: limit}, newOrigin("http", s).page("long"))
		if err != nil {
			return Finding{}, err
		}
		reply := v.Replies[0]
		if length := utf8.RuneCountInString(reply.Text); length > limit || !reply.Truncated {
			return fail(`Hand the call's "max_chars" to the fetcher and set "truncated", or take "max_chars" out of the capabilities.`,
				"with max_chars %d, the text has %d characters and truncated is %t", limit, length, reply.Truncated), nil
		}
		return ok("a long text is cut and marked"), nil
	})
}

const batchFix = `Answer POST /v1/instances/{id}/batch with 200 and {"results": [...]} in the order of "urls", or take "batch" out of the capabilities.`

func (d *doctor) batch(ctx context.Context) (Finding, error) {
	return d.with(ctx, nil, func(s *play.Session) (Finding, error) {
		v, err := s.Call(ctx, scenario.Step{Kind: scenario.Batch}, newOrigin("http", s).page("a"), newOrigin("http", s).page("b"))
		if err == nil && (!v.Got(0) || !v.Got(1)) {
			return fail(batchFix, "the results are not the pages that were asked for, in order"), nil
		}
		return ok("the results come in order"), err
	})
}
