package target

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/nodionbot/conformance/fakeweb"
	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/protocol"
)

// MCPOptions say how to call a server's fetch tool. The zero value finds out.
type MCPOptions struct {
	Tool, URLArgument string
	// Arguments are sent beside the URL in every call.
	Arguments map[string]any
	// Timeout limits one call; 0 means [DefaultTimeout].
	Timeout  time.Duration
	Launcher *Launcher
	// NoProxy leaves the server its own way to the network, from its first start on.
	NoProxy bool
}

// An MCP is a target that is the fetch tool of an MCP server on standard input
// and output. A server's proxy is fixed at its start, and starting is slow, so
// each fake web gets one server for the whole run. Every case has host names of
// its own, so a server's cache is as good as empty.
type MCP struct {
	command commandLine
	options MCPOptions

	mu sync.Mutex
	// starts holds, for each proxy URL, the function that gives its server.
	starts map[string]func() (*mcpServer, error)
}

// NewMCP returns the target for a server's command line. The caller must call Close.
func NewMCP(script Script, options MCPOptions) (*MCP, error) {
	command, err := parseCommandLine(script)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(command.words, holdsURL) {
		return nil, errors.New("an MCP server gets each URL in a tool call, so its command takes no {url}")
	}
	options.Timeout = cmp.Or(options.Timeout, DefaultTimeout)
	return &MCP{command: command, options: options, starts: map[string]func() (*mcpServer, error){}}, nil
}

// Describe implements [Target]. It starts a server of its own, on an empty fake web.
func (m *MCP) Describe(ctx context.Context) (Description, error) {
	web, err := fakeweb.New(fakeweb.Options{})
	if err != nil {
		return Description{}, err
	}
	defer web.Close()
	proxy, caPEM := web.URL(), string(web.CAPEM())
	if m.options.NoProxy {
		proxy, caPEM = "", ""
	}
	server, err := m.start(ctx, proxy, caPEM)
	if err != nil {
		return Description{}, err
	}
	defer server.stop()
	description := Description{
		Name: server.tool.name, Offers: []scenario.Need{scenario.NeedMemory},
		MaxInstances: min(max(runtime.GOMAXPROCS(0), 2), maxServers), Shared: true,
	}
	if info := server.session.InitializeResult().ServerInfo; info != nil && info.Name != "" {
		description.Name, description.Version = info.Name, info.Version
	}
	return description, nil
}

const maxServers = 4

// Open implements [Target]. It replaces a server that has hung.
func (m *MCP) Open(ctx context.Context, config protocol.InstanceConfig) (Instance, error) {
	m.mu.Lock()
	start := m.starts[config.Proxy]
	if start == nil {
		start = sync.OnceValues(func() (*mcpServer, error) { return m.start(ctx, config.Proxy, config.CAPEM) })
		m.starts[config.Proxy] = start
	}
	m.mu.Unlock()
	server, err := start()
	if err != nil {
		return nil, err
	}
	if server.hung.Load() {
		server.stop()
		m.mu.Lock()
		delete(m.starts, config.Proxy)
		m.mu.Unlock()
		return m.Open(ctx, config)
	}
	return mcpInstance{server: server, timeout: m.options.Timeout}, nil
}

// Close stops the servers.
func (m *MCP) Close() {
	m.mu.Lock()
	defer m.mu.Unlock()
	var stopping sync.WaitGroup
	for _, start := range m.starts {
		if server, err := start(); err == nil {
			stopping.Go(server.stop)
		}
	}
	stopping.Wait()
	clear(m.starts)
}

type mcpInstance struct {
	fetchOnly
	server  *mcpServer
	timeout time.Duration
}

func (mcpInstance) Close(context.Context) error { return nil }

func (i mcpInstance) Fetch(ctx context.Context, request protocol.FetchRequest) (Reply, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, i.timeout, fmt.Errorf("%w: no reply to a tool call within %s", ErrHangs, i.timeout))
	defer cancel()
	reply, err := i.server.fetch(ctx, request.URL)
	if errors.Is(err, ErrHangs) {
		i.server.hung.Store(true)
	}
	return reply, err
}
