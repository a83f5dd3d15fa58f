// Package jsonhttp reads and writes the JSON bodies of the reference's HTTP APIs.
package jsonhttp

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strconv"

	"github.com/nodionbot/conformance/spec/protocol"
)

// maxBodyBytes limits a call's body. A full batch of the longest URLs fits.
const maxBodyBytes = 1 << 20

// ErrBusy is for a body to give when there is no room to read it.
var ErrBusy = errors.New("the server is busy")

// Read decodes r's body into v. If it cannot, it answers 400, 408, 413 or 503 and returns false.
func Read(w http.ResponseWriter, r *http.Request, v any) bool {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBodyBytes))
	if err == nil {
		err = json.Unmarshal(bytes.TrimPrefix(body, []byte("\uFEFF")), v)
	}
	_, tooLarge := errors.AsType[*http.MaxBytesError](err)
	mistyped, isMistyped := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case err == nil:
		return true
	case tooLarge:
		Error(w, http.StatusRequestEntityTooLarge, fmt.Sprintf("the body is larger than %d bytes", maxBodyBytes))
	case errors.Is(err, ErrBusy):
		Busy(w, http.StatusServiceUnavailable, 1, err.Error())
	case errors.Is(err, os.ErrDeadlineExceeded):
		Error(w, http.StatusRequestTimeout, "the body did not arrive in time")
	case isMistyped: // its own text speaks of Go's types
		Error(w, http.StatusBadRequest, fmt.Sprintf("%s cannot take this JSON %.40s", cmp.Or(mistyped.Field, "the call"), mistyped.Value))
	default:
		Error(w, http.StatusBadRequest, "the body is not the JSON that this call takes: "+err.Error())
	}
	return false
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

// Error answers a call that cannot be served.
func Error(w http.ResponseWriter, status int, message string) {
	Write(w, status, protocol.ErrorReply{Error: message})
}

// Busy answers a call that may succeed shortly. It frees the connection for another client.
func Busy(w http.ResponseWriter, status, retryAfterSeconds int, message string) {
	w.Header().Set("Retry-After", strconv.Itoa(retryAfterSeconds))
	w.Header().Set("Connection", "close")
	Error(w, status, message)
}
