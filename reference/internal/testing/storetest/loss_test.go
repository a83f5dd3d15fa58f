package storetest_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/reference"
	"github.com/nodionbot/conformance/reference/internal/state/store"
	"github.com/nodionbot/conformance/reference/internal/testing/storetest"
	"github.com/nodionbot/conformance/reference/redisstore"
	"github.com/nodionbot/conformance/reference/sqlitestore"
	"github.com/nodionbot/conformance/spec/protocol"
)

const blockedURL = "http://blocked.test/"

func beLost() OmegaMatcher {
	return Satisfy(func(err error) bool {
		_, lost := errors.AsType[*store.LostError](err)
		return lost
	})
}

// loseUnderFetcher checks all that follows a loss, to the end of it.
func loseUnderFetcher(b backend, location string, lose func()) {
	GinkgoHelper()
	s, web := b.mustOpen(location), newWeb()
	fetch := newFetcher(s, web)
	Expect(b.run(location, "block", "add", "blocked.test")).To(exit(0, ""))
	Expect(fetch(pageURL).Outcome).To(Equal(protocol.Delivered))
	saved, sent := b.run(location, "state", "backup", "-").Stdout, len(web.Requests())

	lose()
	Expect(s.Ping(ctx)).To(beLost())
	for _, url := range []string{blockedURL, pageURL} {
		Expect(fetch(url)).To(And(HaveField("Reason", reference.StateUnavailable), HaveField("Detail", ContainSubstring("lost data"))))
	}
	Expect(web.Requests()).To(HaveLen(sent))
	By("a newcomer refuses it too")
	Expect(b.run(location, "block", "add", "other.test")).To(exit(2, "state restore"))

	By("a restore ends it, with no restart")
	Expect(b.pipe(saved, location, "state", "restore", "-")).To(exit(0, ""))
	Eventually(fetch).WithArguments(pageURL).Should(HaveField("Outcome", protocol.Delivered))
	Expect(fetch(blockedURL).Reason).To(Equal(protocol.DomainBlocked))
	Expect(s.Ping(ctx)).To(Succeed())
	Expect(web.Count(robotsURL)).To(Equal(1))
}

var _ = Describe("a folder that loses its data", func() {
	var dir string
	BeforeEach(func() { dir = inSQLite.newState() })
	remove := func(names ...string) func() {
		return func() {
			for _, name := range names {
				Expect(os.Remove(filepath.Join(dir, name))).To(Succeed())
			}
		}
	}
	empty := func() { Expect(os.Truncate(filepath.Join(dir, "state.db"), 0)).To(Succeed()) }

	DescribeTable("under a fetcher is refused until it is restored",
		func(lose func()) {
			if runtime.GOOS == "windows" {
				Skip("Windows removes no file that is open")
			}
			loseUnderFetcher(inSQLite, dir, lose)
		},
		Entry("state.db deleted", remove("state.db")),
		Entry("state.db emptied", empty),
		Entry("log.db deleted", remove("log.db")),
		Entry("the folder replaced by an empty one", func() {
			Expect(os.Rename(dir, dir+".old")).To(Succeed())
			Expect(os.Mkdir(dir, 0o700)).To(Succeed())
		}),
		Entry("the folder replaced by another state", func() {
			Expect(os.RemoveAll(dir)).To(Succeed())
			Expect(inSQLite.run(dir, "state", "init")).To(exit(0, ""))
		}),
	)

	DescribeTable("while nothing runs is refused until the operator accepts that",
		func(lose func(), blocksLeft string) {
			Expect(inSQLite.run(dir, "block", "add", "blocked.test")).To(exit(0, ""))
			lose()
			for range 2 {
				Expect(inSQLite.open(dir)).Error().To(beLost())
			}
			Expect(inSQLite.run(dir, "state", "accept-loss")).To(And(exit(0, ""), HaveField("Stdout", HaveSuffix("blocks: "+blocksLeft+"\n"))))
			Expect(inSQLite.mustOpen(dir).Ping(ctx)).To(Succeed())
		},
		Entry("state.db emptied", empty, "0"),
		Entry("state.db deleted", remove("state.db"), "0"),
		Entry("both databases deleted", remove("state.db", "log.db"), "0"),
		Entry("state.db deleted, from before there were seals", remove("state.db", "seal.json"), "0"),
		Entry("log.db deleted", remove("log.db"), "1"),
	)
})

