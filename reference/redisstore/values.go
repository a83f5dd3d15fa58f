package redisstore

import (
	"context"
	"crypto/rand"
	"errors"
	"time"

	"github.com/redis/go-redis/v9"
)

const valuePrefix = "nodionbot:value:"

// writeValue sets or deletes a value, and returns whether it did. For a swap it
// also takes the value that the key must hold, and an id of the call.
var writeValue = redis.NewScript(onceScript + `
local value, keep, old, call = unpack(ARGV)
local function put()
	if value == '' then
		redis.call('DEL', KEYS[1])
	else
		redis.call('SET', KEYS[1], value, 'PX', keep)
	end
	return 1
end
if not old then
	return put()
end
return once(call, function() return (redis.call('GET', KEYS[1]) or '') == old and put() end) or 0`)

func (s *redisStore) LoadValue(ctx context.Context, key string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	value, err := s.client.Get(ctx, valuePrefix+key).Bytes()
	if errors.Is(err, redis.Nil) {
		return nil, nil
	}
	return value, err
}

func (s *redisStore) PutValue(ctx context.Context, key string, value []byte, keep time.Duration) error {
	_, err := s.writeValue(ctx, key, value, keep)
	return err
}

func (s *redisStore) SwapValue(ctx context.Context, key string, old, value []byte, keep time.Duration) (bool, error) {
	return s.writeValue(ctx, key, value, keep, old, rand.Text())
}

func (s *redisStore) writeValue(ctx context.Context, key string, value []byte, keep time.Duration, swap ...any) (bool, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	args := append([]any{value, max(keep.Milliseconds(), 1)}, swap...)
	return writeValue.Run(ctx, s.client, []string{valuePrefix + key}, args...).Bool()
}
