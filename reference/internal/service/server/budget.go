package server

import (
	"fmt"
	"io"
	"sync/atomic"

	"github.com/nodionbot/conformance/reference/internal/service/jsonhttp"
)

var errBuffersFull = fmt.Errorf("%w: its buffers for calls and replies are full", jsonhttp.ErrBusy)

// A budget bounds the bytes that all calls hold between them.
type budget struct {
	limit int64
	held  atomic.Int64
}

// An account is one call's share of a budget. It is safe for concurrent use.
type account struct {
	budget *budget
	held   atomic.Int64
}

// charge fails at once when the budget is spent. Waiting would not help, since the bytes are in memory already.
func (a *account) charge(size int) error {
	bytes := int64(size)
	if a.budget.held.Add(bytes) > a.budget.limit {
		a.budget.held.Add(-bytes)
		return errBuffersFull
	}
	a.held.Add(bytes)
	return nil
}

func (a *account) close() { a.budget.held.Add(-a.held.Swap(0)) }

// A chargedBody charges an account as its bytes arrive, so a client cannot use up the budget just by announcing a large body.
type chargedBody struct {
	io.ReadCloser
	account *account
}

func (b *chargedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	// Charge double: the raw bytes, and their decoded copy.
	if full := b.account.charge(2 * n); full != nil {
		return 0, full
	}
	return n, err
}
