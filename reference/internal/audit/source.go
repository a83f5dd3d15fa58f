package audit

import (
	"net/http"
	"strings"

	"github.com/nodionbot/conformance/reference/internal/crawler"
	"github.com/nodionbot/conformance/reference/internal/robots"
)

// A source is a robots.txt, from a site or a file.
type source struct {
	Robots
	// name is what a diff calls it.
	name   string
	header http.Header
	body   []byte
	file   *robots.File
}

func (s *source) check(c crawler.Crawler, path string) robots.Verdict {
	if s.State == Unreachable {
		return robots.Verdict{}
	}
	return c.Check(s.file, path)
}

// isHTML reports whether the file is a web page in which no crawler finds a rule.
// A User-agent line is not enough: a page's script may well have "userAgent: ua".
func (s *source) isHTML() bool {
	tagged, inGroup := false, false
	for _, r := range s.file.Records() {
		if inGroup && (r.IsRule() && (r.Value == "" || robots.IsPattern(r.Value)) || r.Kind == robots.ContentSignal) {
			return false
		}
		tagged = tagged || strings.HasPrefix(r.Line.Text, "<")
		inGroup = inGroup || r.Kind == robots.UserAgent
	}
	return tagged
}
