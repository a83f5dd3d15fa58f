package storetest_test

import (
	"database/sql"
	"fmt"
	"path/filepath"
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/redis/go-redis/v9"

	"github.com/nodionbot/conformance/reference/internal/state/store"
)

var _ = DescribeTableSubtree("what an operator can rely on, in", operatorsContract, Entry("SQLite", inSQLite), Entry("Redis", inRedis))

var noon = time.Date(2031, 3, 4, 12, 0, 0, 123456000, time.UTC)

func operatorsContract(b backend) {
	var s store.Store
	BeforeEach(func() { s = b.mustOpen(b.newLocation()) })

	It("answers a ping", func() { Expect(s.Ping(ctx)).To(Succeed()) })

	It("puts, finds, lists and removes blocks", func() {
		a := store.Block{Domain: "a.test", Added: noon, Proof: store.ProofEmail, Evidence: "o@a.test", Note: "'); DROP TABLE blocks; --\n"}
		sub := store.Block{Domain: "x.a.test", Added: noon}
		Expect(s.PutBlocks(ctx, nil)).To(Succeed())
		Expect(s.ListBlocks(ctx)).To(BeEmpty())
		Expect(s.PutBlocks(ctx, []store.Block{sub, {Domain: "a.test", Added: noon}})).To(Succeed())
		Expect(s.PutBlocks(ctx, []store.Block{a})).To(Succeed())

		Expect(s.ListBlocks(ctx)).To(Equal([]store.Block{a, sub}))
		Expect(s.FindBlocks(ctx, []string{"y.x.a.test", "x.a.test", "a.test", "test"})).To(Equal([]store.Block{sub, a}))
		Expect(s.FindBlocks(ctx, []string{"%.test", "*"})).To(BeEmpty())
		Expect(s.FindBlocks(ctx, nil)).To(BeEmpty())
		Expect(s.RemoveBlock(ctx, "a.test")).To(BeTrue())
		Expect(s.RemoveBlock(ctx, "a.test")).To(BeFalse())
		Expect(s.ListBlocks(ctx)).To(Equal([]store.Block{sub}))
	})

	It("loses no update of a block among many at once", func() {
		var all sync.WaitGroup
		for i := range 8 {
			all.Go(func() {
				defer GinkgoRecover()
				Expect(s.UpdateBlocks(ctx, []string{"a.test"}, func(listed []store.Block) []store.Block {
					block := store.Block{Domain: "a.test", Added: noon, Note: fmt.Sprint(i)}
					return []store.Block{block.Merge(store.ByDomain(listed)["a.test"])}
				})).To(Succeed())
			})
		}
		all.Wait()
		Expect(s.Sync(ctx)).To(Succeed())
		Expect(s.ListBlocks(ctx)).To(ConsistOf(HaveField("Note", MatchRegexp(`^(\d; ){7}\d$`))))
	})

	It("keeps a token until it expires or is removed", func() {
		token := store.Token{Value: "v", Expires: time.Now().Add(time.Hour).UTC().Truncate(time.Second)}
		Expect(s.PutToken(ctx, "a.test", token)).To(Succeed())
		Expect(s.LoadToken(ctx, "a.test")).To(Equal(token))
		Expect(s.LoadToken(ctx, "b.test")).To(BeZero())
		Expect(s.RemoveToken(ctx, "a.test")).To(Succeed())
		Expect(s.LoadToken(ctx, "a.test")).To(BeZero())

		Expect(s.PutToken(ctx, "a.test", store.Token{Value: "v", Expires: time.Now().Add(50 * time.Millisecond)})).To(Succeed())
		Eventually(s.LoadToken).WithArguments(ctx, "a.test").Should(BeZero())
	})

	Describe("the log", func() {
		var now time.Time
		BeforeEach(func() { now = time.Now().UTC() })
		add := func(age time.Duration, url string) store.Entry {
			entry := store.Entry{Time: now.Add(-age), Kind: store.KindPage, URL: url, Outcome: "delivered"}
			s.AppendLog(entry)
			return entry
		}

		It("finds an entry, with every field, as soon as it is appended", func() {
			entry := store.Entry{
				Time: now, Kind: store.KindRobots, URL: "https://a.test/robots.txt", Via: "https://a.test/p",
				Sent: true, Status: 503, Outcome: "unreachable", Reason: "why", Rule: "outage.closed", Detail: "a \"b\"\n",
				RequestID: "call-7",
			}
			s.AppendLog(entry)
			Expect(s.LogReady()).To(Succeed())
			Expect(search(s, store.Query{From: now, To: now})).To(Equal([]store.Entry{entry}))
		})

		It("selects by time and by domain, oldest first", func() {
			young := add(time.Minute, "http://x.a.test.:8080/")
			old := add(50*time.Hour, "https://a.test/%zz")
			add(time.Hour, "https://nota.test/a.test")
			add(time.Hour, "https://a.test.example/")

			Expect(search(s, store.Query{To: now, Domain: "a.test"})).To(Equal([]store.Entry{old, young}))
			Expect(search(s, store.Query{To: now, Domain: "x.a.test"})).To(Equal([]store.Entry{young}))
			Expect(search(s, store.Query{From: old.Time.Add(time.Microsecond), To: young.Time.Add(-time.Microsecond)})).To(HaveLen(2))
		})

		It("keeps one entry for a request that was begun and ended", func() {
			entry := store.Entry{Time: now, Kind: store.KindPage, URL: "https://a.test/"}
			twin := entry
			Expect(s.BeginLog(&entry)).To(Succeed())
			Expect(s.BeginLog(&twin)).To(Succeed())
			entry.Status, twin.Status = 200, 404
			s.AppendLog(twin)
			s.AppendLog(entry)
			Expect(search(s, store.Query{To: now})).To(ConsistOf(HaveField("Status", 200), HaveField("Status", 404)))
		})

		It("selects by path, however it is escaped", func() {
			want := []store.Entry{add(2, "https://a.test/~a&b/ż"), add(1, "https://b.test/%7Ea%26b/%C5%BC?q=%zz&r")}
			for _, url := range []string{"https://a.test/~a&b/ż/c", "https://a.test/?q=/~a&b/ż", "https://a.test/c/~a&b/ż", "not a URL"} {
				add(0, url)
			}
			Expect(search(s, store.Query{To: now, Path: "/~a&b/ż"})).To(ConsistOf(want))
			Expect(search(s, store.Query{To: now, Path: "/"})).To(ConsistOf(HaveField("URL", "https://a.test/?q=/~a&b/ż")))
		})

		It("stops when the reader does", func() {
			first := add(2*time.Hour, "https://a.test/1")
			add(0, "https://a.test/2")
			for entry, err := range s.SearchLog(ctx, store.Query{To: now}) {
				Expect(entry, err).To(Equal(first))
				break
			}
		})

		It("shows nothing past the retention", func() {
			add(store.LogRetention+time.Minute, "https://a.test/expired")
			kept := add(store.LogRetention-10*time.Minute, "https://a.test/kept")
			Expect(search(s, store.Query{To: now})).To(Equal([]store.Entry{kept}))
		})

		It("stores no credentials", func() {
			add(0, "https://ann:secret@a.test/p")
			Expect(fmt.Sprint(search(s, store.Query{To: now}))).To(And(ContainSubstring("https://a.test/p"), Not(ContainSubstring("secret"))))
		})

		It("loses none of many equal entries that arrive at once", func() {
			var all sync.WaitGroup
			for range 500 {
				all.Go(func() { add(0, "https://a.test/") })
			}
			all.Wait()
			Expect(search(s, store.Query{To: now})).To(HaveLen(500))
		})
	})
}

