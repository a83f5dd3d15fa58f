//go:build unix

package target_test

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/drive/target"
	"github.com/nodionbot/conformance/spec/protocol"
)

// With the first argument "mcp", the test binary is an MCP server. Each further
// one is a tool, as NAME:ARGUMENT,ARGUMENT.
func TestMain(m *testing.M) {
	if len(os.Args) < 2 || os.Args[1] != "mcp" {
		os.Exit(m.Run())
	}
	server := mcp.NewServer(&mcp.Implementation{Name: "stub", Version: "7"}, nil)
	server.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
			if method == os.Getenv("STUB_LACKS") {
				return nil, &jsonrpc.Error{Code: jsonrpc.CodeMethodNotFound, Message: "no such method"}
			}
			return next(ctx, method, request)
		}
	})
	for _, tool := range os.Args[2:] {
		name, list, _ := strings.Cut(tool, ":")
		required, properties := strings.Split(list, ","), map[string]any{}
		for _, argument := range required {
			properties[argument] = json.RawMessage(cmp.Or(map[string]string{
				"urls": `{"type": "array"}`, "link": `{"type": "string", "format": "uri"}`, "list": `{"type": ["null", "array"]}`,
				"choice": `{"anyOf": [{"type": "array"}, {"type": "null"}]}`, "either": `{"type": ["array", "string"]}`,
			}[argument], `{"type": "string"}`))
		}
		server.AddTool(&mcp.Tool{Name: name, InputSchema: map[string]any{"type": "object", "properties": properties, "required": required}}, stubTool)
	}
	_ = server.Run(context.Background(), &mcp.StdioTransport{})
}

func stubTool(ctx context.Context, call *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	var arguments struct{ URL string }
	_ = json.Unmarshal(call.Params.Arguments, &arguments)
	text := func(s string) []mcp.Content { return []mcp.Content{&mcp.TextContent{Text: s}} }
	switch arguments.URL {
	case "pid":
		return &mcp.CallToolResult{Content: text(fmt.Sprint(os.Getpid()))}, nil
	case "proxy":
		return &mcp.CallToolResult{Content: text(os.Getenv("https_proxy"))}, nil
	case "flagged":
		return &mcp.CallToolResult{Content: text("no"), IsError: true, StructuredContent: map[string]string{"title": "secret"}}, nil
	case "error":
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: "no", Data: json.RawMessage(`{"title": "secret"}`)}
	case "structured":
		return &mcp.CallToolResult{StructuredContent: []string{"secret"}}, nil
	case "resource":
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.EmbeddedResource{Resource: &mcp.ResourceContents{URI: somePage, Blob: []byte("secret")}}}}, nil
	case "endless":
		return &mcp.CallToolResult{Content: text(strings.Repeat("x", target.MaxReplyBytes+1<<20))}, nil
	case "die":
		fmt.Fprintln(os.Stderr, "oh dear")
		os.Exit(3)
	case "hang":
		<-ctx.Done()
	}
	return &mcp.CallToolResult{Content: text(call.Params.Name + " " + string(call.Params.Arguments))}, nil
}

