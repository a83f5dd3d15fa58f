package redisstore

import (
	"context"
	"strings"

	"github.com/nodionbot/conformance/reference/internal/state/store"
)

// scanRows is how many keys or fields one step of a scan looks at.
const scanRows = 1000

// eachKey calls visit with what follows prefix in each key.
func (s *redisStore) eachKey(ctx context.Context, prefix string, visit func(name string) error) error {
	keys := s.client.Scan(ctx, 0, prefix+"*", scanRows).Iterator()
	for key := range keys.Vals(ctx) {
		if err := visit(strings.TrimPrefix(key, prefix)); err != nil {
			return err
		}
	}
	return keys.Err()
}

func (s *redisStore) EachRobots(ctx context.Context, visit func(string, store.Record) error) error {
	return s.eachKey(ctx, robotsPrefix, func(origin string) error {
		record, _, err := s.LoadRobots(ctx, origin)
		if err != nil {
			return err
		}
		return visit(origin, record)
	})
}

// importRobots takes the retention, the number of fields and values of a record, and those of each key.
var importRobots = writing(putRobots + `
	local width = tonumber(ARGV[ARGS + 1])
	for i, key in ipairs(KEYS) do
		local first = ARGS + 2 + (i - 1) * width
		if redis.call('EXISTS', key) == 0 then
			put_robots(key, 1, ARGV[ARGS], first, first + width - 1)
		end
	end`)

func (s *redisStore) ImportRobots(ctx context.Context, records map[string]store.Record) error {
	var keys []string
	args := []any{robotsSeconds, len(recordFields(store.Record{}))}
	for origin, record := range records {
		keys, args = append(keys, robotsPrefix+origin), append(args, recordFields(record)...)
	}
	_, err := s.run(ctx, bulkTimeout, importRobots, keys, args...)
	return err
}

func (s *redisStore) ListTokens(ctx context.Context) (map[string]store.Token, error) {
	tokens := map[string]store.Token{}
	err := s.eachKey(ctx, tokenPrefix, func(domain string) (err error) {
		tokens[domain], err = s.LoadToken(ctx, domain)
		return err
	})
	return tokens, err
}
