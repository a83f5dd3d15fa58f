package store

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"
	"sync/atomic"
	"time"
)

const logRetryPause = 250 * time.Millisecond

// A Row is an Entry that is ready to be written.
type Row struct {
	Entry
	JSON string
	// Serial counts the rows of one LogWriter. It lets a store recognise a row that
	// is sent again because the reply to its first write was lost.
	Serial uint64
}

// A LogWriter gives a durable store its AppendLog and LogReady. It commits in
// groups: all entries that arrive during one write go into the next.
type LogWriter struct {
	write   func([]Row) error
	failure atomic.Pointer[error]

	closed  context.Context
	close   context.CancelFunc
	drainer sync.WaitGroup

	mu       sync.Mutex
	waiting  []Row
	tried    chan struct{} // closed once a write of waiting has ended, well or not
	serial   uint64
	draining bool
}

// NewLogWriter returns a LogWriter over write, which is given its rows again
// after an error.
func NewLogWriter(write func([]Row) error) *LogWriter {
	w := &LogWriter{write: write, tried: make(chan struct{})}
	w.closed, w.close = context.WithCancel(context.Background())
	return w
}

// LogReady implements Log.
func (w *LogWriter) LogReady() error {
	if err := w.failure.Load(); err != nil {
		return *err
	}
	return nil
}

// AppendLog implements Log.
func (w *LogWriter) AppendLog(entry Entry) {
	entry = entry.Scrubbed()
	encoded, err := json.Marshal(entry)
	if err != nil {
		return // only a time past the year 9999 has no JSON
	}

	w.mu.Lock()
	failing := w.LogReady() != nil
	// No new request is sent during a failure, so dropping the others bounds the backlog.
	if w.closed.Err() != nil || failing && !entry.Sent {
		w.mu.Unlock()
		return
	}
	w.serial++
	w.waiting = append(w.waiting, Row{Entry: entry, JSON: string(encoded), Serial: w.serial})
	tried := w.tried
	if !w.draining {
		w.draining = true
		w.drainer.Go(w.drain)
	}
	w.mu.Unlock()

	if !failing {
		<-tried
	}
}

func (w *LogWriter) drain() {
	for {
		w.mu.Lock()
		rows, tried := w.waiting, w.tried
		if len(rows) == 0 {
			w.draining = false
			w.mu.Unlock()
			return
		}
		w.waiting, w.tried = nil, make(chan struct{})
		lastChance := w.closed.Err() != nil
		w.mu.Unlock()

		err := w.write(rows)
		if err == nil {
			w.failure.Store(nil)
			close(tried)
			continue
		}
		w.keep(rows, err)
		close(tried)
		if lastChance {
			return
		}
		select {
		case <-w.closed.Done():
		case <-time.After(logRetryPause):
		}
	}
}

// keep puts rows back in front, and lets go of the callers that queued behind them.
func (w *LogWriter) keep(rows []Row, cause error) {
	err := Unavailable(fmt.Errorf("writing the request log: %w", cause))
	w.mu.Lock()
	defer w.mu.Unlock()
	w.failure.Store(&err)
	w.waiting = append(rows, w.waiting...)
	close(w.tried)
	w.tried = make(chan struct{})
}

// Close writes what is waiting, and reports what it could not.
func (w *LogWriter) Close() error {
	w.mu.Lock()
	w.close()
	w.mu.Unlock()
	w.drainer.Wait()
	if lost := len(w.waiting); lost > 0 {
		return fmt.Errorf("request log entries lost: %d: %w", lost, w.LogReady())
	}
	return nil
}
