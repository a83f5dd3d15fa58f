package runner

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/nodionbot/conformance/fakeweb"
	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/drive/play"
	"github.com/nodionbot/conformance/spec/internal/drive/target"
	"github.com/nodionbot/conformance/spec/internal/judge/history"
)

// The mistakes of set-up that a preflight finds. The remedy depends on the kind of target.
var (
	ErrUnreached = errors.New("the target never reached the fake web")
	ErrDistrusts = errors.New("the target does not trust the fake web's certificate")
	ErrNoText    = errors.New("the target gave no text")
)

// Preflight makes sure that a target is set up well enough for the cases, since a
// mistake there would look like a broken rule. A target that reaches the fake web
// and then refuses is left to the cases.
func (r *Runner) Preflight(ctx context.Context, cases []*scenario.Case) (err error) {
	if r.Public() != nil {
		return r.preflightInPublic(ctx, slices.DeleteFunc(slices.Clone(cases), func(c *scenario.Case) bool { return !r.plays(c) }))
	}
	hasResults := r.Target().Has(scenario.NeedResults) && r.Target().Mapping == nil // a mapping may itself be wrong
	switch {
	case hasResults || !slices.ContainsFunc(cases, r.plays):
	case r.Crawler != nil:
		err = r.learnCrawler(ctx)
	default:
		err = r.tryPage(ctx, "http")
	}
	if err != nil || !slices.ContainsFunc(cases, func(c *scenario.Case) bool { return r.plays(c) && usesHTTPS(c) }) {
		return err
	}
	if err = r.tryPage(ctx, "https"); hasResults && !errors.Is(err, ErrDistrusts) {
		return nil // an adapter's results tell the rest apart
	}
	return err
}

// Hints are the flags that the preflight found reason to suggest.
func (r *Runner) Hints() []string { return r.hints }

// A trialFetch is one fetch of the preflight.
type trialFetch struct {
	play.Visit
	page string
}

// tryFetch fetches a page on a new host, with an answer that script makes of its URL.
func (r *Runner) tryFetch(ctx context.Context, scheme string, script func(page string) fakeweb.Response) (trialFetch, error) {
	host := r.NewHost()
	t := trialFetch{page: scheme + "://" + host + "/page"}
	s, err := r.Open(ctx, nil)
	if err != nil {
		return t, err
	}
	if err = s.Web().Serve(t.page, script(t.page)); err == nil {
		t.Visit, err = s.Fetch(ctx, t.page)
	}
	if err = cmp.Or(err, s.Close(ctx)); err != nil {
		return t, fmt.Errorf("in a trial fetch of %s: %w", t.page, err)
	}
	return t, nil
}

// own leaves out the requests to other hosts, such as a browser's to its maker.
func (t trialFetch) own() play.Visit {
	v := t.Visit
	v.Requests = slices.DeleteFunc(slices.Clone(v.Requests), func(r fakeweb.Request) bool { return !strings.Contains(t.page, "//"+r.Host+"/") })
	return v
}

// mistake describes a mistake of the set-up, with what the target said.
func (t trialFetch) mistake(cause error, how string) error {
	reply := t.Replies[0]
	said := "It gave " + fmt.Sprintf("%.200q", reply.Text)
	if reply.Detail != "" {
		said += " (" + history.Clip(reply.Detail) + ")"
	}
	return target.WithLog(fmt.Errorf("%w in a trial fetch of %s%s\n%s", cause, t.page, how, said), reply.Log)
}

// linkedPage is the page that no script names, with a link added.
func linkedPage(page string) fakeweb.Response {
	response := play.Unscripted(page)
	response.Body = bytes.Replace(response.Body, []byte("</p>"), []byte(` <a href="`+page+`-linked">More</a></p>`), 1)
	return response
}

func (r *Runner) tryPage(ctx context.Context, scheme string) error {
	t, err := r.tryFetch(ctx, scheme, linkedPage)
	if err != nil {
		return err
	}
	reply := t.Replies[0]
	switch own := t.own(); {
	case len(own.Requests) == 0:
		return t.mistake(ErrUnreached, "")
	case own.OnlyTunnelled() && scheme == "https":
		return t.mistake(ErrDistrusts, ": it opened a tunnel, and sent no request")
	case r.Crawler != nil || !own.Asked(t.page):
		return nil
	case strings.TrimSpace(reply.Text) == "":
		return t.mistake(ErrNoText, "")
	case reply.TextAbsent && t.Got(0):
		return t.mistake(ErrNoText, " at the path given for it"+whereText(reply.Text, t.page))
	case reply.Outcome == target.Undelivered && t.Got(0):
		return t.mistake(errors.New("the target gave no status"), " at the path of `status`; `conformance doctor --config FILE` looks for it")
	}
	if scheme == "http" {
		r.suggest(t)
	}
	return nil
}

// whereText names the field of a JSON reply that holds a page's text, if any does.
func whereText(reply, page string) string {
	if path := target.PathTo(reply, play.Marker(page)); path != "" {
		return "; the text is at " + path
	}
	return ""
}

func (r *Runner) suggest(t trialFetch) {
	if t.Asked(t.page + "-linked") {
		r.hints = append(r.hints, "It follows links. If it is a crawler, add --crawl: crawlers fetch their seeds unchecked.")
	}
	if where := whereText(t.Replies[0].Text, t.page); where != "" {
		r.hints = append(r.hints, "Its reply is JSON, and is judged whole"+where+". Give that path to `text` in a --config file, or to --http-text.")
	}
}

// learnCrawler finds out how far a crawler goes from its seed.
func (r *Runner) learnCrawler(ctx context.Context) error {
	elsewhere := func(page string) string { return strings.Replace(page, "//", "//other-", 1) }
	redirect := func(page string) fakeweb.Response { return fakeweb.Redirect(http.StatusFound, elsewhere(page)) }
	var t trialFetch
	for _, r.Crawler.FollowsLinksAway = range []bool{true, false} {
		var err error
		if t, err = r.tryFetch(ctx, "http", redirect); err != nil {
			return err
		}
		if t.Asked(t.page) {
			r.Crawler.FollowsRedirectsAway = t.Asked(elsewhere(t.page))
			return nil
		}
	}
	if len(t.own().Requests) == 0 {
		return t.mistake(ErrUnreached, "")
	}
	return t.mistake(errors.New("the target did not follow the link"), "; --crawl is for a program that follows the links of the page that it is given")
}
