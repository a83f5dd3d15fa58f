package runner_test

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/drive/play"
	"github.com/nodionbot/conformance/spec/internal/drive/target"
	"github.com/nodionbot/conformance/spec/internal/judge/outcome"
	"github.com/nodionbot/conformance/spec/internal/runner"
)

var _ = Describe("a pool whose target hangs", func() {
	fetching := func(paths ...string) (cases []*scenario.Case) {
		for i, path := range paths {
			c := parse("steps: [{fetch: " + path + ", expect: delivered}]")
			c.ID = fmt.Sprint("case-", i)
			cases = append(cases, c)
		}
		return cases
	}
	// freezing hangs at /freeze, and from then on until it is restarted.
	freezing := func() (*toy, func(context.Context) error) {
		var frozen atomic.Bool
		t := newToy(plain)
		t.fails = func(url string) error {
			if strings.HasSuffix(url, "/freeze") || frozen.Load() {
				frozen.Store(true)
				return target.ErrHangs
			}
			return nil
		}
		return t, func(context.Context) error { frozen.Store(false); return nil }
	}
	passed, hung := hasStatus(outcome.Passed), And(hasStatus(outcome.Skipped), HaveField("Why.Reason", outcome.Hung))

	DescribeTable("restarts it, and blames only the case that froze it", func(ctx context.Context, jobs int) {
		t, restart := freezing()
		r := start(t, "nodionbot", runner.Options{Options: play.Options{Jobs: jobs}, Restart: restart})
		Expect(tryAll(ctx, r, fetching("/a", "/freeze", "/b", "/c", "/d"))).To(HaveExactElements(passed, hung, passed, passed, passed))
	}, Entry("one at a time", 1), Entry("side by side", 4))

	It("keeps what it saw in a case before the hang", func(ctx context.Context) {
		t, restart := freezing()
		c := parse("steps: [{fetch: /a, expect: refused}, {fetch: /freeze, expect: delivered}]")
		Expect(tryAll(ctx, start(t, "nodionbot", runner.Options{Restart: restart}), []*scenario.Case{c})).
			To(ConsistOf(And(hasStatus(outcome.Failed), HaveField("Findings", ConsistOf(HaveField("Actual", "delivered with status 200"), HaveField("Actual", "it was requested"))))))
	})

	It("gives up on one that answers nothing any more", func(ctx context.Context) {
		t, _ := freezing()
		all, err := tryAll(ctx, start(t, "nodionbot", runner.Options{Options: play.Options{Jobs: 1}}), fetching("/a", "/freeze", "/b"))
		Expect(all).To(HaveExactElements(passed, hung))
		Expect(err).To(MatchError(ContainSubstring("After that, in a trial fetch")))
	})
})
