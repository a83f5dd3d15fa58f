package runner

import (
	"slices"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
)

// stoppedShort says why a transcript in which no check failed still proves nothing.
// It is empty if the target got as far as the case needs.
func stoppedShort(c *scenario.Case, t Transcript) string {
	missed := func(traffic scenario.Traffic, requests []Request) []string {
		return slices.DeleteFunc(slices.Clone(traffic.Reaches), func(url string) bool {
			return slices.ContainsFunc(requests, func(r Request) bool { return r.URL == url })
		})
	}
	urls := missed(c.Throughout, t.Requests())
	for i, step := range c.Steps {
		urls = append(urls, missed(step.Traffic, t.Steps[i].Requests)...)
	}
	if len(urls) == 0 {
		return ""
	}
	return "The target stopped short of what the case tests: it never requested " + urls[0] + "."
}
