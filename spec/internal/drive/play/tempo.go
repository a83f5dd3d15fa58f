package play

import (
	"sync/atomic"
	"time"
)

// A Tempo holds the real-time limits of a play.
type Tempo struct {
	// Timeout limits every request in a case with a stall.
	Timeout time.Duration
	// Grace is how long a call may take before the clock is first moved on for it.
	Grace time.Duration
	// AtEdge, if set, is how long a call must stay unanswered before the clock moves on: one second before a
	// required gap ends, and again when it ends.
	AtEdge time.Duration
}

// Quick is the tempo of a first play.
var Quick = Tempo{Timeout: 400 * time.Millisecond, Grace: 400 * time.Millisecond}

// A latency is the running average of a target's calls in real time. A slow target
// is given longer to show a fault, such as a request in the background.
type latency struct {
	nanoseconds atomic.Int64
	// least is the spacing of calls under a rate. Overlapping calls arrive that far apart.
	least time.Duration
}

func (l *latency) note(call time.Duration) {
	const memory, longest = 8, time.Second
	l.nanoseconds.Add((int64(min(call, longest)) - l.nanoseconds.Load()) / memory)
}

func (l *latency) beyond(moment time.Duration) time.Duration {
	return moment + 2*max(time.Duration(l.nanoseconds.Load()), l.least)
}
