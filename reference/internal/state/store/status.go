package store

import (
	"context"
	"errors"
)

// ErrNoState says that a state which had to exist does not.
var ErrNoState = errors.New(`there is none; check the location, or make a new state there with "nodionbot state init"`)

// A LostError says that a store has lost data. Such a store is refused, since a lost blocklist would
// look like an empty one.
type LostError struct{ Cause string }

func (e *LostError) Error() string {
	return "the state has lost data: " + e.Cause +
		`; put it back with "nodionbot state restore", or go on without it with "nodionbot state accept-loss"`
}

// Unfinished is the Cause for which a state is refused while a restore is filling it, or after one has failed.
const Unfinished = "its restoring has not finished"

// A Monitor tells how a store is doing.
type Monitor interface {
	Location() Location
	// Describe may take seconds.
	Describe(ctx context.Context) (Status, error)
	// Ping reports whether the store is whole, and can be read and written.
	Ping(ctx context.Context) error
	// LogReady returns an error that wraps ErrUnavailable while log entries cannot be stored. It is cheap.
	LogReady() error
}

// A Location says where a state is kept, and how safely.
type Location struct {
	// Name is a folder, or a server without its password.
	Name string
	// New says that opening the state created it.
	New bool
	// Warnings name the settings under which it can lose data, and those that could not be read.
	Warnings []string
}

// A Status tells an operator what a state holds.
type Status struct{ Blocks int64 }
