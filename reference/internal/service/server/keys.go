package server

import (
	"maps"
	"net/http"
	"time"

	"github.com/nodionbot/conformance/reference/internal/service/jsonhttp"
)

// keyDirectory gives the public keys, for the sites that verify our requests.
func (s *Server) keyDirectory(w http.ResponseWriter, _ *http.Request) {
	profile := s.config.Fetch.Profile
	if profile == nil || profile.Signer == nil {
		jsonhttp.Error(w, http.StatusNotFound, "this server signs no requests")
		return
	}
	header, body, err := profile.Signer.Directory(time.Now())
	if err != nil {
		jsonhttp.Error(w, http.StatusInternalServerError, err.Error())
		return
	}
	maps.Copy(w.Header(), header)
	_, _ = w.Write(body) // fails only when the caller has gone
}
