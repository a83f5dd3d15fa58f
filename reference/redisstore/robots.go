package redisstore

import (
	"context"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/nodionbot/conformance/reference/internal/state/store"
)

const robotsSeconds = int64(store.RobotsRetention / time.Second)

// robotsHash is the hash under an origin's key.
type robotsHash struct {
	Revision     int64     `redis:"revision"`
	Holder       string    `redis:"holder"`
	ReadAt       time.Time `redis:"read_at"`
	Missing      bool      `redis:"missing"`
	Body         []byte    `redis:"body"`
	AliasOf      string    `redis:"alias_of"`
	FailedAt     time.Time `redis:"failed_at"`
	Failure      string    `redis:"failure"`
	FailingSince time.Time `redis:"failing_since"`
}

// recordFields also free the lease.
func recordFields(r store.Record) []any {
	return []any{
		"holder", "", "read_at", r.ReadAt.UTC(), "missing", r.Missing, "body", r.Body, "alias_of", r.AliasOf,
		"failed_at", r.FailedAt.UTC(), "failure", r.Failure, "failing_since", r.FailingSince.UTC(),
	}
}

// putRobots stores a record. So that its eviction shows, it lists the key in the sorted set
// ORIGINS: the seal is read whole, and could not hold them all.
const putRobots = `
	local function put_robots(key, revision, life, first, last)
		redis.call('HSET', key, 'revision', revision, unpack(ARGV, first, last))
		redis.call('EXPIRE', key, life)
		redis.call('ZADD', ORIGINS, deadline_for(tonumber(life)), key)
		for _, expired in ipairs(redis.call('ZRANGEBYSCORE', ORIGINS, '-inf', now(), 'LIMIT', 0, 10)) do
			redis.call('ZREM', ORIGINS, expired)
		end
		redis.call('HSETNX', SEAL, ORIGINS, 0)
	end`

var loadRobots = reading(`
	expect(KEYS[1], redis.call('ZSCORE', ORIGINS, KEYS[1]))
	return redis.call('HGETALL', KEYS[1])`)

// fencedWrite sets fields if the caller holds the lease or has seen the latest
// revision, and returns whether it did.
var fencedWrite = writingOnce(putRobots + `
	local holder, seen, life = unpack(ARGV, ARGS, ARGS + 2)
	local lease = redis.call('HMGET', KEYS[1], 'holder', 'revision')
	local revision = lease[2] or '0'
	if not expect(KEYS[1], redis.call('ZSCORE', ORIGINS, KEYS[1])) and (lease[1] == holder or revision == seen) then
		put_robots(KEYS[1], revision + 1, life, ARGS + 3, #ARGV)
		return 1
	end`)

func (s *redisStore) LoadRobots(ctx context.Context, origin string) (store.Record, store.Lease, error) {
	reply, err := s.run(ctx, callTimeout, loadRobots, []string{robotsPrefix + origin})
	list, _ := reply.([]any)
	fields := map[string]string{}
	for pair := range slices.Chunk(list, 2) {
		fields[pair[0].(string)] = pair[1].(string)
	}
	var h robotsHash
	err = redis.NewMapStringStringResult(fields, err).Scan(&h)
	record := store.Record{
		ReadAt: h.ReadAt, Missing: h.Missing, Body: h.Body, AliasOf: h.AliasOf,
		FailedAt: h.FailedAt, Failure: h.Failure, FailingSince: h.FailingSince,
	}
	return record, store.Lease{Holder: h.Holder, Revision: h.Revision}, err
}

func (s *redisStore) LeaseRobots(ctx context.Context, origin, holder string, seen int64) error {
	return s.writeRobots(ctx, origin, holder, seen, robotsSeconds, "holder", holder)
}

func (s *redisStore) SaveRobots(ctx context.Context, origin, holder string, r store.Record) error {
	return s.writeRobots(ctx, origin, holder, store.NoRevision, int64(r.Retention()/time.Second), recordFields(r)...)
}

func (s *redisStore) writeRobots(ctx context.Context, origin, holder string, seen, seconds int64, fields ...any) error {
	written, err := s.run(ctx, callTimeout, fencedWrite, []string{robotsPrefix + origin}, append([]any{holder, seen, seconds}, fields...)...)
	if err == nil && written == nil {
		return store.ErrLeaseLost
	}
	return err
}
