package sqlitestore

import (
	"context"
	"fmt"
	"time"

	"github.com/nodionbot/conformance/reference/internal/state/store"
)

const (
	sweepEvery = 10 * time.Minute
	// A backlog goes in small transactions, with pauses that let other writers in.
	sweepRows  = 1000
	sweepPause = 50 * time.Millisecond
)

// sweep deletes what has expired until ctx ends. It always makes its first
// round, so that a folder used only by short commands is swept as well.
func (s *sqliteStore) sweep(ctx context.Context) {
	for {
		now := time.Now()
		deleted := max(
			s.state.deleteBefore("robots", "expires", now),
			s.state.deleteBefore("tokens", "expires", now),
			s.sweepValues(),
			s.log.deleteBefore("log", "time", now.Add(-store.LogRetention)),
		)
		pause := sweepEvery
		if deleted == sweepRows {
			pause = sweepPause
		}
		select {
		case <-ctx.Done():
			s.sweepValues() // a short command may have opened values.db only after the first round
			return
		case <-time.After(pause):
		}
	}
}

// sweepValues deletes the expired values, but only if this process has opened values.db.
func (s *sqliteStore) sweepValues() int64 {
	if !s.folder.open.Load().files[valuesFile].ready.Load() {
		return 0
	}
	return s.values.deleteBefore("expiring", "expires", time.Now())
}

// deleteBefore returns how many rows went. What fails is left to the next round.
func (d database) deleteBefore(table, column string, limit time.Time) int64 {
	expired := fmt.Sprintf(`SELECT rowid FROM %s WHERE %s < %d LIMIT %d`, table, column, limit.UnixMicro(), sweepRows)
	// Looking first spares the write lock when there is nothing to do.
	var found bool
	if f, err := d.file(); err != nil || f.usual().QueryRow(`SELECT EXISTS (`+expired+`)`).Scan(&found) != nil || !found {
		return 0
	}
	deleted, _ := d.exec(context.Background(), `DELETE FROM `+table+` WHERE rowid IN (`+expired+`)`)
	return deleted
}
