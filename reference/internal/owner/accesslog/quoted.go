package accesslog

import (
	"regexp"
	"strconv"
	"strings"
)

// parseCommon reads: [host:port] client ident user [time] "request" status bytes ["referer" "agent" ...]
func parseCommon(line string) (e Entry, ok bool) {
	// The user name is the visitor's to choose, but a quote in it is escaped.
	head, rest, ok := strings.Cut(line, `] "`)
	open := strings.LastIndex(head, " [")
	if !ok || open < 0 {
		return e, false
	}
	e.Time = head[open+len(" ["):]
	first, others, _ := strings.Cut(head, " ")
	second, _, _ := strings.Cut(others, " ")
	e.Addr = address(first)
	if client := address(second); client.IsValid() && (!e.Addr.IsValid() || hasPort(first)) {
		e.Host, e.Addr = hostName(first), client
	}
	request, rest, ok := cutQuoted(rest)
	if !ok {
		return e, false
	}
	_, e.Target = splitRequest(request) // ignore the host of an absolute target, since the visitor chose it

	numbers, rest, more := strings.Cut(rest, `"`)
	code, _, _ := strings.Cut(strings.TrimSpace(numbers), " ")
	if e.Status, ok = status(code); !ok || !more {
		return e, ok
	}
	_, rest, _ = cutQuoted(rest) // the referer
	_, rest, _ = strings.Cut(rest, `"`)
	e.UserAgent, rest, e.Named = cutQuoted(rest)
	if header, ok := strings.CutPrefix(rest, ` "`); ok { // nginx's usual format ends with X-Forwarded-For
		header, _, _ = cutQuoted(header)
		e.Forwarded = isForwarded(e.Addr, header) && !hasPort(header) // with a port, it is the upstream server
	}
	return e, e.Named
}

// albStart matches a line of an AWS load balancer, up to its request. It captures the time, the client and the status.
var albStart = regexp.MustCompile(`^(?:\w+ )?(\d{4}-\S+Z) \S+ (\S+) \S+ \S+ \S+ \S+ (\S+) \S+ \S+ \S+ "`)

func parseALB(start []string, rest string) (e Entry, ok bool) {
	// The client always has a port, and an IPv6 address has no brackets before it.
	e.Time, e.Addr = start[1], address(start[2][:max(strings.LastIndexByte(start[2], ':'), 0)])
	e.Status, _ = status(start[3]) // "-" where the client left before the answer
	request, rest, _ := cutQuoted(rest)
	e.Host, e.Target = splitRequest(request)
	e.UserAgent, _, e.Named = cutQuoted(strings.TrimPrefix(rest, ` "`))
	return e, e.Named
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
