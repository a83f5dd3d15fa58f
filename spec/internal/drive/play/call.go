package play

import (
	"context"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/drive/target"
	"github.com/nodionbot/conformance/spec/internal/judge/history"
	"github.com/nodionbot/conformance/spec/protocol"
)

// A nudge advances the mock clock while a target delays a call, as it does to honour a Crawl-delay.
type nudge struct {
	by time.Duration
	// silence is how long, in real time, a call must go unanswered before the nudge.
	silence time.Duration
}

// The first nudges are small, so that a request that comes too early is logged at an early time. The large ones
// come after a longer silence, so that a call that is merely slow does not trigger them.
var nudges = []nudge{
	{1 * time.Second, 100 * time.Millisecond},
	{2 * time.Second, 100 * time.Millisecond},
	{4 * time.Second, 100 * time.Millisecond},
	{8 * time.Second, 100 * time.Millisecond},
	{16 * time.Second, 100 * time.Millisecond},
	{32 * time.Second, 100 * time.Millisecond},
	{64 * time.Second, 100 * time.Millisecond},
	{8 * time.Minute, time.Second},
	{time.Hour, time.Second},
	{8 * time.Hour, time.Second},
	{72 * time.Hour, time.Second},
}

// call makes a step's calls, and repeats those that came too soon.
func (p *play) call(ctx context.Context, index int, step scenario.Step) ([]target.Reply, error) {
	replies := make([]target.Reply, len(step.Calls))
	pending := make([]int, len(step.Calls))
	for i := range pending {
		pending[i] = i
	}
	since := p.lane.web.Logged()
	for left := nudges; ; {
		if err := p.whileNudging(ctx, func() error { return p.send(ctx, step, pending, replies) }); err != nil {
			return nil, err
		}
		sent := len(pending)
		pending = slices.DeleteFunc(pending, func(i int) bool {
			putOff := p.mayBePutOff(step, step.Calls[i], replies[i], since)
			// A reply with no reason may be a true refusal, so the clock moves only if the case needs that page.
			mayWait := p.paced && (replies[i].Reason != "" || step.Calls[i].Expect.Outcome != "" || p.gap > 0)
			replies[i].PutOff = putOff && !mayWait
			return !putOff || !mayWait
		})
		if len(pending) < sent {
			left = nudges
		}
		if len(pending) == 0 || len(left) == 0 {
			return replies, nil
		}
		by := p.untilEdge() - time.Second
		if by <= 0 {
			by, left = left[0].by, left[1:]
		}
		if err := p.advance(ctx, by); err != nil {
			return nil, err
		}
		p.mark(index)
	}
}

// whileNudging runs calls, and moves the clock on while the target holds them.
func (p *play) whileNudging(ctx context.Context, calls func() error) error {
	if !p.paced || p.lane.realTime {
		return calls()
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	done := make(chan error, 1)
	go func() { done <- calls() }()
	silence := p.latency.beyond(p.tempo.Grace)
	for left := nudges; len(left) > 0; {
		select {
		case err := <-done:
			return err
		case <-p.lane.after(ctx, max(silence, left[0].silence)):
		}
		var by time.Duration
		switch until := p.untilEdge(); {
		case until > 0:
			by, silence, left = max(until-time.Second, time.Second), p.tempo.AtEdge, nudges
		default:
			by, silence, left = left[0].by, 0, left[1:]
		}
		p.nudged = true
		if err := p.advance(ctx, by); err != nil {
			p.abort(err)
			break
		}
	}
	return <-done
}

// untilEdge returns the time until the case's minimum gap next ends for some origin, or 0 if none is running.
// Nudges stop a second before that, to expose a target that waits too little.
func (p *play) untilEdge() (until time.Duration) {
	if p.gap == 0 {
		return 0
	}
	latest := map[string]time.Time{}
	for _, logged := range p.lane.web.Requests() {
		if (history.Request{Request: logged}).IsPage() {
			latest[scenario.Origin(logged.URL)] = logged.Time
		}
	}
	for _, sent := range latest {
		if left := sent.Add(p.gap).Sub(p.lane.now()); left > 0 && (until == 0 || left < until) {
			until = left
		}
	}
	return until
}

// send makes the pending calls at once, and stores their replies.
func (p *play) send(ctx context.Context, step scenario.Step, pending []int, replies []target.Reply) error {
	urls := make([]string, len(pending))
	for n, i := range pending {
		urls[n] = p.zone.localize(step.Calls[i].URL)
	}
	began := time.Now()
	keep := func(n int, reply target.Reply) {
		p.timeouts.Add(int64(time.Since(began) / p.tempo.Timeout))
		reply.URL, reply.Detail = p.zone.restore(reply.URL), p.zone.restore(reply.Detail)
		replies[pending[n]] = reply
	}
	if step.Kind == scenario.Batch {
		batch, err := p.instance.Batch(ctx, protocol.BatchRequest{URLs: urls, MaxChars: step.MaxChars, Replica: step.Calls[0].Replica})
		for n, reply := range batch {
			keep(n, reply)
		}
		return err
	}
	fetch := func(ctx context.Context, n int) error {
		call := step.Calls[pending[n]]
		reply, err := p.instance.Fetch(ctx, protocol.FetchRequest{URL: urls[n], MaxChars: step.Limit(call), Replica: call.Replica})
		if step.Kind == scenario.Fetch {
			p.latency.note(time.Since(began))
		}
		keep(n, reply)
		return err
	}
	if len(urls) == 1 {
		return fetch(ctx, 0) // a new goroutine would grow its stack for each call
	}
	group, ctx := errgroup.WithContext(ctx)
	for n := range urls {
		group.Go(func() error { return fetch(ctx, n) })
	}
	return group.Wait()
}
