package play

import (
	"context"
	"errors"
	"time"

	"github.com/nodionbot/conformance/spec/internal/drive/target"
)

var errClockMissed = errors.New(`--clock did not take: the requests came from a process that the command did not start,
such as a container or a daemon. Run the fetcher itself in the foreground, or run the harness inside the container`)

// followClocks gives each lane the clock of the programs on it, where the harness made them one.
func (s *Stage) followClocks() (err error) {
	keeper, ok := s.target.(target.ClockKeeper)
	for i := 0; ok && err == nil && i < len(s.lanes); i++ {
		s.lanes[i].program, err = keeper.ClockAt(s.lanes[i].proxy)
	}
	return err
}

// catchUp advances the lane's clock to the program's, which also runs by itself.
func (l *lane) catchUp() {
	if l.program == nil {
		return
	}
	for {
		own, theirs := l.unix.Load(), l.program.Now().Unix()
		if own >= theirs {
			return
		}
		if l.unix.CompareAndSwap(own, theirs) {
			l.slipped.Add(theirs - own)
			return
		}
	}
}

// checkClock gives an error if the requests on the lane came from outside the programs' clock.
func (l *lane) checkClock() error {
	if l.program != nil && !l.program.Reached() && l.web.Logged() > 0 {
		return errClockMissed
	}
	return nil
}

// stopwatch returns the time by which a target's calls are measured. Under --clock that is the program's clock,
// which a busy machine does not advance, so a slow call is not mistaken for a delayed one.
func (l *lane) stopwatch() time.Time {
	if l.program == nil {
		return time.Now()
	}
	return l.program.Now()
}

// after is [time.After] on the stopwatch.
func (l *lane) after(ctx context.Context, d time.Duration) <-chan time.Time {
	if l.program == nil {
		return time.After(d)
	}
	passed, end := make(chan time.Time), l.stopwatch().Add(d)
	go func() {
		for ctx.Err() == nil && l.stopwatch().Before(end) {
			pause(ctx, 10*time.Millisecond)
		}
		close(passed)
	}()
	return passed
}
