package redisstore

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/nodionbot/conformance/reference/internal/state/store"
)

var (
	// putBlocks takes the count of changes that the seal must still have, or -1 for any, and then domains and their JSON.
	putBlocks = writingOnce(`
	if ARGV[ARGS] == '-1' or ARGV[ARGS] == (redis.call('HGET', SEAL, 'changes') or '0') then
		call_with('HSET', BLOCKS, ARGS + 1, #ARGV)
		redis.call('HINCRBY', SEAL, 'changes', 1)
		enlist(BLOCKS)
		return 1
	end`)

	removeBlock = writingOnce(`
	if redis.call('HDEL', BLOCKS, ARGV[ARGS]) == 1 then
		redis.call('HINCRBY', SEAL, 'changes', 1)
		enlist(BLOCKS)
		return 1
	end`)

	// findBlocks returns the seal's count of changes, and then the blocks.
	findBlocks = reading(`
	local found = { tonumber(redis.call('HGET', SEAL, 'changes')) or 0 }
	for i = ARGS, #ARGV do
		found[#found + 1] = redis.call('HGET', BLOCKS, ARGV[i]) or nil
	end
	return found`)

	scanBlocks = reading(`return redis.call('HSCAN', BLOCKS, ARGV[ARGS], 'COUNT', ARGV[ARGS + 1])`)
)

func (s *redisStore) PutBlocks(ctx context.Context, blocks []store.Block) error {
	_, err := s.putBlocks(ctx, blocks, -1)
	return err
}

func (s *redisStore) UpdateBlocks(ctx context.Context, domains []string, change func([]store.Block) []store.Block) error {
	for {
		listed, changes, err := s.findBlocks(ctx, domains)
		if err != nil {
			return err
		}
		if stored, err := s.putBlocks(ctx, change(listed), changes); stored || err != nil {
			return err
		}
	}
}

func (s *redisStore) putBlocks(ctx context.Context, blocks []store.Block, changes int64) (stored bool, err error) {
	if len(blocks) == 0 {
		return true, nil
	}
	args := append(make([]any, 0, 1+2*len(blocks)), changes)
	for _, block := range blocks {
		encoded, err := json.Marshal(block)
		if err != nil {
			return false, err
		}
		args = append(args, block.Domain, encoded)
	}
	reply, err := s.run(ctx, bulkTimeout, putBlocks, nil, args...)
	return reply != nil, err
}

func (s *redisStore) RemoveBlock(ctx context.Context, domain string) (bool, error) {
	removed, err := s.run(ctx, callTimeout, removeBlock, nil, domain)
	return removed != nil, err
}

func (s *redisStore) FindBlocks(ctx context.Context, domains []string) ([]store.Block, error) {
	blocks, _, err := s.findBlocks(ctx, domains)
	return blocks, err
}

func (s *redisStore) findBlocks(ctx context.Context, domains []string) (blocks []store.Block, changes int64, err error) {
	args := make([]any, len(domains))
	for i, domain := range domains {
		args[i] = domain
	}
	found, err := s.run(ctx, callTimeout, findBlocks, nil, args...)
	if err != nil {
		return nil, 0, err
	}
	blocks, err = decodeBlocks(found.([]any)[1:])
	return blocks, found.([]any)[0].(int64), err
}

// ListBlocks scans, so that a long list holds up no other client.
func (s *redisStore) ListBlocks(ctx context.Context) ([]store.Block, error) {
	var values []any
	for cursor, more := any("0"), true; more; more = cursor != "0" {
		reply, err := s.run(ctx, callTimeout, scanBlocks, nil, cursor, scanRows)
		if err != nil {
			return nil, err
		}
		cursor = reply.([]any)[0]
		for pair := range slices.Chunk(reply.([]any)[1].([]any), 2) {
			values = append(values, pair[1])
		}
	}
	blocks, err := decodeBlocks(values)
	slices.SortFunc(blocks, func(a, b store.Block) int { return strings.Compare(a.Domain, b.Domain) })
	return slices.CompactFunc(blocks, func(a, b store.Block) bool { return a.Domain == b.Domain }), err
}

func decodeBlocks(values []any) ([]store.Block, error) {
	blocks := make([]store.Block, len(values))
	for i, encoded := range values {
		if err := json.Unmarshal([]byte(encoded.(string)), &blocks[i]); err != nil {
			return nil, fmt.Errorf("a damaged entry in %s: %w", blocksKey, err)
		}
	}
	return blocks, nil
}

func (s *redisStore) PutToken(ctx context.Context, domain string, token store.Token) error {
	life := time.Until(token.Expires)
	if life < time.Millisecond {
		return s.RemoveToken(ctx, domain)
	}
	encoded, err := json.Marshal(token)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	return s.client.Set(ctx, tokenPrefix+domain, encoded, life).Err()
}

func (s *redisStore) LoadToken(ctx context.Context, domain string) (store.Token, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	var token store.Token
	encoded, err := s.client.Get(ctx, tokenPrefix+domain).Bytes()
	if errors.Is(err, redis.Nil) {
		return token, nil
	}
	if err == nil {
		err = json.Unmarshal(encoded, &token)
	}
	return token, err
}

func (s *redisStore) RemoveToken(ctx context.Context, domain string) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	return s.client.Del(ctx, tokenPrefix+domain).Err()
}