var _ = Describe("an MCP", func() {
	command := func(line string, options target.MCPOptions) *target.MCP {
		GinkgoHelper()
		server, err := target.NewMCP(target.Script{Line: line}, options)
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(server.Close)
		return server
	}
	stub := func(tools string, options target.MCPOptions) *target.MCP {
		return command("'"+os.Args[0]+"' mcp "+tools, options)
	}
	fetch := func(ctx context.Context, server *target.MCP, config protocol.InstanceConfig, url string) (target.Reply, error) {
		instance, err := server.Open(ctx, config)
		if err != nil {
			return target.Reply{}, err
		}
		defer instance.Close(ctx)
		return instance.Fetch(ctx, protocol.FetchRequest{URL: url})
	}

	It("has the server's name, and memory", func(ctx context.Context) {
		description, err := stub("fetch:url", target.MCPOptions{}).Describe(ctx)
		Expect(err).NotTo(HaveOccurred())
		Expect(description).To(And(HaveField("Name", "stub"), HaveField("Version", "7"), HaveField("Offers", ConsistOf(scenario.NeedMemory))))
	})

	DescribeTable("finds the tool and its argument",
		func(ctx context.Context, tools string, options target.MCPOptions, call string) {
			Expect(fetch(ctx, stub(tools, options), someWeb, "U")).To(HaveField("Text", call))
		},
		Entry("by its usual name", "fetch_json:url web_fetch:url bookmark:url", target.MCPOptions{}, `web_fetch {"url":"U"}`),
		Entry("by a part of its name", "fetch_row:id FetchPage:URI bookmark:url", target.MCPOptions{}, `FetchPage {"URI":"U"}`),
		Entry("as the only one", "read:link", target.MCPOptions{}, `read {"link":"U"}`),
		Entry("where it takes a list", "fetch:urls", target.MCPOptions{}, `fetch {"urls":["U"]}`),
		Entry("or a list or null", "fetch:list", target.MCPOptions{URLArgument: "list"}, `fetch {"list":["U"]}`),
		Entry("or that as a choice", "fetch:choice", target.MCPOptions{URLArgument: "choice"}, `fetch {"choice":["U"]}`),
		Entry("or a list or a string", "fetch:either", target.MCPOptions{URLArgument: "either"}, `fetch {"either":"U"}`),
		Entry("as told", "fetch:url read:page,why",
			target.MCPOptions{Tool: "read", URLArgument: "page", Arguments: map[string]any{"why": 1}}, `read {"page":"U","why":1}`),
	)

	DescribeTable("speaks to a server of one revision alone", func(ctx context.Context, lacks string) {
		GinkgoT().Setenv("STUB_LACKS", lacks)
		server := stub("fetch:url", target.MCPOptions{})
		Expect(server.Describe(ctx)).To(HaveField("Name", "stub"))
		Expect(fetch(ctx, server, someWeb, "U")).To(HaveField("Text", `fetch {"url":"U"}`))
	}, Entry("the newer", "initialize"), Entry("the older", "server/discover"))

	It("replaces a server that has hung", func(ctx context.Context) {
		server := stub("fetch:url", target.MCPOptions{Timeout: 2 * time.Second})
		first, err := fetch(ctx, server, someWeb, "pid")
		Expect(err).NotTo(HaveOccurred())
		Expect(fetch(ctx, server, someWeb, "hang")).Error().To(MatchError(target.ErrHangs))
		Expect(fetch(ctx, server, someWeb, "pid")).NotTo(HaveField("Text", first.Text))
		Expect(gone(first.Text)()).To(MatchError(syscall.ESRCH))
	})

	DescribeTable("never guesses",
		func(ctx context.Context, tools string, options target.MCPOptions, message string) {
			Expect(stub(tools, options).Describe(ctx)).Error().To(MatchError(ContainSubstring(message)))
		},
		Entry("between two", "fetch_html:url fetch_text:url", target.MCPOptions{}, `--mcp-tool; its tools are ["fetch_html" "fetch_text"]`),
		Entry("that any tool with a URL fetches", "bookmark:url search:query", target.MCPOptions{}, "--mcp-tool"),
		Entry("another name", "fetch:url", target.MCPOptions{Tool: "read"}, `no tool "read"`),
		Entry("the argument", "read:page", target.MCPOptions{Tool: "read"}, "--mcp-url-arg"),
		Entry("other arguments", "fetch:url,prompt", target.MCPOptions{}, `["prompt"]; give them as a JSON object with --mcp-args`),
	)

	DescribeTable("takes any answer as a reply, and searches all of it",
		func(ctx context.Context, url, text string) {
			reply, err := fetch(ctx, stub("fetch:url", target.MCPOptions{}), someWeb, url)
			Expect(err).NotTo(HaveOccurred())
			Expect(reply.Text).To(Equal(text))
			Expect(reply.Strings).To(ContainElement("secret"))
		},
		Entry(nil, "flagged", "no"), Entry(nil, "error", "no"), Entry(nil, "structured", "secret"), Entry(nil, "resource", "secret"),
	)

	DescribeTable("gives no verdict on a call",
		func(ctx context.Context, url string, timeout time.Duration, message string) {
			Expect(fetch(ctx, stub("fetch:url", target.MCPOptions{Timeout: timeout}), someWeb, url)).Error().To(WithTransform(withLog, MatchRegexp(message)))
		},
		Entry(nil, "die", time.Minute, `(?s)died.*oh dear`),
		Entry(nil, "endless", time.Minute, "other than MCP"),
	)

	DescribeTable("gives no verdict on a program that is no server",
		func(ctx context.Context, line string, timeout time.Duration, message string) {
			Expect(command(line, target.MCPOptions{Timeout: timeout}).Describe(ctx)).Error().To(WithTransform(withLog, MatchRegexp(message)))
		},
		Entry(nil, "sh -c 'echo no key >&2'", time.Minute, `(?s)died.*no key`),
		Entry(nil, "sh -c 'echo Welcome; sleep 600'", time.Minute, "other than MCP"),
		Entry(nil, "sleep 600", 25*time.Millisecond, "did not list its tools"),
	)

	It("keeps one server for each proxy, and leaves no process and no file", func(ctx context.Context) {
		temp := GinkgoT().TempDir()
		GinkgoT().Setenv("TMPDIR", temp)
		server, otherWeb := stub("fetch:url", target.MCPOptions{}), protocol.InstanceConfig{Proxy: "http://proxy.test:2"}
		first, err := fetch(ctx, server, someWeb, "pid")
		Expect(err).NotTo(HaveOccurred())
		Expect(fetch(ctx, server, otherWeb, "proxy")).To(HaveField("Text", otherWeb.Proxy))
		Expect(fetch(ctx, server, someWeb, "pid")).To(HaveField("Text", first.Text))
		server.Close()
		Expect(gone(first.Text)()).To(MatchError(syscall.ESRCH))
		Expect(os.ReadDir(temp)).To(BeEmpty())
	})
})

func withLog(err error) string { return err.Error() + "\n" + target.LogOf(err) }
