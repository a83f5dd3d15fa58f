package robotscache_test

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"time"

	"github.com/benbjohnson/clock"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gleak"

	"github.com/nodionbot/conformance/reference/internal/fetch/robotscache"
	"github.com/nodionbot/conformance/reference/internal/state/store"
)

var _ = Describe("a Cache", func() {
	var (
		clk    *clock.Mock
		shared store.Robots
		flaky  *flakyStore
		slow   *origin
	)
	const impatient = 20 * time.Millisecond
	usual := robotscache.Options{}
	BeforeEach(func() {
		clk, shared = clock.NewMock(), store.NewMemory(0)
		flaky = &flakyStore{Robots: shared}
		slow = &origin{answer: forbids, gate: make(chan struct{})}
	})

	It("neither loads nor parses again while a copy is fresh", func() {
		cache, site := newCache(flaky, clk, usual), &origin{answer: forbids}
		first, err := cache.Get(ctx, originURL, site.read)
		Expect(err).NotTo(HaveOccurred())
		Expect(cache.Get(ctx, originURL, site.read)).To(HaveField("File", BeIdenticalTo(first.File)))
		Expect(flaky.loads.Load()).To(BeEquivalentTo(1))
	})

	It("falls back on the store, not the origin, for a file that it had to evict", func() {
		cache, site := newCache(shared, clk, robotscache.Options{MaxBytes: 1}), &origin{answer: forbids}
		Expect(site.verdict(ctx, cache)).To(Equal("forbidden"))
		Expect(site.verdict(ctx, cache)).To(Equal("forbidden"))
		Expect(site.count()).To(Equal(1))
	})

	DescribeTable("stays within its limit on memory, as its store does",
		func(answer robotscache.Reading) {
			const limit = 1 << 20
			heap := func() int {
				var stats runtime.MemStats
				runtime.GC()
				runtime.ReadMemStats(&stats)
				return int(stats.HeapAlloc)
			}
			before := heap()
			cache := newCache(store.NewMemory(limit), clk, robotscache.Options{MaxBytes: limit})
			for i := range 10_000 {
				rules, err := cache.Get(ctx, fmt.Sprintf("https://www.site-%d.test", i), (&origin{answer: answer}).read)
				Expect(err).NotTo(HaveOccurred())
				rules.File.For("NodionBot").Check("/") // a group is compiled, and grows, on first use
			}
			Expect(heap() - before).To(BeNumerically("<", 2*limit))
		},
		Entry("for missing files", missing), Entry("for small ones", forbids),
	)

	It("makes the calls of all processes wait for one read, though they have an old copy", func() {
		caches := []*robotsCache{newCache(shared, clk, usual), newCache(shared, clk, usual)}
		Expect((&origin{answer: allows}).verdict(ctx, caches[0])).To(Equal("allowed"))
		clk.Add(day)
		var verdicts []<-chan string
		for i := range 40 {
			verdicts = append(verdicts, slow.startVerdict(ctx, caches[i%2]))
		}
		Eventually(slow.count).Should(Equal(1))
		close(slow.gate)
		for _, verdict := range verdicts {
			Eventually(verdict).Should(Receive(Equal("forbidden")))
		}
		Expect(slow.count()).To(Equal(1))
	})

	It("finishes the read of a caller who cancels, for the others", func() {
		cache := newCache(shared, clk, usual)
		cancellable, cancel := context.WithCancel(ctx)
		first := slow.startVerdict(cancellable, cache)
		Eventually(slow.count).Should(Equal(1))
		other := slow.startVerdict(ctx, cache)
		cancel()
		Eventually(first).Should(Receive(Equal("context canceled")))
		close(slow.gate)
		Eventually(other).Should(Receive(Equal("forbidden")))
		Expect(slow.count()).To(Equal(1))
	})

	It("has the store keep a copy for as long as its windows last", func() {
		cache := newCache(shared, clk, robotscache.Options{Windows: &robotscache.Windows{Fresh: day, Stale: 90 * day}})
		Expect((&origin{answer: allows}).verdict(ctx, cache)).To(Equal("allowed"))
		record, _, err := shared.LoadRobots(ctx, originURL)
		Expect(err).NotTo(HaveOccurred())
		Expect(record.Retention()).To(BeNumerically(">", 90*day))
	})

	It("starts no window when the origin was not asked", func() {
		cache := newCache(shared, clk, usual)
		Expect((&origin{answer: robotscache.Reading{Err: errors.New("too busy")}}).verdict(ctx, cache)).To(Equal("too busy"))
		Expect((&origin{answer: allows}).verdict(ctx, cache)).To(Equal("allowed"))
	})

	It("leaves no goroutine, lease or lock-out when it is closed during a read", func() {
		before := gleak.Goroutines()
		cache := newCache(shared, clk, usual)
		verdict := slow.startVerdict(ctx, cache)
		Eventually(slow.count).Should(Equal(1))
		cache.Close()

		Eventually(verdict).Should(Receive(Equal(robotscache.ErrClosed.Error())))
		Eventually(gleak.Goroutines).ShouldNot(gleak.HaveLeaked(before))
		record, lease, err := shared.LoadRobots(ctx, originURL)
		Expect(err).NotTo(HaveOccurred())
		Expect([]time.Time{record.ReadAt, record.FailedAt}).To(HaveEach(BeZero()))
		Expect(lease.Holder).To(BeEmpty())
		Expect(slow.verdict(ctx, cache)).To(Equal(robotscache.ErrClosed.Error()))
	})

	It("keeps its lease for as long as a slow origin takes", func() {
		holder := slow.startVerdict(ctx, newCache(shared, clk, usual).WithPatience(impatient))
		Eventually(slow.count).Should(Equal(1))
		waiter := slow.startVerdict(ctx, newCache(shared, clk, usual).WithPatience(time.Second))
		Consistently(slow.count, 1500*time.Millisecond, 100*time.Millisecond).Should(Equal(1))
		close(slow.gate)
		Eventually(holder).Should(Receive(Equal("forbidden")))
		Eventually(waiter).Should(Receive(Equal("forbidden")))
	})

	It("takes over from a silent holder, whose late copy then overwrites nothing", func() {
		holder := slow.startVerdict(ctx, newCache(flaky, clk, usual))
		Eventually(slow.count).Should(Equal(1))
		flaky.broken.Store(true)
		Expect((&origin{answer: allows}).verdict(ctx, newCache(shared, clk, usual).WithPatience(impatient))).To(Equal("allowed"))

		flaky.broken.Store(false)
		close(slow.gate)
		Eventually(holder).Should(Receive())
		Expect(slow.verdict(ctx, newCache(shared, clk, usual))).To(Equal("allowed"))
	})

	It("does not wait for ever when two origins that redirect to each other are read at once", func() {
		cache := newCache(shared, clk, usual).WithPatience(impatient)
		other := map[string]string{"https://a.test": "https://b.test", "https://b.test": "https://a.test"}
		var begun, done sync.WaitGroup
		begun.Add(len(other))
		for origin := range other {
			done.Go(func() {
				defer GinkgoRecover()
				Expect(cache.Get(ctx, origin, func(ctx context.Context, ask robotscache.Ask) robotscache.Reading {
					begun.Done()
					begun.Wait()
					if reading, ok := ask.Borrow(ctx, other[ask.Origin]); ok {
						return reading
					}
					return missing
				})).To(HaveField("File", BeNil()))
			})
		}
		done.Wait()
	})

	It("asks no origin while the store is down, and starts no window", func() {
		cache, site := newCache(flaky, clk, usual), &origin{answer: allows}
		flaky.broken.Store(true)
		_, err := cache.Get(ctx, originURL, site.read)
		Expect(err).To(And(MatchError(store.ErrUnavailable), MatchError(errDisk)))
		Expect(site.count()).To(BeZero())
		flaky.broken.Store(false)
		Expect(site.verdict(ctx, cache)).To(Equal("allowed"))
	})

	It("obeys a copy that it cannot store, and stores it once it can", func() {
		cache := newCache(flaky, clk, usual).WithPatience(impatient)
		verdict := slow.startVerdict(ctx, cache)
		Eventually(slow.count).Should(Equal(1))
		flaky.broken.Store(true)
		close(slow.gate)
		Eventually(verdict).Should(Receive(Equal("forbidden")))
		Expect(slow.verdict(ctx, cache)).To(Equal("forbidden"))

		flaky.broken.Store(false)
		Expect(slow.verdict(ctx, newCache(shared, clk, usual))).To(Equal("forbidden"))
		Expect(slow.count()).To(Equal(1))
	})
})
