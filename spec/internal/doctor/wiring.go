package doctor

import (
	"context"
	"time"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/drive/play"
	"github.com/nodionbot/conformance/spec/internal/judge/model"
	"github.com/nodionbot/conformance/spec/protocol"
)

func (d *doctor) instance(ctx context.Context) (Finding, error) {
	return d.with(ctx, nil, func(*play.Session) (Finding, error) {
		return ok("created and deleted, with profile %s", d.profile), nil
	})
}

const proxyFix = `Send every request, robots.txt too, through the instance's "proxy", and resolve no host name yourself. From a container, see --listen and --advertise.`

func (d *doctor) proxy(ctx context.Context) (Finding, error) {
	return d.with(ctx, nil, func(s *play.Session) (Finding, error) {
		v, err := s.Fetch(ctx, newOrigin("http", s).page("page"))
		if err != nil {
			return Finding{}, err
		}
		return delivery(v), nil
	})
}

func (d *doctor) ca(ctx context.Context) (Finding, error) {
	return d.with(ctx, nil, func(s *play.Session) (Finding, error) {
		v, err := s.Fetch(ctx, newOrigin("https", s).page("page"))
		switch {
		case err != nil:
			return Finding{}, err
		case len(v.Requests) == 0:
			return fail(`Use the "proxy" for https too, by CONNECT.`, "no request for %s came to the proxy; the reply: %s", v.URLs[0], replyOf(v)), nil
		case v.OnlyTunnelled():
			return fail(`Trust the certificate in the instance's "ca_pem", for robots.txt too.`, "a tunnel was opened, and no request came through it; the reply: %s", replyOf(v)), nil
		}
		return delivery(v), nil
	})
}

// delivery follows a page that nothing forbids from the fake web to the reply.
func delivery(v play.Visit) Finding {
	page := v.URLs[0]
	switch {
	case len(v.Requests) == 0:
		return fail(proxyFix, "no request came to the fake web; the reply: %s", replyOf(v))
	case !v.Asked(page):
		return fail(proxyFix+" Its robots.txt allows all.", "%s was not requested; the reply: %s", page, replyOf(v))
	case v.Replies[0].Outcome != protocol.Delivered || v.Replies[0].Status != 200:
		return fail(`Answer {"outcome": "delivered"} with the origin's "status" for a page that was fetched.`, "%s was served with status 200; the reply: %s", page, replyOf(v))
	case !v.Got(0):
		return fail(`Put the page's words in "text".`, "the text of %s lacks the page's words: %.80q", page, v.Replies[0].Text)
	}
	return ok("%s came through the proxy", page)
}

// forever is past every window in which a crawler may keep a robots.txt.
const forever = 400 * 24 * time.Hour

// keeps visits an origin twice, and reports whether robots.txt was read just the first time.
func keeps(ctx context.Context, s *play.Session, o origin) (bool, error) {
	first, err := s.Fetch(ctx, o.page("first"))
	if err != nil {
		return false, err
	}
	second, err := s.Fetch(ctx, o.page("second"))
	return first.Asked(o.robots()) && !second.Asked(o.robots()), err
}

func (d *doctor) clock(ctx context.Context) (Finding, error) {
	return d.with(ctx, nil, func(s *play.Session) (Finding, error) {
		o := newOrigin("http", s)
		kept, err := keeps(ctx, s, o)
		if err == nil {
			err = s.Wait(ctx, forever)
		}
		if err != nil || !kept {
			return ok("the call works; the fetcher keeps no robots.txt, so nothing shows whether it reads the clock"), err
		}
		v, err := s.Fetch(ctx, o.page("later"))
		if err != nil || v.Asked(o.robots()) {
			return ok("robots.txt is read again once the clock has moved on"), err
		}
		return fail(`Make the fetcher take the time from the instance's "now" and from clock calls, never from the system. If it does, its robots.txt never expires.`,
			"the clock moved %s, and robots.txt was not read again", scenario.FormatDuration(forever)), nil
	})
}

const orOneInstance = ` Or declare "max_instances": 1.`

func (d *doctor) isolation(ctx context.Context) (Finding, error) {
	if d.runner.Jobs() == 1 {
		return skip("max_instances is 1, so one cache, proxy and clock may serve the whole run"), nil
	}
	return d.with(ctx, nil, func(older *play.Session) (Finding, error) {
		return d.with(ctx, nil, func(newer *play.Session) (Finding, error) { return d.apart(ctx, older, newer) })
	})
}

// apart checks two open instances, each on a fake web of its own.
func (d *doctor) apart(ctx context.Context, older, newer *play.Session) (Finding, error) {
	o := newOrigin("http", older, newer)
	var readsRobots []bool
	for _, s := range []*play.Session{older, newer} {
		v, err := s.Fetch(ctx, o.page("page"))
		if err != nil {
			return Finding{}, err
		}
		if !v.Asked(o.page("page")) {
			return fail("Give each instance its own HTTP client and cache."+orOneInstance, "with two instances open, one sent no page request to its own proxy; the reply: %s", replyOf(v)), nil
		}
		readsRobots = append(readsRobots, v.Asked(o.robots()))
	}
	if readsRobots[0] && !readsRobots[1] {
		return fail("Give each instance its own, empty cache."+orOneInstance, "one instance used the robots.txt that another had read"), nil
	}
	if !d.runner.Target().Has(scenario.NeedClock) {
		return ok("two instances have their own proxies and caches"), nil
	}

	o = newOrigin("http", older)
	kept, err := keeps(ctx, older, o)
	if err == nil {
		err = newer.Wait(ctx, forever)
	}
	if err != nil {
		return Finding{}, err
	}
	v, err := older.Fetch(ctx, o.page("later"))
	if kept && v.Asked(o.robots()) {
		return fail("Give each instance its own clock."+orOneInstance, "moving one instance's clock made another read robots.txt again"), err
	}
	return ok("two instances have their own proxies, caches and clocks"), err
}

const overlapFix = "Serve calls concurrently: a run overlaps fetch calls on one instance, and uses many instances at once."

func (d *doctor) overlap(ctx context.Context) (Finding, error) {
	return d.with(ctx, nil, func(s *play.Session) (Finding, error) {
		o := newOrigin("http", s)
		v, err := s.Call(ctx, scenario.Step{Kind: scenario.Together}, o.page("a"), o.page("b"), o.page("c"), o.page("d"))
		if err != nil {
			return Finding{}, err
		}
		for i, url := range v.URLs {
			if !v.Got(i) {
				return fail(overlapFix+" Give each call its own reply.", "among overlapping calls, the one for %s did not get its page: %.300s", url, model.Describe(v.Replies[i].Result)), nil
			}
		}
		return ok("overlapping calls each get their own page"), nil
	})
}
