package page

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

// A document is a body as valid UTF-8.
type document struct {
	text      []byte
	format    format // plainText, hypertext or xhtml
	mediaType string
	// queries is the encoding in which browsers send the queries of its links; nil for UTF-8.
	queries encoding.Encoding
	// asASCII is the body once more, if its encoding is one that can hide ASCII markup.
	// A false label must not hide a reservation.
	asASCII []byte
}

func decode(body []byte, contentType string) (document, error) {
	label := labelledFormat(contentType)
	if label == binary && len(body) > 0 {
		return document{}, unsupported(body, contentType)
	}
	doc := document{text: body}
	enc, name := encodingOf(body, contentType)
	if name != "utf-8" || !utf8.Valid(body) {
		doc.text, _ = enc.NewDecoder().Bytes(body) // these decoders replace what they cannot read
	}
	doc.text = bytes.TrimPrefix(doc.text, []byte(byteOrderMark))
	if doc.format = label.resolve(doc.text); isBinary(doc.text, doc.format) || isFalseUTF16(body, doc.text) {
		return document{}, unsupported(body, contentType)
	}
	doc.mediaType = mediaTypeOf(contentType, doc.format)

	wide := strings.HasPrefix(name, "utf-16") || name == "replacement"
	if !wide && name != "utf-8" {
		doc.queries = enc
	}
	if wide || name == "iso-2022-jp" {
		if ascii := bytes.ReplaceAll(body, []byte{0}, nil); label.resolve(ascii) != plainText {
			doc.asASCII = ascii
		}
	}
	return doc, nil
}

const byteOrderMark = "\ufeff"

// encodingOf leaves the choice to the library, but for our default, which is UTF-8.
func encodingOf(body []byte, contentType string) (encoding.Encoding, string) {
	enc, name, certain := charset.DetermineEncoding(body, decidingLabel(contentType))
	switch {
	case name == "utf-8", !certain && name != "iso-2022-jp" && utf8.Valid(body):
		return unicode.UTF8, "utf-8"
	case !certain && name == "windows-1252" && mostlyUTF8(body): // the library's answer for a page with no label
		return unicode.UTF8, "utf-8"
	case name == "gbk": // browsers read it, and gb2312, as this superset
		return charset.Lookup("gb18030")
	}
	return enc, name
}

// mostlyUTF8 forgives a stray byte, so that it does not garble a whole page.
func mostlyUTF8(body []byte) bool {
	valid := bytes.ToValidUTF8(body, nil)
	return len(valid)-utf8.RuneCount(valid) > len(body)-len(valid)
}
