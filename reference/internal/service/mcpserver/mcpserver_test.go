package mcpserver

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"reflect"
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

		serverIn, clientOut := io.Pipe()
		clientIn, serverOut := io.Pipe()
		lines, ended := make(chan string, 10), make(chan error, 1)
		in, answers = clientOut, lines
		go func() {
			ended <- Run(context.Background(), fetch.Config{Proxy: web.Proxy}, fetch.Options{NoLinks: true}, "1", serverIn, serverOut)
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
		Entry("an unknown argument", call(1, `,"page":2`), ContainSubstring("no argument of this tool")),
	)

	It("lists in its schema the arguments that it reads, and no others", func() {
		send(`{"jsonrpc":"2.0","id":1,"method":"tools/list"}`)
		var described []string
		for name, schema := range gjson.Get(answer(), "result.tools.0.inputSchema.properties").Map() {
			if described = append(described, name); name != "url" {
				Expect(setOption(new(fetch.Options), name, cmp.Or(schema.Get("default").String(), "1"))).To(Succeed(), name)
			}
		}
		Expect(described).To(HaveLen(1 + reflect.TypeFor[fetch.Options]().NumField()))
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
