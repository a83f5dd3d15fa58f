// Package audit tells a site owner what the site says to AI crawlers, and where
// that is not what the owner is likely to mean.
package audit

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/nodionbot/conformance/reference/internal/fetch/robots"
	"github.com/nodionbot/conformance/reference/internal/owner/audit/want"
	"github.com/nodionbot/conformance/reference/internal/owner/crawler"
)

// Options add to an audit, and say how it is judged.
type Options struct {
	// Crawlers is nil for the built-in list.
	Crawlers crawler.List
	Want     want.Policy
	// Fix makes the diff repair every mistake that it can, besides what Want asks for.
	Fix       bool
	AccessLog io.Reader
	// Host picks a file's requests out of a log of several hosts.
	Host string
	// Ignore lists the ids of findings to leave out.
	Ignore []string
	// Strict fails the audit for a warning too.
	Strict bool
}

type auditor struct {
	Report
	source  *source
	private privatePaths
	options Options
}

func newAuditor(subject, path string, s *source, options Options) *auditor {
	report := Report{Version: Version, Subject: subject, Path: path, Robots: s.Robots, Signals: []Signal{}, Findings: []Finding{}, Want: options.Want.String()}
	if options.Crawlers == nil {
		options.Crawlers = crawler.BuiltIn()
	}
	return &auditor{report, s, privatePathsOf(s.Readings), options}
}

// File audits the robots.txt in r for one path, and sends no request. name is its base name.
func File(ctx context.Context, name string, r io.Reader, path string, options Options) (*Report, error) {
	body, err := io.ReadAll(io.LimitReader(r, robots.MaxBytes+1))
	if err != nil {
		return nil, err
	}
	s := &source{Robots: Robots{State: Read}, name: name}
	s.parse(body)
	return newAuditor(name, path, s, options).finish(ctx)
}

// finish gives the verdicts, runs the checks that need no site, and judges.
func (a *auditor) finish(ctx context.Context) (*Report, error) {
	for _, c := range a.options.Crawlers {
		verdict := a.source.check(c, a.Path)
		v := Verdict{Crawler: c, Allowed: verdict.Allowed}
		_, v.Group = c.Group(a.source.By(c))
		if verdict.Line.Number != 0 {
			v.Line = new(cite(verdict.Line))
		}
		a.Crawlers = append(a.Crawlers, v)
	}
	a.checkRules()
	if a.options.AccessLog != nil {
		if err := a.checkLog(ctx); err != nil {
			return nil, fmt.Errorf("the access log: %w", err)
		}
	}
	a.proposeChange()
	a.judge()
	return &a.Report, nil
}

// checkRules runs the checks that need only the file.
func (a *auditor) checkRules() {
	a.checkFile()
	a.checkInheritance()
	a.checkRunOn()
	a.checkLostBans()
	a.checkSearch()
	a.checkUserFetchers()
	a.checkSignals()
	a.checkHiddenSignals()
	if a.options.Want != nil {
		a.checkWant()
	}
}

func (a *auditor) judge() {
	slices.SortStableFunc(a.Findings, func(x, y Finding) int {
		return cmp.Compare(slices.Index(levels, x.Level), slices.Index(levels, y.Level))
	})
	isIgnored := func(f Finding) bool { return a.options.ignores(f.ID) }
	a.Ignored = filter(a.Findings, isIgnored)
	a.Findings = slices.DeleteFunc(a.Findings, isIgnored)
	a.Passed = a.Count(Error) == 0 && (!a.options.Strict || a.Count(Warning) == 0)
}
