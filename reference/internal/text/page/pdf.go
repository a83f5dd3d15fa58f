package page

import (
	"bytes"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/nodionbot/conformance/reference/internal/text/markup"
)

// PDFType is the media type of a body for which IsPDF holds.
const PDFType = "application/pdf"

// ErrTooSlow reports a PDF that gave no text within its time limit.
var ErrTooSlow = errors.New("the PDF could not be read in time")

// A PDFReader reads a PDF file, for at most timeLimit once its turn has come. It must not change or keep the file.
// Even beside an error, it gives any reservation that it has found.
type PDFReader func(ctx context.Context, file []byte, timeLimit time.Duration) (PDF, error)

// A PDF is what a PDFReader has found.
type PDF struct {
	About
	Text        []byte // valid UTF-8
	Reservation Reservation
	Pages       int
	PagesRead   int // fewer than Pages if a limit was reached
	PagesBlank  int // of those read, the ones without text
}

// IsPDF reports whether body starts with "%PDF-", whatever its Content-Type. Other text may come first only if
// the type is PDF's: a page that quotes a PDF is still a page, and may hold a reservation.
func IsPDF(body []byte, contentType string) bool {
	before, _, found := bytes.Cut(body[:min(len(body), sniffLen)], []byte("%PDF-"))
	return found && (len(bytes.Trim(before, markup.Blank)) == 0 || strings.HasSuffix(namedType(contentType), "pdf"))
}
