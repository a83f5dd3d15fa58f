package storetest_test

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"strings"
	"sync/atomic"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/internal/testing/port"
	"github.com/nodionbot/conformance/reference/internal/state/store"
	"github.com/nodionbot/conformance/reference/internal/testing/storetest"
	"github.com/nodionbot/conformance/reference/redisstore"
)

var _ = DescribeTable("a Redis that can forget is refused with the setting to change, unless that is allowed",
	func(setting, remedy string) {
		server := storetest.StartRedis(GinkgoTB(), setting)
		url := server.NewURL()
		Expect(inRedis.open(url)).Error().To(MatchError(redisstore.ErrVolatile))
		saved := inSQLite.run(inSQLite.newState(), "state", "backup", "-").Stdout
		for _, args := range [][]string{{"state", "init"}, {"state", "restore", "-"}, {"block", "add", "a.test"}} {
			Expect(inRedis.pipe(saved, url, args...)).To(And(exit(2, remedy), exit(2, "--allow-volatile")))
		}
		Expect(server.Admin().DBSize(ctx).Result()).To(BeZero())

		Expect(inVolatileRedis.run(url, "state", "init")).To(exit(0, remedy))
		Expect(inVolatileRedis.run(url, "block", "add", "a.test")).To(exit(0, ""))
	},
	Entry(nil, "appendonly no", "set appendonly yes"),
	Entry(nil, "appendfsync no", "set appendfsync always"),
	Entry(nil, "maxmemory-policy volatile-lru", "set maxmemory-policy noeviction"),
)

var _ = DescribeTable("a Redis Cluster is named",
	func(database string, settings ...string) {
		// The cluster's bus would otherwise take a port that was not asked for.
		bus, _ := port.Free(GinkgoTB())
		server := storetest.StartRedis(GinkgoTB(), append(settings, "cluster-enabled yes", fmt.Sprint("cluster-port ", bus))...)
		Expect(inRedis.run("redis://"+server.Addr()+database, "state", "init")).To(exit(2, "Redis Cluster, which is not supported"))
	},
	Entry("by INFO", ""), Entry("with a database in the URL", "/1"), Entry("without INFO", "", "user default on nopass ~* +@all -info"),
)

var _ = It("acknowledges a block under appendfsync everysec only once the disk has it", func() {
	// Redis then syncs nothing while it takes a snapshot, and that takes a second for each key.
	server := storetest.StartRedis(GinkgoTB(), "appendfsync everysec", "no-appendfsync-on-rewrite yes", "rdb-key-save-delay 1000000")
	url, admin := server.NewURL(), server.Admin()
	Expect(inRedis.run(url, "state", "init")).To(And(exit(0, ""), HaveField("Stderr", "")))
	Expect(admin.BgSave(ctx).Err()).To(Succeed())
	Expect(inRedis.run(url, "block", "add", "a.test")).To(exit(0, ""))
	Expect(admin.InfoMap(ctx).Item("Persistence", "rdb_bgsave_in_progress")).To(Equal("0"))
	server.Restart()
	Expect(inRedis.mustOpen(url).ListBlocks(ctx)).To(HaveLen(1))
})

// A lossyLink leads to a Redis, and can lose the next reply to a script.
type lossyLink struct {
	addr  string
	armed atomic.Bool
}

func newLossyLink(server *storetest.Redis) *lossyLink {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(listener.Close)
	link := &lossyLink{addr: listener.Addr().String()}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go link.carry(client, server.Addr())
		}
	}()
	return link
}

func (l *lossyLink) carry(client net.Conn, addr string) {
	defer client.Close()
	server, err := net.Dial("tcp", addr)
	if err != nil {
		return
	}
	defer server.Close()
	go func() {
		_, _ = io.Copy(server, client)
		server.Close()
	}()
	for reply := make([]byte, 1<<16); ; {
		n, err := server.Read(reply)
		// A script that has changed something ends its reply with 1.
		if err != nil || bytes.HasSuffix(reply[:n], []byte(":1\r\n")) && l.armed.CompareAndSwap(true, false) {
			return
		}
		_, _ = client.Write(reply[:n])
	}
}

var _ = It("gives the right answer when a reply of Redis is lost, and the script is sent again", func() {
	server := storetest.StartRedis(GinkgoTB())
	link := newLossyLink(server)
	url := strings.Replace(server.NewURL(), server.Addr(), link.addr, 1)
	s := inRedis.mustOpen(url)
	for _, call := range []func(){
		func() { Expect(inRedis.run(url, "block", "add", "a.test").Stdout).To(HavePrefix("Blocked a.test")) },
		func() {
			Expect(inRedis.run(url, "block", "remove", "a.test")).To(Equal(ending{Stdout: "Removed a.test.\n"}))
		},
		func() { Expect(s.SwapValue(ctx, "turn", nil, []byte("mine"), time.Minute)).To(BeTrue()) },
		func() { Expect(s.SwapValue(ctx, "turn", []byte("mine"), nil, 0)).To(BeTrue()) },
		func() { Expect(s.LeaseRobots(ctx, "https://a.test", "me", 0)).To(Succeed()) },
		func() { Expect(s.SaveRobots(ctx, "https://a.test", "me", store.Record{ReadAt: noon})).To(Succeed()) },
	} {
		link.armed.Store(true)
		call()
		Expect(link.armed.Load()).To(BeFalse(), "no reply was lost")
	}
})
