// Package play plays one case once, against a target on a fake web and a mock
// clock, and gives its history. It judges nothing.
package play

import (
	"cmp"
	"context"
	"crypto/tls"
	"slices"
	"time"

	"github.com/nodionbot/conformance/fakeweb"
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
	// Public, if set, makes the fake web a real origin.
	Public *Public
	// Wait is how long a case may really wait, if the target has no clock.
	Wait time.Duration
	// Budget limits the calls, and Rate the calls in a second. 0 means no limit.
	Budget int
	Rate   float64
	// Notify, if set, is told what a user should know while the run goes on.
	Notify func(string)
}

// DefaultJobs is more than most machines have cores, since some cases only wait.
const DefaultJobs = 16

// limitedJobs is the default under a rate. More would only queue, and stretch each case.
const limitedJobs = 4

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
	meter       *meter
	directory   directory
	public      *fakeweb.Public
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
	if options.Notify == nil {
		options.Notify = func(string) {}
	}
	s := &Stage{target: t, description: description, options: options, meter: newMeter(options)}
	s.latency.least = s.meter.spacing
	if err := s.useRealTime(); err != nil {
		return nil, err
	}
	for job := range s.countJobs(addresses) {
		l, err := s.newLane(addresses, job)
		if err != nil {
			s.Close()
			return nil, err
		}
		s.lanes = append(s.lanes, l)
	}
	s.freeAll()
	if err := cmp.Or(s.followClocks(), s.goPublic(ctx)); err != nil {
		s.Close()
		return nil, err
	}
	if options.Crawl {
		s.Crawler = &Crawler{}
		s.description.Offers = slices.DeleteFunc(slices.Clone(s.description.Offers), func(n scenario.Need) bool {
			return slices.Contains([]scenario.Need{
				scenario.NeedResults, scenario.NeedMaxChars, scenario.NeedBatch,
				scenario.NeedRestart, scenario.NeedReplicas, scenario.NeedLiveBlock, scenario.NeedAbandon,
			}, n)
		})
		s.description.Replicas = 1 // a crawler may remember a link, so no call is repeated
	}
	return s, nil
}

func (s *Stage) countJobs(a addresses) int {
	jobs, most := a.defaultJobs(), s.description.MaxInstances
	if s.options.Rate > 0 {
		jobs = min(jobs, limitedJobs)
	}
	// Under --domain there are no proxies, so all lanes share one program. If the harness started it, a case may
	// restart it, so only one is played at a time.
	if s.options.Public != nil && s.description.Remote {
		most = 0
	} else if s.options.Public != nil && s.description.Shared {
		most = 1
	}
	jobs = cmp.Or(s.options.Jobs, jobs)
	return min(jobs, cmp.Or(most, jobs))
}

func (s *Stage) freeAll() {
	s.free = make(chan *lane, len(s.lanes))
	for _, l := range s.lanes {
		s.free <- l
	}
}

// Notify tells the user something while the run goes on.
func (s *Stage) Notify(text string) { s.options.Notify(text) }

// Close stops the fake webs.
func (s *Stage) Close() {
	if s.public != nil {
		s.public.Close()
	}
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
