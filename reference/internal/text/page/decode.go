package page

import (
	"bytes"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/atom"
	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/nodionbot/conformance/reference/internal/text/markup"
)

// A document is a body as valid UTF-8.
type document struct {
	text      []byte
	format    format // plainText, hypertext or xhtml
	mediaType string
	isXML     bool // though it may be given as plain text
	// queries is the encoding in which browsers send the queries of its links; nil for UTF-8.
	queries encoding.Encoding
	// asASCII is the body without its NUL bytes. It is set if the declared charset, such as UTF-16, would garble
	// plain ASCII. It is searched for signals too, so that a wrong charset cannot hide a reservation.
	asASCII []byte
}

func decode(body []byte, contentType string) (document, error) {
	label := labelledFormat(contentType)
	if label == binary && len(body) > 0 {
		return document{}, unsupported(body, contentType)
	}
	doc := document{text: body}
	enc, name := encodingOf(body, contentType, label)
	if name != "utf-8" || !utf8.Valid(body) {
		doc.text, _ = enc.NewDecoder().Bytes(body) // these decoders replace what they cannot read
	}
	doc.text = bytes.TrimPrefix(doc.text, []byte(byteOrderMark))
	if doc.format = label.resolve(doc.text); isBinary(doc.text, doc.format) || isFalseUTF16(body, doc.text) {
		return document{}, unsupported(body, contentType)
	}
	doc.mediaType, doc.isXML = mediaTypeOf(contentType, doc.format), label.isXML(doc.text)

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

// encodingOf chooses a body's charset: by a byte order mark, or else by the Content-Type header.
// Without either, a body that is valid UTF-8 is read as that, unless it is ISO-2022-JP. Otherwise
// the document's own declaration decides.
func encodingOf(body []byte, contentType string, f format) (encoding.Encoding, string) {
	enc, name, certain := charset.DetermineEncoding(body, labelled(charsetIn(decidingLabel(contentType))))
	if !certain {
		isUTF8 := utf8.Valid(body)
		if !isUTF8 {
			enc, name, certain = charset.DetermineEncoding(body, labelled(declaredCharset(body, f)))
		}
		if isUTF8 && name != "iso-2022-jp" || !certain && name == "windows-1252" && mostlyUTF8(body) {
			name = "utf-8"
		}
	}
	switch name {
	case "utf-8":
		return unicode.UTF8, name
	case "gbk": // browsers read it, and gb2312, as this superset
		return charset.Lookup("gb18030")
	}
	return enc, name
}

var (
	charsetParameter = regexp.MustCompile(`(?i)charset\s*=\s*["']?\s*([\w.:-]+)`)
	xmlDeclaration   = regexp.MustCompile(`^\s*<\?xml\s[^>]*?encoding\s*=\s*["']([\w.:-]+)`)
)

// labelled gives a well-formed Content-Type that names a charset, or "" for none.
func labelled(label string) string {
	if label == "" {
		return ""
	}
	return `text/plain; charset="` + label + `"`
}

// charsetIn gives the charset that a Content-Type names, however malformed the rest of it is.
func charsetIn(contentType string) string {
	if m := charsetParameter.FindStringSubmatch(contentType); m != nil {
		return m[1]
	}
	return ""
}

// declaredCharset gives the label in a meta element of HTML, wherever that stands, or else in an XML declaration.
// A label of UTF-16 is passed over: a document in which it can be read as ASCII is not in UTF-16.
func declaredCharset(body []byte, f format) string {
	usable := func(label string) bool {
		_, name := charset.Lookup(label)
		return name != "" && !strings.HasPrefix(name, "utf-16")
	}
	var byXML string
	if m := xmlDeclaration.FindSubmatch(body[:min(len(body), sniffLen)]); m != nil && usable(string(m[1])) {
		byXML = string(m[1])
	}
	if f = f.resolve(body); f == plainText || f == xhtml && byXML != "" {
		return byXML
	}
	for s := markup.NewScanner(body, false); s.Next(); {
		if s.Kind != markup.StartTag || s.Tag != atom.Meta {
			continue
		}
		label := s.Keyword("charset")
		if label == "" && s.Keyword("http-equiv") == "content-type" {
			label = charsetIn(s.Keyword("content"))
		}
		if usable(label) {
			return label
		}
	}
	return byXML
}

// mostlyUTF8 forgives a stray byte, so that it does not garble a whole page.
func mostlyUTF8(body []byte) bool {
	valid := bytes.ToValidUTF8(body, nil)
	return len(valid)-utf8.RuneCount(valid) > len(body)-len(valid)
}
