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

// Read decodes r's body into v, and ignores the fields that v lacks. If it cannot, it answers the call and returns false.
func Read(w http.ResponseWriter, r *http.Request, v any) bool {
	body, ok := ReadBody(w, r)
	if !ok {
		return false
	}
	if err := Decode(body, v); err != nil {
		Error(w, http.StatusBadRequest, err.Error())
		return false
	}
	return true
}

// ReadBody returns r's body without a byte order mark. If it cannot, it answers 400, 408, 413 or 503, and ok is false.
func ReadBody(w http.ResponseWriter, r *http.Request) (body []byte, ok bool) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBodyBytes))
	switch _, tooLarge := errors.AsType[*http.MaxBytesError](err); {
	case err == nil:
		return bytes.TrimPrefix(body, []byte("\uFEFF")), true
	case tooLarge:
		Error(w, http.StatusRequestEntityTooLarge, fmt.Sprintf("the body is larger than %d bytes", maxBodyBytes))
	case errors.Is(err, ErrBusy):
		Busy(w, http.StatusServiceUnavailable, 1, err.Error())
	case errors.Is(err, os.ErrDeadlineExceeded):
		Error(w, http.StatusRequestTimeout, "the body did not arrive in time")
	default:
		Error(w, http.StatusBadRequest, "the body cannot be read: "+err.Error())
	}
	return nil, false
}

// Decode is json.Unmarshal, with errors that speak of the call and not of Go's types.
func Decode(body []byte, v any) error {
	err := json.Unmarshal(body, v)
	if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%s cannot take this JSON %.40s", cmp.Or(mistyped.Field, "the call"), mistyped.Value)
	}
	if err != nil {
		return fmt.Errorf("the body is not the JSON that this call takes: %w", err)
	}
	return nil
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
