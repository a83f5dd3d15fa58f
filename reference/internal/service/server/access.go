package server

import (
	"crypto/sha256"
	"crypto/subtle"
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/nodionbot/conformance/reference/internal/fetch/signing"
	"github.com/nodionbot/conformance/reference/internal/service/jsonhttp"
)

var sameOrigin = http.NewCrossOriginProtection()

// authorize reports whether r may go on, and answers it if not.
func (s *Server) authorize(w http.ResponseWriter, r *http.Request) bool {
	switch token := s.config.Token; {
	case r.URL.Path == healthPath, r.URL.Path == signing.DirectoryPath:
		return true
	case token != "":
		if bears(r, token) {
			return true
		}
		w.Header().Set("WWW-Authenticate", "Bearer")
		jsonhttp.Error(w, http.StatusUnauthorized, "this server needs its token, in the header Authorization: Bearer TOKEN")
	// Without a token, guard against web pages in the operator's browser: by DNS rebinding (the Host is then not
	// loopback), or by a cross-origin request.
	case !namesLoopback(r.Host):
		jsonhttp.Error(w, http.StatusForbidden, "without a token, this server answers only as localhost or a loopback address")
	case sameOrigin.Check(r) != nil:
		jsonhttp.Error(w, http.StatusForbidden, "without a token, this server takes no call from a web page")
	default:
		return true
	}
	return false
}

// bears compares digests, so that the time taken does not tell the token's length either.
func bears(r *http.Request, token string) bool {
	scheme, given, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	a, b := sha256.Sum256([]byte(strings.TrimSpace(given))), sha256.Sum256([]byte(token))
	return subtle.ConstantTimeCompare(a[:], b[:]) == 1 && strings.EqualFold(scheme, "Bearer")
}

func namesLoopback(hostPort string) bool {
	host := (&url.URL{Host: hostPort}).Hostname()
	return strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback()
}
