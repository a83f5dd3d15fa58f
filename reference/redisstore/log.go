package redisstore

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/nodionbot/conformance/reference/internal/state/store"
)

// The log is a sorted set for each hour, scored in Unix microseconds, which Redis
// expires as a whole. A member is an id, a space and the entry's JSON; the id
// makes a repeated write harmless.

const (
	logPageRows = 1000
	// maxClockLead is how far into the future to look for hours that the seal does not list.
	maxClockLead = 24 * time.Hour
)

func logKey(hour time.Time) string { return logPrefix + hour.UTC().Format("2006-01-02T15") }

func logKeys(from, to time.Time) (keys []string) {
	for hour := from.Truncate(time.Hour); !hour.After(to); hour = hour.Add(time.Hour) {
		keys = append(keys, logKey(hour))
	}
	return keys
}

// writeHour takes the hour's life in seconds, the number of members to add, their
// scores and names, and then the members that they replace.
var writeHour = writing(`
	local key, life, last = KEYS[1], tonumber(ARGV[ARGS]), ARGS + 1 + 2 * ARGV[ARGS + 1]
	local listed = redis.call('HGET', SEAL, key)
	if expect(key, listed) then
		return
	end
	call_with('ZADD', key, ARGS + 2, last)
	call_with('ZREM', key, last + 1, #ARGV)
	if redis.call('TTL', key) < life - 60 or not listed then
		redis.call('EXPIRE', key, life)
		enlist(key)
	end`)

func (s *redisStore) writeLog(rows []*store.Row) error {
	type changes struct{ added, replaced []any }
	byHour := map[int64]changes{}
	for _, row := range rows {
		hour := row.Time.Truncate(time.Hour).Unix()
		c := byHour[hour]
		c.added = append(c.added, row.Time.UnixMicro(), s.member(row))
		if row.Replaces != nil {
			c.replaced = append(c.replaced, s.member(row.Replaces))
		}
		byHour[hour] = c
	}
	for unix, c := range byHour {
		hour := time.Unix(unix, 0)
		life := time.Until(hour.Add(time.Hour + store.LogRetention))
		args := slices.Concat([]any{int64(life / time.Second), len(c.added) / 2}, c.added, c.replaced)
		if _, err := s.run(context.Background(), callTimeout, writeHour, []string{logKey(hour)}, args...); err != nil {
			return err
		}
	}
	return nil
}

func (s *redisStore) member(row *store.Row) string {
	return fmt.Sprintf("%s%012x %s", s.writerID, row.Serial, row.JSON)
}

var listKeys = reading(`return listed_keys()`)

// hoursOf includes the hours far ahead that a replica with a wrong clock has written.
func (s *redisStore) hoursOf(ctx context.Context, q store.Query) ([]string, error) {
	listed, err := s.run(ctx, callTimeout, listKeys, nil)
	if err != nil {
		return nil, err
	}
	keys := logKeys(q.From, slices.MinFunc([]time.Time{q.To, time.Now().Add(maxClockLead)}, time.Time.Compare))
	for _, key := range listed.([]any) {
		if key := key.(string); key >= logKey(q.From) && key <= logKey(q.To) {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys), nil
}

func (s *redisStore) SearchLog(ctx context.Context, query store.Query) iter.Seq2[store.Entry, error] {
	return query.Filter(func(q store.Query, yield func(encoded string) bool) error {
		keys, err := s.hoursOf(ctx, q)
		for _, key := range keys {
			if more, err := s.scanHour(ctx, key, q, yield); !more {
				return err
			}
		}
		return err
	})
}

// scanHour reports whether the search goes on. It pages by score, since a rank
// shifts when a slow request's entry arrives.
func (s *redisStore) scanHour(ctx context.Context, key string, q store.Query, yield func(string) bool) (bool, error) {
	score, seenAtScore := q.From.UnixMicro(), int64(0)
	for {
		pageCtx, cancel := context.WithTimeout(ctx, callTimeout)
		page, err := s.client.ZRangeByScoreWithScores(pageCtx, key, &redis.ZRangeBy{
			Min: strconv.FormatInt(score, 10), Max: strconv.FormatInt(q.To.UnixMicro(), 10),
			Offset: seenAtScore, Count: logPageRows,
		}).Result()
		cancel()
		if err != nil {
			return false, err
		}
		for _, row := range page {
			if int64(row.Score) != score {
				score, seenAtScore = int64(row.Score), 0
			}
			seenAtScore++
			member, _ := row.Member.(string)
			// Contains only spares decoding most of the rows that Filter would drop.
			if _, encoded, _ := strings.Cut(member, " "); strings.Contains(encoded, q.Domain) && !yield(encoded) {
				return false, nil
			}
		}
		if len(page) < logPageRows {
			return true, nil
		}
	}
}
