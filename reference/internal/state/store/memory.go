package store

import (
	"bytes"
	"context"
	"sync"
	"time"

	"github.com/maypok86/otter/v2"
)

type memory struct {
	mu      sync.Mutex
	records *otter.Cache[string, revised]
	// leases holds the leases that are taken. It is a plain map, so that none is evicted.
	leases   map[string]Lease
	revision int64
	values   *otter.Cache[string, expiring]
}

type revised struct {
	Record
	revision int64
}

// NewMemory returns a state that ends with the process. It has no operator, and so no blocks and no log.
// Past maxBytes of robots.txt records (DefaultCacheBytes for 0) it forgets the least useful.
func NewMemory(maxBytes int64) Runtime {
	return &memory{
		records: NewBounded(maxBytes, func(r revised) int { return cap(r.Body) + len(r.Failure) + len(r.AliasOf) }),
		leases:  map[string]Lease{},
		values:  NewBounded(memoryValueBytes, func(e expiring) int { return cap(e.value) }),
	}
}

func (*memory) FindBlocks(context.Context, []string) ([]Block, error) { return nil, nil }
func (*memory) BeginLog(*Entry) error                                 { return nil }
func (*memory) AppendLog(Entry)                                       {}

func (m *memory) LoadRobots(_ context.Context, origin string) (Record, Lease, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	record, lease := m.load(origin)
	return record, lease, nil
}

func (m *memory) load(origin string) (Record, Lease) {
	stored, _ := m.records.GetIfPresent(origin)
	if lease, taken := m.leases[origin]; taken {
		return stored.Record, lease
	}
	return stored.Record, Lease{Revision: stored.revision}
}

func (m *memory) LeaseRobots(_ context.Context, origin, holder string, seen int64) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if _, lease := m.load(origin); lease.Holder != holder && lease.Revision != seen {
		return ErrLeaseLost
	}
	m.revision++
	m.leases[origin] = Lease{Holder: holder, Revision: m.revision}
	return nil
}

func (m *memory) SaveRobots(_ context.Context, origin, holder string, record Record) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.leases[origin].Holder != holder {
		return ErrLeaseLost
	}
	delete(m.leases, origin)
	m.revision++
	m.records.Set(origin, revised{record, m.revision})
	return nil
}

// memoryValueBytes leaves room for small values beside all the pages that are kept to revalidate.
const memoryValueBytes = 128 << 20

type expiring struct {
	value   []byte
	expires time.Time
}

func (m *memory) LoadValue(_ context.Context, key string) ([]byte, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.loadValue(key), nil
}

func (m *memory) PutValue(_ context.Context, key string, value []byte, keep time.Duration) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.putValue(key, value, keep)
	return nil
}

func (m *memory) SwapValue(_ context.Context, key string, old, value []byte, keep time.Duration) (bool, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if !bytes.Equal(m.loadValue(key), old) {
		return false, nil
	}
	m.putValue(key, value, keep)
	return true, nil
}

func (m *memory) loadValue(key string) []byte {
	if e, ok := m.values.GetIfPresent(key); ok && time.Now().Before(e.expires) {
		return e.value
	}
	return nil
}

func (m *memory) putValue(key string, value []byte, keep time.Duration) {
	if len(value) == 0 {
		m.values.Invalidate(key)
		return
	}
	m.values.Set(key, expiring{bytes.Clone(value), time.Now().Add(keep)})
}
