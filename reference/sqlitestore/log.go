package sqlitestore

import (
	"context"
	"database/sql"
	"iter"
	"math"

	"github.com/nodionbot/conformance/reference/internal/state/store"
)

const (
	pageRows = 1000

	insertEntry = `INSERT INTO log (time, host, entry) VALUES (?, ?, ?)`
	// Match the time too, since after a VACUUM or a restore the rowid may be another row's.
	completeEntry = `UPDATE log SET entry = ? WHERE rowid = ? AND time = ?`
	// instr only spares decoding most of the rows that Filter would drop.
	selectEntries = `
		SELECT time, rowid, entry FROM log
		WHERE time BETWEEN ?1 AND ?3 AND (time > ?1 OR rowid > ?2) AND instr(host, ?4) AND (instr(entry, ?5) OR instr(entry, '%'))
		ORDER BY time, rowid LIMIT ?6`
)

func (s *sqliteStore) writeLog(rows []*store.Row) error {
	f, err := s.log.file()
	if err != nil {
		return err
	}
	insert, err := f.prepared(insertEntry)
	if err != nil {
		return err
	}
	complete, err := f.prepared(completeEntry)
	if err != nil {
		return err
	}
	return f.transact(context.Background(), func(tx *sql.Tx) error {
		insert, complete := tx.Stmt(insert), tx.Stmt(complete)
		for _, row := range rows {
			if err := writeRow(row, insert, complete); err != nil {
				return err
			}
		}
		return nil
	})
}

func writeRow(row *store.Row, insert, complete *sql.Stmt) error {
	if pending := row.Replaces; pending != nil {
		result, err := complete.Exec(row.JSON, pending.Key, pending.Time.UnixMicro())
		if err != nil {
			return err
		}
		if changed, err := result.RowsAffected(); changed > 0 || err != nil {
			return err
		}
	}
	result, err := insert.Exec(row.Time.UnixMicro(), row.Host(), row.JSON)
	if err == nil {
		row.Key, err = result.LastInsertId()
	}
	return err
}

// SearchLog reads a page at a time, so that a caller who stalls holds no transaction open.
func (s *sqliteStore) SearchLog(ctx context.Context, query store.Query) iter.Seq2[store.Entry, error] {
	return query.Filter(func(q store.Query, yield func(encoded string) bool) error {
		lastTime, lastRow := q.From.UnixMicro(), int64(math.MinInt64)
		for {
			var page []string
			args := []any{lastTime, lastRow, q.To.UnixMicro(), q.Domain, q.PlainPart(), pageRows}
			err := s.log.each(ctx, selectEntries, args, func(rows *sql.Rows) error {
				page = append(page, "")
				return rows.Scan(&lastTime, &lastRow, &page[len(page)-1])
			})
			if err != nil {
				return err
			}
			for _, encoded := range page {
				if !yield(encoded) {
					return nil
				}
			}
			if len(page) < pageRows {
				return nil
			}
		}
	})
}
