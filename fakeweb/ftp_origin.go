package fakeweb

import (
	"net"
	"net/http"
	"strings"
)

const (
	ftpPort      = "21"
	implicitPort = "990" // where TLS starts at once, and not after AUTH TLS
)

// IsFTP reports whether a URL in the form of [Normalize] is an ftp or ftps one.
func IsFTP(url string) bool {
	return strings.HasPrefix(url, "ftp://") || strings.HasPrefix(url, "ftps://")
}

// overFTP reduces a response to what FTP can say: 200 (the file), 404 (no such file) or 503 (try later).
// Content-Type is kept for clients that ask the proxy with GET ftp://.
func overFTP(r Response) Response {
	reduced := Response{Status: http.StatusNotFound, Fault: r.Fault, Hold: r.Hold}
	switch {
	case r.Status < http.StatusMultipleChoices:
		reduced.Status, reduced.Body = http.StatusOK, r.Body
		if mediaType := headerValue(r.Header, "Content-Type"); mediaType != "" {
			reduced.Header = http.Header{"Content-Type": {mediaType}}
		}
	case r.Status >= http.StatusInternalServerError, r.Status == http.StatusTooManyRequests:
		reduced.Status = http.StatusServiceUnavailable
	}
	return reduced
}

// speaksFTP reports whether a tunnel to host and port leads to an FTP server. The
// client's first byte cannot tell, since such a server speaks first.
func (w *Web) speaksFTP(host, port string) bool {
	if port == ftpPort || port == implicitPort {
		return !w.hasScripts("http", host, port) && !w.hasScripts("https", host, port)
	}
	return w.hasScripts("ftp", host, port) || w.hasScripts("ftps", host, port)
}

func (w *Web) hasScripts(scheme, host, port string) bool {
	root, _ := Normalize(scheme + "://" + net.JoinHostPort(host, port))
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.scene.origins[originOf(root)]
}
