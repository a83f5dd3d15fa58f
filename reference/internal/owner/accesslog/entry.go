package accesslog

import (
	"iter"
	"net"
	"net/netip"
	"strconv"
	"strings"
)

// An Entry is one request.
type Entry struct {
	Line int
	// Time is as the log has it, with its zone where the format implies one.
	Time string
	// Addr is invalid where the server logged a name in its place.
	Addr netip.Addr
	// Forwarded says that the line also has a header such as X-Forwarded-For, which does not start with Addr.
	Forwarded bool
	// Host is in lower case, without a port. It is empty if the log has none.
	Host string
	// Target is the path and query. It is empty for a request that had none.
	Target string
	Status int
	// Named says that the line has a field for the UserAgent.
	Named     bool
	UserAgent string
}

// Products yields the words of the user agent in lower case, but not one that it
// says it is "like", nor those of a URL or an e-mail address.
func (e Entry) Products() iter.Seq[string] {
	return func(yield func(string) bool) {
		previous := ""
		for part := range strings.FieldsFuncSeq(strings.ToLower(e.UserAgent), endsPart) {
			if strings.Contains(part, "://") || strings.Contains(part, "@") {
				continue
			}
			for word := range strings.FieldsFuncSeq(part, endsWord) {
				if previous != "like" && !yield(word) {
					return
				}
				previous = word
			}
		}
	}
}

// ByUserAgent memoises answer by user agent, since a log repeats a few of them on most lines.
func ByUserAgent[T any](answer func(Entry) T) func(Entry) T {
	const maxAgents, maxAgentBytes = 10_000, 1024
	known := map[string]T{}
	return func(e Entry) T {
		value, ok := known[e.UserAgent]
		if !ok {
			if len(known) == maxAgents {
				clear(known)
			}
			if value = answer(e); len(e.UserAgent) <= maxAgentBytes {
				known[strings.Clone(e.UserAgent)] = value
			}
		}
		return value
	}
}

func endsPart(c rune) bool {
	return c == ' ' || c == ';' || c == ',' || c == '(' || c == ')' || c == '+'
}

func endsWord(c rune) bool {
	return (c < 'a' || c > 'z') && (c < '0' || c > '9') && c != '-' && c != '_'
}

// address reads an address with or without a port, or the first of a list.
func address(text string) netip.Addr {
	text, _, _ = strings.Cut(text, ",")
	addr, _ := netip.ParseAddr(hostName(text))
	return addr.Unmap().WithZone("")
}

// isForwarded reports whether a header such as X-Forwarded-For names another visitor than addr.
func isForwarded(addr netip.Addr, header string) bool {
	if !strings.ContainsAny(header, ".:") {
		return false
	}
	visitor := address(header)
	return visitor.IsValid() && visitor != addr
}

func hasPort(text string) bool {
	_, _, err := net.SplitHostPort(text)
	return err == nil
}

func hostName(text string) string {
	if host, _, err := net.SplitHostPort(text); err == nil {
		text = host
	}
	if text == "-" || text == "_" { // "_" is nginx's name for a server that takes any host
		return ""
	}
	return strings.ToLower(strings.Trim(text, "[]."))
}

func status(text string) (int, bool) {
	code, err := strconv.ParseUint(text, 10, 16)
	if err != nil || len(text) != 3 {
		return 0, false
	}
	return int(code), true
}

// splitRequest reads a request line, such as "GET /a HTTP/1.1".
func splitRequest(request string) (host, target string) {
	_, url, _ := strings.Cut(request, " ")
	if i := strings.LastIndex(url, " HTTP/"); i >= 0 {
		url = url[:i]
	}
	return splitURL(url)
}

// splitURL is laxer than net/url, since a log holds whatever a visitor sent.
func splitURL(url string) (host, target string) {
	if strings.HasPrefix(url, "/") {
		return "", url
	}
	_, absolute, ok := strings.Cut(url, "://")
	if !ok {
		return "", ""
	}
	if i := strings.IndexAny(absolute, "/?"); i >= 0 {
		return hostName(absolute[:i]), "/" + strings.TrimPrefix(absolute[i:], "/")
	}
	return hostName(absolute), "/"
}
