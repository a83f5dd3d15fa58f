package doctor

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/nodionbot/conformance/fakeweb"
	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/drive/play"
	"github.com/nodionbot/conformance/spec/internal/drive/target"
)

func warn(fix, format string, args ...any) Finding {
	return Finding{Status: Warned, Seen: fmt.Sprintf(format, args...), Fix: fix}
}

func answerOf(v play.Visit) string {
	reply := v.Replies[0]
	return fmt.Sprintf("it gave %.200q (%s)", cmp.Or(reply.Raw, reply.Text), cmp.Or(reply.Detail, "no more"))
}

// suggest names the first field of a reply that fits, as the value of a key.
func suggest(key string, reply target.Reply, fits func(gjson.Result) bool) string {
	for path, value := range target.Fields(reply.Raw) {
		if fits(value) {
			return fmt.Sprintf("Write `%s: %.100s`.", key, path)
		}
	}
	return fmt.Sprintf("No field of the reply fits `%s`. Leave the key out, or let the service give it.", key)
}

// textField checks that the path of the text leads to the words of page i.
func textField(v play.Visit, i int) (found Finding, wrong bool) {
	reply := v.Replies[i]
	fix := "Give the page's text in the reply."
	if path := target.PathTo(reply.Raw, play.Marker(v.URLs[i])); path != "" {
		fix = fmt.Sprintf("Write `text: %.100s`.", path)
	}
	return fail(fix, "the words of %s are not where `text` leads; it gave %.200q", v.URLs[i], cmp.Or(reply.Raw, reply.Text)), !v.Got(i) || reply.TextAbsent
}

func (d *doctor) fetchField(ctx context.Context) (Finding, error) {
	return d.with(ctx, nil, func(s *play.Session) (Finding, error) {
		v, err := s.Fetch(ctx, newOrigin("http", s).page("page"))
		if err != nil {
			return Finding{}, err
		}
		if !v.Asked(v.URLs[0]) {
			found := fail(reachFix, "%s was not requested of the fake web; %s", v.URLs[0], answerOf(v))
			found.Log = target.LastOf(v.Replies[0].Log)
			return found, nil
		}
		if found, wrong := textField(v, 0); wrong {
			return found, nil
		}
		if path := target.PathTo(v.Replies[0].Text, play.Marker(v.URLs[0])); path != "" && d.service.Fetch.URL != "" {
			return warn(fmt.Sprintf("Write `text: %.100s`.", path), "the reply is JSON, and is judged whole"), nil
		}
		return ok("%s came through the proxy, and its text is in the reply", v.URLs[0]), nil
	})
}

// deniedPage scripts a page with status 403, which no service would invent for a valid call, and
// returns its URL.
func deniedPage(s *play.Session) string {
	page := newOrigin("http", s).page("denied")
	response := play.Unscripted(page)
	response.Status = http.StatusForbidden
	_ = s.Web().Serve(page, response) // fails only for a bad URL
	return page
}

// statusOf checks the status of reply i, which is that of a deniedPage.
func statusOf(v play.Visit, i int) (found Finding, wrong bool) {
	reply := v.Replies[i]
	return fail(suggest("status", reply, func(value gjson.Result) bool { return value.Int() == http.StatusForbidden }),
		"the origin's status was 403, and that is not where `status` leads; it gave %.200q", cmp.Or(reply.Raw, reply.Text)), reply.Status != http.StatusForbidden
}

func (d *doctor) statusField(ctx context.Context) (Finding, error) {
	return d.with(ctx, nil, func(s *play.Session) (Finding, error) {
		v, err := s.Fetch(ctx, deniedPage(s))
		if err != nil {
			return Finding{}, err
		}
		found, wrong := statusOf(v, 0)
		if !wrong {
			return ok("the origin's status is in the reply"), nil
		}
		// If the mapped field is 200 for a normal page, and 403 is nowhere in the reply, the service hides the
		// origin's status.
		plain, err := s.Fetch(ctx, newOrigin("http", s).page("page"))
		if err == nil && plain.Replies[0].Status == http.StatusOK && !strings.Contains(v.Replies[0].Raw, "403") {
			found.Status, found.Fix = Warned, "If the path is right, the service hides the origin's status, and a run will say so."
		}
		return found, err
	})
}

