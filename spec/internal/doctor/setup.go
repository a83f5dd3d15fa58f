package doctor

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/nodionbot/conformance/fakeweb"
	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/drive/play"
	"github.com/nodionbot/conformance/spec/internal/drive/target"
	"github.com/nodionbot/conformance/spec/protocol"
)

const reachFix = "See to the call's `url`, `method`, `body` and `headers`. Requests must follow http_proxy and https_proxy, or {proxy}; otherwise set `intercept: true`."

// setUpSteps are for a target that a config file describes.
var setUpSteps = []step{
	{name: "start", vital: true, check: (*doctor).start, calls: "Each command must work from the file's folder. Those of `start` and `services` must stay in the foreground, and listen on their {port}."},
	{name: "fetch", vital: true, check: (*doctor).fetchField, calls: reachFix},
	{name: "CA", check: (*doctor).trust, calls: reachFix},
	{name: "status", needs: scenario.NeedResults, vital: true, check: (*doctor).statusField, calls: reachFix},
	{name: "final_url", needs: scenario.NeedResults, check: (*doctor).finalURLField, calls: reachFix},
	{name: "limit", needs: scenario.NeedMaxChars, check: (*doctor).limitFields, calls: reachFix},
	{name: "batch", needs: scenario.NeedBatch, check: (*doctor).batchFields, calls: "See to the `url` and `body` of `batch`, and let `each` lead to the list of results."},
	{name: "replicas", needs: scenario.NeedReplicas, check: (*doctor).replicas, calls: reachFix},
	{name: "block", needs: scenario.NeedLiveBlock, check: (*doctor).liveBlock, calls: "See to `block`: its call must get a status of 2xx, or its command exit with 0."},
	{name: "restart", needs: scenario.NeedRestart, check: (*doctor).restart, calls: "The command of `start` must work again on the same {state}. Or set `restart: false`."},
	{name: "clock", needs: scenario.NeedClock, check: (*doctor).programClock, calls: reachFix},
}

// ExamineSetUp checks how a target is started and called, and tells report of each
// step as it ends. The service is nil for a target with no API of its own.
func ExamineSetUp(ctx context.Context, stage *play.Stage, service *target.ServiceOptions, report func(Finding)) error {
	d := &doctor{runner: stage}
	if service != nil {
		d.service = *service
	}
	return d.takeAll(ctx, setUpSteps, report)
}

func (d *doctor) start(ctx context.Context) (Finding, error) {
	return d.with(ctx, nil, func(*play.Session) (Finding, error) {
		if d.service.Start.Line == "" {
			return ok("the target is ready for calls"), nil
		}
		return ok("it listens; replicas: %d, services beside them: %d", d.runner.Target().Replicas, len(d.service.Backends)), nil
	})
}

func (d *doctor) trust(ctx context.Context) (Finding, error) {
	return d.with(ctx, nil, func(s *play.Session) (Finding, error) {
		v, err := s.Fetch(ctx, newOrigin("https", s).page("page"))
		switch {
		case err != nil:
			return Finding{}, err
		case v.OnlyTunnelled():
			return fail("Trust the CA in SSL_CERT_FILE or {ca_file}, or set `intercept: true`.", "a tunnel was opened, and no request came through it; %s", answerOf(v)), nil
		case !v.Got(0):
			return fail(reachFix, "%s was not delivered; %s", v.URLs[0], answerOf(v)), nil
		}
		return ok("%s came through the proxy", v.URLs[0]), nil
	})
}

// onEachReplica fetches a new page through each replica, and passes fits whether it was requested. It returns
// the first replica for which fits is false, or 0.
func (d *doctor) onEachReplica(ctx context.Context, s *play.Session, o origin, fits func(requested bool) bool) (int, error) {
	for replica := 1; replica <= max(d.runner.Target().Replicas, 1); replica++ {
		page := o.page(fmt.Sprint("page-", s.Web().Logged(), "-", replica))
		_, err := s.Instance().Fetch(ctx, protocol.FetchRequest{URL: page, Replica: replica})
		if err != nil || !fits(play.Visit{Requests: s.Web().Requests()}.Asked(page)) {
			return replica, err
		}
	}
	return 0, nil
}

func wasRequested(requested bool) bool { return requested }

func (d *doctor) replicas(ctx context.Context) (Finding, error) {
	return d.with(ctx, nil, func(s *play.Session) (Finding, error) {
		o := newOrigin("http", s)
		if replica, err := d.onEachReplica(ctx, s, o, wasRequested); replica != 0 {
			return fail("Let each replica listen on its own {port}, and share {state} with the others.", "replica %d did not request a page that nothing forbids", replica), err
		}
		if reads := slices.DeleteFunc(s.Web().Requests(), func(r fakeweb.Request) bool { return r.URL != o.robots() }); len(reads) > 1 {
			return warn("If they share a cache in production, give them the same one here, in {state} or `services`.", "each replica answers, but robots.txt was read %d times", len(reads)), nil
		}
		return ok("each replica answers"), nil
	})
}

func (d *doctor) liveBlock(ctx context.Context) (Finding, error) {
	return d.with(ctx, nil, func(s *play.Session) (Finding, error) {
		host, within := play.NewHost(), d.runner.Target().BlockWithin
		if err := s.Instance().Block(ctx, []string{play.NewHost(), host}); err != nil {
			return Finding{}, err
		}
		if err := d.pass(ctx, s, within); err != nil {
			return Finding{}, err
		}
		if replica, err := d.onEachReplica(ctx, s, origin("http://"+host), func(requested bool) bool { return !requested }); replica != 0 {
			return fail("See to the `body` or the command of `block`, and raise `within` if a block takes longer to count.",
				"replica %d requested a page of a domain that was blocked %s before", replica, within), err
		}
		return ok("no replica requests a page of a blocked domain"), nil
	})
}

// pass lets time pass: on the target's clock, if it has one.
func (d *doctor) pass(ctx context.Context, s *play.Session, length time.Duration) error {
	if d.runner.Target().Has(scenario.NeedClock) {
		return s.Wait(ctx, length)
	}
	select {
	case <-time.After(length):
	case <-ctx.Done():
	}
	return context.Cause(ctx)
}

func (d *doctor) restart(ctx context.Context) (Finding, error) {
	return d.with(ctx, nil, func(s *play.Session) (Finding, error) {
		o := newOrigin("http", s)
		kept, err := keeps(ctx, s, o)
		if err == nil {
			err = s.Instance().Restart(ctx)
		}
		if err != nil {
			return Finding{}, err
		}
		v, err := s.Fetch(ctx, o.page("later"))
		switch {
		case err != nil:
			return Finding{}, err
		case !v.Got(0):
			return fail("Let it listen only once it is ready for calls.", "after a restart, a page was not delivered; %s", answerOf(v)), nil
		case kept && v.Asked(o.robots()):
			return warn("Let it keep its cache in {state} or `services`. If it is meant to keep nothing, set `restart: false`.", "it forgets robots.txt in a restart"), nil
		}
		return ok("it answers again after a restart"), nil
	})
}

func (d *doctor) programClock(ctx context.Context) (Finding, error) {
	found, err := d.clock(ctx)
	if found.Status == Failed {
		found.Fix = "Whatever keeps robots.txt must be on the mock clock: start it under `services`. If it is, its robots.txt never expires."
	}
	return found, err
}
