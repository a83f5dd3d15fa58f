package process

import (
	"strings"
	"sync"
)

const (
	tailBytes = 8 << 10
	tailLines = 30
)

// A tail is a writer that keeps only the end.
type tail struct {
	mu   sync.Mutex
	kept []byte
}

func (t *tail) Write(data []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.kept = last(append(t.kept, last(data, tailBytes)...), tailBytes)
	return len(data), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	text := strings.TrimRight(strings.ReplaceAll(string(t.kept), "\r\n", "\n"), "\n")
	return strings.Join(last(strings.Split(text, "\n"), tailLines), "\n")
}

func last[T any](items []T, n int) []T { return items[max(len(items)-n, 0):] }
