//go:build soak && linux

package e2e_test

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/benbjohnson/clock"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/redis/go-redis/v9/logging"

	"github.com/nodionbot/conformance/reference/internal/fetch"
	"github.com/nodionbot/conformance/reference/internal/service/server"
	"github.com/nodionbot/conformance/reference/internal/state/store"
	"github.com/nodionbot/conformance/reference/internal/testing/servertest"
	"github.com/nodionbot/conformance/reference/internal/testing/storetest"
	"github.com/nodionbot/conformance/reference/internal/testing/testenv"
	"github.com/nodionbot/conformance/reference/internal/testing/webtest"
	"github.com/nodionbot/conformance/reference/redisstore"
)

const (
	// downAfter makes the failover an outage that is longer than a lease's patience.
	downAfter = 7 * time.Second
	redisPool = 4
	killEvery = 13 * time.Second
	skew      = 365 * 24 * time.Hour
)

// A fleet is four replicas on one group of Redis servers.
type fleet struct {
	group    *storetest.Group
	redisURL string
	args     []string

	// lasting run from start to end, so a leak shows in them.
	lasting []replica
	// doomed is killed and replaced again and again.
	doomed atomic.Pointer[replica]
	// skewed has a clock that is a year ahead.
	skewed servertest.Client

	// harm keeps a kill and a failover apart: a replica that died during one could not have stored what it read.
	harm  sync.Mutex
	kills []time.Time
}

func startFleet(web webtest.Web) *fleet {
	logging.Disable()
	f := &fleet{group: storetest.StartGroup(GinkgoTB(), func(port int) string {
		return fmt.Sprintf("sentinel monitor %[1]s 127.0.0.1 %[2]d 2\nsentinel down-after-milliseconds %[1]s %[3]d\nsentinel failover-timeout %[1]s 5000",
			storetest.PrimaryName, port, downAfter.Milliseconds())
	})}
	f.redisURL = fmt.Sprintf("%s&wait_replicas=1&pool_size=%d", f.group.URL(), redisPool)
	run("state", "init", "--redis", f.redisURL)
	run("block", "add", blockedDomain, "--redis", f.redisURL)

	caFile := testenv.Save(GinkgoTB(), "ca.pem", string(web.CAPEM()))
	f.args = []string{"--redis", f.redisURL, "--proxy", web.URL(), "--ca-file", caFile, "--timeout", soakTimeout.String(), "--log-level", "warn"}
	f.lasting = []replica{serve(f.args...), serve(f.args...)}
	f.doomed.Store(new(serve(f.args...)))
	f.skewed = serveSkewed(web, f.openState())
	return f
}

func (f *fleet) openState() store.Store {
	GinkgoHelper()
	state, err := redisstore.Open(context.Background(), f.redisURL)
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(state.Close)
	return store.Unwrap(state)
}

type aheadClock struct{ clock.Clock }

func (c aheadClock) Now() time.Time { return c.Clock.Now().Add(skew) }

// serveSkewed runs in this process, since the command has no way to set its clock.
func serveSkewed(web webtest.Web, state store.Store) servertest.Client {
	silent := slog.New(slog.DiscardHandler)
	service, err := server.New(server.Config{
		Logger: silent, Store: state, Limits: server.DefaultLimits,
		Fetch: fetch.Config{Store: state, Proxy: web.Proxy, RootCAs: web.RootCAs, Timeout: soakTimeout, Clock: aheadClock{clock.New()}, Logger: silent},
	})
	Expect(err).NotTo(HaveOccurred())
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	Expect(err).NotTo(HaveOccurred())
	ctx, stop := context.WithCancel(context.Background())
	ended := make(chan error, 1)
	go func() { ended <- service.Serve(ctx, listener) }()
	DeferCleanup(func() {
		stop()
		Eventually(ended).Should(Receive(BeNil()))
	})
	return servertest.NewClient("http://" + listener.Addr().String())
}

// keepKilling does so until ctx ends.
func (f *fleet) keepKilling(ctx context.Context) {
	defer GinkgoRecover()
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(killEvery):
		}
		f.harm.Lock()
		successor := serve(f.args...)
		f.doomed.Swap(&successor).process.Kill().Wait()
		f.kills = append(f.kills, time.Now())
		f.harm.Unlock()
	}
}

// blockAndFailOver kills the primary as soon as it has acknowledged a block, and returns when that was.
func (f *fleet) blockAndFailOver() time.Time {
	f.harm.Lock()
	defer f.harm.Unlock()
	run("block", "add", blockedLate, "--redis", f.redisURL)
	blocked := time.Now()
	dead := f.group.FailOver()
	Eventually(f.doomed.Load().Get).WithArguments("/healthz").Should(HaveField("Code", 200))
	dead.Restart()
	time.Sleep(2 * time.Second) // the replicas store what they read meanwhile
	return blocked
}
