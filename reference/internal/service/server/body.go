package server

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"

	"github.com/nodionbot/conformance/reference/internal/fetch"
	"github.com/nodionbot/conformance/reference/internal/service/jsonhttp"
)

const requestIDHeader = "X-Request-Id"

// A body is the JSON of a fetch or of a batch.
type body struct {
	// An empty URL gets a result, as any invalid one does; an absent one is a mistake.
	URL            *string       `json:"url"`
	URLs           []string      `json:"urls"`
	MaxChars       int           `json:"max_chars"`
	Offset         int           `json:"offset"`
	Content        fetch.Content `json:"content"`
	Links          *bool         `json:"links"`
	AllowedDomains []string      `json:"allowed_domains"`
	BlockedDomains []string      `json:"blocked_domains"`
	RequestID      string        `json:"request_id"`
}

// The fields of a body that each call takes.
var (
	sharedFields = []string{"max_chars", "content", "links", "allowed_domains", "blocked_domains", "request_id"}
	fetchFields  = append([]string{"url", "offset"}, sharedFields...)
	batchFields  = append([]string{"urls"}, sharedFields...)
)

// readBody reads a body that may have only the given fields. If it has a mistake, the call is answered and ok is false.
func (c *call) readBody(fields []string) (b body, opts fetch.Options, ok bool) {
	raw, ok := jsonhttp.ReadBody(c.w, c.r)
	if !ok {
		return b, opts, false
	}
	err := cmp.Or(jsonhttp.CheckFields(raw, fields...), jsonhttp.Decode(raw, &b))
	if err == nil {
		opts, err = b.options()
	}
	if err != nil {
		jsonhttp.Error(c.w, http.StatusBadRequest, err.Error())
		return b, opts, false
	}
	// The body wins, since a proxy on the way may have added the header.
	opts.RequestID = cmp.Or(opts.RequestID, c.requestID)
	echo(c.w, opts.RequestID)
	return b, opts, true
}

func (b body) options() (opts fetch.Options, err error) {
	opts = fetch.Options{
		MaxChars: min(b.MaxChars, maxChars), Offset: b.Offset, Content: b.Content,
		NoLinks: b.Links != nil && !*b.Links, RequestID: b.RequestID,
	}
	switch {
	case b.MaxChars < 0:
		return opts, errors.New(`"max_chars" must not be negative`)
	case b.Offset < 0:
		return opts, errors.New(`"offset" must not be negative`)
	}
	if err := b.Content.Check(); err != nil {
		return opts, fmt.Errorf(`"content" %w`, err)
	}
	if err := fetch.CheckRequestID(b.RequestID); err != nil {
		return opts, fmt.Errorf(`"request_id" %w`, err)
	}
	if opts.Scope, err = opts.Scope.Allow(b.AllowedDomains); err != nil {
		return opts, fmt.Errorf(`"allowed_domains" %w`, err)
	}
	if opts.Scope, err = opts.Scope.Block(b.BlockedDomains); err != nil {
		return opts, fmt.Errorf(`"blocked_domains" %w`, err)
	}
	return opts, nil
}
