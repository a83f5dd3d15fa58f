package blocklist

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"github.com/nodionbot/conformance/internal/textfile"
)

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// A window slides over a file of any length, so that its comments take no memory.
type window struct {
	source *bufio.Reader // nil once it has ended
	// rest is the text that comes next, with \n for each line end.
	rest      string
	linesRead int
}

func newWindow(r io.Reader) window {
	return window{source: bufio.NewReader(textfile.NewReader(r))}
}

// fill makes rest hold the longest line or row that there may be.
func (w *window) fill() error {
	for w.source != nil && len(w.rest) <= maxLineBytes {
		more, err := io.ReadAll(io.LimitReader(w.source, maxLineBytes))
		if err != nil {
			return err
		}
		if len(more) < maxLineBytes {
			w.source = nil
		} else if next, _ := w.source.Peek(1); string(next) == "\n" && more[len(more)-1] == '\r' {
			more = more[:len(more)-1] // the \n alone will do
		}
		w.rest += lineEnds.Replace(string(more))
	}
	if len(w.rest) > maxLineBytes && !strings.Contains(w.rest[:maxLineBytes+1], "\n") {
		return fmt.Errorf("the line is larger than %d MiB", maxLineBytes>>20)
	}
	return nil
}

func (w *window) consume(length int) {
	length = min(length, len(w.rest))
	w.linesRead += strings.Count(w.rest[:length], "\n")
	w.rest = w.rest[length:]
}
