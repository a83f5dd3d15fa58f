package play

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/nodionbot/conformance/fakeweb"
	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/drive/target"
	"github.com/nodionbot/conformance/spec/protocol"
)

// A Session is an instance on a fake web, for checks of the set-up that no case
// can express. Its host names are sent as they are, so take them from [Stage.NewHost].
type Session struct {
	stage *Stage
	play  *play
}

// NewHost gives a host name that no target has met, for a stage that is not public.
func NewHost() string { return newZone(testDomain).localize("setup.test") }

// Open starts a Session, after adjust has changed its settings. It waits while
// [Stage.Jobs] others are open.
func (s *Stage) Open(ctx context.Context, adjust func(*protocol.InstanceConfig)) (*Session, error) {
	p, config, err := s.prepare(ctx, false)
	if err != nil {
		return nil, err
	}
	if adjust != nil {
		adjust(&config)
	}
	p.zone, p.paced = zone{}, p.paced && config.TimeoutMS == 0
	if p.instance, err = s.open(ctx, p, config); err != nil {
		s.vacate(p.lane)
		return nil, err
	}
	return &Session{stage: s, play: p}, nil
}

// Close deletes the instance.
func (s *Session) Close(ctx context.Context) error {
	defer s.stage.vacate(s.play.lane)
	return s.play.close(ctx, ctx.Err() != nil)
}

// Web is the session's fake web.
func (s *Session) Web() *fakeweb.Web { return s.play.lane.web }

// Instance is the target's, for the calls that no step makes.
func (s *Session) Instance() target.Instance { return s.play.instance }

// Wait moves the clock.
func (s *Session) Wait(ctx context.Context, d time.Duration) error { return s.play.advance(ctx, d) }

// A Visit is what came of one step's calls.
type Visit struct {
	URLs     []string
	Replies  []target.Reply
	Requests []fakeweb.Request
	// Greeted is set if a public TLS handshake has begun in the session.
	Greeted bool
}

// Asked reports whether the fake web got a request for a URL.
func (v Visit) Asked(url string) bool {
	return slices.ContainsFunc(v.Requests, func(r fakeweb.Request) bool { return r.URL == url })
}

// Got reports whether the text of reply i is that of its unscripted page.
func (v Visit) Got(i int) bool {
	return strings.Contains(strings.ToLower(v.Replies[i].Text), Marker(v.URLs[i]))
}

// OnlyTunnelled reports whether the proxy was reached, and no origin.
func (v Visit) OnlyTunnelled() bool {
	return len(v.Requests) > 0 && !slices.ContainsFunc(v.Requests, func(r fakeweb.Request) bool { return r.Method != http.MethodConnect })
}

// Stopwatch gives the time by which the target's calls are measured.
func (s *Session) Stopwatch() time.Time { return s.play.lane.stopwatch() }

// Marker gives the word of the page that the fake web serves at an unscripted URL.
func Marker(url string) string { return scenario.Marker(unzoned(url)) }

// Unscripted gives the answer for a URL that no script names.
func Unscripted(url string) fakeweb.Response {
	url = unzoned(url)
	return scenario.Unscripted(url).Response(url, func(text string) string { return text })
}

// Fetch makes one call.
func (s *Session) Fetch(ctx context.Context, url string) (Visit, error) {
	return s.Call(ctx, scenario.Step{Kind: scenario.Fetch}, url)
}

// Call makes the calls of a step, of its kind and with its MaxChars, for the URLs.
func (s *Session) Call(ctx context.Context, step scenario.Step, urls ...string) (Visit, error) {
	for _, url := range urls {
		s.stage.directory.enter(s.play.lane, url)
		step.Calls = append(step.Calls, scenario.Call{URL: url})
	}
	ctx, s.play.abort = context.WithCancelCause(ctx)
	defer s.play.abort(nil)
	logged := len(s.Web().Requests())
	replies, err := s.play.call(ctx, 0, step)
	return Visit{URLs: urls, Replies: replies, Requests: s.Web().Requests()[logged:], Greeted: s.play.lane.greeted.Load()}, cmp.Or(context.Cause(ctx), err)
}

// Abandon asks for a URL, and hangs up while the fake web holds its answer back.
func (s *Session) Abandon(ctx context.Context, url string) error {
	ctx, s.play.abort = context.WithCancelCause(ctx)
	defer s.play.holders.Wait()
	defer s.play.abort(nil)
	held := scenario.Unscripted(url)
	held.Hold = true
	if err := s.play.serve(ctx, []scenario.Script{{URL: url, Answers: []scenario.Answer{held}}}); err != nil {
		return err
	}
	_, err := s.play.abandon(ctx, 0, scenario.Step{Kind: scenario.Abandon, Calls: []scenario.Call{{URL: url}}})
	return cmp.Or(context.Cause(ctx), err)
}
