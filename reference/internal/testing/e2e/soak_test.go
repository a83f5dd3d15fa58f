//go:build soak && linux

package e2e_test

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"

	"github.com/nodionbot/conformance/fakeweb"
	"github.com/nodionbot/conformance/reference/internal/fetch"
	"github.com/nodionbot/conformance/reference/internal/state/store"
	"github.com/nodionbot/conformance/reference/internal/testing/servertest"
	"github.com/nodionbot/conformance/reference/internal/testing/webtest"
	"github.com/nodionbot/conformance/spec/protocol"
)

var soakFor = flag.Duration("soak", 10*time.Minute, "how long the soak keeps up its load")

const (
	callEvery   = 40 * time.Millisecond
	soakTimeout = 2 * time.Second
	// heapForSites is what a minute's new sites may add to the cache.
	heapForSites = 300e3
)

// A tally counts how fetches ended. It is safe for concurrent use.
type tally struct {
	mu      sync.Mutex
	endings map[string]int
}

func (t *tally) add(ending string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.endings[ending]++
}

// call fetches a page or a batch, and gives up after patience.
func (t *tally) call(server servertest.Client, doomed bool, urls []string, patience time.Duration) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	path, body := "/v1/batch", map[string]any{"urls": urls}
	if len(urls) == 1 {
		path, body = "/v1/fetch", map[string]any{"url": urls[0]}
	}
	reply := server.Post(ctx, path, body)
	switch {
	case strings.Contains(reply.Body, reservedWord):
		t.add("bug: a reserved word")
	case reply.Err != nil && patience < soakTimeout:
		t.add("abandoned")
	case reply.Err != nil && doomed:
		t.add("killed")
	case reply.Err != nil || reply.Code != http.StatusOK:
		t.add(fmt.Sprint("bug: ", reply.Code, reply.Err))
	case len(urls) == 1:
		reply.Results = []fetch.Result{reply.Result}
	}
	for _, result := range reply.Results {
		t.add(cmp.Or(string(result.Reason), string(result.Outcome)))
	}
}

// load calls the replicas in turn at a steady rate, until ctx ends and every call has too.
func load(ctx context.Context, f *fleet, endings *tally) {
	var calls sync.WaitGroup
	defer calls.Wait()
	random := rand.New(rand.NewPCG(1, 2))
	ticks := time.NewTicker(callEvery)
	defer ticks.Stop()
	for began, n, serial := time.Now(), 0, 0; ctx.Err() == nil; n++ {
		<-ticks.C
		urls, patience := make([]string, 1), time.Minute
		if random.IntN(10) == 0 {
			urls = make([]string, 6)
		}
		if random.IntN(20) == 0 {
			patience = time.Duration(1+random.IntN(50)) * time.Millisecond
		}
		servers := []servertest.Client{f.doomed.Load().Client, f.lasting[0].Client, f.lasting[1].Client, f.skewed}
		turn := n % len(servers)
		for i := range urls {
			serial++
			urls[i] = soakURL(random, time.Since(began), serial, servers[turn] == f.skewed || random.IntN(5) == 0)
		}
		calls.Go(func() { endings.call(servers[turn], turn == 0, urls, patience) })
	}
}

// lowestHeaps watches the replicas for d. The lowest reading comes just after a collection, so it is about what is in use.
func lowestHeaps(replicas []replica, d time.Duration) []float64 {
	lowest := make([]float64, len(replicas))
	for end := time.Now().Add(d); time.Now().Before(end); time.Sleep(500 * time.Millisecond) {
		for i, r := range replicas {
			heap := r.metric("go_memstats_heap_alloc_bytes")
			lowest[i] = min(cmp.Or(lowest[i], heap), heap)
		}
	}
	return lowest
}

// unlogged returns the URLs that an origin saw more often than the request log has them, and counts the pending entries.
func unlogged(log store.Log, seen []fakeweb.Request) (urls []string, pending int) {
	GinkgoHelper()
	logged := map[string]int{}
	for entry, err := range log.SearchLog(context.Background(), store.Query{To: store.EndOfTime}) {
		Expect(err).NotTo(HaveOccurred())
		if entry.Sent {
			logged[entry.URL]++
		}
		if entry.Outcome == store.Pending {
			pending++
		}
	}
	accounted := map[string]int{}
	for _, r := range seen {
		if r.Fault != fakeweb.Reset { // net/http resends when a kept connection drops
			accounted[r.URL]++
		}
		if r.Method != http.MethodConnect && logged[r.URL] < max(1, accounted[r.URL]) {
			urls = append(urls, r.URL)
		}
	}
	return urls, pending
}

