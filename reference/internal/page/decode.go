package page

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/atom"
	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

type format int

const (
	plainText format = iota
	hypertext
	xhtml
	anyXML     // XHTML or plain text, by its first elements
	unlabelled // any of the above, by its first bytes
	binary
)

const sniffLen = 1024

var (
	xmlEncoding = regexp.MustCompile(`^\s*<\?xml[^>]*\sencoding\s*=\s*["']([^"']+)`)
	htmlTag     = regexp.MustCompile(`(?i)<(!doctype html|html|head|meta|title|body)[\s/>]`)
)

// decode gives body as valid UTF-8, and says whether it is plainText, hypertext or xhtml.
func decode(body []byte, contentType string) ([]byte, format, error) {
	contentType = strings.ToLower(contentType)
	f := labelledFormat(contentType)
	if f == binary && len(body) > 0 {
		return nil, f, ErrUnsupported
	}
	text, err := toUTF8(body, encodingOf(body, contentType, f))
	if err != nil {
		return nil, f, fmt.Errorf("%w: %w", ErrUnsupported, err)
	}
	if f > xhtml {
		f = sniffFormat(text, f)
	}
	if isBinary(text, f) || isFalseUTF16(body, text) {
		return nil, f, ErrUnsupported
	}
	return text, f, nil
}

// labelledFormat does without mime.ParseMediaType, which rejects labels that browsers accept:
// a page taken for plain text would lose its reservation.
func labelledFormat(contentType string) format {
	if _, others, joined := strings.Cut(contentType, ","); joined && strings.Contains(others, "text/html") {
		return hypertext // two header lines
	}
	media, _, _ := strings.Cut(contentType, ";")
	kind, subtype, _ := strings.Cut(strings.Trim(media, " \t\"'"), "/")
	switch {
	case strings.Contains(media, "xhtml"):
		return xhtml
	case strings.Contains(media, "html"):
		return hypertext
	case strings.HasSuffix(subtype, "xml"):
		return anyXML
	case kind == "text" && subtype != "", strings.Contains(subtype, "json"), strings.HasSuffix(subtype, "script"):
		return plainText
	case kind == "image", kind == "audio", kind == "video", kind == "font", subtype == "pdf", strings.HasSuffix(subtype, "zip"):
		return binary
	}
	return unlabelled
}

func sniffFormat(text []byte, label format) format {
	text = bytes.TrimSpace(text)
	if label == anyXML || bytes.HasPrefix(text, []byte("<?xml")) {
		for s := newScanner(text, true); s.next(); {
			if s.tag == atom.Html {
				return xhtml
			}
			if s.pos > sniffLen && s.kind == startTag {
				break
			}
		}
		return plainText
	}
	if len(text) == 0 || text[0] == '{' || text[0] == '[' {
		return plainText
	}
	if text[0] == '<' || htmlTag.Match(text[:min(len(text), sniffLen)]) {
		return hypertext
	}
	return plainText
}

// isBinary goes by control characters, which are a tenth of compressed data and all but absent from text.
func isBinary(text []byte, f format) bool {
	hasNUL := bytes.IndexByte(text, 0) >= 0
	if !hasNUL {
		text = text[:min(len(text), sniffLen)] // more binary data than that would have one
	}
	allowed := len(text) / 64
	if f != plainText && bytes.HasPrefix(bytes.TrimSpace(text), []byte("<")) {
		allowed += 8 // templates leave a stray NUL in real pages
	} else if hasNUL || bytes.HasPrefix(text, []byte("%PDF-")) {
		return true
	}
	for _, c := range text {
		allowed -= int(foreignToText[c])
	}
	return allowed < 0
}

var foreignToText = func() (table [256]uint8) {
	for c := range ' ' {
		if !strings.ContainsRune("\b\t\n\v\f\r\x1b", c) {
			table[c] = 1
		}
	}
	return table
}()

// isFalseUTF16 catches binary data whose control characters were decoded away in pairs. Lone surrogates betray it.
func isFalseUTF16(body, text []byte) bool {
	return len(text) != len(body) && bytes.IndexByte(body, 0) >= 0 && bytes.Count(text, []byte("\ufffd")) > len(body)/128
}

// encodingOf believes the header, then the document, then the bytes. It gives nil for UTF-8.
func encodingOf(body []byte, contentType string, f format) encoding.Encoding {
	enc, name := lookupCharset(contentType)
	if enc == nil && f != plainText {
		enc, name = declaredEncoding(body, f)
	}
	if f != plainText && strings.HasPrefix(name, "utf-16") {
		enc = markupUTF16(body)
	}
	switch {
	case name == "utf-8", enc == nil && mostlyUTF8(body):
		return nil
	case enc == nil:
		return charmap.Windows1252
	}
	return enc
}

// markupUTF16 checks a label of UTF-16 against the ASCII that markup starts with, since a false one would hide the head.
func markupUTF16(body []byte) encoding.Encoding {
	switch bytes.IndexByte(body[:min(len(body), 2)], 0) {
	case 0:
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	case 1:
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	}
	return nil
}

// lookupCharset reads the charset parameter of a Content-Type in lower case.
func lookupCharset(contentType string) (encoding.Encoding, string) {
	_, label, found := strings.Cut(contentType, "charset")
	if !found {
		return nil, ""
	}
	label = strings.TrimLeft(label, " \t=\"'")
	if end := strings.IndexAny(label, " \t;,\"'"); end >= 0 {
		label = label[:end]
	}
	if label == "utf-8" { // nearly always, and the lookup takes a hundredth of a small fetch
		return unicode.UTF8, label
	}
	return charset.Lookup(label)
}

// declaredEncoding reads the whole head, where charset.DetermineEncoding stops after 1,024 bytes.
func declaredEncoding(body []byte, f format) (encoding.Encoding, string) {
	if m := xmlEncoding.FindSubmatch(body[:min(len(body), sniffLen)]); m != nil {
		return charset.Lookup(string(m[1]))
	}
	for s := newScanner(body, f == xhtml); s.next() && s.tag != atom.Body; {
		if s.kind != startTag || s.tag != atom.Meta {
			continue
		}
		enc, name := charset.Lookup(string(s.attr(atom.Charset)))
		if enc == nil && fold(s.attr(atom.HttpEquiv)) == "content-type" {
			enc, name = lookupCharset(fold(s.attr(atom.Content)))
		}
		if enc != nil {
			return enc, name
		}
	}
	return nil, ""
}

// mostlyUTF8 forgives a stray byte, so that it does not garble a whole page.
func mostlyUTF8(body []byte) bool {
	if utf8.Valid(body) {
		return true
	}
	balance := 0
	for len(body) > 0 {
		r, size := utf8.DecodeRune(body)
		if size > 1 {
			balance++
		} else if r == utf8.RuneError {
			balance--
		}
		body = body[size:]
	}
	return balance > 0
}

// toUTF8 lets a byte order mark override enc. It does not copy a body that is UTF-8 already.
func toUTF8(body []byte, enc encoding.Encoding) ([]byte, error) {
	body, marked := bytes.CutPrefix(body, []byte("\ufeff"))
	if marked || enc == nil {
		if utf8.Valid(body) {
			return body, nil
		}
		enc = unicode.UTF8
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(enc.NewDecoder()), body)
	if !utf8.Valid(text) { // ToValidUTF8 copies even a valid text
		text = bytes.ToValidUTF8(text, []byte("\ufffd"))
	}
	return text, err
}
