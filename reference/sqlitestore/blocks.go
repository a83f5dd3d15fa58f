package sqlitestore

import (
	"context"
	"database/sql"
	"encoding/json"
	"time"

	"github.com/nodionbot/conformance/reference/internal/state/store"
)

const (
	replaceBlock = `REPLACE INTO blocks (domain, added, proof, evidence, note) VALUES (?, ?, ?, ?, ?)`
	selectBlocks = `SELECT domain, added, proof, evidence, note FROM `
	// findBlocks takes a JSON list. CROSS JOIN makes that the outer loop, so the blocklist is never scanned.
	findBlocks = selectBlocks + `json_each(?) AS wanted CROSS JOIN blocks ON domain = wanted.value ORDER BY wanted.key`
)

func blockValues(b store.Block) []any {
	return []any{b.Domain, b.Added.UnixMicro(), string(b.Proof), b.Evidence, b.Note}
}

// collect returns a function that appends a row of selectBlocks to blocks.
func collect(blocks *[]store.Block) func(*sql.Rows) error {
	return func(rows *sql.Rows) error {
		var (
			block store.Block
			added micros
		)
		err := rows.Scan(&block.Domain, &added, &block.Proof, &block.Evidence, &block.Note)
		block.Added = added.time()
		*blocks = append(*blocks, block)
		return err
	}
}

func (s *sqliteStore) PutBlocks(ctx context.Context, blocks []store.Block) error {
	return s.state.transact(ctx, func(tx *sql.Tx) error { return execEach(tx, replaceBlock, blocks, blockValues) })
}

func (s *sqliteStore) UpdateBlocks(ctx context.Context, domains []string, change func([]store.Block) []store.Block) error {
	wanted, err := json.Marshal(domains)
	if err != nil {
		return err
	}
	return s.state.transact(ctx, func(tx *sql.Tx) error {
		rows, err := tx.Query(findBlocks, string(wanted))
		if err != nil {
			return err
		}
		var listed []store.Block
		if err := scanAll(rows, collect(&listed)); err != nil {
			return err
		}
		return execEach(tx, replaceBlock, change(listed), blockValues)
	})
}

// Sync has nothing to wait for: each commit of state.db is synced.
func (*sqliteStore) Sync(context.Context) error { return nil }

func (s *sqliteStore) RemoveBlock(ctx context.Context, domain string) (bool, error) {
	removed, err := s.state.exec(ctx, `DELETE FROM blocks WHERE domain = ?`, domain)
	return removed > 0, err
}

func (s *sqliteStore) FindBlocks(ctx context.Context, domains []string) (blocks []store.Block, err error) {
	wanted, err := json.Marshal(domains)
	if err == nil {
		err = s.state.each(ctx, findBlocks, []any{string(wanted)}, collect(&blocks))
	}
	return blocks, err
}

func (s *sqliteStore) ListBlocks(ctx context.Context) (blocks []store.Block, err error) {
	err = s.state.each(ctx, selectBlocks+`blocks ORDER BY domain`, nil, collect(&blocks))
	return blocks, err
}

func (s *sqliteStore) PutToken(ctx context.Context, domain string, token store.Token) error {
	_, err := s.state.exec(ctx, `REPLACE INTO tokens (domain, value, expires) VALUES (?, ?, ?)`,
		domain, token.Value, toMicros(token.Expires))
	return err
}

func (s *sqliteStore) LoadToken(ctx context.Context, domain string) (store.Token, error) {
	var (
		value   string
		expires micros
	)
	err := s.state.row(ctx, `SELECT value, expires FROM tokens WHERE domain = ? AND expires > ?`,
		[]any{domain, toMicros(time.Now())}, &value, &expires)
	return store.Token{Value: value, Expires: expires.time()}, err
}

func (s *sqliteStore) RemoveToken(ctx context.Context, domain string) error {
	_, err := s.state.exec(ctx, `DELETE FROM tokens WHERE domain = ?`, domain)
	return err
}