var _ = It("keeps its promises and leaks nothing through a soak", Label("soak"), func() {
	Expect(*soakFor).To(BeNumerically(">=", time.Minute), "-soak is too short")
	web := webtest.Start(fakeweb.Options{Unscripted: (&moodyWeb{asked: map[string]int{}}).answer})
	f := startFleet(web)
	replicas := f.lasting
	var goroutines, descriptors []float64
	for _, r := range replicas {
		goroutines, descriptors = append(goroutines, r.metric("go_goroutines")), append(descriptors, r.metric("process_open_fds"))
	}

	endings := &tally{endings: map[string]int{}}
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	var loading sync.WaitGroup
	loading.Go(func() { load(ctx, f, endings) })
	loading.Go(func() { f.keepKilling(ctx) })

	quarter := *soakFor / 4
	time.Sleep(quarter)
	early := lowestHeaps(replicas, quarter)
	settled := time.After(quarter)
	blockedAt := f.blockAndFailOver()
	<-settled
	late := lowestHeaps(replicas, quarter)
	stop()
	loading.Wait()

	broken, recovered := brokenPromises(web.Requests(), f.kills, blockedAt)
	AddReportEntry(fmt.Sprintf("%d requests, %d kills, %d sites recovered, endings %v", len(web.Requests()), len(f.kills), recovered, endings.endings))
	Expect(broken).To(BeEmpty())
	Expect(endings.endings).NotTo(HaveKey(HavePrefix("bug")))
	for ending := range strings.FieldsSeq("delivered abandoned killed timeout network robots_disallow robots_unreachable content_signal domain_blocked tdm_reservation state_unavailable") {
		Expect(endings.endings).To(HaveKey(ending))
	}
	if *soakFor > retryWindow+time.Minute {
		Expect(recovered).To(BeNumerically(">", 0))
	}

	By("what the skewed clock has read opens no site for a year")
	web.Script("http://turning.test/robots.txt", fakeweb.Text(""), fakeweb.Text("User-agent: *\nDisallow: /"))
	Expect(f.skewed.Fetch("http://turning.test/page")).To(HaveField("Status", http.StatusOK))
	Expect(replicas[0].Fetch("http://turning.test/page")).To(HaveField("Reason", protocol.RobotsDisallow))

	for i, r := range replicas {
		Expect(r.Fetch(fmt.Sprintf("http://steady.after-%d.test/page", i))).To(HaveField("Status", http.StatusOK))
		r.HTTP.CloseIdleConnections()
	}
	for i, r := range replicas {
		// Connections to origins close after a minute's rest. The pools for Redis and for its Sentinel stay.
		Eventually(r.Metric, 2*time.Minute, time.Second).WithArguments("go_goroutines").Should(BeNumerically("<=", goroutines[i]+1))
		Eventually(r.Metric).WithArguments("process_open_fds").Should(BeNumerically("<=", descriptors[i]+2*redisPool))
		AddReportEntry(fmt.Sprintf("goroutines %v to %v, descriptors %v to %v, heap %.1f to %.1f MB, peak %.0f MB, CPU %.0f s",
			goroutines[i], r.metric("go_goroutines"), descriptors[i], r.metric("process_open_fds"), early[i]/1e6, late[i]/1e6,
			r.peak()/1e6, r.metric("process_cpu_seconds_total")))
		// The pool of connections fills during the first minute, and the cache grows with the new sites.
		if quarter >= time.Minute {
			Expect(late[i] - early[i]).To(BeNumerically("<", 1e6+heapForSites*soakFor.Minutes()/2))
		}
		for _, gauge := range []string{"fetches_in_progress", "requests_in_flight", "requests_waiting", "buffered_bytes"} {
			Expect(r.metric("nodionbot_"+gauge)).To(BeZero(), gauge)
		}
		Eventually(r.process.Terminate()).Should(gexec.Exit(0))
	}
	missing, pending := unlogged(f.openState(), web.Requests())
	AddReportEntry(fmt.Sprintf("%d entries stayed pending", pending))
	Expect(missing).To(BeEmpty())
})
