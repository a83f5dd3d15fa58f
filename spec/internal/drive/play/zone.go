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
// The zero value changes no name.
type zone struct {
	tag string
	// domain, with its leading dot, takes the place of .test.
	domain string
}

const testDomain = ".test"

// anyTag finds the tags in a host name, under any domain.
var anyTag = regexp.MustCompile(`-x[a-z2-7]{10}\.`)

// anyZone starts with a fixed character, which makes a search in a long text quick.
var anyZone = regexp.MustCompile(`-(?i:x[a-z2-7]{10}(\.test))\b`)

// newZone has 50 random bits, so that no stranger guesses a name while its case is played.
func newZone(domain string) zone { return zone{"-x" + strings.ToLower(rand.Text()[:10]), domain} }

// localize adds the zone to each name whose label before .test ends in an ASCII letter or digit.
func (z zone) localize(text string) string {
	if z.tag == "" {
		return text
	}
	var out strings.Builder
	done := 0
	for dot := range anycase.Offsets(text, testDomain) {
		if isOneOf(text, dot-1, labelEnds) && !isOneOf(text, dot+len(testDomain), labelEnds+"_") {
			out.WriteString(text[done:dot])
			out.WriteString(z.tag)
			if done = dot; z.domain != testDomain {
				out.WriteString(z.domain)
				done += len(testDomain)
			}
		}
	}
	return out.String() + text[done:]
}

func isOneOf(text string, offset int, characters string) bool {
	return offset >= 0 && offset < len(text) && strings.IndexByte(characters, text[offset]) >= 0
}

const labelEnds = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"

// restore gives text the scenario's own host names again.
func (z zone) restore(text string) string {
	localized, own := z.change()
	return strings.ReplaceAll(text, localized, own)
}

// change gives what localize puts into a name, and what stood there before.
func (z zone) change() (localized, own string) {
	if z.domain == testDomain || z.tag == "" {
		return z.tag, ""
	}
	return z.tag + z.domain, testDomain
}

// restoreSpelling is restore for a host name as a client wrote it, in any letter case.
func (z zone) restoreSpelling(host string) string {
	localized, own := z.change()
	if at := strings.Index(strings.ToLower(host), localized); own != "" && at >= 0 && at+len(localized) <= len(host) {
		return z.restoreSpelling(host[:at] + own + host[at+len(localized):])
	}
	return unzoned(host)
}

// unzoned gives text the scenario's own host names again, whatever their zone under .test.
func unzoned(text string) string { return anyZone.ReplaceAllString(text, "$1") }

// restoreHeader gives the header itself if it names no host, as most do.
func (z zone) restoreHeader(header http.Header) http.Header {
	zoned := false
	for _, values := range header {
		zoned = zoned || slices.ContainsFunc(values, func(value string) bool { return strings.Contains(value, z.tag) })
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

// restoreBody is restore for a body. A long body stays as it was served, since its byte offsets decide which
// lines of a robots.txt count.
func (z zone) restoreBody(body []byte) []byte {
	const long = 400_000
	if len(body) > long || !bytes.Contains(body, []byte(z.tag)) {
		return body
	}
	localized, own := z.change()
	return bytes.ReplaceAll(body, []byte(localized), []byte(own))
}

// foreign reports whether a host belongs to another case. A request for it is that case's, and came late.
func (z zone) foreign(host string) bool {
	return !strings.Contains(host, z.tag) && anyTag.MatchString(host)
}
