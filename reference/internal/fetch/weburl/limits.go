package weburl

import (
	"fmt"
	"strings"
)

// MaxLength limits a URL, in bytes, both as written and as sent.
const MaxLength = 16 << 10

// The parser's time and memory grow with the square of the authority's length,
// and with the path's length times its segments. So both are limited before it runs.
const (
	maxAuthority = 1024 // bytes, as written
	maxSegments  = 256
)

var (
	errTooLong   = fmt.Errorf("the URL is longer than %d bytes", MaxLength)
	errAuthority = fmt.Errorf("the URL's host, with any user name and password, is longer than %d bytes", maxAuthority)
	errSegments  = fmt.Errorf("the URL's path has more than %d segments", maxSegments)
)

func checkLimits(ref string) error {
	if len(ref) > MaxLength {
		return errTooLong
	}
	switch s := measure(ref); {
	case s.authority > maxAuthority && s.foreign:
		return errScheme
	case s.authority > maxAuthority:
		return errAuthority
	case s.segments > maxSegments:
		return errSegments
	}
	return nil
}

// Cost estimates the work of Join, so that a caller can put a budget on all the links of a page.
func Cost(base, ref string) int {
	b, r := measure(base), measure(ref)
	return 256 + (8+b.segments+r.segments)*(len(base)+len(ref)) + (b.authority*b.authority+r.authority*r.authority)/2
}

var (
	ignored     = strings.NewReplacer("\t", "", "\n", "", "\r", "")
	schemeBytes = newByteSet(hostChars + "ABCDEFGHIJKLMNOPQRSTUVWXYZ+")
)

// A shape holds upper bounds on the parts of a URL, measured without parsing it.
type shape struct {
	authority int  // bytes
	segments  int  // slashes in the path
	foreign   bool // the scheme is neither http nor https
}

func measure(ref string) (s shape) {
	ref = strings.TrimLeftFunc(ignored.Replace(ref), func(r rune) bool { return r <= ' ' })
	if end := strings.IndexAny(ref, "?#"); end >= 0 {
		ref = ref[:end]
	}
	scheme, path, absolute := strings.Cut(ref, ":")
	if absolute = absolute && scheme != "" && scheme[0] >= 'A' && schemeBytes.holds(scheme); !absolute {
		path = ref
	}
	if absolute && !strings.EqualFold(scheme, "http") && !strings.EqualFold(scheme, "https") {
		// Each other scheme has its own idea of where an authority ends.
		return shape{authority: len(path), segments: countSlashes(path), foreign: true}
	}
	if rest := strings.TrimLeft(path, slashes); absolute || len(path)-len(rest) >= len("//") {
		if s.authority = strings.IndexAny(rest, slashes); s.authority < 0 {
			s.authority = len(rest)
		}
		path = rest[s.authority:]
	}
	s.segments = countSlashes(path)
	return s
}

const slashes = `/\`

func countSlashes(s string) int {
	return strings.Count(s, "/") + strings.Count(s, `\`)
}
