package verify

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/nodionbot/conformance/reference/internal/owner/accesslog"
)

// maxClaims bounds the look-ups that one log can cause.
const maxClaims = 100_000

// ReadClaims returns each pair of an address and the bot that it claims to be, in
// order of first appearance, with remarks on the lines that it had to leave out.
func (d *Directory) ReadClaims(ctx context.Context, log io.Reader) (claims []Claim, remarks []string, err error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)

	index := map[Claim]int{}
	forwarded := 0
	claimOf := accesslog.ByUserAgent(func(e accesslog.Entry) Claim {
		bot, _ := d.claimOf(e)
		return Claim{Vendor: bot.Vendor, Bot: bot.Token}
	})
	summary, err := accesslog.Read(ctx, log, func(e accesslog.Entry) {
		if e.Forwarded {
			forwarded++
		}
		claim := claimOf(e)
		if claim.Addr = e.Addr; claim.Bot == "" {
			return
		}
		i, seen := index[claim]
		if !seen {
			i, index[claim], claims = len(claims), len(claims), append(claims, claim)
			claims[i].Forwarded = true
		}
		claims[i].Requests++
		claims[i].Forwarded = claims[i].Forwarded && e.Forwarded
		if len(claims) > maxClaims {
			cancel(fmt.Errorf("more than %d addresses claim to be bots: split the log", maxClaims))
		}
	})
	// Any visitor can send X-Forwarded-For, so take it as a sign of a proxy only if most requests have it.
	for i := range claims {
		claims[i].Forwarded = claims[i].Forwarded && 2*forwarded > summary.Requests
	}
	switch {
	case ctx.Err() != nil:
		return nil, nil, context.Cause(ctx)
	case err != nil:
		return nil, nil, err
	case summary.Requests > 0 && summary.Nameless == summary.Requests:
		return nil, nil, errors.New("it has no user agents, as in the common format, and so no claims: log them, or give the addresses")
	case len(claims) > 0 && !slices.ContainsFunc(claims, func(c Claim) bool { return c.Addr.IsValid() }):
		return nil, nil, errors.New("its lines start with a name, or otherwise lack the visitor's address")
	}
	if summary.Skipped > 0 {
		remarks = append(remarks, fmt.Sprintf("lines that could not be read: %d, first line %d", summary.Skipped, summary.FirstSkipped))
	}
	if summary.Nameless > 0 {
		remarks = append(remarks, fmt.Sprintf("requests left out for want of a user agent: %d", summary.Nameless))
	}
	return claims, remarks, nil
}
