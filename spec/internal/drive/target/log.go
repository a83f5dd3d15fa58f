package target

import (
	"errors"
	"strings"
)

// A LogError is an error with the end of the target's own output beside it. That
// output may hold secrets, so Error leaves it out: it is for the terminal alone.
type LogError struct {
	Err error
	Log string
}

func (e *LogError) Error() string { return e.Err.Error() }

func (e *LogError) Unwrap() error { return e.Err }

// WithLog puts the end of a program's output beside an error. With no error or
// no output, it returns err.
func WithLog(err error, output string) error {
	if output = LastOf(output); err == nil || output == "" {
		return err
	}
	return &LogError{Err: err, Log: output}
}

// LastOf gives the last lines of a program's output.
func LastOf(output string) string {
	const limit = 8 << 10
	// A cut within a line could leave a part of a secret, which no mask would match.
	if output = strings.TrimSpace(output); len(output) > limit {
		_, output, _ = strings.Cut(output[len(output)-limit:], "\n")
	}
	return output
}

// LogOf gives the output beside an error, if there is any.
func LogOf(err error) string {
	if logged, ok := errors.AsType[*LogError](err); ok {
		return logged.Log
	}
	return ""
}
