package play

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
)

// The errors that leave one case unjudged, and do not end the run.
var (
	ErrOverBudget  = errors.New("the budget has no calls left")
	ErrUnavailable = errors.New("the service turned the call down")
)

const (
	// longestPause is the longest Retry-After that is waited for. A longer one means that a quota is used up.
	longestPause = 5 * time.Minute
	// Without a Retry-After, the pause doubles from the first to the last, and then the meter gives up.
	firstBackoff, lastBackoff = 250 * time.Millisecond, 32 * time.Second
)

// A meter rate-limits all calls of a stage. It counts them, spaces them, and pauses them when the
// API asks for that.
type meter struct {
	// budget and spacing are 0 where there is no limit.
	budget  int
	spacing time.Duration
	// notify tells the user of a long pause.
	notify func(string)
	// turn is held by the call that goes next, so that calls leave in the order in which they came.
	turn chan struct{}

	mu    sync.Mutex
	calls int
	// next is the earliest time for another call, and paused the time at which the last pause began.
	next, paused time.Time
	backoff      time.Duration
	// exhausted is set once the API seems to take no more calls.
	exhausted error
}

func newMeter(options Options) *meter {
	m := &meter{budget: options.Budget, notify: options.Notify, turn: make(chan struct{}, 1)}
	if options.Rate > 0 {
		m.spacing = time.Duration(float64(time.Second) / options.Rate)
	}
	return m
}

// admit waits until one more call may be made, and counts it.
func (m *meter) admit(ctx context.Context) error {
	select {
	case m.turn <- struct{}{}:
		defer func() { <-m.turn }()
	case <-ctx.Done():
	}
	for ctx.Err() == nil {
		wait, err := m.take()
		if wait <= 0 {
			return err
		}
		pause(ctx, wait)
	}
	return context.Cause(ctx)
}

func (m *meter) take() (wait time.Duration, err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	switch wait = time.Until(m.next); {
	case m.exhausted != nil:
		return 0, m.exhausted
	case m.budget > 0 && m.calls >= m.budget:
		return 0, ErrOverBudget
	case wait <= 0:
		m.calls, m.next = m.calls+1, time.Now().Add(m.spacing)
	}
	return wait, nil
}

// holdBack pauses all calls after the API has rejected one, which was sent at the given time. If retryAfter is
// 0, it backs off exponentially.
func (m *meter) holdBack(sent time.Time, retryAfter time.Duration, cause error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if sent.After(m.paused) { // calls that were under way together count once
		m.backoff, m.paused = max(2*m.backoff, firstBackoff), time.Now()
	}
	wait := cmp.Or(retryAfter, m.backoff)
	if wait > longestPause || m.backoff > lastBackoff {
		m.exhausted = cmp.Or(m.exhausted, cause)
		return
	}
	if until := time.Now().Add(wait); until.After(m.next) {
		if until.Sub(m.next) > 5*time.Second && wait > 5*time.Second {
			m.notify(fmt.Sprintf("Pausing for %s: %v.", wait.Round(time.Second), cause))
		}
		m.next = until
	}
}

// served notes that the API took a call.
func (m *meter) served() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.backoff = 0
}

// giveUp refuses all later calls.
func (m *meter) giveUp(cause error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.exhausted = cmp.Or(m.exhausted, cause)
}

// Calls counts the calls that have been made of the target.
func (s *Stage) Calls() int {
	s.meter.mu.Lock()
	defer s.meter.mu.Unlock()
	return s.meter.calls
}

// CallsOf counts the calls of one play of a case, if none has to be repeated.
func (s *Stage) CallsOf(c *scenario.Case) (calls int) {
	if len(c.Blocked) > 0 && s.description.Shared {
		calls++
	}
	for _, step := range c.Steps {
		if step.Kind == scenario.Batch || step.Kind == scenario.Block {
			calls++
		} else {
			calls += len((&play{deployment: s.description}).spread(step).Calls)
		}
	}
	return calls
}
