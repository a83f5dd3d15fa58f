package sqlitestore

import (
	"context"
	"database/sql"
	"time"

	"github.com/nodionbot/conformance/reference/internal/state/store"
)

const recordColumns = `read_at, missing, failed_at, failure, failing_since, alias_of, body`

func recordValues(r store.Record) []any {
	return []any{toMicros(r.ReadAt), r.Missing, toMicros(r.FailedAt), r.Failure, toMicros(r.FailingSince), r.AliasOf, r.Body}
}

// A recordRow receives recordColumns.
type recordRow struct {
	store.Record
	readAt, failedAt, failingSince micros
	aliasOf                        sql.NullString
}

func (r *recordRow) targets(first ...any) []any {
	return append(first, &r.readAt, &r.Missing, &r.failedAt, &r.Failure, &r.failingSince, &r.aliasOf, &r.Body)
}

func (r *recordRow) record() store.Record {
	r.ReadAt, r.FailedAt, r.FailingSince = r.readAt.time(), r.failedAt.time(), r.failingSince.time()
	r.AliasOf = r.aliasOf.String
	return r.Record
}

func (s *sqliteStore) LoadRobots(ctx context.Context, origin string) (store.Record, store.Lease, error) {
	var (
		r     recordRow
		lease store.Lease
	)
	err := s.state.row(ctx, `SELECT revision, holder, `+recordColumns+` FROM robots WHERE origin = ?`, []any{origin},
		r.targets(&lease.Revision, &lease.Holder)...)
	return r.record(), lease, err
}

func (s *sqliteStore) LeaseRobots(ctx context.Context, origin, holder string, seen int64) error {
	return leaseKept(s.state.exec(ctx, `
		INSERT INTO robots (origin, revision, holder, expires)
		SELECT ?1, 1, ?2, ?4 WHERE ?3 = 0 OR EXISTS (SELECT 1 FROM robots WHERE origin = ?1)
		ON CONFLICT DO UPDATE SET revision = revision + 1, holder = ?2, expires = ?4
		WHERE holder = ?2 OR revision = ?3`,
		origin, holder, seen, robotsExpiry()))
}

func (s *sqliteStore) SaveRobots(ctx context.Context, origin, holder string, r store.Record) error {
	return leaseKept(s.state.exec(ctx, `
		UPDATE robots
		SET revision = revision + 1, holder = '', (`+recordColumns+`) = (?, ?, ?, ?, ?, ?, ?), expires = ?
		WHERE origin = ? AND holder = ?`,
		append(recordValues(r), toMicros(time.Now().Add(r.Retention())), origin, holder)...))
}

func robotsExpiry() micros { return toMicros(time.Now().Add(store.RobotsRetention)) }

func leaseKept(changed int64, err error) error {
	if err == nil && changed == 0 {
		return store.ErrLeaseLost
	}
	return err
}
