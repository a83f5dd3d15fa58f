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
	"sync"
	"sync/atomic"
	"time"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/nodionbot/conformance/reference/internal/state/store"
)

const (
	// busyTimeout is how long a write waits for another process's.
	busyTimeout = 5 * time.Second
	// callTimeout also covers the wait behind this process's own calls.
	callTimeout = busyTimeout + time.Second
	maxReaders  = 4
)

var pragmas = []string{
	// On macOS a plain fsync leaves the data in the drive's cache. Elsewhere this changes nothing.
	"fullfsync(1)",
	// A write-ahead log that a long reader or a large import has stretched shrinks again.
	"journal_size_limit(8388608)",
}

// A file is one open database. Its writes queue for a single connection, which
// is fairer and quicker than SQLite's polling for the lock.
type file struct {
	layout
	path           string
	opened         fs.FileInfo
	reader, writer *sql.DB
	mustHoldData   bool
	ready          atomic.Bool // prepare has succeeded
	// statements holds the writer's prepared statements by their text.
	statements sync.Map
	// damage is the first sign that the file is corrupt. No later success disproves it.
	damage atomic.Pointer[error]
	// writeFailed says that SQLite refused the latest write.
	writeFailed atomic.Bool
}

// openFile connects to nothing yet. Call prepare before the first use.
func openFile(dir string, l layout, mustHoldData bool) (*file, error) {
	f := &file{layout: l, mustHoldData: mustHoldData, path: filepath.Join(dir, l.name)}
	if mustHoldData && !holdsData(f.path) {
		return nil, f.emptied()
	}
	err := createPrivate(f.path)
	if err != nil {
		return nil, err
	}
	if f.opened, err = os.Stat(f.path); err != nil {
		return nil, err
	}
	if err := f.connect(); err != nil {
		return nil, err
	}
	return f, nil
}

// prepare sets the file up, the first time that it succeeds.
func (f *file) prepare() error {
	if f.ready.Load() {
		return nil
	}
	// SQLite does not wait when two processes both switch a new file to WAL.
	err := f.setUp()
	for deadline := time.Now().Add(2 * busyTimeout); hasCode(err, sqlite3.SQLITE_BUSY) && time.Now().Before(deadline); err = f.setUp() {
		time.Sleep(10 * time.Millisecond)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", f.name, f.withCause(err))
	}
	f.ready.Store(true)
	return nil
}

// usual returns the connection pool that a fetch mostly uses on this file. Setting the file up through it opens
// no extra connection.
func (f *file) usual() *sql.DB {
	if f.mostlyRead {
		return f.reader
	}
	return f.writer
}

func holdsData(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Size() > 0
}

func (f *file) emptied() error { return &store.LostError{Cause: f.name + " was deleted or emptied"} }

// checkSameFile notices what SQLite would not: it goes on with a file that is deleted, and trusts its cache.
func (f *file) checkSameFile() error {
	switch info, err := os.Stat(f.path); {
	case errors.Is(err, fs.ErrNotExist), err == nil && info.Size() == 0:
		return f.emptied()
	case err != nil:
		return err
	case !os.SameFile(info, f.opened):
		return &store.LostError{Cause: f.name + " was replaced while in use"}
	}
	return nil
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

func (f *file) connect() error {
	name := url.URL{
		Scheme: "file",
		Path:   "/" + strings.TrimPrefix(filepath.ToSlash(f.path), "/"),
		RawQuery: url.Values{
			"mode":          {"rw"}, // a later connection must not create a file that has gone
			"_busy_timeout": {strconv.FormatInt(busyTimeout.Milliseconds(), 10)},
			"_synchronous":  {f.synchronous},
			"_pragma":       pragmas,
			// A transaction that began as a reader would fail at once, and not wait, to write.
			"_txlock": {"immediate"},
		}.Encode(),
	}
	connector, err := sqlite.NewConnector(name.String())
	if err != nil {
		return err
	}
	f.reader, f.writer = sql.OpenDB(connector), sql.OpenDB(connector)
	f.reader.SetMaxOpenConns(maxReaders)
	f.reader.SetMaxIdleConns(maxReaders)
	f.writer.SetMaxOpenConns(1)
	return nil
}

// setUp gives a blank file its schema, unless it must hold data already. It writes nothing to a file that it refuses.
func (f *file) setUp() error {
	db := f.usual()
	blank, err := isBlank(db.QueryRow)
	if err != nil {
		return err
	}
	if blank && f.mustHoldData {
		return f.emptied()
	}
	// A copy made by VACUUM INTO has its schema, but not this mode.
	if _, err = db.Exec(`PRAGMA journal_mode = WAL`); err == nil && (blank || f.missingColumns(db.QueryRow) != nil) {
		err = f.transact(context.Background(), f.migrate)
	}
	if !blank && hasCode(err, sqlite3.SQLITE_READONLY) {
		return nil // its blocks and its log can still be read, and Ping tells
	}
	return err
}

// migrate asks again under the write lock, as another process may have been first.
func (f *file) migrate(tx *sql.Tx) error {
	blank, err := isBlank(tx.QueryRow)
	if err == nil && blank {
		_, err = tx.Exec(fmt.Sprintf("%s PRAGMA user_version = %d", f.schema, formatVersion))
	}
	for _, c := range f.missingColumns(tx.QueryRow) {
		if err == nil {
			_, err = tx.Exec(fmt.Sprintf("ALTER TABLE %s ADD COLUMN %s %s", c.table, c.name, c.kind))
		}
	}
	return err
}

func (f *file) missingColumns(queryRow func(string, ...any) *sql.Row) (missing []column) {
	for _, c := range f.added {
		var lacks bool
		if queryRow(`SELECT instr(sql, ?) = 0 FROM sqlite_schema WHERE name = ?`, c.name, c.table).Scan(&lacks) == nil && lacks {
			missing = append(missing, c)
		}
	}
	return missing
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

// transact lets ctx end only the wait for the connection. A write that has begun
// runs to its end, so an error always means that nothing was written.
func (f *file) transact(ctx context.Context, work func(*sql.Tx) error) (err error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	conn, err := f.writer.Conn(ctx)
	if err != nil {
		return f.watch(err)
	}
	defer conn.Close()
	defer func() {
		err = f.watch(err)
		f.writeFailed.Store(err != nil)
	}()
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

// prepared returns a statement for the writer that is parsed only once.
func (f *file) prepared(text string) (*sql.Stmt, error) {
	if statement, known := f.statements.Load(text); known {
		return statement.(*sql.Stmt), nil
	}
	statement, err := f.writer.Prepare(text)
	if err == nil {
		f.statements.Store(text, statement)
	}
	return statement, f.watch(err)
}

func (f *file) close() error { return errors.Join(f.reader.Close(), f.writer.Close()) }
