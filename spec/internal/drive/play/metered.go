package play

import (
	"context"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"sync/atomic"
	"time"

	"github.com/nodionbot/conformance/fakeweb"
	"github.com/nodionbot/conformance/spec/internal/drive/target"
	"github.com/nodionbot/conformance/spec/protocol"
)

// ErrKeyRefused is an [ErrUnavailable] that no waiting will mend.
var ErrKeyRefused = fmt.Errorf("%w: it refused the key", ErrUnavailable)

const (
	// A call that the API rejected is retried up to callRetries times, if the pause is at most
	// longestRetryPause, in which no time window can have passed.
	callRetries       = 3
	longestRetryPause = 30 * time.Second
	// longestComplaint is the longest text that is searched for quotaWords. A longer one is taken
	// for a page's text.
	longestComplaint = 2000
)

// quotaWords matches the message by which an API without HTTP statuses, such as an MCP tool, says that it takes
// no more calls.
var quotaWords = regexp.MustCompile(`(?i)rate.?limit|too many requests|quota|insufficient.(credit|fund|balance)|out of credits`)

// open makes the instance of a play.
func (s *Stage) open(ctx context.Context, p *play, config protocol.InstanceConfig) (target.Instance, error) {
	p.lane.zone.Store(&p.zone)
	s.directory.enter(p.lane, p.zone.tag+".")
	if s.options.Public != nil {
		config.Proxy, config.CAPEM = "", ""
	}
	if len(config.BlockedDomains) > 0 && s.description.Shared { // a service is told of them by a call
		if err := s.meter.admit(ctx); err != nil {
			return nil, err
		}
	}
	instance, err := s.target.Open(ctx, config)
	if err != nil {
		return nil, err
	}
	instance = &meteredInstance{Instance: instance, meter: s.meter, web: p.lane.web, hosted: s.Hosted()}
	if s.Crawler != nil {
		instance = crawlInstance{Instance: instance, stage: s, lane: p.lane, seedsAway: s.Crawler.FollowsLinksAway}
	}
	return instance, nil
}

// Hosted reports whether the target may be someone else's service, with limits and outages of its own.
func (s *Stage) Hosted() bool { return s.description.Remote || s.options.Public != nil }

// A meteredInstance makes its calls through the meter, and keeps a hosted API's own errors from counting as replies.
type meteredInstance struct {
	target.Instance
	meter  *meter
	web    *fakeweb.Web
	hosted bool
	// underWay counts the calls that overlap.
	underWay atomic.Int64
	// relayed is the last status with which the API reported an origin's answer, such as 502. It may do so again from its cache.
	relayed atomic.Int64
}

func (i *meteredInstance) Fetch(ctx context.Context, request protocol.FetchRequest) (target.Reply, error) {
	replies, err := i.call(ctx, func() ([]target.Reply, error) {
		reply, err := i.Instance.Fetch(ctx, request)
		return []target.Reply{reply}, err
	})
	if len(replies) == 0 {
		return target.Reply{}, err
	}
	return replies[0], err
}

func (i *meteredInstance) Batch(ctx context.Context, request protocol.BatchRequest) ([]target.Reply, error) {
	return i.call(ctx, func() ([]target.Reply, error) { return i.Instance.Batch(ctx, request) })
}

func (i *meteredInstance) Block(ctx context.Context, domains []string) error {
	if err := i.meter.admit(ctx); err != nil {
		return err
	}
	return i.Instance.Block(ctx, domains)
}

func (i *meteredInstance) call(ctx context.Context, send func() ([]target.Reply, error)) ([]target.Reply, error) {
	i.underWay.Add(1)
	defer i.underWay.Add(-1)
	for retries := 0; ; retries++ {
		if err := i.meter.admit(ctx); err != nil {
			return nil, err
		}
		sent, logged := time.Now(), i.web.Logged()
		replies, err := send()
		if err != nil || !i.hosted || len(replies) == 0 {
			return replies, err
		}
		api, untouched := replies[0].API, i.web.Logged() == logged
		if err = i.turnedDown(replies[0], logged); err == nil {
			i.meter.served()
			return replies, nil
		}
		if api.Status == http.StatusUnauthorized || api.Status == http.StatusPaymentRequired {
			i.meter.giveUp(err)
			return nil, err
		}
		i.meter.holdBack(sent, api.RetryAfter, err)
		// Retry only if the call sent no request to the fake web, and overlapped with no other call.
		if !untouched || i.underWay.Load() > 1 || retries == callRetries || api.RetryAfter > longestRetryPause {
			return nil, err
		}
	}
}

// turnedDown returns an [ErrUnavailable] if a reply is the API's own error, and not an answer about
// the page. Some APIs pass on the origin's status, so it compares with what the fake web served
// after the first logged requests.
func (i *meteredInstance) turnedDown(reply target.Reply, logged int) error {
	status, untouched := reply.API.Status, i.web.Logged() == logged
	originSent := func(fits func(fakeweb.Request) bool) bool {
		return !untouched && slices.ContainsFunc(i.web.Requests()[logged:], fits)
	}
	switch {
	case reply.Outcome == protocol.Delivered, untouched && status != 0 && int64(status) == i.relayed.Load():
		return nil
	case !reply.API.Failed() && status != http.StatusUnauthorized && status != http.StatusPaymentRequired:
		if untouched && reply.Reason == "" && i.relayed.Load() == 0 && len(reply.Text) < longestComplaint && quotaWords.MatchString(reply.Text) {
			return fmt.Errorf("%w: it said %.200q", ErrUnavailable, reply.Text)
		}
		if originSent(func(r fakeweb.Request) bool { return r.Status == http.StatusTooManyRequests }) {
			i.relayed.Store(http.StatusTooManyRequests)
		}
		return nil
	case originSent(func(r fakeweb.Request) bool {
		return r.Status == status || reply.API.Failed() && (r.Fault != "" || r.Status >= http.StatusTooManyRequests)
	}),
		!untouched && status >= http.StatusInternalServerError && reply.API.RetryAfter == 0:
		i.relayed.Store(int64(status))
		return nil
	case status == http.StatusUnauthorized:
		return fmt.Errorf("%w, with status %d", ErrKeyRefused, status)
	case reply.API.RetryAfter > longestPause:
		return fmt.Errorf("%w with status %d, and asks for a pause of more than %s", ErrUnavailable, status, longestPause)
	}
	return fmt.Errorf("%w with status %d", ErrUnavailable, status)
}
