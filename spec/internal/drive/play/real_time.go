package play

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/nodionbot/conformance/fakeweb"
	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/drive/target"
)

// ErrWaitsTooLong ends a play that would really wait for longer than [Options.Wait].
var ErrWaitsTooLong = errors.New("the case would wait for longer than --wait")

// realTimeSlack allows for the network, and for a target that counts whole seconds.
const realTimeSlack = time.Second

// RealWait is how long a case may really wait. It is 0 if the target has a clock, or no case may wait.
func (s *Stage) RealWait() time.Duration { return s.options.Wait }

// useRealTime lets the real time stand in for the clock of a target that has none, if cases may wait.
func (s *Stage) useRealTime() (err error) {
	if s.description.Has(scenario.NeedClock) {
		s.options.Wait = 0
	}
	if s.options.Wait == 0 {
		return nil
	}
	s.description.Offers, s.description.ClockSlack = append(slices.Clone(s.description.Offers), scenario.NeedClock), realTimeSlack
	if s.options.CA == nil { // lanes that share a proxy need the same
		s.options.CA, err = fakeweb.NewCA()
	}
	return err
}

// sleep stands in for moving the clock.
func (p *play) sleep(ctx context.Context, d time.Duration) error {
	if p.mayWait -= d; p.mayWait < 0 {
		return ErrWaitsTooLong
	}
	pause(ctx, d)
	return context.Cause(ctx)
}

// maxWaiting bounds the fake webs, and so the open files.
const maxWaiting = 300

// Widen lets up to n cases be played at once, for cases that mostly wait, where the target allows that.
// The new lanes share the first one's proxy, and so its programs. No play may be under way.
func (s *Stage) Widen(n int) error {
	if n = min(n, maxWaiting); n <= len(s.lanes) || !takesMoreInstances(s.description) {
		return nil
	}
	for len(s.lanes) < n {
		l, err := s.newLane(addresses{listen: address{host: "127.0.0.1"}}, 0)
		if err != nil {
			return err
		}
		l.proxy = s.lanes[0].proxy
		s.lanes = append(s.lanes, l)
	}
	s.freeAll()
	return nil
}

func takesMoreInstances(d target.Description) bool { return d.MaxInstances == 0 || d.Shared }
