package robotscache_test

import (
	"time"

	"github.com/benbjohnson/clock"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/reference/internal/fetch/robotscache"
	"github.com/nodionbot/conformance/reference/internal/state/store"
)

// A step is a call at a time, what the origin would answer, and what must follow.
type step struct {
	at      time.Duration
	answer  robotscache.Reading
	reads   int
	verdict string
}

const (
	asked, notAsked = 1, 0
	second, minute  = time.Second, time.Minute
)

var _ = DescribeTable("the windows, in one process and over restarts",
	func(steps []step) {
		for _, restarts := range []bool{false, true} {
			clk, s := clock.NewMock(), store.NewMemory(0)
			start := clk.Now()
			cache := newCache(s, clk, robotscache.Options{})
			for _, step := range steps {
				if restarts {
					cache = newCache(s, clk, robotscache.Options{})
				}
				clk.Set(start.Add(step.at))
				site := &origin{answer: step.answer}
				Expect(site.verdict(ctx, cache)).To(Equal(step.verdict), "at %s", step.at)
				Expect(site.count()).To(Equal(step.reads), "reads at %s", step.at)
			}
		}
	},
	Entry("keep a file 24 hours, which hits do not extend", []step{
		{0, forbids, asked, "forbidden"},
		{day - second, allows, notAsked, "forbidden"},
		{day, allows, asked, "allowed"},
		{2*day - second, forbids, notAsked, "allowed"},
	}),
	Entry("keep a missing file as long, in place of the old rules", []step{
		{0, forbids, asked, "forbidden"},
		{day, missing, asked, "allowed"},
		{2*day - second, forbids, notAsked, "allowed"},
		{2 * day, down, asked, "allowed, stale"},
	}),
	Entry("ask every 5 minutes without a copy", []step{
		{0, down, asked, "unreachable"},
		{5*minute - second, allows, notAsked, "unreachable"},
		{5 * minute, down, asked, "unreachable"},
		{10*minute - second, allows, notAsked, "unreachable"},
		{10 * minute, allows, asked, "allowed"},
	}),
	Entry("ask every 10 minutes with one, and start a new day on success", []step{
		{0, forbids, asked, "forbidden"},
		{day, down, asked, "forbidden, stale"},
		{day + 10*minute - second, allows, notAsked, "forbidden, stale"},
		{day + 10*minute, allows, asked, "allowed"},
		{2*day + 10*minute - second, forbids, notAsked, "allowed"},
	}),
	Entry("end a copy 30 days after its success, and then ask every 5 minutes", []step{
		{0, allows, asked, "allowed"},
		{20 * day, down, asked, "allowed, stale"},
		{30*day - minute, down, asked, "allowed, stale"},
		{30*day - second, down, notAsked, "allowed, stale"},
		{30 * day, allows, notAsked, "unreachable"},
		{30*day + 4*minute, down, asked, "unreachable"},
		{30*day + 9*minute - second, allows, notAsked, "unreachable"},
		{30*day + 9*minute, forbids, asked, "forbidden"},
	}),
	Entry("use no copy that is past 30 days at the first failure", []step{
		{0, allows, asked, "allowed"},
		{30*day + second, down, asked, "unreachable"},
	}),
	Entry("trust no copy from the future, not even in an outage", []step{
		{365 * day, allows, asked, "allowed"},
		{0, down, asked, "unreachable"},
		{5 * minute, forbids, asked, "forbidden"},
	}),
	Entry("let no failure from the future close a site", []step{
		{365 * day, down, asked, "unreachable"},
		{0, allows, asked, "allowed"},
	}),
	Entry("keep the true copy behind a failure from the future", []step{
		{0, forbids, asked, "forbidden"},
		{10 * day, down, asked, "forbidden, stale"},
		{day, down, asked, "forbidden, stale"},
		{day + 10*minute, allows, asked, "allowed"},
	}),
	Entry("ask no sooner when a clock is behind", []step{
		{day, forbids, asked, "forbidden"},
		{day - minute, allows, notAsked, "forbidden"},
	}),
)

var _ = It("says why robots.txt is unreachable, and until when", func() {
	cache := newCache(store.NewMemory(0), clock.NewMock(), robotscache.Options{})
	_, err := cache.Get(ctx, originURL, (&origin{answer: down}).read)
	Expect(err).To(MatchError("robots.txt is unreachable (status 503), and is not requested again before 1970-01-01T00:05:00Z"))
})
