package blocklist

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/nodionbot/conformance/internal/textfile"
)

const maxLineBytes = 32 << 20

// A lineReader reads and counts lines that end in LF, CRLF or CR.
type lineReader struct {
	scanner *bufio.Scanner
	number  int
	// searched is how much of an unfinished line is known to hold no line end.
	searched int
}

func newLineReader(r io.Reader) *lineReader {
	l := &lineReader{scanner: bufio.NewScanner(textfile.NewReader(r))}
	l.scanner.Buffer(nil, maxLineBytes+len("\r\n"))
	l.scanner.Split(l.split)
	return l
}

func (l *lineReader) next() (line string, ok bool) {
	l.number++
	ok = l.scanner.Scan()
	return l.scanner.Text(), ok
}

func (l *lineReader) err() error {
	if errors.Is(l.scanner.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("the line is larger than %d MiB", maxLineBytes>>20)
	}
	return l.scanner.Err()
}

func (l *lineReader) split(data []byte, atEOF bool) (advance int, line []byte, err error) {
	end := len(data)
	if at := bytes.IndexAny(data[l.searched:], "\r\n"); at >= 0 {
		end = l.searched + at
	}
	rest := data[end:]
	if end > maxLineBytes {
		return 0, nil, bufio.ErrTooLong
	}
	if len(data) == 0 || !atEOF && (len(rest) == 0 || string(rest) == "\r") { // an LF may follow
		l.searched = end
		return 0, nil, nil
	}
	l.searched = 0
	if bytes.HasPrefix(rest, []byte("\r\n")) {
		return end + 2, data[:end], nil
	}
	return min(end+1, len(data)), data[:end], nil
}
