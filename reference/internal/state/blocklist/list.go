// Package blocklist answers whether a host's owner has asked for no requests at all.
package blocklist

import (
	"context"
	"sync"
	"time"

	"github.com/nodionbot/conformance/reference/internal/state/store"
)

const (
	// answerLife is how long, in real time, the store's answer for a host is
	// reused. It is the delay with which a new block takes effect.
	answerLife = time.Second
	maxAnswers = 4096
)

// A List is the blocklist in a store. It is safe for concurrent use.
type List struct {
	store store.BlockFinder
	fixed map[string]bool

	mu sync.Mutex
	// answers maps a host to the domain that blocks it, or to "".
	answers map[string]string
	expires time.Time
}

// New returns the list in s together with the fixed domains, which are not stored.
func New(s store.BlockFinder, fixed ...string) (*List, error) {
	l := &List{store: s, fixed: make(map[string]bool, len(fixed))}
	for _, domain := range fixed {
		name, err := Normalize(domain)
		if err != nil {
			return nil, err
		}
		l.fixed[name] = true
	}
	return l, nil
}

// Blocked returns the listed domain that covers host, which has no port. An
// error is the context's, or wraps store.ErrUnavailable.
func (l *List) Blocked(ctx context.Context, host string) (domain string, blocked bool, err error) {
	l.mu.Lock()
	if now := time.Now(); now.After(l.expires) || len(l.answers) >= maxAnswers {
		l.answers, l.expires = map[string]string{}, now.Add(answerLife)
	}
	// Keep this map: if the store answers slowly, the answer must expire with it, and not enter a newer one.
	answers := l.answers
	domain, known := answers[host]
	l.mu.Unlock()

	if !known {
		if domain, err = l.find(ctx, host); err != nil {
			return "", false, err
		}
		l.mu.Lock()
		answers[host] = domain
		l.mu.Unlock()
	}
	return domain, domain != "", nil
}

// Forget drops the store's answers, so that a new block counts at once.
func (l *List) Forget() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.expires = time.Time{}
}

func (l *List) find(ctx context.Context, host string) (string, error) {
	domains := Covering(host)
	for _, domain := range domains {
		if l.fixed[domain] {
			return domain, nil
		}
	}
	blocks, err := l.store.FindBlocks(ctx, domains)
	switch {
	case ctx.Err() != nil:
		return "", ctx.Err()
	case err != nil:
		return "", store.Unavailable(err)
	case len(blocks) == 0:
		return "", nil
	}
	return blocks[0].Domain, nil
}
