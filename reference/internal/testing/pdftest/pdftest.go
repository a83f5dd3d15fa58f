// Package pdftest writes PDF files for tests.
package pdftest

import (
	"bytes"
	"compress/zlib"
	"crypto/md5"
	"crypto/rc4"
	"fmt"
	"slices"
	"strings"
)

// A File is a PDF to be written.
type File struct {
	// Pages are content streams, such as those of Text. In the font /A, the letters a to d are Hebrew's first four.
	Pages []string
	// Form, if set, is a content stream that pages may draw as /F0. Each of /F1 to /F9 draws the one before it ten times.
	Form string
	XMP  string
	// Info is the entries of the information dictionary.
	Info string
	// Annotations are the dictionary entries of each annotation on the first page. In them, /AP stands for an
	// appearance stream with the content Drawing.
	Annotations []string
	Drawing     string
	// Compressed deflates every stream.
	Compressed bool
	// Encrypted locks the file with Password. An empty one opens it for any reader.
	Encrypted bool
	Password  string
	// Padding is the size of a stream that nothing uses, as a stand-in for pictures.
	Padding int
}

// Text draws lines from a point of the page downwards.
func Text(x, y int, lines ...string) string {
	return fmt.Sprintf("BT /H 12 Tf 14 TL %d %d Td (%s) Tj ET\n", x, y, strings.Join(lines, ") Tj T* ("))
}

// XMP is a packet that gives tdm:reservation a value.
func XMP(reservation string) string {
	return `<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">` +
		`<rdf:Description rdf:about="" xmlns:tdm="http://www.w3.org/ns/tdmrep/"><tdm:reservation>` + reservation +
		`</tdm:reservation></rdf:Description></rdf:RDF></x:xmpmeta>`
}

// Bytes writes the file.
func (f File) Bytes() []byte {
	w := writer{file: f}
	w.out.WriteString("%PDF-1.4\n")
	var trailer, metadata, forms string
	if f.Encrypted {
		trailer = w.encrypt()
	}
	if f.XMP != "" {
		metadata = "/Metadata " + w.stream("/Type /Metadata /Subtype /XML", f.XMP)
	}
	if f.Padding > 0 {
		w.stream("", strings.Repeat("\x00", f.Padding))
	}
	const font = "/Font << /H << /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >> " +
		"/A << /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding << /Differences [97 /afii57664 /afii57665 /afii57666 /afii57667] >> /FirstChar 97 /LastChar 100 /Widths [500 500 500 500] >> >>"
	for i, content := 0, f.Form; f.Form != "" && i < 10; i++ {
		form := w.stream(fmt.Sprintf("/Subtype /Form /BBox [0 0 612 792] /Resources << %s /XObject << %s >> >>", font, forms), content)
		forms, content = forms+fmt.Sprintf("/F%d %s ", i, form), strings.Repeat(fmt.Sprintf("/F%d Do ", i), 10)
	}
	var annotations string
	for _, entries := range f.Annotations {
		if strings.Contains(entries, "/AP") {
			drawing := w.stream("/Subtype /Form /BBox [0 0 100 20] /Resources << "+font+" >>", f.Drawing)
			entries = strings.Replace(entries, "/AP", "/AP << /N "+drawing+" >>", 1)
		}
		annotations += w.object("<< /Type /Annot "+entries+" >>") + " "
	}
	if f.Info != "" {
		trailer += " /Info " + w.object("<< "+f.Info+" >>")
	}
	tree := reference(len(w.offsets) + 2*len(f.Pages) + 1)
	var kids []string
	for _, content := range f.Pages {
		kids = append(kids, w.object(fmt.Sprintf("<< /Type /Page /Parent %s /Contents %s /Annots [%s] >>", tree, w.stream("", content), annotations)))
		annotations = ""
	}
	w.object(fmt.Sprintf("<< /Type /Pages /Count %d /Kids [%s] /MediaBox [0 0 612 792] /Resources << %s /XObject << %s >> >> >>",
		len(kids), strings.Join(kids, " "), font, forms))
	root := w.object(fmt.Sprintf("<< /Type /Catalog /Pages %s %s >>", tree, metadata))

	table := w.out.Len()
	fmt.Fprintf(&w.out, "xref\n0 %d\n0000000000 65535 f \n", len(w.offsets)+1)
	for _, offset := range w.offsets {
		fmt.Fprintf(&w.out, "%010d 00000 n \n", offset)
	}
	fmt.Fprintf(&w.out, "trailer\n<< /Size %d /Root %s %s >>\nstartxref\n%d\n%%%%EOF\n", len(w.offsets)+1, root, trailer, table)
	return w.out.Bytes()
}

type writer struct {
	file    File
	out     bytes.Buffer
	offsets []int
	key     []byte
}

func reference(number int) string { return fmt.Sprint(number, " 0 R") }

func (w *writer) object(body string) string {
	w.offsets = append(w.offsets, w.out.Len())
	fmt.Fprintf(&w.out, "%d 0 obj\n%s\nendobj\n", len(w.offsets), body)
	return reference(len(w.offsets))
}

func (w *writer) stream(entries, content string) string {
	data := []byte(content)
	if w.file.Compressed {
		var packed bytes.Buffer
		z := zlib.NewWriter(&packed)
		_, _ = z.Write(data) // a bytes.Buffer takes it all
		z.Close()
		data, entries = packed.Bytes(), entries+" /Filter /FlateDecode"
	}
	if number := len(w.offsets) + 1; w.key != nil {
		data = crypt(hash(w.key, []byte{byte(number), byte(number >> 8), 0, 0, 0})[:10], data)
	}
	return w.object(fmt.Sprintf("<< %s /Length %d >>\nstream\n%s\nendstream", entries, len(data), data))
}

// encrypt sets up revision 2 of PDF's standard security handler, and gives its entries in the trailer.
func (w *writer) encrypt() string {
	const (
		padding = "\x28\xbf\x4e\x5e\x4e\x75\x8a\x41\x64\x00\x4e\x56\xff\xfa\x01\x08\x2e\x2e\x00\xb6\xd0\x68\x3e\x80\x2f\x0c\xa9\xfe\x64\x53\x69\x7a"
		id      = "0123456789abcdef"
	)
	padded := func(password string) []byte { return []byte(password + padding)[:len(padding)] }
	owner := crypt(hash(padded("owner"))[:5], padded(w.file.Password))
	w.key = hash(padded(w.file.Password), owner, []byte{0xfc, 0xff, 0xff, 0xff}, []byte(id))[:5]
	handler := w.object(fmt.Sprintf("<< /Filter /Standard /V 1 /R 2 /P -4 /O <%x> /U <%x> >>", owner, crypt(w.key, []byte(padding))))
	return fmt.Sprintf("/Encrypt %s /ID [(%s) (%[2]s)]", handler, id)
}

func hash(parts ...[]byte) []byte {
	sum := md5.Sum(slices.Concat(parts...))
	return sum[:]
}

func crypt(key, data []byte) []byte {
	cipher, _ := rc4.NewCipher(key) // the keys have a valid length
	out := make([]byte, len(data))
	cipher.XORKeyStream(out, data)
	return out
}