var _ = Describe("a Redis that loses its data", func() {
	DescribeTable("under a fetcher is refused until it is restored",
		func(lose func(server *storetest.Redis, url string)) {
			server := storetest.StartRedis(GinkgoTB(), "appendonly no")
			url := server.NewURL()
			inVolatileRedis.mustOpen(url)
			Expect(server.Admin().Save(ctx).Err()).To(Succeed())
			loseUnderFetcher(inVolatileRedis, url, func() { lose(server, url) })
		},
		Entry("FLUSHALL", func(server *storetest.Redis, _ string) {
			Expect(server.Admin().FlushAll(ctx).Err()).To(Succeed())
		}),
		Entry("FLUSHALL, and a newcomer who starts a state", func(server *storetest.Redis, url string) {
			Expect(server.Admin().FlushAll(ctx).Err()).To(Succeed())
			Expect(inVolatileRedis.run(url, "state", "init")).To(exit(0, ""))
		}),
		Entry("a restart from an old snapshot", func(server *storetest.Redis, _ string) { server.Restart() }),
	)

	DescribeTable("while nothing runs is refused until the operator accepts that",
		func(pattern string) {
			server := storetest.StartRedis(GinkgoTB())
			url, admin := server.NewURL(), server.Admin()
			fill(inRedis.mustOpen(url))
			Expect(admin.Del(ctx, admin.Keys(ctx, pattern).Val()[0]).Result()).To(BeEquivalentTo(1))
			if strings.Contains(pattern, "robots") { // these are many, so each is missed when it is wanted
				_, _, err := inRedis.mustOpen(url).LoadRobots(ctx, "https://e.test")
				Expect(err).To(beLost())
			}
			Expect(inRedis.open(url)).Error().To(beLost())
			Expect(inRedis.run(url, "state", "accept-loss")).To(exit(0, ""))
			Expect(contentsOf(inRedis.mustOpen(url))).Error().NotTo(HaveOccurred())
			Expect(inRedis.mustOpen(url).LeaseRobots(ctx, "https://e.test", "me", 0)).NotTo(beLost())
		},
		Entry(nil, "nodionbot:blocks"), Entry(nil, "nodionbot:seal"), Entry(nil, "nodionbot:origins"),
		Entry(nil, "nodionbot:log:*"), Entry(nil, "nodionbot:robots:https://e.test"),
	)

	DescribeTable("by eviction is refused",
		func(policy string) {
			url := storetest.StartRedis(GinkgoTB(), "appendonly no", "databases 2", "maxmemory 3mb", "maxmemory-policy "+policy).NewURL()
			s := inVolatileRedis.mustOpen(url)
			Expect(s.PutBlocks(ctx, []store.Block{{Domain: "blocked.test"}})).To(Succeed())
			var err error
			for i := 0; err == nil; i++ {
				Expect(i).To(BeNumerically("<", 1000), "10 MB cannot all be in the log")
				err = s.ImportLog([]store.Entry{{Time: time.Now(), URL: fmt.Sprintf("%010000d", i)}})
			}
			Expect(err).To(beLost())
			Expect(s.FindBlocks(ctx, []string{"blocked.test"})).Error().To(beLost())
		},
		Entry(nil, "allkeys-lru"), Entry(nil, "volatile-lru"),
	)

	It("is not one whose last block was removed", func() {
		s := inRedis.mustOpen(inRedis.newLocation())
		Expect(s.PutBlocks(ctx, []store.Block{{Domain: "a.test"}})).To(Succeed())
		Expect(s.RemoveBlock(ctx, "a.test")).To(BeTrue())
		Expect(s.Ping(ctx)).To(Succeed())
	})
})

var _ = DescribeTable("a recovery that fails leaves a new state refused, and a whole one in service",
	func(b backend, recoverIn func(string, func(*store.Handle) error) error) {
		failure := errors.New("the disk went away")
		location := b.newLocation()
		Expect(recoverIn(location, func(*store.Handle) error {
			Expect(b.open(location)).Error().To(beLost())
			return failure
		})).To(MatchError(failure))
		Expect(b.open(location)).Error().To(MatchError(ContainSubstring(store.Unfinished)))

		Expect(recoverIn(location, nil)).To(Succeed())
		Expect(recoverIn(location, func(*store.Handle) error { return failure })).To(MatchError(failure))
		Expect(b.mustOpen(location).Ping(ctx)).To(Succeed())
	},
	Entry("SQLite", inSQLite, sqlitestore.Recover),
	Entry("Redis", inRedis, func(url string, refill func(*store.Handle) error) error { return redisstore.Recover(ctx, url, refill) }),
)
