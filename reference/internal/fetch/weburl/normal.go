package weburl

import (
	"net/netip"
	"strconv"
	"strings"
)

// isNormal reports whether the parser would return raw as it is. Most URLs are
// that plain, and parsing one costs about as much as requesting it. When in doubt it says no.
func isNormal(raw string) bool {
	defaultPort := "443"
	rest, ok := strings.CutPrefix(raw, "https://")
	if !ok {
		defaultPort = "80"
		rest, ok = strings.CutPrefix(raw, "http://")
	}
	pathAt := strings.IndexByte(rest, '/')
	if !ok || pathAt < 0 || len(raw) > MaxLength {
		return false
	}
	host, port, hasPort := strings.Cut(rest[:pathAt], ":")
	if hasPort {
		if _, err := strconv.ParseUint(port, 10, 16); err != nil || port[0] == '0' || port == defaultPort {
			return false
		}
	}
	path, query, _ := strings.Cut(rest[pathAt:], "?")
	return isNormalHost(host) && isNormalPath(path) && queryBytes.holds(query)
}

func isNormalPath(path string) bool {
	return pathBytes.holds(path) && !strings.Contains(path, "/.") && strings.Count(path, "/") <= maxSegments
}

func isNormalHost(host string) bool {
	if !isHostName(host) || !hostBytes.holds(host) || strings.Contains(host, "xn--") {
		return false
	}
	if last := host[strings.LastIndexByte(host, '.')+1:]; last != "" && last[0] >= 'a' {
		return true
	}
	// A host that ends in a number is an IPv4 address, which has many spellings. netip parses only
	// the normal one.
	_, err := netip.ParseAddr(host)
	return err == nil
}

const (
	hostChars = "abcdefghijklmnopqrstuvwxyz0123456789.-"
	pathChars = hostChars + "ABCDEFGHIJKLMNOPQRSTUVWXYZ_~/!$&()*+,;=:@"
)

var (
	hostBytes  = newByteSet(hostChars)
	pathBytes  = newByteSet(pathChars)
	queryBytes = newByteSet(pathChars + "?%")
)

type byteSet [256]bool

func newByteSet(members string) *byteSet {
	var set byteSet
	for _, b := range []byte(members) {
		set[b] = true
	}
	return &set
}

func (set *byteSet) holds(s string) bool {
	for i := range len(s) {
		if !set[s[i]] {
			return false
		}
	}
	return true
}
