package wire

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"sync"
)

// net/http's own errors can quote the body, which may be reserved.
var (
	errCutShort   = errors.New("the body was cut short")
	errCorrupt    = errors.New("the compressed body is corrupt")
	errUnfinished = errors.New("the compressed body lacks its end")
)

// A bodyReader takes a body off the network before it decodes any, so that a slow
// origin never holds one of the few decoders.
type bodyReader struct {
	*Client
	resp     *http.Response
	decoders []decoder
	sent     []byte // what has arrived
}

// readBody sets the Body of answer, or else its Start if there is one to give.
func (c *Client) readBody(ctx context.Context, resp *http.Response, req Request, answer *Response) (err error) {
	r := bodyReader{Client: c, resp: resp}
	if r.decoders, err = decodersFor(resp.Header); err != nil {
		return err
	}
	var body []byte
	if req.Prefix > 0 {
		body, err = r.prefix(ctx, req.Prefix)
	} else {
		body, err = r.whole(ctx, req, answer)
	}
	switch {
	case err == nil:
		answer.Body = body
	case req.Page && (errors.Is(err, ErrTooLarge) || errors.Is(err, errUnfinished) && isFramed(resp)):
		answer.Start = body
	}
	return err
}

// isFramed reports whether HTTP itself marks the body's end, so that a dropped connection cannot pass for it.
func isFramed(resp *http.Response) bool {
	return resp.ContentLength >= 0 || len(resp.TransferEncoding) > 0 || resp.ProtoMajor > 1
}

// prefix gives the first n bytes of the body.
func (r *bodyReader) prefix(ctx context.Context, n int) ([]byte, error) {
	limit := n - 1 // upTo reads one byte more
	if len(r.decoders) > 0 {
		limit = min(2*n, MaxBodyBytes) // coding can make data longer
	}
	body, err := r.upTo(ctx, limit)
	if len(body) >= n && !errors.Is(err, errCutShort) {
		return body[:n], nil
	}
	return body, err
}

func (r *bodyReader) whole(ctx context.Context, req Request, answer *Response) ([]byte, error) {
	announced, contentType := r.resp.ContentLength, ContentType(r.resp.Header)
	startIsOfUse := req.Page && (announced <= MaxDocumentBytes || strings.Contains(strings.ToLower(contentType), "html"))
	if announced > MaxBodyBytes && !startIsOfUse {
		return nil, tooLarge(announced)
	}
	body, err := r.upTo(ctx, MaxBodyBytes)
	switch {
	case announced > MaxDocumentBytes && errors.Is(err, errCutShort):
		return nil, tooLarge(announced)
	case !errors.Is(err, ErrTooLarge) || req.IsDocument == nil || !req.IsDocument(body, contentType):
		return body, err
	case announced > MaxDocumentBytes:
		return nil, tooLarge(announced)
	}

	size := int64(2 * MaxDocumentBytes) // as sent, and decoded
	if announced >= 0 && len(r.decoders) == 0 {
		size = announced
	}
	if err := r.reserve(ctx, size, req.OnPause); err != nil {
		return nil, err
	}
	if body, err = r.upTo(ctx, MaxDocumentBytes); errors.Is(err, ErrTooLarge) {
		body = nil
	}
	// The file may wait long for a reader, so release the part of the reserved memory that it did not need.
	documents, used := r.documents, min(int64(cap(body)), size)
	documents.Release(size - used)
	answer.free = sync.OnceFunc(func() { documents.Release(used) })
	return body, err
}

// reserve waits until there is room for a document of that size.
func (r *bodyReader) reserve(ctx context.Context, size int64, onPause func() (resume func())) error {
	if r.documents.TryAcquire(size) {
		return nil
	}
	if onPause != nil {
		defer onPause()()
	}
	return r.documents.Acquire(ctx, size)
}

// upTo returns the decoded body. With an error, it returns the part that it has. A later call may raise the limit.
func (r *bodyReader) upTo(ctx context.Context, limit int) ([]byte, error) {
	if r.receive(limit+1) != nil {
		return nil, errCutShort
	}
	body, long := r.sent, len(r.sent) > limit
	var unfinished error
	if len(r.decoders) > 0 && len(body) > 0 {
		select {
		case r.decoding <- struct{}{}:
			defer func() { <-r.decoding }()
		case <-ctx.Done():
			return nil, ctx.Err()
		}
		for _, decode := range r.decoders {
			var err error
			body, err = decode(body, limit+1)
			switch long = long || len(body) > limit; {
			case errors.Is(err, io.ErrUnexpectedEOF):
				unfinished = errUnfinished
			case err != nil:
				return body, errCorrupt
			}
		}
	}
	if long {
		return body, tooLarge(int64(limit) + 1)
	}
	return body, unfinished
}

// receive reads on until n bytes have arrived, or all.
func (r *bodyReader) receive(n int) error {
	resp := r.resp
	if resp.ContentLength >= 0 && resp.Body != http.NoBody && resp.StatusCode != http.StatusNotModified {
		had := len(r.sent)
		r.sent = append(make([]byte, 0, min(resp.ContentLength, int64(n))), r.sent...)
		r.sent = r.sent[:cap(r.sent)]
		_, err := io.ReadFull(resp.Body, r.sent[had:])
		return err
	}
	var err error
	r.sent, err = readUpTo(io.MultiReader(bytes.NewReader(r.sent), resp.Body), n)
	return err
}
