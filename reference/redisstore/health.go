package redisstore

import (
	"context"
	"crypto/rand"
	"fmt"

	"github.com/redis/go-redis/v9"

	"github.com/nodionbot/conformance/reference/internal/state/store"
)

// ping looks for every listed key. Its HSETNX changes nothing in a sealed state,
// but fails like any write. It lists a blocklist that an earlier release has begun.
var ping = writing(`
	for _, key in ipairs(listed_keys()) do
		if expect(key, redis.call('HGET', SEAL, key)) then
			return
		elseif redis.call('EXISTS', key) == 0 then
			enlist(key)
		end
	end
	redis.call('HSETNX', SEAL, 'id', ARGV[ARGS])
	if redis.call('EXISTS', BLOCKS) == 1 then
		redis.call('HSETNX', SEAL, BLOCKS, 0)
	end`)

func (s *redisStore) Ping(ctx context.Context) error {
	_, err := s.run(ctx, callTimeout, ping, nil, rand.Text())
	return err
}

func (s *redisStore) Location() store.Location { return store.Location{Name: s.name, New: s.isNew} }

var countBlocks = reading(`return redis.call('HLEN', BLOCKS)`)

func (s *redisStore) Describe(ctx context.Context) (store.Status, error) {
	blocks, err := s.run(ctx, callTimeout, countBlocks, nil)
	status := store.Status{Warnings: s.riskySettings(ctx)}
	status.Blocks, _ = blocks.(int64)
	return status, err
}

func (s *redisStore) riskySettings(ctx context.Context) (warnings []string) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	info := redis.NewInfoCmd(ctx, "info")
	if err := s.client.Process(ctx, info); err != nil {
		return []string{fmt.Sprintf("the settings of Redis could not be checked: %v", err)}
	}
	if policy := info.Item("Memory", "maxmemory_policy"); policy != "noeviction" {
		warnings = append(warnings, "maxmemory-policy is "+policy+", so a full Redis evicts the state: set noeviction")
	}
	// Few users may run CONFIG GET, which also shows passwords.
	fsync := s.client.ConfigGet(ctx, "appendfsync").Val()["appendfsync"]
	if info.Item("Persistence", "aof_enabled") != "1" {
		warnings = append(warnings, "appendonly is no, so a restart of Redis loses the latest writes or all: set appendonly yes")
	} else if fsync != "" && fsync != "always" {
		warnings = append(warnings, "appendfsync is "+fsync+", so a crash can lose the latest writes: set appendfsync always")
	}
	if replicas := info.Item("Replication", "connected_slaves"); replicas != "0" && replicas != "" && s.replicas == 0 {
		warnings = append(warnings, "Redis replicates asynchronously, so a failover can lose the latest writes: add wait_replicas=1 to its URL")
	}
	return warnings
}
