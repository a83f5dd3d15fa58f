// Package play plays one case once, against a target on a fake web and a mock
// clock, and gives its history. It judges nothing.
package play

import (
	"cmp"
	"context"
	"crypto/tls"
	"slices"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/drive/target"
	"github.com/nodionbot/conformance/spec/internal/rule"
)

// Options say how a target meets the fake web.
type Options struct {
	Profile rule.Profile
	// Jobs is how many cases may be played at once, each on a fake web of its own.
	// The default is DefaultJobs, or 1 where a port is fixed.
	Jobs int
	// Listen is where the fake webs listen, and Advertise where the target finds
	// them, as HOST or HOST:PORT. Job i adds i to a fixed port.
	Listen, Advertise string
	// CA signs the https origins. If it is nil, each fake web makes its own.
	CA *tls.Certificate
	// Crawl leads the target to each URL by a link, and keeps its requests alone.
	Crawl bool
}

// DefaultJobs is more than most machines have cores, since some cases only wait.
const DefaultJobs = 16

// A Stage is one target with its fake webs. It is safe for concurrent use.
type Stage struct {
	// Crawler is set by Options.Crawl.
	Crawler *Crawler

	target      target.Target
	description target.Description
	options     Options
	lanes       []*lane
	free        chan *lane
	latency     latency
}

// NewStage asks the target what it offers, and starts the fake webs.
func NewStage(ctx context.Context, t target.Target, options Options) (*Stage, error) {
	addresses, err := parseAddresses(options.Listen, options.Advertise)
	if err != nil {
		return nil, err
	}
	description, err := t.Describe(ctx)
	if err != nil {
		return nil, err
	}
	jobs := cmp.Or(options.Jobs, addresses.defaultJobs())
	jobs = min(jobs, cmp.Or(description.MaxInstances, jobs))
	s := &Stage{target: t, description: description, options: options, free: make(chan *lane, jobs)}
	for job := range jobs {
		l, err := newLane(addresses, job, options.CA)
		if err != nil {
			s.Close()
			return nil, err
		}
		s.lanes = append(s.lanes, l)
		s.free <- l
	}
	if err := s.followClocks(); err != nil {
		s.Close()
		return nil, err
	}
	if options.Crawl {
		s.Crawler = &Crawler{Target: t, lanes: s.lanes}
		s.target = s.Crawler
		s.description.Offers = slices.DeleteFunc(slices.Clone(description.Offers), func(n scenario.Need) bool {
			return n == scenario.NeedResults || n == scenario.NeedMaxChars || n == scenario.NeedBatch
		})
	}
	return s, nil
}

// Close stops the fake webs.
func (s *Stage) Close() {
	for _, l := range s.lanes {
		l.web.Close()
	}
}

// Target is what the target said of itself.
func (s *Stage) Target() target.Description { return s.description }

// Profile holds the promises that the target is told to keep.
func (s *Stage) Profile() rule.Profile { return s.options.Profile }

// Jobs is how many cases can be played at once.
func (s *Stage) Jobs() int { return len(s.lanes) }

// MovesProgramClock reports whether the target's clock is that of --clock, which also runs by itself.
func (s *Stage) MovesProgramClock() bool { return s.lanes[0].program != nil }
