package play

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nodionbot/conformance/fakeweb"
	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/drive/target"
	"github.com/nodionbot/conformance/spec/internal/judge/history"
	"github.com/nodionbot/conformance/spec/protocol"
)

// These real waits give a wrong target the chance to send a request that it should not. A correct one passes
// however long they are.
const (
	holdFor   = 250 * time.Millisecond
	holdLong  = 4 * time.Second
	listenFor = 100 * time.Millisecond
)

// closeWithin bounds the clean-up after an error or an interrupt.
const closeWithin = 2 * time.Second

// A play is one run of a case.
type play struct {
	// scenario is empty for the calls of a [Session].
	scenario *scenario.Case
	lane     *lane
	zone     zone
	instance target.Instance
	// paces is set if the policy lets the target put a call off, and crawls if its calls have no replies.
	paces, crawls bool
	// paced lets the clock move on while the target delays a call.
	paced, nudged bool
	tempo         Tempo
	// gap is the wait between two requests that the case asks for.
	gap time.Duration
	// mayWait is the real time that is left for waits, on a lane in real time.
	mayWait time.Duration
	latency *latency
	// timeouts counts how many times the tempo's timeout would fit into each call.
	timeouts atomic.Int64
	abort    context.CancelCauseFunc
	// holders release the held answers.
	holders sync.WaitGroup
	clock   sync.Mutex
	marks   []mark
	drift   drift
	// deployment is what the target said of its replicas and its blocks.
	deployment target.Description
	// hangUp is set during an abandon step.
	hangUp atomic.Pointer[hangUp]
}

// A mark notes the length of the log when a step, or a new round of its calls, began.
type mark struct {
	step, logged int
	at           time.Time
}

// prepare takes a lane, which the caller must vacate, and gives the settings of an instance on it.
func (s *Stage) prepare(ctx context.Context, stalls bool) (*play, protocol.InstanceConfig, error) {
	var l *lane
	select {
	case l = <-s.free:
	case <-ctx.Done():
		return nil, protocol.InstanceConfig{}, context.Cause(ctx)
	}
	hasClock := s.description.Has(scenario.NeedClock)
	l.startClock(hasClock, s.description.MaxInstances == 1)
	p := &play{
		scenario: new(scenario.Case), lane: l, zone: s.newZone(), mayWait: s.options.Wait, tempo: Quick, deployment: s.description, latency: &s.latency,
		paces: s.options.Profile.Paces, crawls: s.Crawler != nil, paced: s.options.Profile.Paces && hasClock && !stalls,
	}
	return p, protocol.InstanceConfig{
		Profile: s.options.Profile.Name, Token: s.options.Profile.Token, Policy: &s.options.Profile.Policy,
		Proxy: l.proxy, CAPEM: string(l.web.CAPEM()), Now: l.now(),
	}, nil
}

func (s *Stage) vacate(l *lane) {
	s.directory.forget(l)
	l.greeted.Store(false)
	l.web.Reset()
	s.free <- l
}

// Play plays a case once. With an error, the history is that so far.
func (s *Stage) Play(ctx context.Context, c *scenario.Case, pace Tempo) (history.History, error) {
	stalls := slices.Contains(c.Needs, scenario.NeedTimeout)
	p, config, err := s.prepare(ctx, stalls)
	if err != nil {
		return history.History{}, err
	}
	defer s.vacate(p.lane)
	p.scenario, p.tempo, p.gap = c, pace, c.LongestMinGap()
	for _, domain := range c.Blocked {
		config.BlockedDomains = append(config.BlockedDomains, p.zone.localize(domain))
	}
	if stalls {
		config.TimeoutMS = int(pace.Timeout.Milliseconds())
	}

	began := time.Now()
	h := history.History{
		Start: config.Now, Blocked: c.Blocked, Steps: []history.Step{{Began: config.Now, Ended: config.Now}},
		Results: s.description.Has(scenario.NeedResults), Crawl: s.Crawler != nil, ClockSlack: s.description.ClockSlack, RealTime: p.lane.realTime,
	}
	if p.instance, err = s.open(ctx, p, config); err != nil {
		return h, err
	}
	err = p.perform(ctx, c, &h)
	err = cmp.Or(err, p.close(ctx, err != nil), p.lane.checkClock())
	h.Nudged, h.Slipped = p.nudged, time.Duration(p.lane.slipped.Load())*time.Second
	if !s.description.Has(scenario.NeedClock) {
		h.ClockSlack = time.Since(began) // the target's own clock kept running, while the log's stood still
	}
	p.fileRequests(&h)
	h.Overran = stalls && int(p.timeouts.Load()) > h.Stalls()
	return h, err
}

func (p *play) close(ctx context.Context, hurry bool) error {
	closing, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	giveUp := func() { time.AfterFunc(closeWithin, cancel) }
	if hurry {
		giveUp()
	}
	defer context.AfterFunc(ctx, giveUp)()
	return p.instance.Close(closing)
}

