package pdf

import (
	"bytes"
	"compress/zlib"
	"encoding/xml"
	"io"
	"strings"

	"github.com/nodionbot/conformance/reference/internal/text/page"
)

const (
	tdmNamespace = "http://www.w3.org/ns/tdmrep"
	// maxDictionary is how far from its name a metadata stream may begin.
	maxDictionary = 1024
	// Limits on what compressed metadata inflate to: one stream, and all of a file.
	maxPacket  = 4 << 20
	maxPackets = 64 << 20
)

// reservationIn reads tdm:reservation from a file's XMP metadata, to which PDFium gives no access.
// No parser is needed to find them: a stream's dictionary always stands in the file as plain text,
// and this one must say /Subtype /XML. Among several packets, as after an edit, 1 wins.
func reservationIn(file []byte) page.Reservation {
	said, budget := page.Unset, maxPackets
	for budget > 0 && said != page.Reserved {
		var found bool
		if _, file, found = bytes.Cut(file, []byte("/XML")); !found {
			break
		}
		near := file[:min(len(file), maxDictionary)]
		start := bytes.Index(near, []byte("stream"))
		if start < 0 {
			continue
		}
		var packet []byte
		packet, file, _ = bytes.Cut(file[start+len("stream"):], []byte("endstream"))
		if inflater, err := zlib.NewReader(bytes.NewReader(bytes.TrimLeft(packet, "\r\n"))); err == nil {
			packet, _ = io.ReadAll(io.LimitReader(inflater, maxPacket)) // what inflates is read
			budget -= max(len(packet), maxDictionary)
		}
		if value := reservationInPacket(packet[:min(len(packet), maxPacket)]); value != page.Unset {
			said = value
		}
	}
	return said
}

// reservationInPacket takes the property as an element or as an attribute, under any prefix.
func reservationInPacket(packet []byte) page.Reservation {
	packet = bytes.ReplaceAll(packet, []byte{0}, nil) // XMP may be in UTF-16
	if !bytes.Contains(packet, []byte("reservation")) {
		return page.Unset
	}
	decoder := xml.NewDecoder(bytes.NewReader(bytes.ToValidUTF8(packet, nil)))
	decoder.Strict = false
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
	said, inProperty := page.Unset, false
	note := func(value string) {
		switch value = strings.TrimSpace(value); {
		case value == "1":
			said = page.Reserved
		case value == "0" && said == page.Unset:
			said = page.Released
		}
	}
	for {
		token, err := decoder.Token()
		if err != nil {
			return said
		}
		switch token := token.(type) {
		case xml.StartElement:
			inProperty = isReservation(token.Name)
			for _, a := range token.Attr {
				if isReservation(a.Name) {
					note(a.Value)
				}
			}
		case xml.EndElement:
			inProperty = false
		case xml.CharData:
			if inProperty {
				note(string(token))
			}
		}
	}
}

// isReservation also takes the usual prefix where its declaration was forgotten.
func isReservation(name xml.Name) bool {
	return name.Local == "reservation" && (name.Space == "tdm" || strings.HasPrefix(name.Space, tdmNamespace))
}
