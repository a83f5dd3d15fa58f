// Package audit tells a site owner what the site says to AI crawlers, and where
// that is not what the owner is likely to mean.
package audit

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	udiff "github.com/aymanbagabas/go-udiff"

	"github.com/nodionbot/conformance/reference/internal/audit/want"
	"github.com/nodionbot/conformance/reference/internal/crawler"
	"github.com/nodionbot/conformance/reference/internal/robots"
)

// Options add to an audit, and say how it is judged.
type Options struct {
	Want      want.Policy
	AccessLog io.Reader
	// Ignore lists the ids of findings to leave out.
	Ignore []string
	// Strict fails the audit for a warning too.
	Strict bool
}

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

type auditor struct {
	Report
	source  *source
	options Options
}

func newAuditor(subject, path string, s *source, options Options) *auditor {
	report := Report{Version: Version, Subject: subject, Path: path, Robots: s.Robots, Signals: []Signal{}, Findings: []Finding{}}
	return &auditor{report, s, options}
}

// File audits the robots.txt in r for one path, and sends no request. name is its base name.
func File(ctx context.Context, name string, r io.Reader, path string, options Options) (*Report, error) {
	body, err := io.ReadAll(io.LimitReader(r, robots.MaxBytes+1))
	if err != nil {
		return nil, err
	}
	s := &source{Robots: Robots{State: Read}, name: name, body: body, file: robots.Parse(body)}
	return newAuditor(name, path, s, options).finish(ctx)
}

// finish runs the checks that need no site, and judges.
func (a *auditor) finish(ctx context.Context) (*Report, error) {
	for _, c := range crawler.All {
		verdict := a.source.check(c, a.Path)
		v := Verdict{Crawler: c, Allowed: verdict.Allowed}
		_, v.Group = c.Group(a.source.file)
		if verdict.Line.Number != 0 {
			v.Line = new(cite(verdict.Line))
		}
		a.Crawlers = append(a.Crawlers, v)
	}
	a.checkFile()
	a.checkInheritance()
	a.checkRunOn()
	a.checkLostBans()
	a.checkSearch()
	a.checkUserFetchers()
	a.checkSignals()
	if a.options.AccessLog != nil {
		if err := a.checkLog(ctx); err != nil {
			return nil, fmt.Errorf("the access log: %w", err)
		}
	}
	if a.options.Want != nil {
		a.checkWant()
	}

	a.Findings = slices.DeleteFunc(a.Findings, func(f Finding) bool { return slices.Contains(a.options.Ignore, f.ID) })
	slices.SortStableFunc(a.Findings, func(x, y Finding) int {
		return cmp.Compare(slices.Index(levels, x.Level), slices.Index(levels, y.Level))
	})
	a.Passed = a.Count(Error) == 0 && (!a.options.Strict || a.Count(Warning) == 0)
	return &a.Report, nil
}

func (a *auditor) checkWant() {
	s := a.source
	before := string(s.body)
	switch {
	case s.State == Unreachable:
		a.find(Error, wantUnmet, nil, "There is no robots.txt to compare with what you want.")
		return
	case s.isHTML():
		before = "" // the site has no such file, and answers with its catch-all page
	}
	for _, purpose := range []crawler.Purpose{crawler.Search, crawler.Training, crawler.User} {
		unmet := filter(a.options.Want.Unmet(s.file), func(c crawler.Crawler) bool { return c.Purpose == purpose })
		if len(unmet) == 0 {
			continue
		}
		effect := "shuts out"
		if a.options.Want[purpose] == robots.No {
			effect = "lets in"
		}
		a.find(Error, wantUnmet, nil, "You want %s=%s, but robots.txt %s %s.", purpose, a.options.Want[purpose], effect, tokens(unmet))
	}
	if s.isHTML() && s.URL == "" {
		return
	}
	after, err := a.options.Want.Rewrite(before)
	if err != nil {
		a.find(Error, wantUnmet, nil, "There is no diff: %v.", err)
		return
	}
	a.Diff = udiff.Unified(diffLabel("a/"+s.name), diffLabel("b/"+s.name), before, after)
}

// diffLabel ends a name that holds a space with a tab, by which patch finds its end.
func diffLabel(name string) string {
	if strings.Contains(name, " ") {
		return name + "\t"
	}
	return name
}

func tokens(crawlers []crawler.Crawler) string {
	var names []string
	for _, c := range crawlers {
		names = append(names, c.Token)
	}
	return list(names)
}
