package sqlitestore

import (
	"context"
	"time"

	"github.com/nodionbot/conformance/reference/internal/store"
)

func (s *sqliteStore) LoadRobots(ctx context.Context, origin string) (store.Record, store.Lease, error) {
	var (
		record           store.Record
		lease            store.Lease
		readAt, failedAt micros
	)
	err := s.state.row(ctx,
		`SELECT revision, holder, read_at, missing, failed_at, failure, body FROM robots WHERE origin = ?`, []any{origin},
		&lease.Revision, &lease.Holder, &readAt, &record.Missing, &failedAt, &record.Failure, &record.Body)
	record.ReadAt, record.FailedAt = readAt.time(), failedAt.time()
	return record, lease, err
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
		SET revision = revision + 1, holder = '', expires = ?, read_at = ?, missing = ?, failed_at = ?, failure = ?, body = ?
		WHERE origin = ? AND holder = ?`,
		robotsExpiry(), toMicros(r.ReadAt), r.Missing, toMicros(r.FailedAt), r.Failure, r.Body, origin, holder))
}

func robotsExpiry() micros { return toMicros(time.Now().Add(store.RobotsRetention)) }

func leaseKept(changed int64, err error) error {
	if err == nil && changed == 0 {
		return store.ErrLeaseLost
	}
	return err
}
