package store_test

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/reference/internal/state/store"
)

// Package storetest holds the contract that the memory store shares with the others.
func TestStore(t *testing.T) {
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(30 * time.Second)
	RunSpecs(t, "store")
}

var ctx = context.Background()

var _ = DescribeTable("a scrubbed entry has no credentials",
	func(url, want string) {
		entry := store.Entry{URL: url, Via: url, Detail: "cannot get " + url}.Scrubbed()
		Expect(entry).To(Equal(store.Entry{URL: want, Via: want, Detail: "cannot get " + want}))
	},
	Entry(nil, "https://ann:pw@a.test/p", "https://a.test/p"),
	Entry(nil, "HTTP://token@a.test", "HTTP://a.test"),
	Entry(nil, "https://ann:p@ss/w#rd@a.test/", "https://a.test/"),
	Entry(nil, "https://ann:pass/word@a.test/", "https://a.test/"),
	Entry(nil, "ann:pw@a.test/p", "a.test/p"),
	Entry(nil, `http:\\ann:pw@a.test`, "a.test"),
	Entry(nil, "https://a.test:8443/@ann?to=x@y", "https://a.test:8443/@ann?to=x@y"),
	Entry(nil, "http://[2001:db8::1]/@ann", "http://[2001:db8::1]/@ann"),
)

var _ = It("scrubs another URL's credentials from the detail, and bounds every text", func() {
	Expect(store.Entry{Detail: "proxy http://u:pw@p.test failed"}.Scrubbed().Detail).To(Equal("proxy http://p.test failed"))
	long := strings.Repeat("€", 100_000)
	entry := store.Entry{URL: long, Via: long, Detail: long}.Scrubbed()
	Expect(len(entry.URL + entry.Via + entry.Detail)).To(BeNumerically("<", 34_000))
	Expect(entry.Detail).To(HaveSuffix("€…"))
})

var _ = Describe("a memory store", func() {
	It("forgets records past its limit, but no lease", func() {
		s := store.NewMemory(100_000)
		Expect(s.LeaseRobots(ctx, "held", "me", 0)).To(Succeed())
		for i := range 1000 {
			Expect(s.LeaseRobots(ctx, strconv.Itoa(i), "me", 0)).To(Succeed())
			Expect(s.SaveRobots(ctx, strconv.Itoa(i), "me", store.Record{Body: make([]byte, 1000)})).To(Succeed())
		}
		kept := 0
		for i := range 1000 {
			record, _, _ := s.LoadRobots(ctx, strconv.Itoa(i))
			kept += len(record.Body)
		}
		Expect(kept).To(BeNumerically("~", 60_000, 40_000))
		Expect(s.SaveRobots(ctx, "held", "me", store.Record{})).To(Succeed())
	})

})

var _ = Describe("a LogWriter", func() {
	var (
		broken  atomic.Bool
		written chan *store.Row
		writer  *store.LogWriter
	)
	BeforeEach(func() {
		broken.Store(true)
		written = make(chan *store.Row, 100)
		writer = store.NewLogWriter(func(rows []*store.Row) error {
			if broken.Load() {
				return errors.New("disk full")
			}
			for _, row := range rows {
				written <- row
			}
			return nil
		})
	})

	It("keeps every sent request through a failure, and blocks no caller", func() {
		var all sync.WaitGroup
		for range 50 {
			all.Go(func() { writer.AppendLog(store.Entry{Sent: true}) })
		}
		all.Wait()
		Expect(writer.LogReady()).To(And(MatchError(store.ErrUnavailable), MatchError(ContainSubstring("disk full"))))
		writer.AppendLog(store.Entry{Outcome: "refused"})

		broken.Store(false)
		Eventually(writer.LogReady).Should(Succeed())
		Expect(writer.Close()).To(Succeed())
		Expect(written).To(HaveLen(50))
	})

	It("lets no request begin that it could not store, and puts its entry right afterwards", func() {
		first, second := store.Entry{URL: "first"}, store.Entry{URL: "second"}
		Expect(writer.BeginLog(&first)).To(MatchError(store.ErrUnavailable))
		Expect(writer.BeginLog(&second)).To(MatchError(store.ErrUnavailable))
		first.Outcome, second.Outcome = "refused", "refused"
		writer.AppendLog(first)
		writer.AppendLog(second)

		broken.Store(false)
		Expect(writer.Close()).To(Succeed())
		Expect(written).To(HaveLen(2))
		pending, final := <-written, <-written
		Expect(pending.Entry).To(Equal(store.Entry{URL: "first", Sent: true, Outcome: store.Pending}))
		Expect(final.Entry).To(Equal(store.Entry{URL: "first", Outcome: "refused"}))
		Expect(final.Replaces).To(BeIdenticalTo(pending))
		Expect(writer.BeginLog(&second)).To(MatchError(ContainSubstring("closed")))
	})

	It("stores an outcome that nobody waits for, and all before the last request ends", func() {
		broken.Store(false)
		entries := make([]store.Entry, 3)
		for i := range entries {
			Expect(writer.BeginLog(&entries[i])).To(Succeed())
			Expect(written).To(HaveLen(i + 1))
		}
		writer.AppendLog(entries[0])
		Eventually(written).Should(HaveLen(4))
		writer.AppendLog(entries[1])
		writer.AppendLog(entries[2])
		Expect(written).To(HaveLen(6))
		Expect(writer.Close()).To(Succeed())
	})

	It("tries once more when it is closed", func() {
		writer.AppendLog(store.Entry{Sent: true})
		broken.Store(false)
		Expect(writer.Close()).To(Succeed())
		Expect(written).To(HaveLen(1))
	})

	It("reports what it could not write", func() {
		writer.AppendLog(store.Entry{Sent: true})
		Expect(writer.Close()).To(MatchError(ContainSubstring("entries lost: 1")))
	})
})
