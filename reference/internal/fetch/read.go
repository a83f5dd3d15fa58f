package fetch

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/sync/semaphore"

	"github.com/nodionbot/conformance/reference/internal/fetch/wire"
	"github.com/nodionbot/conformance/reference/internal/text/extract"
	"github.com/nodionbot/conformance/reference/internal/text/page"
)

const (
	scriptShellNote = "This page is an empty shell that scripts fill in, and scripts are not run."
	leftOutNote     = `The main content leaves out %.0f%% of the page's text, links aside. The content "all" has the rest.`
	unfinishedNote  = "The site's compressed body lacks its end, so the text may be incomplete."
)

var tooLongNote = fmt.Sprintf("The page is longer than %d MiB, and only that much of it was read.", wire.MaxBodyBytes>>20)

// Converting a body to text can take many times its size in memory, so all but small ones wait for a semaphore.
// Those of a usual size have their own, so as not to queue behind the largest.
const (
	smallBodyBytes = 256 << 10
	usualBodyBytes = 1 << 20
)

// converters hold the bytes of the bodies that are being turned into text.
type converters struct{ usual, large *semaphore.Weighted }

func newConverters() converters {
	return converters{usual: semaphore.NewWeighted(2 * usualBodyBytes), large: semaphore.NewWeighted(wire.MaxBodyBytes)}
}

// await waits for the turn of a body, which done ends.
func (c converters) await(ctx context.Context, body []byte) (done func(), err error) {
	size, line := int64(min(len(body), wire.MaxBodyBytes)), c.large
	switch {
	case size <= smallBodyBytes:
		return func() {}, nil
	case size <= usualBodyBytes:
		line = c.usual
	}
	return func() { line.Release(size) }, line.Acquire(ctx, size)
}

// A reading is a body as text, with what its reader should know about it.
type reading struct {
	page.Page
	cut   bool // a limit has kept the end of the body from being read
	notes []string
}

func (r reading) describe(result *Result, offset int) {
	result.Text, result.Truncated, result.TotalChars, result.Cut = r.Text, r.Truncated, r.TotalChars, r.cut
	result.MediaType, result.Note, result.SHA256 = r.MediaType, strings.Join(r.notes, " "), hex.EncodeToString(r.SHA256[:])
	result.Title, result.Author, result.Published = r.Title, r.Author, r.Published
	result.CanonicalURL, result.Language = r.CanonicalURL, r.Language
	if result.Content = ContentAll; r.IsMain {
		result.Content = ContentMain
	}
	if r.Truncated {
		result.NextOffset = offset + utf8.RuneCountInString(r.Text)
	}
}

// read turns h's body into text. Beside an error it may still give the body's signals, but its text is not to be used.
func (f *Fetcher) read(ctx context.Context, h *hop, asked Options) (reading, error) {
	resp := h.Response
	opts := page.Options{
		ContentType: wire.ContentType(resp.Header),
		Refresh:     resp.Header.Get("Refresh"),
		URL:         h.URL,
		Offset:      asked.Offset,
		MaxChars:    asked.MaxChars,
		NoLinks:     asked.NoLinks,
		Metadata:    f.profile.needsMetas(),
	}
	// An error page is given whole, since any part of it may explain the error.
	if asked.Content == ContentMain && resp.Status/100 == 2 {
		opts.Main = extract.Default()
	}
	// A PDF is costly to read, so skip it if it would be withheld even were its own metadata to lift
	// the reservation.
	if f.config.Parts.readsAsPDF(resp.Body, opts.ContentType) {
		if s := f.withholding(h, page.Page{XMPReservation: page.Released}); s != nil {
			return reading{}, s
		}
		defer f.yieldSlot(h)()
	}
	if resp.BodyErr == nil {
		return f.readBody(ctx, resp.Body, opts)
	}
	return f.readStart(ctx, resp, opts)
}

// readStart reads a body that lacks its end. One that passed the size limit is read only if it is HTML.
func (f *Fetcher) readStart(ctx context.Context, resp wire.Response, opts page.Options) (reading, error) {
	tooLong := errors.Is(resp.BodyErr, wire.ErrTooLarge)
	if len(resp.Start) == 0 || tooLong && (!page.MayBeHTML(resp.Start, opts.ContentType) || page.IsPDF(resp.Start, opts.ContentType)) {
		return reading{}, resp.BodyErr
	}
	opts.Partial = true
	r, err := f.readBody(ctx, resp.Start, opts)
	switch {
	case err != nil && ctx.Err() != nil: // it ran out of time while it waited for its turn
		return r, err
	case err != nil, tooLong && !r.HasTags:
		return r, resp.BodyErr
	case tooLong:
		r.cut, r.notes = true, []string{tooLongNote}
	default:
		r.notes = append(r.notes, unfinishedNote)
	}
	return r, nil
}

func (f *Fetcher) readBody(ctx context.Context, body []byte, opts page.Options) (r reading, err error) {
	if f.config.Parts.readsAsPDF(body, opts.ContentType) {
		return f.readPDF(ctx, body, opts)
	}
	done, err := f.converters.await(ctx, body)
	if err != nil {
		return r, err
	}
	defer done()
	if r.Page, err = page.Read(body, opts); r.ScriptShell {
		r.notes = append(r.notes, scriptShellNote)
	}
	if r.LacksMuch() {
		r.notes = append(r.notes, fmt.Sprintf(leftOutNote, 100*r.LeftOut))
	}
	return r, err
}
