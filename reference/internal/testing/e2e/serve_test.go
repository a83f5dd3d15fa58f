package e2e_test

import (
	"context"
	"net/http"
	"runtime"
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/onsi/gomega/gexec"

	"github.com/nodionbot/conformance/fakeweb"
	"github.com/nodionbot/conformance/reference"
	"github.com/nodionbot/conformance/reference/internal/testing/servertest"
	"github.com/nodionbot/conformance/reference/internal/testing/storetest"
	"github.com/nodionbot/conformance/reference/internal/testing/webtest"
	"github.com/nodionbot/conformance/spec/protocol"
)

var _ = Describe("serve", func() {
	var web webtest.Web
	BeforeEach(func() {
		web = webtest.Start(fakeweb.Options{})
		web.Script(pageURL, fakeweb.Text("words"))
	})

	DescribeTableSubtree("on", func(flag string, newLocation func() string) {
		var location string
		BeforeEach(func() {
			location = newLocation()
			run("state", "init", flag, location)
		})
		newReplica := func() replica { return serve("--proxy", web.URL(), flag, location) }

		It("delivers 40 overlapping calls to two replicas, for one robots.txt request", func() {
			robots, page := web.Hold(robotsURL, fakeweb.Text("")), web.Hold(pageURL, fakeweb.Text("words"))
			replicas := []replica{newReplica(), newReplica()}
			wait := servertest.AtOnce(40, func(i int) servertest.Reply { return replicas[i%2].Fetch(pageURL) })
			for _, r := range replicas {
				Eventually(r.Metric).WithArguments("nodionbot_fetches_in_progress").Should(BeEquivalentTo(20))
			}
			robots.Release()
			for _, r := range replicas {
				Eventually(r.Metric).WithArguments("nodionbot_requests_waiting").Should(BeEquivalentTo(12))
			}
			page.Release()

			Expect(wait()).To(HaveEach(deliverWords()))
			Expect(web.URLs()).To(Equal(append([]string{robotsURL}, slices.Repeat([]string{pageURL}, 40)...)))
		})

		It("obeys a new block within five seconds", func() {
			server := newReplica()
			Expect(server.Fetch(pageURL)).To(deliverWords())
			run("block", "add", "site.test", flag, location)
			// Only the start of a call is timed, so a slow machine cannot fail this.
			for blocked := time.Now(); ; time.Sleep(100 * time.Millisecond) {
				waited := time.Since(blocked)
				if server.Fetch(pageURL).Reason == protocol.DomainBlocked {
					break
				}
				Expect(waited).To(BeNumerically("<", 5*time.Second))
			}
		})

		It("first logs its store and blocks", func() {
			run("block", "add", "a.test", "b.test", flag, location)
			Eventually(serve("--require-state", flag, location).process.Err).Should(gbytes.Say(`^[^\n]*"level":"INFO","msg":"state","store":"[^"]+","blocks":2}`))
		})

		It("takes no new call after SIGTERM, but finishes and logs the one in flight", func() {
			if runtime.GOOS == "windows" {
				Skip("Windows has no SIGTERM")
			}
			page, server := web.Hold(pageURL, fakeweb.Text("words")), newReplica()
			wait := servertest.AtOnce(1, func(int) servertest.Reply { return server.Fetch(pageURL) })
			Eventually(page.Arrived()).Should(BeClosed())
			server.process.Terminate()
			Eventually(server.process.Err).Should(gbytes.Say(`"msg":"stopping"`))
			Eventually(server.Get).WithArguments("/healthz").Should(HaveField("Err", HaveOccurred()))
			page.Release()

			Expect(wait()).To(HaveEach(deliverWords()))
			Eventually(server.process).Should(gexec.Exit(0))
			Expect(run("log", "--json", "site.test", flag, location)).To(MatchRegexp(`"url":"%s".*"outcome":"delivered"`, pageURL))
		})
	},
		Entry("SQLite", "--state", func() string { return GinkgoT().TempDir() }),
		Entry("Redis", "--redis", func() string { return storetest.StartRedis(GinkgoTB()).NewURL() }),
	)

	It("warns of a new state in an empty folder, and can be told to start none", func() {
		dir := GinkgoT().TempDir()
		Expect(launch(command("serve", "--listen", "127.0.0.1:0", "--require-state", "--state", dir)).Wait()).To(gexec.Exit(2))
		Eventually(serve("--state", dir).process.Err).Should(gbytes.Say(`^[^\n]*"level":"WARN","msg":"the state is new[^\n]*"store":"[^"]+","blocks":0}`))
	})

	It("says that Redis is down, fetches nothing, and goes on when it is back", func() {
		redis := storetest.StartRedis(GinkgoTB())
		server := serve("--proxy", web.URL(), "--redis", redis.NewState())
		Expect(server.Get("/healthz").Code).To(Equal(http.StatusOK))

		redis.Kill()
		Expect(server.Fetch(pageURL).Reason).To(Equal(reference.StateUnavailable))
		Expect(server.Get("/healthz")).To(And(
			HaveField("Code", http.StatusServiceUnavailable),
			HaveField("Body", MatchJSON(`{"error": "the state store is unavailable"}`))))
		Expect(server.metric("nodionbot_store_up")).To(BeZero())
		Expect(web.URLs()).To(BeEmpty())

		redis.Restart()
		Eventually(server.Get).WithArguments("/healthz").Should(HaveField("Code", http.StatusOK))
		Expect(server.Fetch(pageURL)).To(deliverWords())
	})

	It("notices by itself that Redis was flushed, and is unhealthy until the operator accepts that", func() {
		redis := storetest.StartRedis(GinkgoTB())
		url := redis.NewState()
		server := serve("--proxy", web.URL(), "--redis", url)
		Expect(redis.Admin().FlushAll(context.Background()).Err()).To(Succeed())
		Eventually(server.process.Err).Should(gbytes.Say(`"level":"WARN".*has lost data`))
		Expect(server.Get("/healthz").Code).To(Equal(http.StatusServiceUnavailable))
		Expect(launch(command("serve", "--listen", "127.0.0.1:0", "--redis", url)).Wait()).To(gexec.Exit(2))

		run("state", "accept-loss", "--redis", url)
		Expect(server.Get("/healthz").Code).To(Equal(http.StatusOK))
		Expect(server.Fetch(pageURL)).To(deliverWords())
	})

	It("says what it could not log, and exits 2, on SIGTERM while Redis is down", func() {
		if runtime.GOOS == "windows" {
			Skip("Windows has no SIGTERM")
		}
		redis := storetest.StartRedis(GinkgoTB())
		page, server := web.Hold(pageURL, fakeweb.Text("words")), serve("--proxy", web.URL(), "--redis", redis.NewState())
		wait := servertest.AtOnce(1, func(int) servertest.Reply { return server.Fetch(pageURL) })
		Eventually(page.Arrived()).Should(BeClosed())
		redis.Kill()
		page.Release()
		wait()
		Eventually(server.process.Terminate()).Should(gexec.Exit(2))
		Expect(server.process.Err).To(gbytes.Say("request log entries lost: 1"))
	})

	DescribeTable("gives the collector a soft limit",
		func(variable string, mebibytes int, args ...string) {
			cmd := command(append([]string{"serve", "--listen", "127.0.0.1:0", "--state", GinkgoT().TempDir()}, args...)...)
			cmd.Env = append(cmd.Env, "GOMEMLIMIT="+variable)
			Expect(listening(launch(cmd)).metric("go_gc_gomemlimit_bytes")).To(BeEquivalentTo(mebibytes << 20))
		},
		Entry("by default", "", 200),
		Entry("that grows with the requests in flight", "", 328, "--max-requests=64"),
		Entry("unless the operator has", "1GiB", 1024),
	)
})
