package e2e_test

import (
	"context"
	"fmt"
	"net/http"
	"regexp"
	"runtime"
	"strconv"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/onsi/gomega/gexec"

	"github.com/nodionbot/conformance/fakeweb"
	"github.com/nodionbot/conformance/reference/internal/testing/webtest"
)

// The SDK's client fails on any output that is not the protocol's.
var _ = Describe("mcp, to the SDK's client", func() {
	type arguments = map[string]any
	var (
		web     webtest.Web
		session *mcp.ClientSession
	)
	BeforeEach(func() {
		web = webtest.Start(fakeweb.Options{})
		transport := &mcp.CommandTransport{Command: command("mcp", "--proxy", web.URL(), "--state", GinkgoT().TempDir())}
		var err error
		session, err = mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(context.Background(), transport, nil)
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(session.Close) // fails unless the server exits 0
	})
	call := func(args arguments, isError bool) string {
		GinkgoHelper()
		result, err := session.CallTool(context.Background(), &mcp.CallToolParams{Name: "web_fetch", Arguments: args})
		Expect(err).NotTo(HaveOccurred())
		Expect(result.Content).To(HaveLen(1))
		text := result.Content[0].(*mcp.TextContent).Text
		Expect(result.IsError).To(Equal(isError), text)
		return text
	}

	It("offers one tool, which only reads", func(ctx context.Context) {
		list, err := session.ListTools(ctx, nil)
		Expect(err).NotTo(HaveOccurred())
		Expect(list.Tools).To(ConsistOf(And(HaveField("Name", "web_fetch"), HaveField("Annotations.ReadOnlyHint", true))))
		Expect(web.URLs()).To(BeEmpty())
	})

	It("gives a long page in parts that point to the next and add up", func() {
		page := strings.Repeat("aż€🐢 ", 9000)
		web.Script(pageURL, fakeweb.Text(page))
		pointer := regexp.MustCompile(`offset=(\d+)`)
		var parts []string
		for offset := 0; ; {
			reply := strings.Split(call(arguments{"url": pageURL, "offset": offset}, false), "\n\n")
			parts = append(parts, reply[1])
			next := pointer.FindStringSubmatch(reply[2])
			if next == nil {
				Expect(reply[2]).To(ContainSubstring("last part"))
				break
			}
			offset, _ = strconv.Atoi(next[1])
		}
		Expect(parts).To(HaveLen(3))
		Expect(strings.Join(parts, "")).To(Equal(page))
		Expect(call(arguments{"url": pageURL, "offset": 50_000}, false)).To(HaveSuffix("The text ends before offset 50000.\n"))
	})

	It("cuts a part where it is asked to, up to a limit", func() {
		web.Script(pageURL, fakeweb.Text(strings.Repeat("a", 200_000)))
		Expect(call(arguments{"url": pageURL, "max_chars": 7}, false)).To(HaveSuffix("offset=7.]"))
		Expect(call(arguments{"url": pageURL, "max_chars": 1e9}, false)).To(HaveSuffix("offset=100000.]"))
	})

	answer := func(status int, words string) fakeweb.Response {
		response := fakeweb.HTML(words)
		response.Status = status
		return response
	}
	DescribeTable("tells the model of",
		func(url string, response fakeweb.Response, isError bool, words ...string) {
			web.Script(url, response)
			text := call(arguments{"url": pageURL}, isError)
			for _, w := range words {
				Expect(text).To(ContainSubstring(w))
			}
			Expect(text).NotTo(ContainSubstring("saffron"))
		},
		Entry("a page", pageURL, fakeweb.HTML("<h1>Tea</h1>"), false, "URL: "+pageURL+"\nStatus: 200 OK\nType: text/html, 5 characters\n", "\n\n# Tea"),
		Entry("an error page", pageURL, answer(http.StatusNotFound, "Gone"), false, "404 Not Found", "did not send the page", "Gone"),
		Entry("a challenge", pageURL, fakeweb.Challenge("No bots"), false, "403 Forbidden", "trying again will not help", "No bots"),
		Entry("a script shell", pageURL, fakeweb.HTML(`<div id=app></div><script src=a.js></script>`), false, "empty shell"),
		Entry("a Disallow", robotsURL, fakeweb.Text("User-agent: *\nDisallow: /"), true, `"Disallow: /"`, "Trying again will not help"),
		Entry("a reservation", pageURL, fakeweb.HTML(`<meta name=tdm-reservation content=1><title>saffron</title>`), true, "reserves", "Trying again will not help"),
		Entry("an outage, and when it is looked at again", robotsURL, answer(http.StatusBadGateway, ""), true, "not requested again before 2", "will not help before that time"),
		Entry("a failure that may pass", pageURL, fakeweb.Response{Fault: fakeweb.Reset}, true, "a later try may work"),
	)

	It("names a wrong argument, and serves on", func() {
		Expect(call(arguments{}, true)).To(ContainSubstring("url"))
		Expect(call(arguments{"url": pageURL, "offset": -1}, true)).To(ContainSubstring("offset"))
		Expect(call(arguments{"url": "ftp://site.test/"}, true)).To(ContainSubstring("invalid_url"))
		Expect(web.URLs()).To(BeEmpty())
	})
})

var _ = DescribeTable("mcp ends cleanly with a fetch in flight",
	func(signal bool) {
		if signal && runtime.GOOS == "windows" {
			Skip("Windows has no SIGTERM")
		}
		web := webtest.Start(fakeweb.Options{})
		page := web.Hold(pageURL, fakeweb.Text(""))
		cmd := command("mcp", "--proxy", web.URL(), "--state", GinkgoT().TempDir(), "--timeout", "1h")
		in, err := cmd.StdinPipe()
		Expect(err).NotTo(HaveOccurred())
		process := launch(cmd)
		fmt.Fprintln(in, `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}`)
		Eventually(process).Should(gbytes.Say(`"name":"nodionbot"`))
		fmt.Fprintln(in, `{"jsonrpc":"2.0","method":"notifications/initialized"}`)
		fmt.Fprintln(in, `{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"web_fetch","arguments":{"url":"`+pageURL+`"}}}`)
		Eventually(page.Arrived()).Should(BeClosed())

		if signal {
			process.Terminate()
		} else {
			Expect(in.Close()).To(Succeed())
		}
		Eventually(process).Should(gexec.Exit(0), func() string { return string(process.Err.Contents()) })
		Expect(process.Err.Contents()).To(BeEmpty())
	},
	Entry("when its input closes", false),
	Entry("on SIGTERM", true),
)
