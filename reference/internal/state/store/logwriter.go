package store

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

const (
	logRetryPause = 250 * time.Millisecond
	// linger is how long a completed entry may wait, so that it can share a commit with others.
	linger = 5 * time.Millisecond
)

var errLogClosed = Unavailable(errors.New("the request log is closed"))

// A Row is an Entry that is ready to be written.
type Row struct {
	Entry
	JSON string
	// Serial counts the rows of one LogWriter. It lets a store recognise a row that
	// is sent again because the reply to its first write was lost.
	Serial uint64
	// Replaces is the pending row that this one completes, if any. That was handed
	// to the store before this one, perhaps in the same group.
	Replaces *Row
	// Key is where the store put the row, if it needs to remember that.
	Key int64
}

func newRow(entry Entry) (*Row, error) {
	row := &Row{Entry: entry.Scrubbed(), Replaces: entry.pending}
	encoded, err := json.Marshal(row.Entry) // fails only for a time past the year 9999
	row.JSON = string(encoded)
	return row, err
}

// A group is the rows of one commit.
type group struct {
	rows  []*Row
	tried chan struct{} // closed once their write has ended, with err
	err   error
}

func newGroup(rows []*Row) *group { return &group{rows: rows, tried: make(chan struct{})} }

// A LogWriter implements Recorder for a durable store, with group commits: all entries that
// arrive during one write go into the next. BeginLog always waits for its commit. While other
// requests are in flight AppendLog does not, which halves the commits.
type LogWriter struct {
	write   func([]*Row) error
	failure atomic.Pointer[error]
	serial  atomic.Uint64
	// inFlight counts the pending rows that nothing has replaced yet.
	inFlight atomic.Int64

	closed context.Context
	close  context.CancelFunc
	// needed signals that a caller waits for the next group, which is then written at once. Otherwise it is
	// written when due fires.
	needed  chan struct{}
	due     *time.Timer
	drainer sync.WaitGroup

	mu   sync.Mutex
	next *group
}

// NewLogWriter returns a LogWriter over write, which is given its rows again
// after an error. It must be closed.
func NewLogWriter(write func([]*Row) error) *LogWriter {
	w := &LogWriter{write: write, next: newGroup(nil), needed: make(chan struct{}, 1), due: time.NewTimer(linger)}
	w.closed, w.close = context.WithCancel(context.Background())
	w.drainer.Go(w.drain)
	return w
}

// LogReady implements Monitor.
func (w *LogWriter) LogReady() error {
	if err := w.failure.Load(); err != nil {
		return *err
	}
	return nil
}

// BeginLog implements Recorder.
func (w *LogWriter) BeginLog(entry *Entry) error {
	row, err := newRow(entry.asPending())
	if err != nil {
		return Unavailable(err)
	}
	g, err := w.enqueue(row, 0)
	if err != nil {
		return err
	}
	// A write that fails may still have stored the row, so AppendLog must replace it either way.
	entry.pending = row
	w.inFlight.Add(1)
	<-g.tried
	return g.err
}

// AppendLog implements Recorder.
func (w *LogWriter) AppendLog(entry Entry) {
	row, err := newRow(entry)
	if err != nil {
		return
	}
	if row.Replaces != nil && w.inFlight.Add(-1) > 0 {
		_, _ = w.enqueue(row, linger) // LogReady tells of a failure
	} else if g, err := w.enqueue(row, 0); err == nil {
		<-g.tried
	}
}

// enqueue schedules row to be written within the given time. It returns the row's group, and an
// error if writes are failing, in which case the caller should not wait for the group.
func (w *LogWriter) enqueue(row *Row, within time.Duration) (*group, error) {
	row.Serial = w.serial.Add(1)
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.closed.Err() != nil {
		return nil, errLogClosed
	}
	// While writes fail, only the outcomes of requests already begun are queued, so the queue stays bounded.
	failure := w.LogReady()
	if failure == nil || row.Replaces != nil || row.Sent && row.Outcome != Pending {
		w.next.rows = append(w.next.rows, row)
	}
	if failure == nil && within == 0 {
		select {
		case w.needed <- struct{}{}:
		default:
		}
	} else if failure == nil && len(w.next.rows) == 1 {
		w.due.Reset(within)
	}
	return w.next, failure
}

func (w *LogWriter) drain() {
	for open := true; open; {
		select {
		case <-w.needed:
			runtime.Gosched() // callers that are ready to run join this group
		case <-w.due.C:
		case <-w.closed.Done():
			open = false
		}
		w.commit()
	}
}

func (w *LogWriter) commit() {
	w.mu.Lock()
	g := w.next
	w.next = newGroup(nil)
	w.due.Stop()
	select {
	case <-w.needed: // drop the signal of a caller in this group
	default:
	}
	w.mu.Unlock()
	defer close(g.tried)
	if len(g.rows) == 0 {
		return
	}
	cause := w.write(g.rows)
	if cause == nil {
		w.recovered()
		return
	}

	// Put the rows back at the front of the queue, and return the error to the callers that wait behind them.
	g.err = Unavailable(fmt.Errorf("writing the request log: %w", cause))
	w.mu.Lock()
	defer w.mu.Unlock()
	w.failure.Store(&g.err)
	behind := w.next
	w.next = newGroup(append(g.rows, behind.rows...))
	behind.err = g.err
	close(behind.tried)
	w.due.Reset(logRetryPause)
}

// recovered clears the failure, and schedules a write of the rows that arrived during the last attempt.
func (w *LogWriter) recovered() {
	if w.LogReady() != nil {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.failure.Store(nil)
		w.due.Reset(0)
	}
}

// ImportLog implements Log.
func (w *LogWriter) ImportLog(entries []Entry) error {
	rows := make([]*Row, len(entries))
	for i, entry := range entries {
		var err error
		if rows[i], err = newRow(entry); err != nil {
			return err
		}
		rows[i].Serial = w.serial.Add(1)
	}
	return w.write(rows)
}

// Close writes what is waiting, and reports what it could not.
func (w *LogWriter) Close() error {
	w.mu.Lock()
	w.close()
	w.mu.Unlock()
	w.drainer.Wait()
	lost := 0
	for _, row := range w.next.rows {
		if row.Outcome != Pending { // a pending row is no loss, since its request was never sent
			lost++
		}
	}
	if lost > 0 {
		return fmt.Errorf("request log entries lost: %d (a request that was sent stays in the log as pending): %w", lost, w.LogReady())
	}
	return nil
}
