// Package accesslog reads the access logs of web servers, CDNs and load
// balancers. Each line shows its own format, so none has to be named.
package accesslog

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/nodionbot/conformance/internal/textfile"
)

// MaxLineBytes is far above what a server logs of a request that it accepts.
const MaxLineBytes = 1 << 20

var errFormat = errors.New(`no line is in a known format: common or combined (ADDRESS - - [TIME] "GET /path HTTP/1.1" 200 ...), ` +
	"JSON with a path and a status, CloudFront, ALB or IIS; a log that is packed with anything but gzip must be unpacked first")

// A Summary counts the lines of a log.
type Summary struct {
	Requests int `json:"requests"`
	// Nameless counts the requests that have no field for the user agent, as in the common log format.
	Nameless     int `json:"without_user_agent"`
	Skipped      int `json:"skipped_lines"`
	FirstSkipped int `json:"first_skipped_line,omitempty"`
}

// Read visits each request of a log, which may be packed with gzip. It counts the
// lines that it cannot read, and fails if those are all there is.
func Read(ctx context.Context, r io.Reader, visit func(Entry)) (s Summary, err error) {
	if r, err = unpack(r); err != nil {
		return s, err
	}
	lines := bufio.NewScanner(textfile.NewReader(r))
	lines.Buffer(nil, MaxLineBytes)
	lines.Split(scanLines)

	var columns []string
	number := 0
	for ctx.Err() == nil && lines.Scan() {
		number++
		line := trim(lines.Text())
		if names, ok := strings.CutPrefix(line, "#Fields:"); ok {
			columns = strings.Fields(strings.ToLower(names))
		}
		if line == "" || line[0] == '#' {
			continue
		}
		entry, ok := parse(line, columns)
		if !ok {
			if s.Skipped++; s.Skipped == 1 {
				s.FirstSkipped = number
			}
			continue
		}
		if s.Requests++; !entry.Named {
			s.Nameless++
		}
		entry.Line = number
		visit(entry)
	}
	err = errors.Join(lines.Err(), ctx.Err())
	switch {
	case errors.Is(err, bufio.ErrTooLong):
		return s, fmt.Errorf("line %d is longer than %d MiB", number+1, MaxLineBytes>>20)
	case errors.Is(err, io.ErrUnexpectedEOF):
		return s, fmt.Errorf("the gzip file is cut short, at line %d", number)
	case err == nil && s.Requests == 0 && s.Skipped > 0:
		return s, errFormat
	}
	return s, err
}

// TimeOf returns the time of one line, as [Entry.Time] holds it, or "". The rest of the line may be malformed.
func TimeOf(line string) string {
	entry, _ := parse(trim(line), nil)
	return entry.Time
}

// parse reads a line of any format. columns are from the last #Fields line, if there was one.
func parse(line string, columns []string) (Entry, bool) {
	if strings.HasPrefix(line, "{") {
		return parseJSON(line)
	}
	if match := w3cStart.FindStringSubmatch(line); match != nil && columns == nil {
		entry, ok := parseW3C(line, defaultColumns(line))
		entry.Time = match[1] + " " + match[2] + " UTC"
		return entry, ok
	}
	if entry, ok := parseW3C(line, columns); ok {
		return entry, true
	}
	if match := albStart.FindStringSubmatch(line); match != nil {
		return parseALB(match, line[len(match[0]):])
	}
	return parseCommon(line)
}

func unpack(r io.Reader) (io.Reader, error) {
	buffered := bufio.NewReader(r)
	switch start, err := buffered.Peek(2); {
	case string(start) == "\x1f\x8b":
		return gzip.NewReader(buffered)
	case err != nil && !errors.Is(err, io.EOF):
		return nil, err
	}
	return buffered, nil
}

func trim(line string) string { return strings.Trim(line, " \t\r\n\uFEFF") }

// scanLines is bufio.ScanLines, but a lone CR ends a line too.
func scanLines(data []byte, atEOF bool) (advance int, line []byte, err error) {
	i := bytes.IndexAny(data, "\r\n")
	if i >= 0 && i+1 < len(data) && data[i] == '\r' && data[i+1] != '\n' {
		return i + 1, data[:i], nil
	}
	return bufio.ScanLines(data, atEOF)
}
