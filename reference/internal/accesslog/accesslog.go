// Package accesslog reads a web server's log in the common or combined format.
package accesslog

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"net/netip"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxLineBytes is far above what a server logs of a request that it accepts.
const MaxLineBytes = 1 << 20

// An Entry is one request.
type Entry struct {
	Line int
	// Addr is invalid where the server logged a name in its place.
	Addr netip.Addr
	// Target is the path and query. It is empty for a request that had none.
	Target string
	Status int
	// Combined says that the line has a field for the UserAgent.
	Combined  bool
	UserAgent string
}

// Products yields the words of the user agent in lower case, but not one that it
// says it is "like".
func (e Entry) Products() iter.Seq[string] {
	return func(yield func(string) bool) {
		previous := ""
		for word := range strings.FieldsFuncSeq(strings.ToLower(e.UserAgent), endsWord) {
			if previous != "like" && !yield(word) {
				return
			}
			previous = word
		}
	}
}

func endsWord(c rune) bool {
	return (c < 'a' || c > 'z') && (c < '0' || c > '9') && c != '-' && c != '_'
}

// A Summary counts the lines of a log.
type Summary struct {
	Requests int `json:"requests"`
	// Nameless requests are in the common format, which has no user agent.
	Nameless     int `json:"without_user_agent"`
	Skipped      int `json:"skipped_lines"`
	FirstSkipped int `json:"first_skipped_line,omitempty"`
}

// Read visits each request. It counts the lines that it cannot read, and fails
// if those are all there is.
func Read(ctx context.Context, r io.Reader, visit func(Entry)) (Summary, error) {
	lines := bufio.NewScanner(transform.NewReader(r, unicode.BOMOverride(unicode.UTF8.NewDecoder())))
	lines.Buffer(nil, MaxLineBytes)
	lines.Split(scanLines)

	var s Summary
	number := 0
	for ctx.Err() == nil && lines.Scan() {
		number++
		line := strings.Trim(lines.Text(), " \t\uFEFF")
		if line == "" {
			continue
		}
		entry, ok := parse(line)
		if !ok {
			if s.Skipped++; s.Skipped == 1 {
				s.FirstSkipped = number
			}
			continue
		}
		if s.Requests++; !entry.Combined {
			s.Nameless++
		}
		entry.Line = number
		visit(entry)
	}
	err := errors.Join(lines.Err(), ctx.Err())
	switch {
	case errors.Is(err, bufio.ErrTooLong):
		return s, fmt.Errorf("line %d is longer than %d MiB", number+1, MaxLineBytes>>20)
	case err == nil && s.Requests == 0 && s.Skipped > 0:
		return s, errors.New(`no line is in the common or combined format, ADDRESS - - [TIME] "GET /path HTTP/1.1" 200 ...; a compressed log must be unpacked first`)
	}
	return s, err
}

// scanLines is bufio.ScanLines, for which a lone CR ends no line.
func scanLines(data []byte, atEOF bool) (advance int, line []byte, err error) {
	i := bytes.IndexAny(data, "\r\n")
	if i >= 0 && i+1 < len(data) && data[i] == '\r' && data[i+1] != '\n' {
		return i + 1, data[:i], nil
	}
	return bufio.ScanLines(data, atEOF)
}

// parse reads: client ident user [time] "request" status bytes ["referer" "agent" ...]
func parse(line string) (e Entry, ok bool) {
	// The user name is the visitor's to choose, but a quote in it is escaped.
	head, rest, ok := strings.Cut(line, `] "`)
	if !ok || !strings.Contains(head, " [") {
		return e, false
	}
	client, _, _ := strings.Cut(head, " ")
	if addr, err := netip.ParseAddr(strings.TrimSuffix(client, ",")); err == nil {
		e.Addr = addr.Unmap().WithZone("")
	}
	request, rest, ok := cutQuoted(rest)
	if !ok {
		return e, false
	}
	e.Target = target(request)

	numbers, rest, more := strings.Cut(rest, `"`)
	status, _, _ := strings.Cut(strings.TrimSpace(numbers), " ")
	code, err := strconv.ParseUint(status, 10, 16)
	if err != nil || len(status) != 3 {
		return e, false
	}
	e.Status = int(code)
	if !more {
		return e, true
	}
	_, rest, _ = cutQuoted(rest) // the referer
	_, rest, _ = strings.Cut(rest, `"`)
	e.UserAgent, _, e.Combined = cutQuoted(rest)
	return e, e.Combined
}

// cutQuoted reads up to the closing quote, and undoes Apache's and nginx's escapes.
func cutQuoted(s string) (value, rest string, ok bool) {
	var out strings.Builder
	for {
		i := strings.IndexAny(s, `"\`)
		if i < 0 {
			return "", "", false
		}
		out.WriteString(s[:i])
		if s[i] == '"' {
			return out.String(), s[i+1:], true
		}
		c, _, tail, err := strconv.UnquoteChar(s[i:], '"')
		if err != nil || c > 0xFF {
			c, tail = '\\', s[i+1:]
		}
		out.WriteByte(byte(c))
		s = tail
	}
}

func target(request string) string {
	_, path, _ := strings.Cut(request, " ")
	if i := strings.LastIndex(path, " HTTP/"); i >= 0 {
		path = path[:i]
	}
	if strings.HasPrefix(path, "/") {
		return path
	}
	_, absolute, ok := strings.Cut(path, "://")
	if !ok {
		return ""
	}
	if i := strings.IndexAny(absolute, "/?"); i >= 0 {
		return "/" + strings.TrimPrefix(absolute[i:], "/")
	}
	return "/"
}
