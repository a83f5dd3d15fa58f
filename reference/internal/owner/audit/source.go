package audit

import (
	"bytes"
	"net/http"
	"strings"

	"github.com/nodionbot/conformance/reference/internal/fetch/robots"
	"github.com/nodionbot/conformance/reference/internal/owner/audit/mend"
	"github.com/nodionbot/conformance/reference/internal/owner/crawler"
)

// A source is a robots.txt, from a site or a file.
type source struct {
	Robots
	// name is what a diff calls it.
	name   string
	header http.Header
	body   []byte
	mend.Readings
}

func (s *source) parse(body []byte) {
	s.body, s.Readings = body, mend.Read(string(body))
	if s.isHTML() { // its text and scripts hold no slips
		s.Readings = mend.Readings{Tolerant: s.Tolerant, Strict: s.Tolerant}
	}
}

func (s *source) isBinary() bool { return bytes.Contains(s.body, []byte{0}) }

// isEditable reports whether body is the whole file, as text.
func (s *source) isEditable() bool { return !s.isBinary() && len(s.body) <= robots.MaxBytes }

func (s *source) check(c crawler.Crawler, path string) robots.Verdict {
	if s.State == Unreachable {
		return robots.Verdict{}
	}
	return c.Check(s.By(c), path)
}

// isHTML reports whether the file is a web page in which no crawler finds a rule.
// A User-agent line is not enough: a page's script may well have "userAgent: ua".
func (s *source) isHTML() bool {
	tagged, inGroup := false, false
	for _, r := range s.Tolerant.Records() {
		if inGroup && (r.IsRule() && (r.Value == "" || robots.IsPattern(r.Value)) || r.Kind == robots.ContentSignal) {
			return false
		}
		tagged = tagged || strings.HasPrefix(r.Line.Text, "<")
		inGroup = inGroup || r.Kind == robots.UserAgent
	}
	return tagged
}
