// Package redisstore keeps a fetcher's state in Redis, so that a fleet keeps the
// promises as one.
package redisstore

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/maintnotifications"

	"github.com/nodionbot/conformance/reference/internal/store"
)

// formatVersion is kept under versionKey.
const formatVersion = 1

const (
	versionKey   = "nodionbot:version"
	blocksKey    = "nodionbot:blocks"
	robotsPrefix = "nodionbot:robots:"
	tokenPrefix  = "nodionbot:token:"
	logPrefix    = "nodionbot:log:"
)

const (
	// callTimeout bounds a call with its retries. It is below the patience with a
	// lease holder, so that a frozen Redis is not mistaken for a dead holder.
	callTimeout = 3 * time.Second
	// bulkTimeout bounds a call that carries the whole blocklist.
	bulkTimeout = 30 * time.Second
)

type redisStore struct {
	*store.LogWriter
	client *redis.Client
	// writerID sets this process's log rows apart from equal ones of another.
	writerID string
}

// Open returns the state in the Redis at rawURL, for the Store field of
// reference.Config. The URL is redis://[user:password@]host[:port][/db], the
// same with rediss for TLS, or unix:///path. Open fails if Redis does not answer,
// or holds state that a later release wrote. Close the state after the fetchers
// that use it.
//
// Redis needs appendonly yes, appendfsync always and maxmemory-policy noeviction.
func Open(ctx context.Context, rawURL string) (*store.Handle, error) {
	opts, err := parseURL(rawURL)
	if err != nil {
		return nil, err
	}
	s := &redisStore{client: redis.NewClient(opts), writerID: rand.Text()[:12]}
	if err := s.checkVersion(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("opening the state in Redis at %s: %w", opts.Addr, err), s.client.Close())
	}
	s.LogWriter = store.NewLogWriter(s.writeLog)
	return store.Wrap(s), nil
}

func parseURL(rawURL string) (*redis.Options, error) {
	opts, err := redis.ParseURL(strings.TrimSpace(rawURL))
	if err != nil {
		const hint = "the Redis URL is not of the form redis://[user:password@]host[:port][/db]"
		// The parsers' errors quote parts of the URL.
		if _, whole := errors.AsType[*url.Error](err); whole || strings.Contains(rawURL, "@") {
			return nil, errors.New(hint + "; a password's special characters must be percent-encoded")
		}
		return nil, fmt.Errorf("%s: %w", hint, err)
	}
	// Each call brings its own deadline, and a refusal is better quick than late.
	opts.ContextTimeoutEnabled = true
	opts.ReadTimeout, opts.WriteTimeout = bulkTimeout, bulkTimeout
	opts.DialTimeout, opts.DialerRetries = callTimeout, 1
	opts.MaintNotificationsConfig = &maintnotifications.Config{Mode: maintnotifications.ModeDisabled}
	return opts, nil
}

func (s *redisStore) checkVersion(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	// Reading first lets block list and log work on a Redis that is full or read-only.
	version, err := s.client.Get(ctx, versionKey).Int()
	if errors.Is(err, redis.Nil) {
		if err := s.client.SetNX(ctx, versionKey, formatVersion, 0).Err(); err != nil {
			return err
		}
		version, err = s.client.Get(ctx, versionKey).Int()
	}
	if err == nil && version > formatVersion {
		return &store.NewerFormatError{Found: version, Known: formatVersion}
	}
	return err
}

func (s *redisStore) Ping(ctx context.Context) error { return s.checkVersion(ctx) }

func (s *redisStore) Close() error { return errors.Join(s.LogWriter.Close(), s.client.Close()) }
