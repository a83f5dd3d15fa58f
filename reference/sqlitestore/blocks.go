package sqlitestore

import (
	"context"
	"database/sql"
	"encoding/json"
	"time"

	"github.com/nodionbot/conformance/reference/internal/state/store"
)

func (s *sqliteStore) PutBlocks(ctx context.Context, blocks []store.Block) error {
	return execEach(ctx, s.state, `REPLACE INTO blocks (domain, added, proof, evidence, note) VALUES (?, ?, ?, ?, ?)`,
		blocks, func(b store.Block) []any {
			return []any{b.Domain, b.Added.UnixMicro(), string(b.Proof), b.Evidence, b.Note}
		})
}

func (s *sqliteStore) RemoveBlock(ctx context.Context, domain string) (bool, error) {
	removed, err := s.state.exec(ctx, `DELETE FROM blocks WHERE domain = ?`, domain)
	return removed > 0, err
}

func (s *sqliteStore) FindBlocks(ctx context.Context, domains []string) ([]store.Block, error) {
	wanted, err := json.Marshal(domains)
	if err != nil {
		return nil, err
	}
	// CROSS JOIN makes the short list the outer loop, so the blocklist is never scanned.
	return s.selectBlocks(ctx, `json_each(?) AS wanted CROSS JOIN blocks ON domain = wanted.value ORDER BY wanted.key`, string(wanted))
}

func (s *sqliteStore) ListBlocks(ctx context.Context) ([]store.Block, error) {
	return s.selectBlocks(ctx, `blocks ORDER BY domain`)
}

func (s *sqliteStore) selectBlocks(ctx context.Context, from string, args ...any) ([]store.Block, error) {
	var blocks []store.Block
	err := s.state.each(ctx, `SELECT domain, added, proof, evidence, note FROM `+from, args, func(rows *sql.Rows) error {
		var (
			block store.Block
			added micros
		)
		err := rows.Scan(&block.Domain, &added, &block.Proof, &block.Evidence, &block.Note)
		block.Added = added.time()
		blocks = append(blocks, block)
		return err
	})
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
