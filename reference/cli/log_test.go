package cli

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/fakeweb"
	"github.com/nodionbot/conformance/reference/internal/state/store"
	"github.com/nodionbot/conformance/reference/internal/testing/webtest"
	"github.com/nodionbot/conformance/reference/sqlitestore"
)

var _ = Describe("log", func() {
	BeforeEach(func() {
		web := webtest.Start(fakeweb.Options{})
		for url, response := range map[string]fakeweb.Response{
			"http://a.test/robots.txt":     fakeweb.Redirect(301, "http://cdn.test/rules"),
			"http://cdn.test/rules":        fakeweb.Text("User-agent: *\nDisallow: /private\nAllow: /new"),
			"http://a.test/old":            fakeweb.Redirect(302, "/new?id=1"),
			"http://a.test/new?id=1":       fakeweb.HTML("<title>wombat</title>wombat"),
			"http://www.a.test/reserved":   fakeweb.HTML(`<meta name="tdm-reservation" content="1">wombat`),
			"http://www.a.test/broken":     {Fault: fakeweb.Reset},
			"http://down.test/robots.txt":  {Status: 503, Body: []byte("wombat")},
			"http://www.a.test/robots.txt": {Status: 404},
		} {
			web.Script(url, response)
		}
		for _, url := range []string{
			"http://a.test/old", "http://a.test/private", "http://www.a.test/reserved", "http://www.a.test/broken",
			"http://down.test/", "http://ann:hunter2@b.test/\x1b[2J",
		} {
			Expect(nodionbot("fetch", "--proxy", web.URL(), url).Code).NotTo(Equal(exitError))
		}
	})
	find := func(args ...string) (found []string) {
		GinkgoHelper()
		for line := range strings.Lines(nodionbot(append([]string{"log", "--json"}, args...)...).Stdout) {
			var e store.Entry
			Expect(json.Unmarshal([]byte(line), &e)).To(Succeed())
			found = append(found, fmt.Sprintf("%s %s sent=%t %d %s %s", e.Kind, e.URL, e.Sent, e.Status, e.Outcome, e.Rule))
		}
		return found
	}

	It("holds every request and refusal, with its decision and rule", func() {
		Expect(find()).To(Equal([]string{
			"robots http://a.test/robots.txt sent=true 301 redirected robots.redirected",
			"robots http://cdn.test/rules sent=true 200 read robots.before-page",
			"page http://a.test/old sent=true 302 redirected match.longest",
			"page http://a.test/new?id=1 sent=true 200 delivered match.longest",
			"page http://a.test/private sent=false 0 refused match.longest",
			"robots http://www.a.test/robots.txt sent=true 404 missing robots.missing",
			"page http://www.a.test/reserved sent=true 200 withheld tdm.meta",
			"page http://www.a.test/broken sent=true 0 failed robots.missing",
			"robots http://down.test/robots.txt sent=true 503 unreachable outage.closed",
			"page http://down.test/ sent=false 0 refused outage.closed",
			"page http://b.test/\x1b[2J sent=false 0 failed ",
		}))
	})

	It("finds a request from the line in an owner's access log", func() {
		line := time.Now().In(time.FixedZone("", -7*3600)).Format("[02/Jan/2006:15:04:05 -0700]") + ` "GET /new?id=1 HTTP/1.1" 200`
		Expect(nodionbot("log", "A.test/new", "--at", "192.0.2.1 - - "+line).Stdout).To(MatchRegexp(
			`^\S+Z  page    200        http://a.test/new\?id=1  delivered \[match.longest\]\n.*line 3: "Allow: /new"\n    via http://a.test/old\n$`))
	})

	It("selects by host, path and time", func() {
		Expect(find("a.test")).To(HaveLen(7))
		Expect(find("/robots.txt", "--since", "1h")).To(HaveLen(3))
		Expect(find("--until", "1h")).To(BeEmpty())
		Expect(find("down.test", "--at", "1h", "--within", "2h")).To(HaveLen(2))

		inTokyo := time.Now().UTC().Add(9 * time.Hour).Format(time.DateTime)
		Expect(find("down.test", "--at", inTokyo, "--zone", "Asia/Tokyo")).To(HaveLen(2))
		Expect(nodionbot("log", "--at", inTokyo)).To(endWith(exitNo, "read as UTC"))
	})

	It("shows a call's request id, and selects by it", func() {
		state, err := sqlitestore.Open(os.Getenv(stateVariable))
		Expect(err).NotTo(HaveOccurred())
		store.Unwrap(state).AppendLog(store.Entry{Time: time.Now(), URL: "http://a.test/named", RequestID: "call-7\x1b"})
		Expect(state.Close()).To(Succeed())
		Expect(nodionbot("log", "--request-id", "call-7\x1b").Stdout).To(MatchRegexp(`^.*/named.*\n    request id call-7\\x1b\n$`))
		Expect(nodionbot("log", "--request-id", "call").Code).To(Equal(exitNo))
	})

	It("says why it found nothing", func() {
		Expect(nodionbot("log", "a.test/other")).To(endWith(exitNo, "search for the host alone"))
		Expect(nodionbot("log", "--at", "40d")).To(endWith(exitNo, "only the last 30 days"))
		Expect(nodionbot("log", "--since", "1h", "--until", "2h")).To(endWith(exitNo, "ends before it starts"))
		Expect(nodionbot("log", "--at", "yesterday-ish")).To(endWith(exitError, "is not a time"))
	})

	It("leaves no content or password on disk, and no escape on the terminal", func() {
		files, err := filepath.Glob(filepath.Join(os.Getenv(stateVariable), "*"))
		Expect(err).NotTo(HaveOccurred())
		Expect(files).NotTo(BeEmpty())
		for _, file := range files {
			Expect(os.ReadFile(file)).NotTo(Or(ContainSubstring("wombat"), ContainSubstring("hunter2")))
		}
		Expect(nodionbot("log", "b.test").Stdout).To(ContainSubstring(`\x1b[2J`))
	})
})
