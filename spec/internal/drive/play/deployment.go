package play

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/drive/target"
)

// triesPerReplica is how many calls are made for each replica when all are behind one address. A random load
// balancer then misses a given replica in under 2% of the probes.
const triesPerReplica = 4

// spread maps a step's calls onto the replicas that the target really has. A call to every replica becomes
// several calls.
func (p *play) spread(step scenario.Step) scenario.Step {
	count, written := max(p.deployment.Replicas, 1), step.Calls
	step.Calls = nil
	for _, call := range written {
		switch {
		case call.Replica == 0:
			step.Calls = append(step.Calls, call)
		case call.Replica != scenario.EveryReplica:
			call.Replica = (call.Replica-1)%count + 1
			step.Calls = append(step.Calls, call)
		case p.deployment.Has(scenario.NeedReplicas):
			for n := range count {
				call.Replica = n + 1
				step.Calls = append(step.Calls, call)
			}
		case count > 1:
			call.Replica = 0
			step.Calls = slices.Repeat([]scenario.Call{call}, triesPerReplica*count)
		default:
			call.Replica = 0
			step.Calls = append(step.Calls, call)
		}
	}
	return step
}

// callInTurn makes a step's calls one after another.
func (p *play) callInTurn(ctx context.Context, index int, step scenario.Step) (replies []target.Reply, err error) {
	calls := step.Calls
	for n := range calls {
		if step.Calls = calls[n : n+1]; n > 0 {
			p.mark(index)
		}
		reply, err := p.call(ctx, index, step)
		if err != nil {
			return nil, err
		}
		replies = append(replies, reply...)
	}
	return replies, nil
}

// block returns once the domains must count on every replica.
func (p *play) block(ctx context.Context, domains []string) error {
	local := make([]string, len(domains))
	for i, domain := range domains {
		local[i] = p.zone.localize(domain)
	}
	within := p.deployment.BlockWithin
	if err := p.instance.Block(ctx, local); err != nil || within == 0 {
		return err
	}
	if p.lane.realTime || !p.deployment.Has(scenario.NeedClock) {
		pause(ctx, within)
		return nil
	}
	// The clock moves in whole seconds, so round up.
	return p.advance(ctx, within+p.deployment.ClockSlack+time.Second-1)
}

// A hangUp keeps the held answers back until a caller has gone.
type hangUp struct {
	// held is closed when a request reaches a held answer, and gone once the service has had time to miss its caller.
	held, gone chan struct{}
	arrival    sync.Once
}

func (h *hangUp) keepBack() {
	h.arrival.Do(func() { close(h.held) })
	<-h.gone
}

// abandon makes the step's first call, and hangs up while the fake web holds an answer
// for it. The other calls are made just before that, so they may be waiting for the same answer.
func (p *play) abandon(ctx context.Context, index int, step scenario.Step) ([]target.Reply, error) {
	h := &hangUp{held: make(chan struct{}), gone: make(chan struct{})}
	p.hangUp.Store(h)
	defer p.hangUp.Store(nil)

	replies, ended := make([]target.Reply, len(step.Calls)), make(chan struct{})
	waiting, giveUp := context.WithCancel(ctx)
	var calls errgroup.Group
	calls.Go(func() error {
		defer close(ended)
		if err := p.send(waiting, step, []int{0}, make([]target.Reply, 1)); waiting.Err() == nil {
			return err
		}
		return nil
	})
	err := p.whileNudging(ctx, func() error {
		select {
		case <-h.held:
		case <-ended: // it needed no held answer
		}
		return nil
	})
	if others := step; len(step.Calls) > 1 {
		others.Calls = step.Calls[1:]
		calls.Go(func() error {
			theirs, err := p.call(ctx, index, others)
			copy(replies[1:], theirs)
			return err
		})
		pause(ctx, p.latency.beyond(listenFor))
	}
	giveUp()
	pause(ctx, p.latency.beyond(listenFor))
	close(h.gone)
	err = cmp.Or(calls.Wait(), err)
	p.awaitSilence(ctx)
	return replies, err
}

// awaitSilence waits until no more requests arrive, so that a service can finish an abandoned call.
func (p *play) awaitSilence(ctx context.Context) {
	const mostRounds = 20 // one that never stops has shown enough by then
	for round, logged := 0, -1; round < mostRounds && logged != p.lane.web.Logged(); round++ {
		logged = p.lane.web.Logged()
		pause(ctx, p.latency.beyond(listenFor))
	}
}
