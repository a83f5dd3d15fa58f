package sqlitestore

import (
	"context"
	"database/sql"
	"fmt"
	"time"

	"github.com/nodionbot/conformance/reference/internal/state/store"
)

// examineTimeout bounds the search for damage in a large state. What it does not reach is noticed when it is used.
const examineTimeout = 3 * time.Second

func (s *sqliteStore) Ping(ctx context.Context) error {
	open, err := s.folder.review()
	if err != nil {
		return err
	}
	for _, f := range open.files {
		if err := f.probe(ctx); err != nil {
			return err
		}
	}
	return nil
}

// probe reports whether the file can be read and written.
func (f *file) probe(ctx context.Context) error {
	if err := f.prepare(); err != nil {
		return err
	}
	// Only a real write shows that a full disk has room again, but it costs an fsync.
	statements := `PRAGMA shrink_memory;` + f.touch
	if f.writeFailed.Load() {
		statements += fmt.Sprintf(`PRAGMA user_version = %d`, formatVersion)
	}
	err := f.transact(ctx, func(tx *sql.Tx) error {
		if _, err := isBlank(tx.QueryRow); err != nil {
			return err
		}
		_, err := tx.Exec(statements)
		return err
	})
	if damage := f.damage.Load(); damage != nil {
		return *damage
	}
	if err != nil {
		return fmt.Errorf("%s: %w", f.name, err)
	}
	return nil
}

func (f *file) quickCheck(ctx context.Context) error {
	var verdict string
	err := f.reader.QueryRowContext(ctx, `PRAGMA quick_check(1)`).Scan(&verdict)
	if err == nil && verdict != "ok" {
		err = errFailsCheck
	}
	return f.watch(err)
}

func (s *sqliteStore) Location() store.Location {
	return store.Location{Name: s.folder.dir, New: s.isNew}
}

func (s *sqliteStore) Describe(ctx context.Context) (store.Status, error) {
	var status store.Status
	f, err := s.state.file()
	if err != nil {
		return status, err
	}
	examining, cancel := context.WithTimeout(ctx, examineTimeout)
	defer cancel()
	_ = f.quickCheck(examining) // Ping reports the damage that it finds
	err = s.state.row(ctx, `SELECT count(*) FROM blocks`, nil, &status.Blocks)
	return status, err
}
