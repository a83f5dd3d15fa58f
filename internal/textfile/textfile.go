// Package textfile reads text as editors save it: UTF-8, or whatever a byte
// order mark says. The mark itself is dropped.
package textfile

import (
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// NewReader gives the text of r as UTF-8. In text without a mark, bytes that are not UTF-8 become U+FFFD.
func NewReader(r io.Reader) io.Reader { return decode(r, unicode.UTF8.NewDecoder()) }

// NewExactReader is [NewReader] for formats that go by their bytes: without a mark, it changes none.
func NewExactReader(r io.Reader) io.Reader { return decode(r, transform.Nop) }

func decode(r io.Reader, unmarked transform.Transformer) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(unmarked))
}
