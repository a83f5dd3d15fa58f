// Package pdfqueue shares two PDF readers among many files, so that a short file never waits for a long one.
//
// A file's size says little about how long it takes, so the queue finds that out by trying. One reader takes the
// files in the order of their arrival, and always finishes. The other gives each new file a brief trial, smallest
// first. It goes on past the trial only while no new file waits; a file that it drops is later read from its start.
package pdfqueue

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"
)

// trial is several times what a page of text takes.
const trial = 250 * time.Millisecond

var errDropped = errors.New("a new file needs the reader")

// A Queue is safe for concurrent use. The zero value is ready.
type Queue struct {
	mu sync.Mutex
	// files are in the order of their arrival, whether they wait or are being read.
	files []*file
	// inOrder and onTrial are the files that the two readers have, or nil.
	inOrder, onTrial *file
}

type file struct {
	size  int
	tried bool
	turn  chan struct{}
}

// Do calls read when a reader is free for a file of that size. It may cancel read's context and call
// read again later, so the caller must use the last call's result alone. It returns ctx's error if
// ctx ends before a call counts.
func (q *Queue) Do(ctx context.Context, size int, read func(context.Context)) error {
	f := &file{size: size, turn: make(chan struct{}, 1)}
	q.change(func() { q.files = append(q.files, f) })
	defer q.change(func() {
		q.files = slices.DeleteFunc(q.files, func(other *file) bool { return other == f })
		q.freeReader(f)
	})
	for {
		select {
		case <-f.turn:
		case <-ctx.Done():
			return ctx.Err()
		}
		if q.readUnlessDropped(ctx, f, read) {
			return nil
		}
		q.change(func() { q.freeReader(f) })
	}
}

func (q *Queue) readUnlessDropped(ctx context.Context, f *file, read func(context.Context)) (counts bool) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(trial):
				if q.mustDrop(f) {
					cancel(errDropped)
				}
			}
		}
	}()
	read(ctx)
	return !errors.Is(context.Cause(ctx), errDropped)
}

func (q *Queue) mustDrop(f *file) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.onTrial == f && slices.ContainsFunc(q.files, func(other *file) bool { return !other.tried })
}

// change makes an edit under the lock, and then gives each free reader its next file.
func (q *Queue) change(edit func()) {
	q.mu.Lock()
	defer q.mu.Unlock()
	edit()
	if waiting := q.waiting(); q.inOrder == nil && len(waiting) > 0 {
		q.inOrder = waiting[0].start()
	}
	if waiting := q.waiting(); q.onTrial == nil && len(waiting) > 0 {
		q.onTrial = slices.MinFunc(waiting, untriedThenSmallest).start()
	}
}

func (q *Queue) waiting() []*file {
	return slices.DeleteFunc(slices.Clone(q.files), func(f *file) bool { return f == q.inOrder || f == q.onTrial })
}

func (q *Queue) freeReader(f *file) {
	switch f {
	case q.inOrder:
		q.inOrder = nil
	case q.onTrial:
		q.onTrial = nil
	}
}

func (f *file) start() *file {
	f.tried = true
	f.turn <- struct{}{}
	return f
}

func untriedThenSmallest(a, b *file) int {
	switch {
	case a.tried == b.tried:
		return cmp.Compare(a.size, b.size)
	case a.tried:
		return 1
	}
	return -1
}
