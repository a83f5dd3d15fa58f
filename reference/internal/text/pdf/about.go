package pdf

import (
	"strings"
	"time"

	"github.com/klippa-app/go-pdfium/requests"

	"github.com/nodionbot/conformance/reference/internal/text/page"
)

// about reads the file's information dictionary. A PDF has no date of publication, so that of its creation stands for it.
func (d document) about() page.About {
	entry := func(tag string) string {
		got, err := d.FPDF_GetMetaText(&requests.FPDF_GetMetaText{Document: d.ref, Tag: tag})
		if err != nil {
			return ""
		}
		return got.Value
	}
	return page.About{Title: entry("Title"), Author: entry("Author"), Published: isoDate(entry("CreationDate"))}.Tidy()
}

// isoDate reads a date such as D:20300625150000+02'00'. Of one with no zone, it keeps the day.
func isoDate(date string) string {
	date = strings.ReplaceAll(strings.TrimPrefix(date, "D:"), "'", "")
	if t, err := time.Parse("20060102150405Z0700", strings.Replace(date, "Z0000", "Z", 1)); err == nil {
		return t.Format(time.RFC3339)
	}
	return date[:min(len(date), len("20060102"))]
}
