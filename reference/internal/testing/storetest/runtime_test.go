package storetest_test

import (
	"bytes"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/reference/internal/state/store"
)

var _ = DescribeTableSubtree("what a fetcher can rely on, in", runtimeContract,
	Entry("memory", func() store.Runtime { return store.NewMemory(0) }),
	Entry("SQLite", func() store.Runtime { return inSQLite.mustOpen(inSQLite.newLocation()) }),
	Entry("Redis", func() store.Runtime { return inRedis.mustOpen(inRedis.newLocation()) }),
)

func runtimeContract(open func() store.Runtime) {
	const key = "pace https://a.test"
	var s store.Runtime
	first, second := []byte("\x00\xff'1"), []byte("2")
	BeforeEach(func() { s = open() })

	Describe("robots.txt", func() {
		const origin = "https://a.test:8443"
		load := func(origin string) (store.Record, store.Lease) {
			GinkgoHelper()
			record, lease, err := s.LoadRobots(ctx, origin)
			Expect(err).NotTo(HaveOccurred())
			return record, lease
		}
		revision := func() int64 {
			_, lease := load(origin)
			return lease.Revision
		}

		It("gives back each record as it was saved, and only for its origin", func() {
			for _, saved := range []store.Record{
				{ReadAt: noon, Body: bytes.Repeat([]byte("\x00\xff\r\n'"), 102_401)},
				{ReadAt: noon, Body: []byte("x"), FailedAt: noon.Add(time.Hour), Failure: "status 503 – żółw", FailingSince: noon.Add(time.Minute)},
				{ReadAt: time.Unix(0, 0), Missing: true},
				{FailedAt: noon, Failure: "timeout"},
				{ReadAt: noon},
				{},
			} {
				Expect(s.LeaseRobots(ctx, origin, "me", revision())).To(Succeed())
				Expect(s.SaveRobots(ctx, origin, "me", saved)).To(Succeed())
				record, lease := load(origin)
				Expect(lease.Holder).To(BeEmpty())
				Expect(record.ReadAt).To(BeTemporally("==", saved.ReadAt))
				Expect(record.FailedAt).To(BeTemporally("==", saved.FailedAt))
				Expect(record.FailingSince).To(BeTemporally("==", saved.FailingSince))
				Expect(bytes.Equal(record.Body, saved.Body)).To(BeTrue())
				Expect(record).To(And(HaveField("Missing", saved.Missing), HaveField("Failure", saved.Failure)))
			}
			record, lease := load("https://a.test")
			Expect(record).To(BeZero())
			Expect(lease).To(BeZero())
		})

		It("gives the lease to one of many who saw the same revision", func() {
			var (
				winners atomic.Int32
				all     sync.WaitGroup
			)
			for i := range 16 {
				all.Go(func() {
					defer GinkgoRecover()
					if err := s.LeaseRobots(ctx, origin, strconv.Itoa(i), 0); err == nil {
						winners.Add(1)
					} else {
						Expect(err).To(MatchError(store.ErrLeaseLost))
					}
				})
			}
			all.Wait()
			Expect(winners.Load()).To(BeEquivalentTo(1))
		})

		It("lets nobody take over from a holder who has renewed since", func() {
			Expect(s.LeaseRobots(ctx, origin, "slow", 0)).To(Succeed())
			seen := revision()
			Expect(s.LeaseRobots(ctx, origin, "slow", store.NoRevision)).To(Succeed())
			Expect(s.LeaseRobots(ctx, origin, "impatient", seen)).To(MatchError(store.ErrLeaseLost))
		})

		It("takes no lease by renewing one", func() {
			Expect(s.LeaseRobots(ctx, origin, "me", store.NoRevision)).To(MatchError(store.ErrLeaseLost))
			Expect(s.LeaseRobots(ctx, origin, "me", 0)).To(Succeed())
			Expect(s.SaveRobots(ctx, origin, "me", store.Record{ReadAt: noon})).To(Succeed())
			Expect(s.LeaseRobots(ctx, origin, "me", store.NoRevision)).To(MatchError(store.ErrLeaseLost))
		})

		It("refuses the lease to one who has not seen the latest copy", func() {
			Expect(s.LeaseRobots(ctx, origin, "first", 0)).To(Succeed())
			Expect(s.SaveRobots(ctx, origin, "first", store.Record{ReadAt: noon})).To(Succeed())
			Expect(s.LeaseRobots(ctx, origin, "late", 0)).To(MatchError(store.ErrLeaseLost))
		})

		It("lets a holder who lost the lease overwrite nothing", func() {
			Expect(s.LeaseRobots(ctx, origin, "old", 0)).To(Succeed())
			Expect(s.LeaseRobots(ctx, origin, "new", revision())).To(Succeed())
			Expect(s.SaveRobots(ctx, origin, "old", store.Record{Failure: "old"})).To(MatchError(store.ErrLeaseLost))
			Expect(s.SaveRobots(ctx, origin, "new", store.Record{Failure: "new"})).To(Succeed())
			Expect(s.SaveRobots(ctx, origin, "old", store.Record{Failure: "old"})).To(MatchError(store.ErrLeaseLost))

			Expect(s.LeaseRobots(ctx, origin, "next", revision())).To(Succeed())
			record, lease := load(origin)
			Expect(record.Failure).To(Equal("new"))
			Expect(lease.Holder).To(Equal("next"))
		})
	})

	It("swaps only what the caller has seen, and takes empty for absent", func() {
		Expect(s.SwapValue(ctx, key, first, second, time.Hour)).To(BeFalse())
		Expect(s.SwapValue(ctx, key, nil, first, time.Hour)).To(BeTrue())
		Expect(s.SwapValue(ctx, key, nil, second, time.Hour)).To(BeFalse())
		Expect(s.LoadValue(ctx, key)).To(Equal(first))
		Expect(s.LoadValue(ctx, key+"/")).To(BeEmpty())
		Expect(s.PutValue(ctx, key, second, time.Hour)).To(Succeed())
		Expect(s.SwapValue(ctx, key, second, nil, 0)).To(BeTrue())
		Expect(s.LoadValue(ctx, key)).To(BeEmpty())
	})

	It("forgets a value once its time is up", func() {
		Expect(s.PutValue(ctx, key, first, time.Millisecond)).To(Succeed())
		Eventually(func() ([]byte, error) { return s.LoadValue(ctx, key) }).Should(BeEmpty())
		Expect(s.SwapValue(ctx, key, nil, second, time.Hour)).To(BeTrue())
	})

	It("loses no update among many writers", func() {
		const writers = 16
		var all sync.WaitGroup
		for range writers {
			all.Go(func() {
				defer GinkgoRecover()
				for swapped := false; !swapped; {
					old, err := s.LoadValue(ctx, key)
					Expect(err).NotTo(HaveOccurred())
					swapped, err = s.SwapValue(ctx, key, old, append([]byte("x"), old...), time.Hour)
					Expect(err).NotTo(HaveOccurred())
				}
			})
		}
		all.Wait()
		Expect(s.LoadValue(ctx, key)).To(HaveLen(writers))
	})
}