// movedPage gives a URL that redirects, and the one to which it leads.
func movedPage(s *play.Session) (from, to string) {
	o := newOrigin("http", s)
	_ = s.Web().Serve(o.page("old"), fakeweb.Redirect(http.StatusFound, o.page("new"))) // fails only for a bad URL
	return o.page("old"), o.page("new")
}

func finalURLOf(reply target.Reply, want string) (found Finding, wrong bool) {
	return fail(suggest("final_url", reply, func(value gjson.Result) bool { return value.Str == want }),
		"a redirect led to %s, and `final_url` leads to %.200q", want, reply.URL), reply.URL != "" && reply.URL != want
}

func (d *doctor) finalURLField(ctx context.Context) (Finding, error) {
	return d.with(ctx, nil, func(s *play.Session) (Finding, error) {
		from, to := movedPage(s)
		v, err := s.Fetch(ctx, from)
		if err != nil || !v.Asked(to) {
			return skip("it followed no redirect"), err
		}
		if v.Replies[0].URL == "" {
			return skip("not mapped, so a run does not judge which URL a result names"), nil
		}
		if found, wrong := finalURLOf(v.Replies[0], to); wrong {
			return found, nil
		}
		return ok("the URL of the last hop is in the reply"), nil
	})
}

const shortLimit = 20

// cutOf checks the reply to a call with shortLimit.
func cutOf(reply target.Reply) (found Finding, wrong bool) {
	if length := utf8.RuneCountInString(reply.Text); length > shortLimit {
		return fail("Put {max_chars} where the service takes its limit, or take it out.", "with a limit of %d, the text has %d characters", shortLimit, length), true
	}
	return fail(suggest("truncated", reply, func(value gjson.Result) bool { return value.Type == gjson.True }),
		"the text was cut, and `truncated` does not lead to true; it gave %.200q", reply.Raw), !reply.Truncated && !reply.TruncatedUnknown
}

func (d *doctor) limitFields(ctx context.Context) (Finding, error) {
	return d.with(ctx, nil, func(s *play.Session) (Finding, error) {
		o := newOrigin("http", s)
		v, err := s.Call(ctx, scenario.Step{Kind: scenario.Fetch, MaxChars: shortLimit}, o.page("long"))
		if err != nil {
			return Finding{}, err
		}
		switch found, wrong := cutOf(v.Replies[0]); {
		case wrong:
			return found, nil
		case v.Replies[0].TruncatedUnknown:
			return warn(found.Fix, "a long text is cut, but without `status` and `truncated` a run cannot judge that"), nil
		}
		if v, err = s.Fetch(ctx, o.page("short")); err == nil && v.Replies[0].Truncated {
			return fail("Let `truncated` lead to the flag for a text that was cut.", "`truncated` is true for a short text with no limit"), nil
		}
		return ok("a long text is cut and marked"), err
	})
}

func (d *doctor) batchFields(ctx context.Context) (Finding, error) {
	return d.with(ctx, nil, func(s *play.Session) (Finding, error) {
		from, to := movedPage(s)
		v, err := s.Call(ctx, scenario.Step{Kind: scenario.Batch}, newOrigin("http", s).page("page"), deniedPage(s), from)
		if err != nil {
			return Finding{}, err
		}
		if !v.Asked(v.URLs[0]) {
			return fail("See to the `url`, `body` and `headers` of `batch`.", "no page of a batch was requested; %s", answerOf(v)), nil
		}
		if found, wrong := textField(v, 0); wrong {
			return found, nil
		}
		// Do not fail a service that hides the 403: the previous step has warned of it.
		if found, wrong := statusOf(v, 1); wrong && d.runner.Target().Has(scenario.NeedResults) &&
			(v.Replies[0].Status != http.StatusOK || strings.Contains(v.Replies[1].Raw, "403")) {
			return found, nil
		}
		if found, wrong := finalURLOf(v.Replies[2], to); wrong && v.Asked(to) {
			return found, nil
		}
		if batch := d.service.Batch; batch != nil && batch.Holds("{max_chars}") {
			if v, err = s.Call(ctx, scenario.Step{Kind: scenario.Batch, MaxChars: shortLimit}, newOrigin("http", s).page("long")); err != nil {
				return Finding{}, err
			}
			if found, wrong := cutOf(v.Replies[0]); wrong {
				return found, nil
			}
		}
		return ok("the results come in order, with their fields"), nil
	})
}
