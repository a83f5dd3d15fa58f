package runner

import (
	"context"
	"sync"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
)

// A Pool plays many cases at once. It goes on after a hang; any other error stops it.
type Pool struct {
	ctx     context.Context
	stop    context.CancelCauseFunc
	cases   []*scenario.Case
	entries map[*scenario.Case]*entry
	workers sync.WaitGroup
}

type entry struct {
	// played is closed when the case has been played, and done when the ledger has settled its verdict.
	played, done chan struct{}
	verdict      Verdict
	err          error
}

// Start begins to run the cases, in order. The caller must call [Pool.Wait].
func (r *Runner) Start(ctx context.Context, cases []*scenario.Case) *Pool {
	p := &Pool{cases: cases, entries: make(map[*scenario.Case]*entry, len(cases))}
	p.ctx, p.stop = context.WithCancelCause(ctx)
	queue := make(chan *scenario.Case, len(cases))
	for _, c := range cases {
		p.entries[c] = &entry{played: make(chan struct{}), done: make(chan struct{})}
		if c.Class != scenario.Model {
			queue <- c
		}
	}
	close(queue)
	for range r.Jobs() {
		p.workers.Go(func() {
			for c := range queue {
				p.run(r, c)
			}
		})
	}
	p.workers.Go(func() { p.settle(r.NewLedger()) })
	return p
}

func (p *Pool) settle(ledger *Ledger) {
	for _, c := range p.cases {
		e := p.entries[c]
		if c.Class == scenario.Model {
			e.verdict, e.err = ledger.Judge(c), context.Cause(p.ctx)
		} else if <-e.played; e.err == nil {
			e.verdict = ledger.Enter(e.verdict)
		}
		close(e.done)
	}
}

func (p *Pool) run(r *Runner, c *scenario.Case) {
	e := p.entries[c]
	defer close(e.played)
	if e.err = context.Cause(p.ctx); e.err != nil {
		return
	}
	if why := r.whyLeftOut(c); why != "" {
		e.verdict = Verdict{Case: c, Level: c.Level(r.options.Profile), Status: Skipped, SkipReason: why}
	} else if e.verdict, e.err = r.runOrHang(p.ctx, c); e.err != nil {
		p.stop(e.err)
	}
}

// Await gives the verdict of one of the pool's cases, when it has one.
func (p *Pool) Await(c *scenario.Case) (Verdict, error) {
	e := p.entries[c]
	<-e.done
	return e.verdict, e.err
}

// Wait gives the verdicts in order. If there is an error, they are those so far.
func (p *Pool) Wait() ([]Verdict, error) {
	p.workers.Wait()
	defer p.stop(nil)
	var verdicts []Verdict
	var err error
	for _, c := range p.cases {
		if e := p.entries[c]; e.err == nil {
			verdicts = append(verdicts, e.verdict)
		} else {
			err = context.Cause(p.ctx)
		}
	}
	return verdicts, err
}
