package store

import (
	"context"
	"errors"
	"time"
)

// RobotsRetention is how long a record is kept after its last write, unless NeededFor is longer. It exceeds the
// 30 days for which NodionBot may use a copy in an outage.
const RobotsRetention = 31 * 24 * time.Hour

// NoRevision matches no revision. Pass it to LeaseRobots to renew a lease without ever taking one.
const NoRevision = -1

// ErrLeaseLost says that an origin's lease belongs to someone else.
var ErrLeaseLost = errors.New("another process holds the lease")

// A Record is what is known of one origin's robots.txt.
type Record struct {
	// ReadAt is the time of the last successful read, zero if there is none.
	ReadAt time.Time
	// Missing says that this read found no file. Otherwise Body is the file.
	Missing bool
	Body    []byte
	// AliasOf is the origin whose robots.txt that read was redirected to, if any. Until the next read, that
	// origin's current copy applies, and Missing and Body are only a fallback.
	AliasOf string
	// FailedAt is the time of the last failure since then, zero if there is none.
	FailedAt time.Time
	Failure  string
	// FailingSince is the time of the first of those failures, zero if that is unknown.
	FailingSince time.Time
	// NeededFor tells SaveRobots how long the policy's windows last. It is not stored.
	NeededFor time.Duration
}

// Retention is how long a store keeps r once it is saved.
func (r Record) Retention() time.Duration { return max(RobotsRetention, r.NeededFor+24*time.Hour) }

// A Lease is the right to read an origin's robots.txt.
//
// It has no expiry time. The holder keeps raising Revision, and a process that sees no change for
// long enough takes the lease over. So no two clocks are compared, and a live holder keeps its lease
// through an outage of the store.
type Lease struct {
	// Holder is empty when the lease is free.
	Holder string
	// Revision rises with each write for the origin, and is 0 before the first.
	Revision int64
}

// Robots keeps a Record and a Lease for each origin.
type Robots interface {
	// LoadRobots returns zero values for an unknown origin.
	LoadRobots(ctx context.Context, origin string) (Record, Lease, error)
	// LeaseRobots renews holder's lease, or gives holder the lease if the revision still equals seen (compare
	// and swap). Otherwise it returns ErrLeaseLost.
	LeaseRobots(ctx context.Context, origin, holder string, seen int64) error
	// SaveRobots replaces the record and frees the lease if holder has it.
	// Otherwise it returns ErrLeaseLost.
	SaveRobots(ctx context.Context, origin, holder string, record Record) error
}
