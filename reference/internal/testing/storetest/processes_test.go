package storetest_test

import (
	"fmt"
	"os"
	"os/exec"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/onsi/gomega/gexec"

	"github.com/nodionbot/conformance/fakeweb"
	"github.com/nodionbot/conformance/reference/internal/state/store"
	"github.com/nodionbot/conformance/reference/internal/testing/webtest"
)

const (
	robotsURL = "http://a.test/robots.txt"
	pageURL   = "http://a.test/page"
)

func newWeb() webtest.Web {
	GinkgoHelper()
	web := webtest.Start(fakeweb.Options{})
	web.Script(pageURL, fakeweb.Text("the page"))
	return web
}

var _ = Describe("separate processes", func() {
	for _, b := range backends {
		Describe("on "+b.name, func() {
			var (
				web      webtest.Web
				location string
			)
			BeforeEach(func() { web, location = newWeb(), b.newState() })

			start := func(args ...string) *gexec.Session {
				GinkgoHelper()
				cmd := exec.Command(os.Args[0], append(args, b.flag, location)...)
				// Under -race a process would sleep for a second as it exits.
				cmd.Env = append(os.Environ(), playCommand+"=1", "GORACE=atexit_sleep_ms=0")
				session, err := gexec.Start(cmd, GinkgoWriter, GinkgoWriter)
				Expect(err).NotTo(HaveOccurred())
				DeferCleanup(func() { session.Kill().Wait() })
				return session
			}
			fetch := func(url string) *gexec.Session { return start("fetch", "--json", "--proxy", web.URL(), url) }

			It("make one robots.txt request when six start at once on a new state", func() {
				web.Script(robotsURL, fakeweb.Text("User-agent: *\nDisallow: /private"))
				var sessions []*gexec.Session
				for range 6 {
					sessions = append(sessions, fetch(pageURL))
				}
				for _, session := range sessions {
					Eventually(session).Should(gexec.Exit(0))
				}
				Expect(web.Count(robotsURL)).To(Equal(1))
				Expect(web.Count(pageURL)).To(Equal(6))
				Expect(start("log", "--json").Wait().Out.Contents()).To(MatchRegexp(`^(.*\n){7}$`))
			})

			It("restart neither the 24 hours nor the 5 minutes after kill -9", func() {
				hold := web.Hold("http://a.test/slow", fakeweb.Text("the page"))
				web.Script("http://down.test/robots.txt", fakeweb.Response{Status: 503})
				victim := start("fetch", "--proxy", web.URL(), "http://a.test/slow", "http://down.test/")
				Eventually(hold.Arrived()).Should(BeClosed())
				Eventually(search).WithArguments(b.mustOpen(location), store.Query{To: time.Now().Add(time.Hour)}).
					Should(ContainElement(HaveField("Reason", "robots_unreachable")))
				victim.Kill().Wait()

				Eventually(fetch(pageURL)).Should(gexec.Exit(0))
				Expect(fetch("http://down.test/").Wait()).To(gbytes.Say("robots_unreachable"))
				Expect(web.Count(robotsURL)).To(Equal(1))
				Expect(web.Count("http://down.test/robots.txt")).To(Equal(1))
			})

			It("leave a request in the log when they are killed before its answer", func() {
				hold := web.Hold(pageURL, fakeweb.Text("the page"))
				victim := fetch(pageURL)
				Eventually(hold.Arrived()).Should(BeClosed())
				victim.Kill().Wait()
				Expect(b.run(location, "log", pageURL).Stdout).To(MatchRegexp(`page +no answer +%s +pending`, pageURL))
			})

			It("repeat once the request of a lease holder who was killed", func() {
				hold := web.Hold(robotsURL, fakeweb.Text(""), fakeweb.Text(""))
				holder := fetch(pageURL)
				Eventually(hold.Arrived()).Should(BeClosed())
				waiters := []*gexec.Session{fetch(pageURL), fetch(pageURL), fetch(pageURL)}
				holder.Kill().Wait()

				for _, waiter := range waiters {
					Eventually(waiter).Should(gexec.Exit(0))
				}
				Expect(web.Count(robotsURL)).To(Equal(2))
			})

			It("lose no acknowledged block, whenever they are killed", func() {
				var sessions []*gexec.Session
				for i := range 12 {
					sessions = append(sessions, start("block", "add", fmt.Sprintf("d%d.test", i)))
				}
				acknowledged := func() (domains []string) {
					for i, session := range sessions {
						if len(session.Out.Contents()) > 0 {
							domains = append(domains, fmt.Sprintf("d%d.test", i))
						}
					}
					return domains
				}
				// By then the others are starting, writing or closing.
				Eventually(acknowledged).WithPolling(time.Millisecond).ShouldNot(BeEmpty())
				for _, session := range sessions {
					session.Kill()
				}
				for _, session := range sessions {
					session.Wait()
				}
				Expect(b.mustOpen(location).FindBlocks(ctx, acknowledged())).To(HaveLen(len(acknowledged())))
			})

		})
	}
})
