package sqlitestore

import (
	"context"
	"database/sql"
	"errors"
	"time"
)

// A database is one of a folder's files. Each use first checks that the state is still whole.
type database struct {
	folder *folder
	index  int
}

func (d database) file() (*file, error) {
	open, err := d.folder.current()
	if err != nil {
		return nil, err
	}
	return open.files[d.index], open.files[d.index].prepare()
}

// row scans a query's one row into dest, and leaves dest alone if there is none.
func (d database) row(ctx context.Context, query string, args []any, dest ...any) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	return d.each(ctx, query, args, func(rows *sql.Rows) error { return rows.Scan(dest...) })
}

// each calls scan for each row of a query. The write-ahead log cannot be reused
// until it returns, so scan must not wait for anyone.
func (d database) each(ctx context.Context, query string, args []any, scan func(*sql.Rows) error) error {
	f, err := d.file()
	if err != nil {
		return err
	}
	rows, err := f.reader.QueryContext(ctx, query, args...)
	if err != nil {
		return f.watch(err)
	}
	return f.watch(scanAll(rows, scan))
}

func scanAll(rows *sql.Rows, scan func(*sql.Rows) error) (err error) {
	for err == nil && rows.Next() {
		err = scan(rows)
	}
	return errors.Join(err, rows.Err(), rows.Close())
}

// exec returns the number of rows that statement changed.
func (d database) exec(ctx context.Context, statement string, args ...any) (changed int64, err error) {
	err = d.transact(ctx, func(tx *sql.Tx) error {
		result, err := tx.Exec(statement, args...)
		if err == nil {
			changed, err = result.RowsAffected()
		}
		return err
	})
	return changed, err
}

// execEach runs statement with the arguments of each item.
func execEach[T any](tx *sql.Tx, statement string, items []T, args func(T) []any) error {
	prepared, err := tx.Prepare(statement)
	if err != nil {
		return err
	}
	defer prepared.Close()
	for _, item := range items {
		if _, err := prepared.Exec(args(item)...); err != nil {
			return err
		}
	}
	return nil
}

func (d database) transact(ctx context.Context, work func(*sql.Tx) error) error {
	f, err := d.file()
	if err != nil {
		return err
	}
	return f.transact(ctx, work)
}

// micros is a time in a column, where NULL is the zero time.
type micros struct{ sql.NullInt64 }

func toMicros(t time.Time) micros {
	return micros{sql.NullInt64{Int64: t.UnixMicro(), Valid: !t.IsZero()}}
}

func (m micros) time() time.Time {
	if !m.Valid {
		return time.Time{}
	}
	return time.UnixMicro(m.Int64).UTC()
}
