// Package redisstore keeps a fetcher's state in Redis, so that a fleet keeps the
// promises as one.
package redisstore

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/nodionbot/conformance/reference/internal/state/store"
)

// formatVersion is kept under nodionbot:version. It rises only when an earlier release would misread the state.
const formatVersion = 1

// seal.lua names the other keys.
const (
	blocksKey    = "nodionbot:blocks"
	robotsPrefix = "nodionbot:robots:"
	tokenPrefix  = "nodionbot:token:"
	logPrefix    = "nodionbot:log:"
)

const (
	// callTimeout bounds a call with its retries. It is below the patience with a
	// lease holder, so that a frozen Redis is not mistaken for a dead holder.
	callTimeout = 3 * time.Second
	// bulkTimeout bounds a call that carries many blocks or copies of robots.txt.
	bulkTimeout = 30 * time.Second
)

type redisStore struct {
	*store.LogWriter
	connection
	// writerID sets this process's log rows apart from equal ones of another.
	writerID string
	isNew    bool
	// recovering lets Recover use a state whose loss is noted. The note still keeps other processes out.
	recovering    bool
	allowVolatile bool
	// fsync is the server's appendfsync, or empty if that cannot be read.
	fsync    string
	warnings []string

	mu    sync.Mutex
	known seal
}

// An Option changes how a state is opened.
type Option func(*redisStore)

// AllowVolatile accepts a Redis that can evict or has no append-only file, and so can forget blocks.
func AllowVolatile() Option { return func(s *redisStore) { s.allowVolatile = true } }

// Open returns the state in the Redis at rawURL, for the Store field of
// reference.Config. The URL is redis://[user:password@]host[:port][/db], the
// same with rediss for TLS, or unix:///path; docs/reference.md has its parameters for
// Sentinel and client certificates. Open creates a state if there is none. It fails
// if Redis does not answer, or holds a state that has lost data or that a later
// release wrote. Close the state after the fetchers that use it.
//
// Without appendonly yes and maxmemory-policy noeviction, the error is ErrVolatile.
func Open(ctx context.Context, rawURL string, options ...Option) (*store.Handle, error) {
	return open(ctx, rawURL, true, options)
}

// OpenExisting is Open, but fails where that would create a state. A server should use
// it, since a new state in a wiped Redis or a mistyped database blocks nothing.
func OpenExisting(ctx context.Context, rawURL string, options ...Option) (*store.Handle, error) {
	return open(ctx, rawURL, false, options)
}

func open(ctx context.Context, rawURL string, mayCreate bool, options []Option) (*store.Handle, error) {
	s, err := newStore(rawURL, options)
	if err != nil {
		return nil, err
	}
	if err := s.attach(ctx, mayCreate); err != nil {
		return nil, errors.Join(fmt.Errorf("opening the state in %s: %w", s.name, err), s.Close())
	}
	return store.Wrap(s), nil
}

func newStore(rawURL string, options []Option) (*redisStore, error) {
	c, err := connect(rawURL)
	if err != nil {
		return nil, err
	}
	s := &redisStore{connection: c, writerID: rand.Text()[:12]}
	for _, apply := range options {
		apply(s)
	}
	s.LogWriter = store.NewLogWriter(s.writeLog)
	return s, nil
}

// survey says how far the state is set up, and looks for every listed key.
var survey = reading(`
	for _, key in ipairs(listed_keys()) do
		expect(key, redis.call('HGET', SEAL, key))
	end
	if redis.call('HEXISTS', SEAL, 'id') == 1 then
		return 'sealed'
	end
	return redis.call('EXISTS', VERSION, BLOCKS) > 0 and 'unsealed' or 'none'`)

// firstSeal seals a new state, or one of a release that had no seal.
var firstSeal = reading(`
	if redis.call('HSETNX', SEAL, 'id', ARGV[ARGS]) == 1 then
		redis.call('SETNX', VERSION, ARGV[ARGS + 1])
		for _, key in ipairs(KEYS) do
			enlist(key)
		end
	end`)

func (s *redisStore) attach(ctx context.Context, mayCreate bool) error {
	if err := s.checkSettings(ctx); err != nil {
		return err
	}
	found, err := s.run(ctx, callTimeout, survey, nil)
	if err != nil || found == "sealed" {
		return nameCluster(err)
	}
	if s.isNew = found == "none"; s.isNew && !mayCreate {
		return store.ErrNoState
	}
	if s.isNew {
		_, err = s.run(ctx, callTimeout, firstSeal, nil, rand.Text(), formatVersion)
		return err
	}
	// A Redis that is full or read-only can still be read. It is sealed when it is next opened.
	_, _ = s.run(ctx, callTimeout, firstSeal, sealedKeys(), rand.Text(), formatVersion)
	return nil
}

// sealedKeys returns those that a new seal lists, if they exist.
func sealedKeys() []string {
	return append(logKeys(time.Now().Add(-store.LogRetention), time.Now().Add(maxClockLead)), blocksKey)
}

func (s *redisStore) Close() error { return errors.Join(s.LogWriter.Close(), s.client.Close()) }
