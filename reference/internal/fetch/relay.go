package fetch

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/nodionbot/conformance/reference/internal/fetch/directive"
	"github.com/nodionbot/conformance/reference/internal/fetch/wire"
	"github.com/nodionbot/conformance/reference/internal/text/page"
	"github.com/nodionbot/conformance/spec/protocol"
)

// relay turns the final response into the client's result.
func (f *Fetcher) relay(ctx context.Context, h *hop, opts Options) Result {
	resp := h.Response
	if opts.MaxChars <= 0 {
		opts.MaxChars = DefaultMaxChars
	}
	opts.Offset = max(opts.Offset, 0)

	text, err := f.read(ctx, h, opts)
	if s := f.withholding(h, text.Page); s != nil {
		return s.result()
	}
	if err != nil && !f.usefulWithoutText(resp, err) {
		return stopFor(err).result()
	}

	result := Result{
		Result:     protocol.Result{Outcome: protocol.Delivered, Status: resp.Status},
		FetchedAt:  h.Time.UTC(),
		RetryAfter: int(retryAfter(resp.Header, h.Time.Add(h.Took)) / time.Second),
	}
	if err != nil {
		result.Note = "The body is left out: " + stopFor(err).detail + "."
	} else {
		if language := resp.Header.Get("Content-Language"); language != "" && text.Language == "" {
			text.Language = page.About{Language: language}.Tidy().Language
		}
		text.describe(&result, opts.Offset)
	}
	if f.profile.Permits != nil {
		optedOut := !h.rules.File.For(f.profile.ExtendedToken).Check(h.url.Target()).Allowed
		result.Permits = new(f.profile.Permits(directive.Read(f.profile.Tokens[0], resp.Header, text.Page), optedOut))
	}
	return result
}

// usefulWithoutText reports whether a response is worth delivering though its
// body gives no text: for an error status, or for the usage rights in its headers.
func (f *Fetcher) usefulWithoutText(resp wire.Response, err error) bool {
	if errors.Is(err, page.ErrUnsupported) && f.profile.Permits != nil {
		return true
	}
	reason := stopFor(err).reason
	return resp.Status >= http.StatusBadRequest && (reason == protocol.UnsupportedContent || reason == protocol.TooLarge)
}
