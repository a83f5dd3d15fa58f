package target

import (
	"math"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// An APIStatus is the HTTP status with which a service itself answered a call. It is zero for other targets.
type APIStatus struct {
	Status int
	// RetryAfter is 0 if the answer named no time.
	RetryAfter time.Duration
}

// Failed reports whether the status may mean that the service is overloaded or down.
func (s APIStatus) Failed() bool {
	return s.Status == http.StatusTooManyRequests || s.Status >= http.StatusInternalServerError
}

func apiStatusOf(status int, header http.Header) APIStatus {
	s, value := APIStatus{Status: status}, strings.TrimSpace(header.Get("Retry-After"))
	if seconds, err := strconv.ParseUint(value, 10, 64); err == nil {
		s.RetryAfter = time.Duration(min(seconds, math.MaxInt32)) * time.Second
	} else if date, err := http.ParseTime(value); err == nil {
		s.RetryAfter = max(time.Until(date), 0)
	}
	return s
}
