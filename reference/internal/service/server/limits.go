package server

import (
	"time"

	"github.com/nodionbot/conformance/reference/internal/fetch/wire"
	"github.com/nodionbot/conformance/reference/internal/service/admit"
)

const (
	maxChars       = 1_000_000
	cacheBytes     = 32 << 20
	maxHeaderBytes = 16 << 10 // net/http allows 4 KiB more

	batchTimeout = 2 * time.Minute
	idleTimeout  = time.Minute
	// cancelGrace is the time that calls have once Limits.Grace has passed and they are cancelled.
	// Together they stay under the 30 s that Kubernetes allows by default.
	cancelGrace = 4 * time.Second
)

// Limits bound a Server's work.
type Limits struct {
	// Requests bounds those in flight to origins.
	Requests admit.Size
	// QueueWait is the longest that a request waits for its turn.
	QueueWait time.Duration
	// ClientWait is the time that a client has to send its call, and again to take the reply.
	ClientWait time.Duration
	// BufferBytes bounds the calls' bodies and the texts that clients have yet to take.
	BufferBytes int64
	// Connections bounds those of clients.
	Connections int
	// Grace is the time that calls have to finish at shutdown.
	Grace time.Duration
}

// DefaultLimits suit a machine with 300 MB to spare.
var DefaultLimits = Limits{
	Requests: admit.DefaultRequests, QueueWait: admit.DefaultPatience, ClientWait: 10 * time.Second,
	BufferBytes: 48 << 20, Connections: 2048, Grace: 20 * time.Second,
}

// SoftMemory is a limit for Go's collector, which would otherwise let the heap
// grow to twice what is in use. It allows a whole body for each request in flight.
func (l Limits) SoftMemory() int64 {
	const allElse = 72 << 20
	return allElse + int64(max(l.Requests.Total, admit.DefaultRequests.Total))*wire.MaxBodyBytes
}
