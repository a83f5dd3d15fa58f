package redisstore_test

import (
	"context"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"

	"github.com/nodionbot/conformance/reference/internal/state/store"
	"github.com/nodionbot/conformance/reference/internal/testing/storetest"
	"github.com/nodionbot/conformance/reference/redisstore"
)

// Package storetest holds the contract, and the tests with separate processes and outages.
func TestRedisStore(t *testing.T) {
	logging.Disable()
	RegisterFailHandler(Fail)
	RunSpecs(t, "redisstore")
}

var ctx = context.Background()

var _ = DescribeTable("a malformed URL is refused without its password",
	func(url string) {
		Expect(redisstore.Open(ctx, url)).Error().To(MatchError(And(ContainSubstring("redis://["), Not(ContainSubstring("secret")))))
	},
	Entry(nil, "127.0.0.1:1"),
	Entry(nil, "http://127.0.0.1:1"),
	Entry(nil, "redis://:secret%zz@127.0.0.1:1"),
	Entry(nil, "redis://127.0.0.1:1?master_name=m&password=x&secret"),
	Entry(nil, "redis://:12/secret@127.0.0.1:1"),
)

var _ = Describe("the state in Redis", func() {
	var (
		server *storetest.Redis
		url    string
		direct *redis.Client
		s      store.Store
	)
	BeforeEach(func() {
		server = storetest.StartRedis(GinkgoTB())
		url = server.NewURL()
		opts, err := redis.ParseURL(url)
		Expect(err).NotTo(HaveOccurred())
		direct = redis.NewClient(opts)
		DeferCleanup(direct.Close)
		handle, err := redisstore.Open(ctx, url)
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(handle.Close)
		s = store.Unwrap(handle)
	})

	It("is refused when a later release wrote it", func() {
		Expect(direct.Incr(ctx, "nodionbot:version").Result()).To(BeEquivalentTo(2))
		Expect(redisstore.Open(ctx, url)).Error().To(MatchError(ContainSubstring("format version 2")))
		Expect(s.Ping(ctx)).To(MatchError(ContainSubstring("format version 2")))
	})

	It("keeps no more connections than pool_size, also for pipelines", func() {
		handle, err := redisstore.Open(ctx, url+"?pool_size=1&wait_replicas=1&client_name=counted")
		Expect(err).NotTo(HaveOccurred())
		defer handle.Close()
		Expect(store.Unwrap(handle).Ping(ctx)).NotTo(Succeed()) // there is no replica
		Expect(store.Unwrap(handle).ListBlocks(ctx)).To(BeEmpty())
		Expect(strings.Count(direct.ClientList(ctx).Val(), "name=counted")).To(Equal(1))
	})

	It("cannot be opened while Redis is down", func() {
		server.Kill()
		Expect(redisstore.Open(ctx, url)).Error().To(MatchError(ContainSubstring("opening the state in Redis at 127.0.0.1:")))
	})

	It("expires, but for the blocks, the version and what lists the keys", func() {
		Expect(s.LeaseRobots(ctx, "https://a.test", "me", 0)).To(Succeed())
		Expect(s.PutBlocks(ctx, []store.Block{{Domain: "a.test"}})).To(Succeed())
		Expect(s.PutToken(ctx, "a.test", store.Token{Value: "v", Expires: time.Now().Add(store.LogRetention)})).To(Succeed())
		s.AppendLog(store.Entry{Time: time.Now()})

		receipts := direct.Keys(ctx, "nodionbot:receipt:*").Val()
		Expect(direct.TTL(ctx, receipts[0]).Val()).To(BeNumerically("~", time.Minute, 59*time.Second))
		Expect(direct.Del(ctx, receipts...).Err()).To(Succeed())
		keys := direct.Keys(ctx, "*").Val()
		Expect(keys).To(HaveLen(7))
		for _, key := range keys {
			if life := direct.TTL(ctx, key).Val(); slices.Contains([]string{"blocks", "version", "seal", "origins"}, strings.TrimPrefix(key, "nodionbot:")) {
				Expect(life).To(BeEquivalentTo(-1), key)
			} else {
				Expect(life).To(BeNumerically("~", store.LogRetention, 25*time.Hour), key)
			}
		}
	})

	It("is searched in pages that neither skip nor repeat entries of one instant", func() {
		const entries = 2500
		hour := time.Now().Truncate(time.Hour)
		var all sync.WaitGroup
		for i := range entries {
			all.Go(func() { s.AppendLog(store.Entry{Time: hour.Add(time.Duration(i/1200) * time.Second), Status: i}) })
		}
		all.Wait()
		seen := map[int]int{}
		for entry, err := range s.SearchLog(ctx, store.Query{From: hour, To: hour.Add(time.Minute)}) {
			Expect(err).NotTo(HaveOccurred())
			seen[entry.Status]++
		}
		Expect(seen).To(And(HaveLen(entries), HaveEach(1)))
	})
})
