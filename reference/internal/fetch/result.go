package fetch

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/nodionbot/conformance/reference/internal/fetch/robotscache"
	"github.com/nodionbot/conformance/reference/internal/fetch/wire"
	"github.com/nodionbot/conformance/reference/internal/state/store"
	"github.com/nodionbot/conformance/reference/internal/text/page"
	"github.com/nodionbot/conformance/spec/protocol"
)

// StateUnavailable is the reason for a refusal when the store is down, so that
// the blocklist, robots.txt or the request log cannot be relied on.
const StateUnavailable protocol.Reason = "state_unavailable"

// A Result says how a fetch ended. See reference.Result.
type Result struct {
	protocol.Result
	Rule       string  `json:"rule,omitempty"`
	NextOffset int     `json:"next_offset,omitempty"`
	Note       string  `json:"note,omitempty"`
	RetryAfter int     `json:"retry_after,omitempty"`
	MediaType  string  `json:"media_type,omitempty"`
	TotalChars int     `json:"total_chars,omitempty"`
	Content    Content `json:"content,omitempty"`
	Title      string  `json:"title,omitempty"`
	Cut        bool    `json:"cut,omitempty"`

	RequestID    string    `json:"request_id,omitempty"`
	FetchedAt    time.Time `json:"fetched_at,omitzero"`
	SHA256       string    `json:"sha256,omitempty"`
	CanonicalURL string    `json:"canonical_url,omitempty"`
	Author       string    `json:"author,omitempty"`
	Published    string    `json:"published,omitempty"`
	Language     string    `json:"language,omitempty"`
}

func (r *Result) addNote(note string) { r.Note = strings.TrimSpace(r.Note + " " + note) }

// A stop is an error that ends a fetch with no page. It cannot hold any content.
type stop struct {
	outcome protocol.Outcome
	reason  protocol.Reason
	rule    string
	detail  string
	// retryAfter is how long a request that came too soon should have waited, if that is known.
	retryAfter time.Duration
}

var errTooManyRedirects = failure(protocol.TooManyRedirects, fmt.Sprintf("more than %d redirects", MaxRedirects))

func refusal(reason protocol.Reason, rule, detail string) *stop {
	return &stop{outcome: protocol.Refused, reason: reason, rule: rule, detail: detail}
}

func tooSoon(rule, cause string, wait time.Duration) *stop {
	wait = wholeSeconds(wait)
	s := refusal(protocol.TooSoon, rule, fmt.Sprintf("%s; ask again in %s", cause, wait))
	s.retryAfter = wait
	return s
}

func failure(reason protocol.Reason, detail string) *stop {
	return &stop{outcome: protocol.Failed, reason: reason, detail: detail}
}

func (s *stop) Error() string { return s.detail }

func (s *stop) result() Result {
	return Result{
		Result:     protocol.Result{Outcome: s.outcome, Reason: s.reason, Detail: s.detail},
		Rule:       s.rule,
		RetryAfter: int(s.retryAfter / time.Second),
	}
}

// stopFor gives any error its outcome and reason.
func stopFor(err error) *stop {
	if s, ok := errors.AsType[*stop](err); ok {
		return s
	}
	detail := fmt.Sprintf("%.500s", err)
	if _, ok := errors.AsType[*robotscache.UnreachableError](err); ok {
		return refusal(protocol.RobotsUnreachable, "outage.closed", err.Error())
	}
	switch {
	case errors.Is(err, store.ErrUnavailable):
		return refusal(StateUnavailable, "", detail)
	case errors.Is(err, wire.ErrPrivateAddress):
		return refusal(protocol.AddressBlocked, "", detail)
	case errors.Is(err, wire.ErrTimeout), errors.Is(err, page.ErrTooSlow):
		return failure(protocol.Timeout, detail)
	case errors.Is(err, context.DeadlineExceeded):
		return failure(protocol.Timeout, wire.ErrTimeout.Error())
	case errors.Is(err, wire.ErrTooLarge):
		return failure(protocol.TooLarge, detail)
	case errors.Is(err, wire.ErrCoding), errors.Is(err, page.ErrUnsupported):
		return failure(protocol.UnsupportedContent, detail)
	case errors.Is(err, context.Canceled):
		return failure(protocol.Network, "the fetch was cancelled")
	case errors.Is(err, robotscache.ErrClosed):
		return failure(protocol.Network, wire.ErrClosed.Error())
	}
	return failure(protocol.Network, detail)
}
