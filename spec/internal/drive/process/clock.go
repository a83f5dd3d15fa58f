package process

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/nodionbot/conformance/spec/internal/drive/mockclock"
)

const (
	// stride bounds one jump. libuv counts the time that a wait took in 32 bits of
	// milliseconds, so Node.js hangs after a jump of over 24.8 days.
	stride = 20 * 24 * time.Hour
	// restWithin bounds the wait for a program that never rests.
	restWithin = 3 * time.Second
)

// lastDay is shortly before nanoseconds since 1970 overflow 64 bits.
var lastDay = time.Date(2250, time.January, 1, 0, 0, 0, 0, time.UTC)

// A Clock is the time of the programs that are started with it. It moves when it
// is set, and by itself while they sleep. It is safe for concurrent use.
type Clock struct {
	*mockclock.Dial

	mu      sync.Mutex
	tracers map[*tracerLink]bool
}

// NewClock makes a clock. The caller must call its Remove.
func NewClock(now time.Time) (*Clock, error) {
	dial, err := mockclock.NewDial(now)
	return &Clock{Dial: dial, tracers: map[*tracerLink]bool{}}, err
}

// Set moves the clock, unless it is past that time, and lets the programs do what fell due.
func (c *Clock) Set(ctx context.Context, to time.Time) error {
	if to.After(lastDay) {
		return fmt.Errorf("the cases have moved the program's clock beyond the year %d; play fewer in one run", lastDay.Year())
	}
	// A program that has read the time, and is about to sleep for what is left, would miss the jump.
	c.awaitRest(ctx)
	for c.Now().Before(to) && ctx.Err() == nil {
		if next := c.Now().Add(stride); next.Before(to) {
			c.Advance(next)
		} else {
			c.Advance(to)
		}
		c.awaitRest(ctx)
	}
	return context.Cause(ctx)
}

// awaitRest waits, for a few seconds at most, until all threads of the programs sleep.
func (c *Clock) awaitRest(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, restWithin)
	defer cancel()
	c.mu.Lock()
	tracers := slices.Collect(maps.Keys(c.tracers))
	c.mu.Unlock()
	for _, tracer := range tracers {
		select {
		case <-tracer.ask():
		case <-tracer.ended:
		case <-ctx.Done():
		}
	}
}

// A tracerLink asks a [mockclock.Tracer] in another process.
type tracerLink struct {
	questions io.Writer
	ended     chan struct{}

	mu sync.Mutex
	// pending are closed in order, each by one answer.
	pending []chan struct{}
}

func (c *Clock) link(questions io.Writer) *tracerLink {
	l := &tracerLink{questions: questions, ended: make(chan struct{})}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.tracers[l] = true
	return l
}

// follow reads a tracer's answers until it ends.
func (c *Clock) follow(l *tracerLink, answers io.ByteReader) {
	for _, err := answers.ReadByte(); err == nil; _, err = answers.ReadByte() {
		l.mu.Lock()
		close(l.pending[0])
		l.pending = l.pending[1:]
		l.mu.Unlock()
	}
	close(l.ended)
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.tracers, l)
}

func (l *tracerLink) ask() <-chan struct{} {
	answered := make(chan struct{})
	l.mu.Lock()
	l.pending = append(l.pending, answered)
	l.mu.Unlock()
	_, _ = l.questions.Write([]byte{0}) // it fails once the tracer has ended
	return answered
}
