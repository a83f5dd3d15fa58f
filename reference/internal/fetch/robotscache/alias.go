package robotscache

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"
)

// An alias is an origin whose robots.txt redirects to that of another origin, its target, as
// http://example.com's often does to https://www.example.com's. The alias caches the redirect, and
// uses the target's current copy. So each of the two files is requested once per cache period,
// however many aliases there are.

// maxAliases is the longest chain of aliases that is followed.
const maxAliases = 10

var errAliasLoop = errors.New("the aliases form a loop")

func (c *Cache[F]) ask(origin string, read Reader, aliases []string) Ask {
	ask := Ask{Origin: origin, Borrow: func(ctx context.Context, target string) (Reading, bool) {
		return c.borrow(ctx, target, read, append(slices.Clip(aliases), origin))
	}}
	if len(aliases) > 0 {
		ask.Alias = aliases[len(aliases)-1]
	}
	return ask
}

// targetOf returns the entry that applies to target, following any further aliases. aliases is the chain so far,
// by which a loop is detected.
func (c *Cache[F]) targetOf(ctx context.Context, target string, read Reader, aliases []string) (*entry[F], error) {
	if len(aliases) > maxAliases || slices.Contains(aliases, target) {
		return nil, errAliasLoop
	}
	e, err := c.entryOf(ctx, target, read, aliases)
	if err != nil {
		return nil, err
	}
	return c.followAliases(ctx, e, read, aliases)
}

// followAliases returns e or, if e is an alias, the entry at the end of its chain.
func (c *Cache[F]) followAliases(ctx context.Context, e *entry[F], read Reader, aliases []string) (*entry[F], error) {
	if e.AliasOf == "" {
		return e, nil
	}
	return c.targetOf(ctx, e.AliasOf, read, append(slices.Clip(aliases), e.origin))
}

// borrow implements Ask.Borrow. The caller holds an alias's lease.
func (c *Cache[F]) borrow(ctx context.Context, target string, read Reader, aliases []string) (Reading, bool) {
	// Whoever is reading the target may in turn be waiting for this alias. To break that deadlock, wait only a
	// little longer than it takes to take over a dead holder's lease.
	waiting, giveUp := context.WithCancel(ctx)
	defer giveUp()
	limit := time.AfterFunc(c.patience*3/2, giveUp)
	defer limit.Stop()
	e, err := c.targetOf(waiting, target, func(ctx context.Context, ask Ask) Reading {
		limit.Stop()
		return read(ctx, ask)
	}, aliases)
	switch {
	case ctx.Err() != nil:
		return Reading{Kind: Unreachable, Detail: "redirected to " + target + ": no answer in time"}, true
	case err != nil:
		return Reading{}, false
	case e.failing():
		return Reading{Kind: Unreachable, Detail: "redirected to " + target + ": " + e.Failure}, true
	}
	// The entry holds only the parsed file, so load the body from the store.
	record, _, err := c.store.LoadRobots(ctx, c.prefix+e.origin)
	reading := Reading{Kind: Found, Body: record.Body, aliasOf: strings.Clone(target)}
	if record.Missing {
		reading.Kind = Missing
	}
	return reading, err == nil && !record.ReadAt.IsZero()
}

// withTargetsCopy replaces an alias's history with its target's stored copy, which then serves while the alias
// itself is unreachable. It returns any other history unchanged.
func (c *Cache[F]) withTargetsCopy(h history) history {
	for target, hops := h.AliasOf, 0; target != "" && hops < maxAliases; hops++ {
		record, _, err := c.store.LoadRobots(c.life, c.prefix+target)
		if err != nil || record.ReadAt.IsZero() {
			break
		}
		if target = record.AliasOf; target == "" {
			return history{ReadAt: record.ReadAt, Missing: record.Missing, Body: record.Body}
		}
	}
	return h
}
