package redisstore

import (
	"context"

	"github.com/nodionbot/conformance/reference/internal/state/store"
)

// ping looks for every key that the seal lists, and drops those that have expired.
// Its SETNX changes nothing, but fails where any write would.
var ping = writing(`
	for _, key in ipairs(listed_keys()) do
		if expect(key, redis.call('HGET', SEAL, key)) then
			return
		elseif redis.call('EXISTS', key) == 0 then
			enlist(key)
		end
	end
	redis.call('SETNX', VERSION, ARGV[ARGS])`)

func (s *redisStore) Ping(ctx context.Context) error {
	_, err := s.run(ctx, callTimeout, ping, nil, formatVersion)
	return err
}

func (s *redisStore) Location() store.Location {
	return store.Location{Name: s.name, New: s.isNew, Warnings: s.warnings}
}

var countBlocks = reading(`return redis.call('HLEN', BLOCKS)`)

func (s *redisStore) Describe(ctx context.Context) (store.Status, error) {
	reply, err := s.run(ctx, callTimeout, countBlocks, nil)
	blocks, _ := reply.(int64)
	return store.Status{Blocks: blocks}, err
}
