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

	"github.com/nodionbot/conformance/reference/internal/store"
)

func (s *redisStore) PutBlocks(ctx context.Context, blocks []store.Block) error {
	if len(blocks) == 0 {
		return nil
	}
	fields := make([]any, 0, 2*len(blocks))
	for _, block := range blocks {
		encoded, err := json.Marshal(block)
		if err != nil {
			return err
		}
		fields = append(fields, block.Domain, encoded)
	}
	ctx, cancel := context.WithTimeout(ctx, bulkTimeout)
	defer cancel()
	return s.client.HSet(ctx, blocksKey, fields...).Err()
}

func (s *redisStore) RemoveBlock(ctx context.Context, domain string) (bool, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	removed, err := s.client.HDel(ctx, blocksKey, domain).Result()
	return removed > 0, err
}

func (s *redisStore) FindBlocks(ctx context.Context, domains []string) ([]store.Block, error) {
	if len(domains) == 0 {
		return nil, nil
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	values, err := s.client.HMGet(ctx, blocksKey, domains...).Result()
	if err != nil {
		return nil, err
	}
	var found []string
	for _, value := range values {
		if encoded, listed := value.(string); listed {
			found = append(found, encoded)
		}
	}
	return decodeBlocks(found)
}

func (s *redisStore) ListBlocks(ctx context.Context) ([]store.Block, error) {
	ctx, cancel := context.WithTimeout(ctx, bulkTimeout)
	defer cancel()
	values, err := s.client.HVals(ctx, blocksKey).Result()
	if err != nil {
		return nil, err
	}
	blocks, err := decodeBlocks(values)
	slices.SortFunc(blocks, func(a, b store.Block) int { return strings.Compare(a.Domain, b.Domain) })
	return blocks, err
}

func decodeBlocks(values []string) ([]store.Block, error) {
	blocks := make([]store.Block, len(values))
	for i, encoded := range values {
		if err := json.Unmarshal([]byte(encoded), &blocks[i]); err != nil {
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
