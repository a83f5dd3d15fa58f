package fetch

import (
	"cmp"
	"context"
	"fmt"

	"github.com/nodionbot/conformance/reference/internal/fetch/wire"
	"github.com/nodionbot/conformance/reference/internal/text/page"
)

// PDFs can wait for many seconds: for a reader and, if they are large, for room to be received. If they kept
// their requests' slots meanwhile, small pages would get none. So their bytes count against this limit instead.
// Only a PDF that does not fit keeps its slot.
const maxWaitingPDFBytes = 128 << 20

// yieldSlot frees the slot of h, whose PDF has arrived, if there is room for the file. done gives that room back.
func (f *Fetcher) yieldSlot(h *hop) (done func()) {
	size := int64(len(h.Response.Body))
	if size > wire.MaxBodyBytes {
		size = 0 // wire already limits the memory of such large bodies
	}
	if !f.waitingPDFs.TryAcquire(size) {
		return func() {}
	}
	h.freeSlot()
	return func() { f.waitingPDFs.Release(size) }
}

// lendSlot is yieldSlot for a download that must pause. The origin still has an open request, so the slot is only lent.
func (f *Fetcher) lendSlot(h *hop) (done func()) {
	if f.config.Lend == nil || !f.waitingPDFs.TryAcquire(wire.MaxBodyBytes) {
		return func() {}
	}
	takeBack := f.config.Lend(h.url.Origin())
	return func() {
		takeBack()
		f.waitingPDFs.Release(wire.MaxBodyBytes)
	}
}

func (f *Fetcher) readPDF(ctx context.Context, file []byte, opts page.Options) (reading, error) {
	ctx, cancel := f.client.UntilClosed(ctx)
	defer cancel()
	var (
		pdf     page.PDF
		readErr error
	)
	queueErr := f.pdfs.Do(ctx, len(file), func(ctx context.Context) { pdf, readErr = f.config.Parts.PDF(ctx, file, f.config.Timeout) })
	r := reading{Page: page.Page{About: pdf.About, MediaType: page.PDFType, XMPReservation: pdf.Reservation}}
	if err := cmp.Or(queueErr, readErr); err != nil {
		return r, err
	}
	r.SetText(pdf.Text, opts)
	if r.cut = pdf.PagesRead < pdf.Pages; r.cut {
		r.notes = append(r.notes, fmt.Sprintf("Only the first %d of the PDF's %d pages could be read within the limits.", pdf.PagesRead, pdf.Pages))
	}
	if len(pdf.Text) == 0 {
		r.notes = append(r.notes, "The PDF holds no text. It may be a scan, and pictures are not read.")
	} else if pdf.PagesBlank > 0 {
		r.notes = append(r.notes, fmt.Sprintf("No text was found on %d of its pages, which may be blank or scanned.", pdf.PagesBlank))
	}
	return r, nil
}
