package store

import "github.com/maypok86/otter/v2"

// DefaultCacheBytes is the memory limit of a cache by origin, where none is given.
const DefaultCacheBytes = 64 << 20

// entryOverhead covers otter's node, hash table slot and frequency counters, and
// a value's fixed fields. A test in robotscache checks it.
const entryOverhead = 384

// NewBounded returns a cache by origin that retains at most maxBytes, or
// DefaultCacheBytes for 0. size gives the bytes that a value points to.
func NewBounded[V any](maxBytes int64, size func(V) int) *otter.Cache[string, V] {
	if maxBytes <= 0 {
		maxBytes = DefaultCacheBytes
	}
	return otter.Must(&otter.Options[string, V]{
		MaximumWeight: uint64(maxBytes),
		Weigher: func(origin string, value V) uint32 {
			bytes := len(origin) + size(value)
			// The allocator rounds a size up, by a quarter at worst.
			return uint32(entryOverhead + bytes + bytes/4)
		},
		// Evicting on the caller's goroutine keeps up with any rate of writes, and
		// leaves nothing to stop.
		Executor: func(task func()) { task() },
	})
}
