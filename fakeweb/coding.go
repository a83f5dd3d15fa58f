package fakeweb

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/andybalholm/brotli"
)

// A coding is one way to compress a body.
type coding struct {
	// header is its Content-Encoding. A request must advertise each name in it.
	header string
	encode func(body []byte) []byte
}

var codings = map[string]coding{
	"gzip":    {"gzip", gzipped},
	"deflate": {"deflate", deflated},
	"br":      {"br", brotlied},
	"zstd":    {"zstd", zstdFrame},
	// These are valid, but rare enough that a client may not handle them.
	"gzip-members":  {"gzip", gzipMembers},
	"gzip-named":    {"gzip", gzipNamed},
	"gzip-capitals": {"GZIP", gzipped},
	"gzip-then-br":  {"gzip, br", func(body []byte) []byte { return brotlied(gzipped(body)) }},
}

// Encodings lists the values of [Response.Encoding].
func Encodings() []string { return slices.Sorted(maps.Keys(codings)) }

type compressor interface {
	io.WriteCloser
	Reset(io.Writer)
}

var (
	gzipped  = pooled(func() compressor { return gzip.NewWriter(nil) })
	deflated = pooled(func() compressor { return zlib.NewWriter(nil) })
	brotlied = pooled(func() compressor { return brotli.NewWriterLevel(nil, 2) })
)

// pooled reuses its compressors, since each has tables of about a megabyte.
func pooled(newCompressor func() compressor) func([]byte) []byte {
	pool := &sync.Pool{New: func() any { return newCompressor() }}
	return func(body []byte) []byte {
		c := pool.Get().(compressor)
		defer pool.Put(c)
		var out bytes.Buffer
		c.Reset(&out)
		_, _ = c.Write(body) // a bytes.Buffer cannot fail
		_ = c.Close()
		return out.Bytes()
	}
}

// gzipMembers writes each third of the body as a gzip stream of its own (RFC 1952, section 2.2).
func gzipMembers(body []byte) []byte {
	third := len(body) / 3
	return slices.Concat(gzipped(body[:third]), gzipped(body[third:2*third]), gzipped(body[2*third:]))
}

// gzipNamed has the optional fields of the header that a file from the gzip program has.
func gzipNamed(body []byte) []byte {
	var out bytes.Buffer
	w, _ := gzip.NewWriterLevel(&out, gzip.HuffmanOnly)
	w.Name, w.Comment, w.Extra = "index.html", "stored compressed", []byte("fw\x00\x00")
	_, _ = w.Write(body)
	_ = w.Close()
	return out.Bytes()
}

// zstdFrame stores the body in raw blocks (RFC 8878, section 3.1.1.2). Each has five bytes at most, so a client
// that skips decoding finds no whole word in the frame.
func zstdFrame(body []byte) []byte {
	const blockSize = 5
	frame := []byte{0x28, 0xB5, 0x2F, 0xFD, 0, 0} // the magic number, no options, and a window of 1 KiB
	for block := range slices.Chunk(body, blockSize) {
		frame = append(append(frame, byte(len(block)<<3), 0, 0), block...)
	}
	return append(frame, 1, 0, 0) // an empty last block
}

func (c coding) acceptedBy(r *http.Request) bool {
	return !slices.ContainsFunc(strings.Split(strings.ToLower(c.header), ", "), func(name string) bool { return !accepts(r, name) })
}

// accepts reports whether the request names the encoding with a weight above 0.
func accepts(r *http.Request, encoding string) bool {
	for offer := range strings.SplitSeq(strings.ToLower(strings.Join(r.Header.Values("Accept-Encoding"), ",")), ",") {
		name, weight, weighted := strings.Cut(strings.ReplaceAll(offer, " ", ""), ";q=")
		if name == encoding {
			return !weighted || strings.Trim(weight, "0.") != ""
		}
	}
	return false
}
