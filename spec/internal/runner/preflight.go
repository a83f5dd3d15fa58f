package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/nodionbot/conformance/fakeweb"
	"github.com/nodionbot/conformance/spec/internal/scenario"
	"github.com/nodionbot/conformance/spec/protocol"
)

const (
	proxyAdvice = `Every request, robots.txt too, must go through the proxy: the host names exist nowhere else.
The proxy is in http_proxy and https_proxy, in lower and upper case. If the program ignores them, pass {proxy} to its proxy option.`
	caAdvice = `The fake web's CA is in SSL_CERT_FILE, CURL_CA_BUNDLE, REQUESTS_CA_BUNDLE and NODE_EXTRA_CA_CERTS.
If the program ignores them, pass {ca_file} to its option for trusted certificates.`
	outputAdvice = `A command must print the page's text on standard output, as curl does, and wget with -O-.`
)

// Preflight makes sure that a command or an MCP server is set up well enough for
// the cases. Its replies are bare text, so a fault in the set-up would look like
// a broken rule. A target that reaches the fake web and then refuses is left to the cases.
func (r *Runner) Preflight(ctx context.Context, cases []*scenario.Case) error {
	cases = slices.DeleteFunc(slices.Clone(cases), func(c *scenario.Case) bool { return len(r.Missing(c)) > 0 })
	if r.description.Has(scenario.NeedResults) || len(cases) == 0 {
		return nil
	}
	s, err := r.Open(ctx, nil)
	if err != nil {
		return err
	}
	if err = s.reach(ctx, "http"); err == nil && slices.ContainsFunc(cases, usesHTTPS) {
		err = s.reach(ctx, "https")
	}
	return cmp.Or(err, s.Close(ctx))
}

func (s *Session) reach(ctx context.Context, scheme string) error {
	page := scheme + "://" + NewHost() + "/"
	v, err := s.Fetch(ctx, page)
	if err != nil {
		return fmt.Errorf("in a trial fetch of %s: %w", page, err)
	}
	reply := v.Replies[0]
	said := "It gave " + quote(reply.Text)
	if reply.Detail != "" {
		said += " (" + clip(reply.Detail, keptRunes) + ")"
	}
	switch {
	case len(v.Requests) == 0:
		return fmt.Errorf("the target never reached the fake web in a trial fetch of %s\n%s.\n%s", page, said, proxyAdvice)
	case v.OnlyTunnelled() && scheme == "https":
		return fmt.Errorf("the target opened a tunnel for %s and sent no request, so it does not trust the certificate\n%s.\n%s", page, said, caAdvice)
	case v.Asked(page) && strings.TrimSpace(reply.Text) == "":
		return fmt.Errorf("the target fetched %s and gave no text\n%s.\n%s", page, said, outputAdvice)
	}
	return nil
}

// OnlyTunnelled reports whether the proxy was reached, and no origin.
func (v Visit) OnlyTunnelled() bool {
	return len(v.Requests) > 0 && !slices.ContainsFunc(v.Requests, func(r fakeweb.Request) bool { return r.Method != http.MethodConnect })
}

func usesHTTPS(c *scenario.Case) bool {
	scripts := slices.Clone(c.Web)
	var urls []string
	for _, step := range c.Steps {
		scripts = append(scripts, step.Serve...)
		for _, call := range step.Calls {
			urls = append(urls, call.URL)
		}
	}
	for _, script := range scripts {
		for _, answer := range script.Answers {
			urls = append(urls, answer.Header.Get("Location"))
		}
	}
	return slices.ContainsFunc(urls, func(url string) bool { return strings.HasPrefix(strings.ToLower(url), "https:") })
}

// Unreached gives an error if an adapter tried to fetch, and none of its requests
// came to the fake web. One that refuses everything outright has a verdict.
func Unreached(results []Result) error {
	tried := false
	for _, result := range results {
		if len(result.Transcript.Requests()) > 0 {
			return nil
		}
		for _, step := range result.Transcript.Steps {
			for _, reply := range step.Replies {
				tried = tried || reply.Outcome == protocol.Failed || reply.Reason == protocol.RobotsUnreachable
			}
		}
	}
	if !tried {
		return nil
	}
	return errors.New("the target never reached the fake web\n" +
		`Every request must go through the "proxy" of its instance. ` + "`conformance doctor` finds the cause; for a container, see --listen and --advertise")
}
