package wire

import (
	"bytes"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/andybalholm/brotli"
)

const maxCodings = 3

// A decoder returns the first limit bytes that data decodes to. Beside an error, it returns those before the damage.
type decoder func(data []byte, limit int) ([]byte, error)

func readUpTo(r io.Reader, limit int) ([]byte, error) {
	return io.ReadAll(io.LimitReader(r, int64(limit)))
}

// decodersFor returns the decoders in the order to apply them. Like browsers, it
// passes over a value that names no compression, such as "none" or "UTF-8".
func decodersFor(header http.Header) ([]decoder, error) {
	var decoders []decoder
	for _, line := range header["Content-Encoding"] {
		for coding := range strings.SplitSeq(strings.ToLower(line), ",") {
			switch strings.TrimSpace(coding) {
			case "gzip", "x-gzip":
				decoders = append(decoders, gunzip)
			case "deflate":
				decoders = append(decoders, inflate)
			case "br":
				decoders = append(decoders, unbrotli)
			case "zstd", "compress", "x-compress", "dcb", "dcz":
				return nil, ErrCoding
			}
		}
	}
	if len(decoders) > maxCodings {
		return nil, ErrCoding
	}
	slices.Reverse(decoders)
	return decoders, nil
}

func gunzip(data []byte, limit int) ([]byte, error) {
	members := &gzipMembers{member: new(gzip.Reader), rest: bytes.NewBuffer(data)}
	if err := members.next(); err != nil {
		return nil, err
	}
	return readUpTo(members, limit)
}

// gzipMembers reads concatenated gzip members, and ignores trailing garbage as browsers do. gzip.Reader alone
// fails on what sites append, such as a newline or a cache plug-in's comment.
type gzipMembers struct {
	member *gzip.Reader
	rest   *bytes.Buffer
}

func (g *gzipMembers) next() error {
	err := g.member.Reset(g.rest)
	g.member.Multistream(false)
	return err
}

func (g *gzipMembers) Read(p []byte) (int, error) {
	const magic = "\x1f\x8b"
	n, err := g.member.Read(p)
	if errors.Is(err, io.EOF) && bytes.HasPrefix(g.rest.Bytes(), []byte(magic)) {
		err = g.next()
	}
	return n, err
}

// inflate also takes the bare stream that some servers send for zlib's format.
func inflate(data []byte, limit int) ([]byte, error) {
	r, err := zlib.NewReader(bytes.NewReader(data))
	if err != nil {
		r = flate.NewReader(bytes.NewReader(data))
	}
	return readUpTo(r, limit)
}

func unbrotli(data []byte, limit int) ([]byte, error) {
	return readUpTo(brotli.NewReader(bytes.NewReader(data)), limit)
}
