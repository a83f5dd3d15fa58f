package sqlitestore

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/nodionbot/conformance/reference/internal/store"
)

const (
	// busyTimeout is how long a write waits for another process's.
	busyTimeout = 5 * time.Second
	// callTimeout also covers the wait behind this process's own calls.
	callTimeout = busyTimeout + time.Second
	maxReaders  = 4
)

// A database is one file. Its writes queue for a single connection, which is
// fairer and quicker than SQLite's polling for the lock.
type database struct{ reader, writer *sql.DB }

func openDatabase(path, synchronous, schema string) (*database, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	if err := createPrivate(path); err != nil {
		return nil, err
	}
	name := url.URL{
		Scheme: "file",
		Path:   "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"),
		RawQuery: url.Values{
			"_busy_timeout": {strconv.FormatInt(busyTimeout.Milliseconds(), 10)},
			"_synchronous":  {synchronous},
			// A transaction that began as a reader would fail at once, and not wait, to write.
			"_txlock": {"immediate"},
		}.Encode(),
	}
	connector, err := sqlite.NewConnector(name.String())
	if err != nil {
		return nil, err
	}
	d := &database{reader: sql.OpenDB(connector), writer: sql.OpenDB(connector)}
	d.reader.SetMaxOpenConns(maxReaders)
	d.reader.SetMaxIdleConns(maxReaders)
	d.writer.SetMaxOpenConns(1)

	// SQLite does not wait when two processes both switch a new file to WAL.
	deadline := time.Now().Add(2 * busyTimeout)
	for err = d.setUp(schema); isBusy(err) && time.Now().Before(deadline); err = d.setUp(schema) {
		time.Sleep(10 * time.Millisecond)
	}
	if err != nil {
		return nil, errors.Join(err, d.close())
	}
	return d, nil
}

// createPrivate keeps clients' URLs from other users; SQLite gives its side files
// the same mode. It never opens a file that exists, because closing that would
// drop the POSIX locks that this process may hold on it.
func createPrivate(path string) error {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return file.Close()
}

func isBusy(err error) bool {
	const primaryCode = 0xff
	failure, ok := errors.AsType[*sqlite.Error](err)
	return ok && failure.Code()&primaryCode == sqlite3.SQLITE_BUSY
}

// setUp gives a new file its schema. It writes nothing to one that it refuses.
func (d *database) setUp(schema string) error {
	blank, err := isBlank(d.writer.QueryRow)
	if err != nil {
		return err
	}
	// A restored backup has its schema, but not this mode.
	if _, err := d.writer.Exec(`PRAGMA journal_mode = WAL`); err != nil || !blank {
		return err
	}
	return d.transact(context.Background(), func(tx *sql.Tx) error {
		if blank, err := isBlank(tx.QueryRow); !blank {
			return err
		}
		_, err := tx.Exec(fmt.Sprintf("%s PRAGMA user_version = %d", schema, formatVersion))
		return err
	})
}

func isBlank(queryRow func(string, ...any) *sql.Row) (bool, error) {
	var version int
	if err := queryRow(`PRAGMA user_version`).Scan(&version); err != nil {
		return false, err
	}
	if version > formatVersion {
		return false, &store.NewerFormatError{Found: version, Known: formatVersion}
	}
	return version == 0, nil
}

// row scans a query's one row into dest, and leaves dest alone if there is none.
func (d *database) row(ctx context.Context, query string, args []any, dest ...any) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	if err := d.reader.QueryRowContext(ctx, query, args...).Scan(dest...); !errors.Is(err, sql.ErrNoRows) {
		return err
	}
	return nil
}

// exec returns the number of rows that statement changed.
func (d *database) exec(ctx context.Context, statement string, args ...any) (changed int64, err error) {
	err = d.transact(ctx, func(tx *sql.Tx) error {
		result, err := tx.Exec(statement, args...)
		if err == nil {
			changed, err = result.RowsAffected()
		}
		return err
	})
	return changed, err
}

// execEach runs statement with the arguments of each item, in one transaction.
func execEach[T any](ctx context.Context, d *database, statement string, items []T, args func(T) []any) error {
	return d.transact(ctx, func(tx *sql.Tx) error {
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
	})
}

// transact lets ctx end only the wait for the connection. A write that has begun
// runs to its end, so an error always means that nothing was written.
func (d *database) transact(ctx context.Context, work func(*sql.Tx) error) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	conn, err := d.writer.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	tx, err := conn.BeginTx(context.Background(), nil)
	if err != nil {
		return err
	}
	if err := work(tx); err != nil {
		_ = tx.Rollback() // SQLite may have rolled back already; err says why
		return err
	}
	return tx.Commit()
}

func (d *database) close() error { return errors.Join(d.reader.Close(), d.writer.Close()) }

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
