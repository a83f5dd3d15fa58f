package storetest

import (
	"testing"

	"github.com/nodionbot/conformance/reference/internal/state/store"
	"github.com/nodionbot/conformance/reference/sqlitestore"
)

// NewSQLite returns an empty state that ends with the test.
func NewSQLite(tb testing.TB) store.Store {
	tb.Helper()
	state, err := sqlitestore.Open(tb.TempDir())
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { state.Close() })
	return store.Unwrap(state)
}
