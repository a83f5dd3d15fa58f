package adapter_test

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/nodionbot/conformance/reference/internal/testing/storetest"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gleak"

	"github.com/nodionbot/conformance/fakeweb"
	"github.com/nodionbot/conformance/reference"
	"github.com/nodionbot/conformance/reference/adapter"
	"github.com/nodionbot/conformance/reference/internal/state/store"
	"github.com/nodionbot/conformance/spec/protocol"
)

type closeCounter struct {
	store.Store
	closed *int
}

func (s closeCounter) Close() error {
	*s.closed++
	return nil
}

var _ = Describe("the protocol", func() {
	var r *rig
	BeforeEach(func() {
		r = newRig(adapter.Config{Version: "v1.2.3"})
		r.open(r.config(""))
	})
	info := func() protocol.Info {
		return decode[protocol.Info](r.send(context.Background(), http.MethodGet, "/v1/info", ""), http.StatusOK)
	}

	It("names the target and all capabilities but render", func() {
		Expect(info()).To(And(HaveField("Name", "nodionbot-reference"), HaveField("Version", "v1.2.3"), HaveField("Capabilities", HaveLen(10))))
	})

	It("gives each instance its own cache, clock and blocklist", func() {
		r.web.Script(robotsTxt, fakeweb.Text(""), fakeweb.Text("User-agent: *\nDisallow: /"))
		Expect(r.fetch(pageURL).Text).To(Equal("words"))
		first := r.instance

		config := r.config("nodionbot")
		config.BlockedDomains = []string{"blocked.test"}
		r.open(config)
		r.wait(48 * time.Hour)
		Expect(r.fetch(pageURL).Reason).To(Equal(protocol.RobotsDisallow))
		Expect(r.fetch("http://blocked.test/").Reason).To(Equal(protocol.DomainBlocked))

		r.instance = first
		Expect(r.fetch(pageURL).Text).To(Equal("words"))
		Expect(r.fetch("http://blocked.test/").Status).To(Equal(http.StatusNotFound))
		r.wait(0)
		Expect(r.fetch(pageURL).Reason).To(Equal(protocol.RobotsDisallow))
	})

	It("answers a batch in order, and ignores unknown fields", func() {
		reply := r.post(r.instance+"/batch", `{"urls": ["", "`+pageURL+`"], "max_chars": 4, "new": 1}`)
		Expect(decode[protocol.BatchReply](reply, http.StatusOK).Results).To(HaveExactElements(
			HaveField("Reason", protocol.InvalidURL),
			protocol.Result{Outcome: protocol.Delivered, URL: pageURL, Status: 200, Text: "word", Truncated: true},
		))
		Expect(r.post(r.instance+"/batch", `{"urls": []}`).Body.String()).To(MatchJSON(`{"results": []}`))
	})

	DescribeTable("refuses a malformed call",
		func(call string, body any, status int, cause string) {
			Expect(decode[protocol.ErrorReply](r.post(r.instance+call, body), status).Error).To(ContainSubstring(cause))
		},
		Entry("no body", "/fetch", "", 400, "JSON"),
		Entry("text after the body", "/fetch", `{"url": ""} x`, 400, "JSON"),
		Entry("no URL", "/fetch", "{}", 400, `"url"`),
		Entry("a negative limit", "/fetch", `{"url": "", "max_chars": -1}`, 400, "max_chars"),
		Entry("an endless body", "/fetch", strings.Repeat(" ", 2<<20), 413, "larger"),
		Entry("no URLs", "/batch", "null", 400, `"urls"`),
		Entry("too many URLs", "/batch", protocol.BatchRequest{URLs: slices.Repeat([]string{""}, 51)}, 400, "at most 50"),
		Entry("a third replica", "/fetch", `{"url": "", "replica": 3}`, 400, "replica"),
		Entry("no domains", "/block", "{}", 400, `"domains"`),
		Entry("a bad domain", "/block", `{"domains": ["a b"]}`, 400, "a b"),
		Entry("no time", "/clock", "{}", 400, `"now"`),
		Entry("a bad time", "/clock", `{"now": "noon"}`, 400, "noon"),
		Entry("an unknown instance", "x/fetch", "{}", 404, "no instance"),
		Entry("an unknown call", "/crawl", "{}", 404, "no call"),
	)

	DescribeTable("refuses an instance with",
		func(spoil func(*protocol.InstanceConfig), cause string) {
			config := r.config("rfc9309")
			spoil(&config)
			Expect(decode[protocol.ErrorReply](r.post("/v1/instances", config), http.StatusBadRequest).Error).To(ContainSubstring(cause))
		},
		Entry("an unknown profile", func(c *protocol.InstanceConfig) { c.Profile = "bingbot" }, "googlebot"),
		Entry("a token that is none", func(c *protocol.InstanceConfig) { c.Token = "a\r\nb" }, "product token"),
		Entry("no proxy", func(c *protocol.InstanceConfig) { c.Proxy = "" }, "proxy"),
		Entry("a bad CA", func(c *protocol.InstanceConfig) { c.CAPEM = "x" }, "ca_pem"),
		Entry("no time", func(c *protocol.InstanceConfig) { c.Now = time.Time{} }, "now"),
		Entry("a negative timeout", func(c *protocol.InstanceConfig) { c.TimeoutMS = -1 }, "timeout_ms"),
		Entry("a bad domain", func(c *protocol.InstanceConfig) { c.BlockedDomains = []string{"a b"} }, "blocked domains"),
	)

	It("opens as many instances as it says, and none once closed", func() {
		for range info().MaxInstances - 1 {
			r.open(r.config(""))
		}
		Expect(r.post("/v1/instances", r.config(""))).To(HaveHTTPStatus(http.StatusTooManyRequests))
		Expect(r.delete()).To(HaveHTTPStatus(http.StatusNoContent))
		r.open(r.config(""))
		r.handler.Close()
		Expect(r.delete()).To(HaveHTTPStatus(http.StatusNotFound))
		Expect(r.post("/v1/instances", r.config(""))).To(HaveHTTPStatus(http.StatusServiceUnavailable))
	})

	It("ends a fetch when its caller goes away", func() {
		ctx, cancel := context.WithCancel(context.Background())
		_, reply := r.startHeld(ctx)
		cancel()
		Eventually(reply).Should(Receive())
	})

	DescribeTable("ends the fetches of a deleted instance, and leaves no goroutine on either side",
		func(profile string) {
			r.web.SetHTTP2("site.test", fakeweb.HTTP2Offered)
			before := gleak.Goroutines()
			r.open(r.config(profile))
			r.fetch("http://other.test/")
			_, reply := r.startHeld(context.Background())
			Expect(r.delete()).To(HaveHTTPStatus(http.StatusNoContent))
			Eventually(reply).Should(Receive(HaveHTTPBody(ContainSubstring("closed"))))
			Eventually(gleak.Goroutines).ShouldNot(gleak.HaveLeaked(before))
		},
		EntryDescription("%s"), Entry(nil, "nodionbot"), Entry(nil, "googlebot"), Entry(nil, "applebot"),
	)

	It("opens a store for each instance, and closes it with the instance", func() {
		var closed int
		var failure error
		r = newRig(adapter.Config{OpenStore: func() (*reference.Store, error) {
			return store.Wrap(closeCounter{storetest.NewSQLite(GinkgoTB()), &closed}), failure
		}})
		r.open(r.config(""))
		Expect(r.fetch(pageURL).Text).To(Equal("words"))
		r.delete()
		Expect(closed).To(Equal(1))
		failure = errors.New("disk full")
		Expect(decode[protocol.ErrorReply](r.post("/v1/instances", r.config("")), 500).Error).To(ContainSubstring("disk full"))
	})
})
