package audit

import (
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/nodionbot/conformance/reference/internal/fetch/robots"
	"github.com/nodionbot/conformance/reference/internal/owner/audit/mend"
)

// checkFile finds what keeps crawlers from reading the file, or a line of it.
func (a *auditor) checkFile() {
	s := a.source
	switch {
	case s.State == Unreachable:
		a.find(Error, robotsUnreachable, nil, "robots.txt cannot be read: %s.", s.Detail)
	case s.State == Missing && s.Detail != "":
		a.find(Warning, robotsMissing, nil, "robots.txt counts as missing after %s.", s.Detail)
	case s.State == Missing && s.Status != http.StatusNotFound && s.Status != http.StatusGone:
		a.find(Warning, robotsMissing, nil, "robots.txt answers %d, which counts as missing and not as a ban.", s.Status)
	case s.State == Missing:
		a.find(Note, robotsMissing, nil, "There is no robots.txt.")
	case s.isHTML():
		a.find(Error, robotsHTML, nil, "robots.txt is an HTML page.")
	default:
		a.checkFormat()
		names := mend.Names(s.Readings, a.options.Crawlers)
		a.checkLines(names)
		a.checkKeys()
		a.checkNames(names)
		a.checkPaths()
	}
}

func (a *auditor) checkFormat() {
	s := a.source
	if len(s.body) > robots.MaxBytes {
		a.find(Error, robotsTooBig, nil, "robots.txt is longer than %d bytes.", robots.MaxBytes)
	}
	records := s.Tolerant.Records()
	if s.isBinary() {
		level := Warning
		if slices.ContainsFunc(records, func(r robots.Record) bool { return r.Kind == robots.Disallow && r.Value != "" }) {
			level = Error // the report shows bans that a real crawler may fail to read
		}
		a.find(level, robotsFormat, nil, "robots.txt is UTF-16 or binary, so crawlers may find no rule in it. Save it as UTF-8.")
	} else if len(records) > 0 && !slices.ContainsFunc(records, func(r robots.Record) bool { return r.Kind != robots.Unknown }) {
		a.find(Warning, robotsFormat, nil, "No line is a line of robots.txt, so all is allowed. Is this an error message, or another file?")
	}
	if label := s.header.Get("Content-Type"); label != "" && !strings.HasPrefix(strings.ToLower(label), "text/plain") {
		a.find(Warning, robotsFormat, nil, "robots.txt is served as %s.", shorten(label))
	}
}

// checkLines reports the lines that have no effect. It skips misspelt ones, which get a finding of their own.
func (a *auditor) checkLines(names []mend.NameSlip) {
	var orphans, pathless, agents, licenses, unknown []robots.Record
	misspelt := map[int]bool{}
	for _, slip := range names {
		misspelt[slip.Line.Number] = true
	}
	for _, slip := range a.source.Slips {
		misspelt[slip.Line.Number] = true
	}
	inGroup := false
	for _, r := range a.source.Tolerant.Records() {
		switch {
		case r.Kind == robots.UserAgent:
			inGroup = true
			if !misspelt[r.Line.Number] && (r.Token() == "" || a.hasIgnoredText(r)) {
				agents = append(agents, r)
			}
		case r.Kind == robots.Unknown && !misspelt[r.Line.Number]:
			unknown = append(unknown, r)
		case r.Kind == robots.License && !strings.Contains(r.Value, "://"):
			licenses = append(licenses, r)
		case r.IsRule() && !inGroup:
			orphans = append(orphans, r)
		case r.IsRule() && r.Value != "" && !robots.IsPattern(r.Value):
			pathless = append(pathless, r)
		}
	}
	report := func(level Level, lines []robots.Record, message string) {
		if len(lines) > 0 {
			a.find(level, lineIgnored, lines, "%s", message)
		}
	}
	report(Warning, orphans, "Rules above the first User-agent line bind nobody.")
	report(Warning, pathless, "Rules whose path does not start with / or * match nothing.")
	report(Warning, agents, "Only the first name on a User-agent line counts, and nothing after it.")
	if len(licenses) > 0 {
		a.find(Warning, lineIgnored, licenses, "A License line has no whole URL.").Advice = "RSL asks for the URL of the licence file, with its scheme and host."
	}
	report(Note, unknown, "NodionBot skips lines that it does not know.")
}

var secondWord = regexp.MustCompile(`^[^\s/]+\s+\pL`)

// hasIgnoredText reports whether a User-agent line seems to say more than its name. Some bots have
// spaces in their names, so a second word counts only after a known one: "Googlebot News" binds Googlebot.
func (a *auditor) hasIgnoredText(r robots.Record) bool {
	isHeader := strings.Contains(r.Value, "(")
	if !isHeader && secondWord.MatchString(r.Value) {
		if c, known := a.options.Crawlers.Find(r.Value); known && !strings.EqualFold(c.Token, r.Value) {
			return true
		}
	}
	return strings.Contains(r.Value, ",") || strings.Contains(strings.ToLower(r.Value), "allow:")
}
