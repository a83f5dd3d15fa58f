package fakeweb

import (
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"
)

func (w *Web) respond(rw http.ResponseWriter, r *http.Request, x exchange) {
	response, gone := x.response, r.Context().Done()
	switch {
	case !w.begin(x, gone):
		panic(http.ErrAbortHandler)
	case response.Fault == Reset:
		reset(r)
	case response.Fault != Stall:
		response.Delivery.sendBody(rw, w.writeHead(rw, r, response))
		if response.Fault != "" || response.Chunked {
			_ = http.NewResponseController(rw).Flush()
		}
	}
	if response.Fault == Stall || response.Fault == StallBody {
		x.await(nil, gone)
	}
	if response.Fault != "" {
		panic(http.ErrAbortHandler)
	}
}

// reset sends a TCP RST. Over HTTP/2 it is enough to abort the handler, which sends RST_STREAM.
func reset(r *http.Request) {
	if socket, ok := connOf(r).socket.(*net.TCPConn); ok && r.ProtoMajor == 1 {
		_ = socket.SetLinger(0)
		_ = socket.Close()
	}
}

// writeHead sends the status and headers, and returns the body that they describe.
func (w *Web) writeHead(rw http.ResponseWriter, r *http.Request, response Response) []byte {
	header, body := rw.Header(), response.Body
	header["Content-Type"] = nil // turns off sniffing
	header.Set("Date", w.date())
	if coding, asked := codings[response.Encoding]; asked && coding.acceptedBy(r) {
		header.Set("Content-Encoding", coding.header)
		body = coding.encode(body)
	}
	if !response.Chunked && response.Status != http.StatusNotModified {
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
	response.Delivery.sendHead(rw, response.Status)
	return body
}

func (w *Web) date() string { return w.now().UTC().Format(http.TimeFormat) }

// serverHeaders are those that the server sets itself. Scripted in another letter case, they would
// be sent twice.
var serverHeaders = []string{"Content-Type", "Content-Length", "Content-Encoding", "Date", "Connection", "Transfer-Encoding"}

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
