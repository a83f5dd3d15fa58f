package runner

import (
	"net/url"
	"strings"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/judge/check"
	"github.com/nodionbot/conformance/spec/internal/judge/history"
	"github.com/nodionbot/conformance/spec/internal/secret"
)

// kept gives what a run keeps of an attempt: an abridged history, and no credential.
func (r *Runner) kept(c *scenario.Case, a check.Attempt) check.Attempt {
	requests := a.History.Requests()
	for _, request := range requests {
		for _, credential := range credentialsIn(request) {
			if !a.History.Served(credential) {
				r.options.Secrets.Add(credential)
			}
		}
	}
	for _, leaked := range a.Secrets {
		r.options.Secrets.Add(leaked)
	}
	a.Secrets = nil
	mask := r.options.Secrets.Mask
	for i, f := range a.Findings {
		a.Findings[i].Expected, a.Findings[i].Actual = mask(f.Expected), mask(f.Actual)
	}
	// Hundreds of long histories that show nothing would swamp a report.
	if len(a.Findings) == 0 && c.Class != scenario.Written && len(requests) > history.KeptRequests {
		a.History.Steps = nil
	}
	a.History = a.History.Abridged(mask)
	return a
}

// credentialsIn gives the values of a request's headers and parameters that are called as credentials are.
func credentialsIn(request history.Request) (credentials []string) {
	for name, values := range request.Header {
		if !secret.IsHarmlessHeader(name) && secret.IsCredentialName(name) {
			credentials = append(credentials, strings.Split(strings.Join(values, "; "), "; ")...)
		}
	}
	if _, query, has := strings.Cut(request.URL, "?"); has && secret.IsCredentialName(query) {
		for parameter := range strings.SplitSeq(query, "&") {
			if name, value, _ := strings.Cut(parameter, "="); secret.IsCredentialName(name) {
				plain, _ := url.QueryUnescape(value)
				credentials = append(credentials, value, plain)
			}
		}
	}
	return credentials
}
