// Package runner plays cases against a target and judges what it saw. Playing
// gives a Transcript; judging is a pure function of a case and its transcript.
package runner

import (
	"cmp"
	"context"
	"crypto/tls"
	"slices"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/drive/target"
	"github.com/nodionbot/conformance/spec/internal/judge/model"
	"github.com/nodionbot/conformance/spec/internal/rule"
)

// Options configure a Runner.
type Options struct {
	Profile rule.Profile
	// Strict makes a broken SHOULD fail.
	Strict bool
	// Jobs is how many cases may be played at once, each on a fake web of its own.
	// The default is DefaultJobs, or 1 where a port is fixed.
	Jobs int
	// Listen is where the fake webs listen, and Advertise where the target finds
	// them, as HOST or HOST:PORT. Job i adds i to a fixed port.
	Listen, Advertise string
	// CA signs the https origins. If it is nil, each fake web makes its own.
	CA *tls.Certificate
	// Crawl leads the target to each URL by a link, and judges its requests alone.
	Crawl bool
	// Skip names the cases, tables, rules and families that a [Pool] does not play.
	Skip []string
	// Restart, if set, starts anew the one program that serves all instances.
	Restart func(context.Context) error
}

// DefaultJobs is more than most machines have cores, since some cases only wait.
const DefaultJobs = 16

// A Runner plays cases against one target. It is safe for concurrent use.
type Runner struct {
	target      target.Target
	description target.Description
	options     Options
	lanes       []*lane
	free        chan *lane
	// crawler is set by Options.Crawl.
	crawler *crawler
	hangs   hangs
	hints   []string
	subject model.Subject
	latency latency
}

// New asks the target what it offers, and starts the fake webs.
func New(ctx context.Context, t target.Target, options Options) (*Runner, error) {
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
	r := &Runner{target: t, description: description, options: options, free: make(chan *lane, jobs)}
	for job := range jobs {
		l, err := newLane(addresses, job, options.CA)
		if err != nil {
			r.Close()
			return nil, err
		}
		r.lanes = append(r.lanes, l)
		r.free <- l
	}
	if err := r.followClocks(); err != nil {
		r.Close()
		return nil, err
	}
	if options.Crawl {
		r.leadByLinks()
	}
	r.subject = model.NewSubject(options.Profile, r.description, options.Crawl)
	return r, nil
}

// Close stops the fake webs.
func (r *Runner) Close() {
	for _, l := range r.lanes {
		l.web.Close()
	}
}

// Target is what the target said of itself.
func (r *Runner) Target() target.Description { return r.description }

// Profile holds the promises that the target is judged by.
func (r *Runner) Profile() rule.Profile { return r.options.Profile }

// Strict reports whether a broken SHOULD fails.
func (r *Runner) Strict() bool { return r.options.Strict }

// Jobs is how many cases can be played at once.
func (r *Runner) Jobs() int { return len(r.lanes) }

// Missing lists what a case needs and the target lacks.
func (r *Runner) Missing(c *scenario.Case) []scenario.Need {
	return slices.DeleteFunc(slices.Clone(c.Needs), r.description.Has)
}
