package mcpserver

import (
	"bufio"
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/tidwall/gjson"

	"github.com/nodionbot/conformance/fakeweb"
	"github.com/nodionbot/conformance/reference/internal/fetch"
	"github.com/nodionbot/conformance/reference/internal/testing/webtest"
)

func TestMCP(t *testing.T) {
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(30 * time.Second)
	RunSpecs(t, "mcpserver")
}

const pageURL = "http://site.test/page"

var _ = Describe("the server, line by line", func() {
	var (
		web     webtest.Web
		in      io.WriteCloser
		answers chan string
	)
	send := func(line string) { _, _ = fmt.Fprintln(in, line) }
	answer := func() (line string) {
		GinkgoHelper()
		Eventually(answers).Should(Receive(&line))
		return line
	}
	ping := func(id int) string { return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"ping"}`, id) }
	pong := func(id int) string { return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"result":{}}`, id) }
	call := func(id int, arguments string) string {
		return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":"web_fetch","arguments":{"url":%q%s}}}`, id, pageURL, arguments)
	}

	BeforeEach(func() {
		web = webtest.Start(fakeweb.Options{})
		web.Script(pageURL, fakeweb.HTML("<a href=/a>abcdef</a>"))

		scope, err := (*fetch.Scope)(nil).Allow([]string{"test"})
		Expect(err).NotTo(HaveOccurred())
		serverIn, clientOut := io.Pipe()
		clientIn, serverOut := io.Pipe()
		lines, ended := make(chan string, 10), make(chan error, 1)
		in, answers = clientOut, lines
		go func() {
			ended <- Run(context.Background(), fetch.Config{Proxy: web.Proxy}, fetch.Options{NoLinks: true, Scope: scope}, "1", serverIn, serverOut)
			serverIn.Close()
			serverOut.Close()
		}()
		go func() {
			for scanner := bufio.NewScanner(clientIn); scanner.Scan(); {
				lines <- scanner.Text()
			}
		}()
		DeferCleanup(func() {
			send(ping(99))
			Expect(answer()).To(MatchJSON(pong(99)), "it goes on, and owes no other answer")
			in.Close()
			Eventually(ended).Should(Receive(BeNil()))
			Expect(lines).To(BeEmpty())
		})
		send(`{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}`)
		Expect(answer()).To(ContainSubstring("nodionbot"))
		send(`{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	})

	DescribeTable("answers",
		func(line string, want OmegaMatcher) {
			send(line)
			Expect(answer()).To(want)
		},
		Entry("a call and a space", ping(1)+" \r", MatchJSON(pong(1))),
		Entry("a call after a byte order mark and blank lines", "\n\r\n\ufeff"+ping(1), MatchJSON(pong(1))),
		Entry("what is not JSON", `{"jsonrpc":`, And(ContainSubstring("-32700"), ContainSubstring(`"id":null`))),
		Entry("two calls on a line", ping(1)+ping(2), ContainSubstring("-32700")),
		Entry("a line past the limit", call(1, `,"x":"`+strings.Repeat("x", 2*maxLineBytes)+`"`), ContainSubstring("-32700")),
		Entry("what is not JSON-RPC", `{"id":7,"method":"ping"}`, And(ContainSubstring("-32600"), ContainSubstring(`"id":7`))),
		Entry("an empty batch", "[]", ContainSubstring("-32600")),
		Entry("null", "null", ContainSubstring("-32600")),
		Entry("a batch", "["+ping(1)+",5]", And(HavePrefix("["), ContainSubstring("-32600"), ContainSubstring(pong(1)))),
		Entry("after a cancellation of nothing", `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":{}}}`+"\n"+ping(1), MatchJSON(pong(1))),
		Entry("null for what is optional", call(1, `,"offset":null,"max_chars":null,"content":null,"links":null`), ContainSubstring(`\n\nabcdef"`)),
		Entry("numbers in quotes", call(1, `,"offset":"1","max_chars":"2"`), ContainSubstring(`\n\nbc\n\n`)),
		Entry("an argument that overrides a default", call(1, `,"links":"true"`), ContainSubstring("[abcdef](http://site.test/a)")),
		Entry("a wish for an article that is not there", call(1, `,"content":"main"`), ContainSubstring("all of the text")),
		Entry("a word for a number", call(1, `,"max_chars":"many"`), And(ContainSubstring("whole number"), ContainSubstring(`"isError":true`))),
		Entry("an unknown content", call(1, `,"content":"best"`), ContainSubstring(`must be \"all\" or \"main\"`)),
		Entry("an unknown argument", call(1, `,"page":2`), ContainSubstring("is unknown: this call takes url, ")),
		Entry("an argument given twice", call(1, `,"blocked_domains":["site.test"],"blocked_domains":null`), ContainSubstring("given twice")),
		Entry("a blocked domain", call(1, `,"blocked_domains":["site.test"]`), And(ContainSubstring("domain_not_allowed"), ContainSubstring("will not help"))),
		Entry("an allowed domain", call(1, `,"allowed_domains":["site.test"],"blocked_domains":[]`), ContainSubstring(`abcdef`)),
		Entry("a domain for a list", call(1, `,"blocked_domains":"site.test"`), ContainSubstring("must be a list")),
		Entry("a domain that the operator has ruled out", strings.Replace(call(1, `,"allowed_domains":["site.example"]`), "site.test", "site.example", 1),
			ContainSubstring("domain_not_allowed")),
		Entry("a hash that is none", call(1, `,"sha256":"abc"`), ContainSubstring("64 hex digits")),
	)

	It("lists in its schema the arguments that it reads, and no others", func() {
		send(`{"jsonrpc":"2.0","id":1,"method":"tools/list"}`)
		described := gjson.Get(answer(), "result.tools.0.inputSchema.properties").Map()
		Expect(slices.Collect(maps.Keys(described))).To(ConsistOf(argumentNames))
		samples := map[string]any{"integer": 1.0, "boolean": true, "array": []any{"a.test"}, "string": strings.Repeat("a", 64)}
		for name, schema := range described {
			var args arguments
			Expect(args.set(name, cmp.Or(schema.Get("default").Value(), samples[schema.Get("type").String()]))).To(Succeed(), name)
			Expect(args).NotTo(BeZero(), name)
		}
	})

	It("tells what the page declares, when it was fetched, and a pause that it asks for", func() {
		response := fakeweb.HTML(`<html lang=pl><title>Tea</title><meta name=author content=Ann><link rel=canonical href=/tea><p>abc`)
		response.Header.Set("Retry-After", "7")
		web.Script(pageURL, response)
		send(call(1, ""))
		Expect(gjson.Get(answer(), "result.content.0.text").String()).To(MatchRegexp(
			`Title: Tea\nAuthor: Ann\nLanguage: pl\nCanonical URL: http://site.test/tea\nFetched at: 2\S+Z\nSHA-256: [0-9a-f]{64}\nNote: .* after 7 seconds`))
	})

	It("tells a reader of parts that the page has changed, by the hash that it brings or else by the one it was given", func() {
		web.Script(pageURL, fakeweb.Text("abcdef"), fakeweb.Text("abcdef"), fakeweb.Text("Xabcdef"))
		hash := func(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }
		part := func(arguments string) string {
			send(call(1, `,"max_chars":2`+arguments))
			return answer()
		}
		changed := ContainSubstring("The page has changed")
		Expect(part("")).To(And(Not(changed), ContainSubstring("sha256="+hash("abcdef")+" and offset=2")))
		Expect(part(`,"offset":2`)).NotTo(changed)
		Expect(part(`,"offset":4`)).To(changed)
		Expect(part(`,"offset":1,"sha256":"` + hash("abcdef") + `"`)).To(changed)
		Expect(part(`,"offset":4,"sha256":"` + hash("Xabcdef") + `"`)).NotTo(changed)
		Expect(part("")).NotTo(changed)
		Expect(part(`,"offset":2`)).NotTo(changed)
	})

	It("gives a cancelled call no answer", func() {
		hold := web.Hold(pageURL, fakeweb.Text("words"), fakeweb.Text("later"))
		send(call(1, ""))
		Eventually(hold.Arrived()).Should(BeClosed())
		send(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}`)
		send(call(2, ""))
		Expect(answer()).To(And(ContainSubstring(`"id":2`), ContainSubstring("later")))
	})
})

func FuzzLine(f *testing.F) {
	f.Add([]byte(`[{"jsonrpc":"2.0","id":1,"method":"ping"},{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}},{}]`))
	f.Fuzz(func(t *testing.T, line []byte) {
		var out strings.Builder
		if _, err := newLines(nil, &out).accept(line); err != nil || strings.Count(out.String(), "\n") > 1 {
			t.Errorf("the answer is %q (%v)", out.String(), err)
		}
	})
}
