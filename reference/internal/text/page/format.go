package page

import (
	"bytes"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html/atom"
	"golang.org/x/net/http/httpguts"

	"github.com/nodionbot/conformance/reference/internal/text/markup"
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

const (
	sniffLen        = 1024
	maxMediaTypeLen = 128
)

var htmlTag = regexp.MustCompile(`(?i)<(!doctype html|html|head|meta|title|body)[\s/>]`)

// MayBeHTML is a quick test of whether Read could take a body for HTML.
func MayBeHTML(body []byte, contentType string) bool {
	label := labelledFormat(contentType)
	return label != binary && label.resolve(bytes.TrimPrefix(body, []byte(byteOrderMark))) != plainText
}

// labelledFormat returns the format that a Content-Type names. It avoids mime.ParseMediaType, which rejects
// values that browsers accept: a page taken for plain text would lose its reservation.
func labelledFormat(contentType string) format {
	contentType = strings.ToLower(contentType)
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

// decidingLabel picks one of several Content-Type lines as browsers do: the last that names a charset, or else the last.
func decidingLabel(contentType string) string {
	if !strings.Contains(contentType, ",") {
		return contentType
	}
	lines := strings.Split(contentType, ",")
	for _, line := range slices.Backward(lines) {
		if strings.Contains(strings.ToLower(line), "charset") {
			return line
		}
	}
	return lines[len(lines)-1]
}

// namedType gives the media type in a label, or "" if that is not well formed.
func namedType(contentType string) string {
	media, _, _ := strings.Cut(decidingLabel(contentType), ";")
	media = strings.ToLower(strings.TrimSpace(media))
	kind, subtype, _ := strings.Cut(media, "/")
	if len(media) > maxMediaTypeLen || !httpguts.ValidHeaderFieldName(kind) || !httpguts.ValidHeaderFieldName(subtype) { // both must be tokens
		return ""
	}
	return media
}

// mediaTypeOf names the type that a body was read as.
func mediaTypeOf(contentType string, f format) string {
	switch named := namedType(contentType); {
	case f == hypertext:
		return "text/html"
	case named != "":
		return named
	case f == xhtml:
		return "application/xhtml+xml"
	}
	return "text/plain"
}

// unsupported names the type of a binary body, by its label and by its bytes.
func unsupported(body []byte, contentType string) error {
	named := namedType(contentType)
	found, _, _ := strings.Cut(http.DetectContentType(body), ";")
	if strings.HasPrefix(found, "text/") {
		found = "application/octet-stream"
	}
	switch {
	case named == "":
		named = found
	case named != found && (labelledFormat(named) < unlabelled || found != "application/octet-stream"):
		named = found + ", sent as " + named
	}
	return UnsupportedError("the body is not text: it is " + named)
}

// isXML reports whether a text that is not labelled as HTML or as plain text is XML.
func (f format) isXML(text []byte) bool {
	return f == anyXML || f == unlabelled && bytes.HasPrefix(bytes.TrimSpace(text), []byte("<?xml"))
}

// resolve lets the start of the text decide what the label left open.
func (f format) resolve(text []byte) format {
	if f <= xhtml {
		return f
	}
	text = bytes.TrimSpace(text)
	if f.isXML(text) {
		for s := markup.NewScanner(text, true); s.Next(); {
			if s.Tag == atom.Html {
				return xhtml
			}
			if s.Len()-len(s.Rest()) > sniffLen && s.Kind == markup.StartTag {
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
		text = text[:min(len(text), sniffLen)] // binary data longer than this would have a NUL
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

// isFalseUTF16 catches binary data that was read as UTF-16, which hides its control characters.
// Such data has many units that are not valid UTF-16, and those decode to U+FFFD.
func isFalseUTF16(body, text []byte) bool {
	return len(text) != len(body) && bytes.IndexByte(body, 0) >= 0 && bytes.Count(text, []byte("\ufffd")) > len(body)/128
}
