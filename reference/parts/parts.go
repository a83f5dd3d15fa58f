// Package parts adds the reading of PDF files, and a browser, to a fetcher:
//
//	reference.New(reference.Config{Parts: parts.New()})
//
// It is a package of its own because its libraries add over 10 MB to a program.
package parts

import (
	"context"

	"github.com/nodionbot/conformance/reference"
	"github.com/nodionbot/conformance/reference/internal/text/pdf"
	"github.com/nodionbot/conformance/reference/internal/text/render/chromium"
)

// New returns the parts but for the browser. It starts nothing, and all fetchers of a process share their bounds on time and memory.
//
// The first PDF takes some seconds, to compile its reader. The result is kept in the
// folder nodionbot of [os.UserCacheDir], if that can be written.
func New() reference.Parts {
	return reference.Parts{PDF: pdf.Read}
}

// StartBrowser starts the Chromium that NODIONBOT_CHROMIUM names, or else the one that is
// installed. A policy with "render: true" needs it in the field Browser of its Parts. It must be closed.
func StartBrowser(ctx context.Context) (reference.Browser, error) {
	browser, err := chromium.Find()
	if err != nil {
		return nil, err
	}
	if err := browser.Start(ctx); err != nil {
		return nil, err
	}
	return browser, nil
}