var _ = Describe("a record that is needed for 90 days expires after 91", func() {
	const origin, day = "https://a.test", 24 * time.Hour
	save := func(b backend) (location string) {
		location = b.newLocation()
		s := b.mustOpen(location)
		Expect(s.LeaseRobots(ctx, origin, "me", 0)).To(Succeed())
		Expect(s.SaveRobots(ctx, origin, "me", store.Record{ReadAt: noon, NeededFor: 90 * day})).To(Succeed())
		return location
	}

	It("on SQLite", func() {
		db, err := sql.Open("sqlite", filepath.Join(save(inSQLite), "state.db"))
		Expect(err).NotTo(HaveOccurred())
		defer db.Close()
		var expires int64
		Expect(db.QueryRow(`SELECT expires FROM robots`).Scan(&expires)).To(Succeed())
		Expect(time.UnixMicro(expires)).To(BeTemporally("~", time.Now().Add(91*day), time.Hour))
	})

	It("on Redis", func() {
		options, err := redis.ParseURL(save(inRedis))
		Expect(err).NotTo(HaveOccurred())
		client := redis.NewClient(options)
		defer client.Close()
		Expect(client.TTL(ctx, "nodionbot:robots:"+origin).Result()).To(BeNumerically("~", 91*day, time.Hour))
	})
})
