package robotscache

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"
)

// An alias is an origin whose file redirects to another origin's, as http://example.com's often does to
// https://www.example.com's. It keeps that redirect for its own window, and meanwhile uses its
// target's current copy. So each of the two files is requested once in a window, however many aliases there are.

// maxAliases bounds a chain of them.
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

// targetOf returns the entry that rules target, to which aliases have led.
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

// followAliases returns e, unless that is an alias.
func (c *Cache[F]) followAliases(ctx context.Context, e *entry[F], read Reader, aliases []string) (*entry[F], error) {
	if e.AliasOf == "" {
		return e, nil
	}
	return c.targetOf(ctx, e.AliasOf, read, append(slices.Clip(aliases), e.origin))
}

// borrow implements Ask.Borrow. The caller holds an alias's lease.
func (c *Cache[F]) borrow(ctx context.Context, target string, read Reader, aliases []string) (Reading, bool) {
	// Whoever is reading the target may in turn be waiting for the alias. So the wait for another's
	// read is limited, to a little longer than it takes to replace a dead holder.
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
	// An entry has only the parsed file.
	record, _, err := c.store.LoadRobots(ctx, c.prefix+e.origin)
	reading := Reading{Kind: Found, Body: record.Body, aliasOf: strings.Clone(target)}
	if record.Missing {
		reading.Kind = Missing
	}
	return reading, err == nil && !record.ReadAt.IsZero()
}

// withTargetsCopy gives an alias the copy that last ruled it, to keep through an outage of its own.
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
