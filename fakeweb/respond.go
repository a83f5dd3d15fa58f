package fakeweb

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"io"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/andybalholm/brotli"
)

func (w *Web) respond(rw http.ResponseWriter, r *http.Request, x exchange) {
	response := x.response
	if hold := response.Hold; hold != nil {
		hold.arrive.Do(func() { close(hold.arrived) })
		x.await(r, hold.released)
	}
	w.markAnswered(x)
	switch response.Fault {
	case Reset:
		reset(r)
	case Stall:
		x.await(r, nil)
	}

	body := w.writeHead(rw, r, response)
	_, _ = rw.Write(body) // a client may hang up when it likes
	if response.Fault == "" && !response.Chunked {
		return
	}
	_ = http.NewResponseController(rw).Flush()
	switch response.Fault {
	case Cut:
		panic(http.ErrAbortHandler)
	case StallBody:
		x.await(r, nil)
	}
}

// await returns when released is closed. If the client or the scene goes first,
// it aborts the handler.
func (x exchange) await(r *http.Request, released <-chan struct{}) {
	select {
	case <-released:
		return
	case <-r.Context().Done():
	case <-x.scene.ended:
	}
	panic(http.ErrAbortHandler)
}

// reset aborts the handler with a TCP RST, or with RST_STREAM over HTTP/2.
func reset(r *http.Request) {
	if socket, ok := connOf(r).socket.(*net.TCPConn); ok && r.ProtoMajor == 1 {
		_ = socket.SetLinger(0)
		_ = socket.Close()
	}
	panic(http.ErrAbortHandler)
}

// writeHead sends the status and headers, and returns the body that they describe.
func (w *Web) writeHead(rw http.ResponseWriter, r *http.Request, response Response) []byte {
	header, body := rw.Header(), response.Body
	header["Content-Type"] = nil // turns off sniffing
	header.Set("Date", w.now().UTC().Format(http.TimeFormat))
	if response.Encoding != "" && accepts(r, response.Encoding) {
		header.Set("Content-Encoding", response.Encoding)
		body = compress(response.Encoding, body)
	}
	if !response.Chunked {
		promised := len(body)
		if response.Fault != "" {
			promised += 1024
		}
		header.Set("Content-Length", strconv.Itoa(promised))
	}
	for name, values := range response.Header {
		if canonical := http.CanonicalHeaderKey(name); slices.Contains(serverHeaders, canonical) {
			name = canonical
		}
		header[name] = values
	}
	rw.WriteHeader(response.Status)
	return body
}

// serverHeaders are those that would be sent twice under another letter case.
var serverHeaders = []string{"Content-Type", "Content-Length", "Content-Encoding", "Date", "Connection", "Transfer-Encoding"}

var compressors = map[string]func(io.Writer) io.WriteCloser{
	"gzip":    func(w io.Writer) io.WriteCloser { return gzip.NewWriter(w) },
	"deflate": func(w io.Writer) io.WriteCloser { return zlib.NewWriter(w) },
	"br":      func(w io.Writer) io.WriteCloser { return brotli.NewWriterLevel(w, 2) },
}

func compress(encoding string, body []byte) []byte {
	var out bytes.Buffer
	compressor := compressors[encoding](&out)
	_, _ = compressor.Write(body) // a bytes.Buffer cannot fail
	_ = compressor.Close()
	return out.Bytes()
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

// notModified evaluates a conditional request as RFC 9110, section 13.2.2, orders.
func notModified(r *http.Request, response Response) bool {
	if response.Status != http.StatusOK || response.Fault != "" {
		return false
	}
	if tags := r.Header.Get("If-None-Match"); tags != "" {
		etag := strings.TrimPrefix(headerValue(response.Header, "ETag"), "W/")
		return etag != "" && slices.ContainsFunc(strings.Split(tags, ","), func(tag string) bool {
			return strings.TrimPrefix(strings.TrimSpace(tag), "W/") == etag
		})
	}
	since, err := http.ParseTime(r.Header.Get("If-Modified-Since"))
	if err != nil {
		return false
	}
	modified, err := http.ParseTime(headerValue(response.Header, "Last-Modified"))
	return err == nil && !modified.After(since)
}

// headerValue is Header.Get for a header whose names are in any letter case.
func headerValue(header http.Header, name string) string {
	for key, values := range header {
		if strings.EqualFold(key, name) && len(values) > 0 {
			return values[0]
		}
	}
	return ""
}
