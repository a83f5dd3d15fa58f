package chromium

import (
	"context"
	"slices"
	"time"
)

// Starting Chromium costs several times what a small page does, so it is kept for the next one.
const (
	keepIdle        = 30 * time.Second
	pagesPerProcess = 50 // so that what it leaks does not add up
)

// take gives an idle process, or else a new one.
func (b *Browser) take(ctx context.Context) (*process, error) {
	for {
		b.mu.Lock()
		if len(b.idle) == 0 {
			b.mu.Unlock()
			return b.start(ctx)
		}
		p := b.idle[len(b.idle)-1]
		b.idle = b.idle[:len(b.idle)-1]
		b.mu.Unlock()
		if p.expiry.Stop() && p.life.Err() == nil {
			return p, nil
		}
		p.stop()
	}
}

// keep lets p wait for the next page.
func (b *Browser) keep(p *process) {
	if p.pages++; p.pages > pagesPerProcess {
		p.stop()
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.idle = append(b.idle, p)
	p.expiry = time.AfterFunc(keepIdle, func() {
		p.stop()
		b.mu.Lock()
		defer b.mu.Unlock()
		b.idle = slices.DeleteFunc(b.idle, func(other *process) bool { return other == p })
	})
}

// Close waits for the pages that are being rendered, and ends every process.
func (b *Browser) Close() {
	_ = b.running.Acquire(context.Background(), maxRunning) // fails only when its context ends
	defer b.running.Release(maxRunning)
	b.mu.Lock()
	idle := b.idle
	b.idle = nil
	b.mu.Unlock()
	for _, p := range idle {
		p.expiry.Stop()
		p.stop()
	}
}
