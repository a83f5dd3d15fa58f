package play

import (
	"bytes"
	"crypto/rand"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/nodionbot/conformance/spec/internal/judge/anycase"
)

// A zone is the suffix that makes a case's host names unique: site.test is
// site-x4kq7m2abcd.test to the target. So a target with one global cache meets
// each origin for the first time.
type zone string

// anyZone starts with a fixed character, which makes a search in a long text quick.
var anyZone = regexp.MustCompile(`-(?i:x[a-z2-7]{10}(\.test))\b`)

func newZone() zone { return zone("-x" + strings.ToLower(rand.Text()[:10])) }

// localize adds the zone to each name whose label before .test ends in an ASCII letter or digit.
func (z zone) localize(text string) string {
	const domain = ".test"
	var out strings.Builder
	done := 0
	for dot := range anycase.Offsets(text, domain) {
		if isOneOf(text, dot-1, labelEnds) && !isOneOf(text, dot+len(domain), labelEnds+"_") {
			out.WriteString(text[done:dot])
			out.WriteString(string(z))
			done = dot
		}
	}
	return out.String() + text[done:]
}

func isOneOf(text string, offset int, characters string) bool {
	return offset >= 0 && offset < len(text) && strings.IndexByte(characters, text[offset]) >= 0
}

const labelEnds = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"

// restore gives text the scenario's own host names again.
func (z zone) restore(text string) string { return strings.ReplaceAll(text, string(z), "") }

// unzoned does the same whatever the zone.
func unzoned(text string) string { return anyZone.ReplaceAllString(text, "$1") }

// restoreHeader gives the header itself if it names no host, as most do.
func (z zone) restoreHeader(header http.Header) http.Header {
	zoned := false
	for _, values := range header {
		zoned = zoned || slices.ContainsFunc(values, func(value string) bool { return strings.Contains(value, string(z)) })
	}
	if !zoned {
		return header
	}
	restored := header.Clone()
	for _, values := range restored {
		for i, value := range values {
			values[i] = z.restore(value)
		}
	}
	return restored
}

// restoreBody leaves a long body as it was served, since there the offsets of its lines count.
func (z zone) restoreBody(body []byte) []byte {
	const long = 400_000
	if len(body) > long || !bytes.Contains(body, []byte(z)) {
		return body
	}
	return bytes.ReplaceAll(body, []byte(z), nil)
}

// foreign reports whether a host belongs to another case, whose request came late.
func (z zone) foreign(host string) bool {
	return !strings.Contains(host, string(z)) && anyZone.MatchString(host)
}
