package yamltree

import (
	"fmt"
	"io"
	"strings"

	"github.com/nodionbot/conformance/internal/textfile"
)

const maxFileBytes = 1 << 20

// ReadText reads a file of up to 1 MiB: UTF-8, or UTF-16 with a byte order mark.
func ReadText(file string, r io.Reader) (string, error) {
	text, err := io.ReadAll(io.LimitReader(textfile.NewReader(r), maxFileBytes+1))
	if err != nil {
		return "", fmt.Errorf("%s: %w", file, err)
	}
	if len(text) > maxFileBytes {
		return "", &Error{Position{file, 1}, "the file is larger than 1 MiB"}
	}
	if before, _, found := strings.Cut(string(text), "\uFFFD"); found {
		return "", &Error{Position{file, strings.Count(before, "\n") + 1}, `the file is not UTF-8; save it so, or write U+FFFD as "\uFFFD"`}
	}
	return string(text), nil
}

// PlainLineEnds turns CRLF and CR into LF, as YAML says and its parser does not always do.
func PlainLineEnds(text string) string {
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
}
