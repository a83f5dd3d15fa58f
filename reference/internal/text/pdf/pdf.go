package pdf

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/klippa-app/go-pdfium"
	pdfiumerrors "github.com/klippa-app/go-pdfium/errors"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"

	"github.com/nodionbot/conformance/reference/internal/text/page"
)

const (
	maxTextBytes = 8 << 20  // after so much text, no further page is read
	maxCopyBytes = 64 << 20 // of a decrypted file
)

const (
	errLocked = page.UnsupportedError("the body is a PDF (application/pdf) that is locked with a password")
	errBroken = page.UnsupportedError("the body is a PDF (application/pdf) that is damaged, or needs more memory than a file is given")
)

// Read is a page.PDFReader.
func Read(ctx context.Context, file []byte, timeLimit time.Duration) (page.PDF, error) {
	reader, err := newReader(ctx)
	if ctx.Err() == nil && err != nil {
		return page.PDF{}, page.UnsupportedError(fmt.Sprintf("the body is a PDF (application/pdf), and its reader cannot start: %.200s", err))
	} else if err != nil {
		return page.PDF{}, ctx.Err()
	}
	limited, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()
	// Unlike Close, Kill runs no code of an instance that the file may have corrupted.
	kill := sync.OnceFunc(func() { _ = reader.Kill() }) // fails only if it is closed already
	defer kill()
	defer context.AfterFunc(limited, kill)()
	found := page.PDF{Reservation: reservationIn(file)}
	err = read(reader, file, &found)
	found.Text = settleHyphens(found.Text)

	switch {
	case ctx.Err() != nil:
		return found, ctx.Err()
	case err == nil, len(found.Text) > 0:
		return found, nil
	case limited.Err() != nil:
		return found, page.ErrTooSlow
	case errors.Is(err, pdfiumerrors.ErrPassword), errors.Is(err, pdfiumerrors.ErrSecurity):
		return found, errLocked
	}
	return found, errBroken
}

// read adds to found page by page, so that what was read before a failure is kept.
func read(reader pdfium.Pdfium, file []byte, found *page.PDF) error {
	opened, err := reader.OpenDocument(&requests.OpenDocument{File: &file})
	if err != nil {
		return err
	}
	doc := document{reader, opened.Document}
	plain, err := doc.decrypted()
	if err != nil {
		return err
	}
	if plain != nil {
		found.Reservation = reservationIn(plain)
	}
	found.About = doc.about()
	count, err := reader.FPDF_GetPageCount(&requests.FPDF_GetPageCount{Document: doc.ref})
	if err != nil {
		return err
	}
	for found.Pages = count.PageCount; found.PagesRead < found.Pages && len(found.Text) < maxTextBytes; found.PagesRead++ {
		text, err := doc.pageText(found.PagesRead)
		switch {
		case err != nil:
			return err
		case text == "":
			found.PagesBlank++
		case len(found.Text) > 0:
			found.Text = append(found.Text, "\n\n"...)
		}
		found.Text = append(found.Text, text...)
	}
	return nil
}

type document struct {
	pdfium.Pdfium
	ref references.FPDF_DOCUMENT
}

// decrypted gives a plain copy of a file that is encrypted but opens without a password, and nil for any other.
func (d document) decrypted() ([]byte, error) {
	security, err := d.FPDF_GetSecurityHandlerRevision(&requests.FPDF_GetSecurityHandlerRevision{Document: d.ref})
	if err != nil || security.SecurityHandlerRevision < 0 {
		return nil, err
	}
	plain := boundedBuffer{limit: maxCopyBytes}
	_, err = d.FPDF_SaveAsCopy(&requests.FPDF_SaveAsCopy{Document: d.ref, Flags: requests.SaveFlagRemoveSecurity, FileWriter: &plain})
	return plain.bytes, err
}

type boundedBuffer struct {
	bytes []byte
	limit int
}

func (b *boundedBuffer) Write(p []byte) (int, error) {
	if len(b.bytes)+len(p) > b.limit {
		return 0, bytes.ErrTooLarge
	}
	b.bytes = append(b.bytes, p...)
	return len(p), nil
}
