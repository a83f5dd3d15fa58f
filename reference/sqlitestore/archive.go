package sqlitestore

import (
	"context"
	"database/sql"
	"maps"
	"slices"

	"github.com/nodionbot/conformance/reference/internal/state/store"
)

// robotsPageRows is small, since a record can have half a megabyte.
const robotsPageRows = 100

func (s *sqliteStore) EachRobots(ctx context.Context, visit func(string, store.Record) error) error {
	f, err := s.state.file()
	if err != nil {
		return err
	}
	table := `robots`
	for _, c := range f.missingColumns(f.reader.QueryRow) { // a read-only file could not be migrated
		table = `(SELECT *, NULL AS ` + c.name + ` FROM ` + table + `)`
	}
	for last := ""; ; {
		page := map[string]store.Record{}
		err := s.state.each(ctx, `SELECT origin, `+recordColumns+` FROM `+table+` WHERE origin > ? ORDER BY origin LIMIT ?`,
			[]any{last, robotsPageRows}, func(rows *sql.Rows) error {
				var r recordRow
				err := rows.Scan(r.targets(&last)...)
				page[last] = r.record()
				return err
			})
		if err != nil || len(page) == 0 {
			return err
		}
		for origin, record := range page {
			if err := visit(origin, record); err != nil {
				return err
			}
		}
	}
}

func (s *sqliteStore) ImportRobots(ctx context.Context, records map[string]store.Record) error {
	const insert = `INSERT INTO robots (revision, holder, origin, expires, ` + recordColumns + `) VALUES (1, '', ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING`
	return s.state.transact(ctx, func(tx *sql.Tx) error {
		return execEach(tx, insert, slices.Collect(maps.Keys(records)), func(origin string) []any {
			return append([]any{origin, robotsExpiry()}, recordValues(records[origin])...)
		})
	})
}

func (s *sqliteStore) ListTokens(ctx context.Context) (map[string]store.Token, error) {
	tokens := map[string]store.Token{}
	err := s.state.each(ctx, `SELECT domain, value, expires FROM tokens`, nil, func(rows *sql.Rows) error {
		var (
			domain, value string
			expires       micros
		)
		err := rows.Scan(&domain, &value, &expires)
		tokens[domain] = store.Token{Value: value, Expires: expires.time()}
		return err
	})
	return tokens, err
}
