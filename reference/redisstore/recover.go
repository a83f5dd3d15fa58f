package redisstore

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"

	"github.com/nodionbot/conformance/reference/internal/state/store"
)

// beginRecovery marks a new state as lost, to keep others out until it is filled. A lost one is marked already.
var beginRecovery = writing(`
	redis.call('SETNX', VERSION, ARGV[ARGS])
	if redis.call('HEXISTS', SEAL, 'id') == 0 then
		redis.call('HSETNX', SEAL, 'lost', ARGV[ARGS + 1])
	end`)

// accept seals the state anew, as it is.
var accept = writing(`
	local milliseconds = now() * 1000 + math.floor((tonumber(redis.pcall('TIME')[2]) or 0) / 1000)
	local earlier = tonumber(redis.call('HGET', SEAL, 'accepted')) or 0
	redis.call('HSET', SEAL, 'id', ARGV[ARGS], 'accepted', math.max(milliseconds, earlier + 1))
	if redis.call('HDEL', SEAL, 'lost') == 1 then
		redis.call('UNLINK', ORIGINS)
	end
	for _, keys in ipairs({ listed_keys(), KEYS }) do
		for _, key in ipairs(keys) do
			enlist(key)
		end
	end`)

// Recover puts the state in the Redis at rawURL back into service, whatever it has
// lost, after calling refill, which may be nil. A state that was lost or new stays
// refused to everyone else until refill has succeeded.
func Recover(ctx context.Context, rawURL string, refill func(*store.Handle) error, options ...Option) (err error) {
	s, err := newStore(rawURL, options)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.Close()) }()

	// Ping first, so that any loss is recorded before refilling a key hides it.
	if err = s.attach(ctx, false); err == nil {
		err = s.Ping(ctx)
	}
	if _, lost := errors.AsType[*store.LostError](err); err == nil || lost || errors.Is(err, store.ErrNoState) {
		s.recovering = true
		_, err = s.run(ctx, callTimeout, beginRecovery, nil, formatVersion, store.Unfinished)
	}
	if err != nil {
		return fmt.Errorf("recovering the state in %s: %w", s.name, err)
	}
	if refill != nil {
		if err := refill(store.Wrap(s)); err != nil {
			return err
		}
	}
	if _, err := s.run(ctx, callTimeout, accept, sealedKeys(), rand.Text()); err != nil {
		return err
	}
	return s.Sync(ctx)
}