func (p *play) perform(ctx context.Context, c *scenario.Case, h *history.History) error {
	ctx, p.abort = context.WithCancelCause(ctx)
	defer p.holders.Wait()
	defer p.abort(nil)

	for host, mode := range c.HTTP2 {
		p.lane.web.SetHTTP2(p.zone.localize(host), mode)
	}
	if err := p.serve(ctx, c.Web); err != nil {
		return err
	}
	for i, step := range c.Steps {
		step = p.spread(step)
		played := history.Step{Began: p.mark(i + 1), InTurn: step.Kind == scenario.Fetch, Blocked: step.Domains}
		replies, err := p.act(ctx, i+1, step)
		if step.Calls == nil && step.Traffic.Checks() {
			pause(ctx, p.latency.beyond(listenFor))
		}
		err = cmp.Or(context.Cause(ctx), err)
		played.Ended, played.Unanswered = p.lane.now(), err != nil
		for n, call := range step.Calls {
			played.Calls = append(played.Calls, history.Call{
				URL: call.URL, MaxChars: step.Limit(call), Replica: call.Replica, Abandoned: step.Kind == scenario.Abandon && n == 0,
			})
			if err == nil {
				played.Calls[n].Reply = replies[n]
			}
		}
		if h.Steps = append(h.Steps, played); err != nil {
			return err
		}
	}
	return nil
}

// act does what a step says. index is the step's place in the history.
func (p *play) act(ctx context.Context, index int, step scenario.Step) (replies []target.Reply, err error) {
	began := p.lane.now()
	switch step.Kind {
	case scenario.Serve:
		err = p.serve(ctx, step.Serve)
	case scenario.Wait:
		return nil, p.advance(ctx, p.drift.wait(step))
	case scenario.Fetch:
		replies, err = p.callInTurn(ctx, index, step)
	case scenario.Together, scenario.Batch:
		replies, err = p.call(ctx, index, step)
	case scenario.Abandon:
		replies, err = p.abandon(ctx, index, step)
	case scenario.Restart:
		err = p.instance.Restart(ctx)
	case scenario.Block:
		err = p.block(ctx, step.Domains)
	}
	p.drift.gained += p.lane.now().Sub(began)
	return replies, err
}

func (p *play) mark(step int) time.Time {
	m := mark{step: step, logged: p.lane.web.Logged(), at: p.lane.now()}
	p.marks = append(p.marks, m)
	return m.at
}

func (p *play) serve(ctx context.Context, scripts []scenario.Script) error {
	for _, script := range scripts {
		responses := make([]fakeweb.Response, len(script.Answers))
		for i, answer := range script.Answers {
			responses[i] = answer.At(p.lane.now()).Response(script.URL, p.zone.localize)
			if answer.Hold || answer.Takes > 0 {
				hold := fakeweb.NewHold()
				responses[i].Hold = hold
				p.holders.Go(func() { p.release(ctx, hold, answer) })
			}
		}
		if err := p.lane.web.Serve(p.zone.localize(script.URL), responses...); err != nil {
			return err
		}
	}
	return nil
}

func (p *play) release(ctx context.Context, hold *fakeweb.Hold, answer scenario.Answer) {
	defer hold.Release()
	select {
	case <-hold.Arrived():
	case <-ctx.Done():
		return
	}
	if h := p.hangUp.Load(); h != nil && answer.Hold {
		h.keepBack()
	} else if answer.Long {
		pause(ctx, holdLong)
	} else if answer.Hold {
		pause(ctx, p.latency.beyond(holdFor))
	}
	if answer.Takes > 0 {
		if err := p.letPass(ctx, answer.Takes); err != nil {
			p.abort(err)
		}
		if answer.Hold { // give a call that times out at the new time the chance to do so
			pause(ctx, p.latency.beyond(holdFor))
		}
	}
}

// letPass moves the clock during a request. Under --clock it goes a second at a time, so that the program's
// timers fire in their order. In one jump a lease would run out before its holder could renew it.
func (p *play) letPass(ctx context.Context, length time.Duration) error {
	const mostSteps = 20
	step := max(time.Second, (length / mostSteps).Round(time.Second))
	for ; p.lane.program != nil && length > step; length -= step {
		if err := p.advance(ctx, step); err != nil {
			return err
		}
		pause(ctx, p.tempo.Grace/4)
	}
	return p.advance(ctx, length)
}

// advance moves the fake web's clock first, so that a request which the new time
// sets off is logged at that time.
func (p *play) advance(ctx context.Context, by time.Duration) error {
	p.clock.Lock()
	defer p.clock.Unlock()
	if p.lane.realTime {
		return p.sleep(ctx, by)
	}
	p.lane.unix.Add(int64(by / time.Second))
	return p.instance.SetClock(ctx, p.lane.now())
}

func pause(ctx context.Context, d time.Duration) {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
}

// fileRequests sorts the log into the steps during which it grew.
func (p *play) fileRequests(h *history.History) {
	into, earliest, marks := &h.Steps[0].Requests, h.Start, p.marks
	for index, logged := range p.lane.web.Requests() {
		for len(marks) > 0 && marks[0].logged <= index {
			into, earliest, marks = &h.Steps[marks[0].step].Requests, marks[0].at, marks[1:]
		}
		if p.zone.foreign(logged.Host) || h.Crawl && isSeed(logged) {
			continue
		}
		wire := history.Wire{Host: logged.RawHost, Target: logged.RawTarget, Header: logged.Header}
		logged.URL, logged.Host, logged.Header = p.zone.restore(logged.URL), p.zone.restore(logged.Host), p.zone.restoreHeader(logged.Header)
		logged.RawHost = p.zone.restoreSpelling(logged.RawHost)
		logged.Response.Header, logged.Response.Body = p.zone.restoreHeader(logged.Response.Header), p.zone.restoreBody(logged.Response.Body)
		*into = append(*into, history.Request{Request: logged, Index: index, Earliest: earliest, Wire: wire})
	}
}
