// Package jsonhttp reads and writes the JSON bodies of the reference's HTTP APIs.
package jsonhttp

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/nodionbot/conformance/spec/protocol"
)

// MaxBodyBytes limits a call's body. A full batch of the longest URLs fits.
const MaxBodyBytes = 1 << 20

// ErrBusy is for a body to give when there is no room to read it.
var ErrBusy = errors.New("the server is busy")

// Read decodes r's body into v. If it cannot, it answers 400, 413 or 503 and returns false.
func Read(w http.ResponseWriter, r *http.Request, v any) bool {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, MaxBodyBytes))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		Error(w, http.StatusRequestEntityTooLarge, fmt.Sprintf("the body is larger than %d bytes", MaxBodyBytes))
		return false
	}
	if errors.Is(err, ErrBusy) {
		Busy(w, http.StatusServiceUnavailable, err.Error())
		return false
	}
	if err == nil {
		err = json.Unmarshal(body, v)
	}
	if err != nil {
		Error(w, http.StatusBadRequest, "the body is not the JSON that this call takes: "+err.Error())
	}
	return err == nil
}

// Write answers with v.
func Write(w http.ResponseWriter, status int, v any) {
	Begin(w, status)
	_ = json.NewEncoder(w).Encode(v) // fails only when the caller has gone
}

// Begin sends the headers of an answer whose JSON the caller writes.
func Begin(w http.ResponseWriter, status int) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(status)
}

// Error answers a faulty call.
func Error(w http.ResponseWriter, status int, message string) {
	Write(w, status, protocol.ErrorReply{Error: message})
}

// Busy answers a call that may succeed shortly. It frees the connection for another client.
func Busy(w http.ResponseWriter, status int, message string) {
	w.Header().Set("Retry-After", "1")
	w.Header().Set("Connection", "close")
	Error(w, status, message)
}
