package cli

import (
	"fmt"
	"log/slog"
	"net"
	"os"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"github.com/nodionbot/conformance/reference/internal/service/admit"
	"github.com/nodionbot/conformance/reference/internal/service/server"
	"github.com/nodionbot/conformance/reference/internal/state/store"
)

// mostRequests is far past any machine's memory, and keeps the limits that follow from it in range.
const mostRequests = 100_000

// gcPercent keeps Go from collecting a heap of a few megabytes many times a second. The soft memory limit bounds a large one.
const gcPercent = 400

type serveCommand struct {
	bot       botFlags
	address   string
	tokenFile nonEmpty
	requests  admit.Size
	logLevel  slog.Level
}

func newServeCommand() *cobra.Command {
	var c serveCommand
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve the fetcher over HTTP, for a gateway",
		Long: `Serve the fetcher over HTTP, for a gateway.

  POST /v1/fetch       {"url", ...} gives a result
  POST /v1/batch       {"urls", ...} gives {"results"}, in the same order
  POST /mcp            the tool web_fetch, for an MCP client (streamable HTTP)
  GET  /healthz        503 while the store is down or has lost data
  GET  /metrics        for Prometheus
  GET  /openapi.json   describes them all, with their fields; any other field gets 400
  GET  /.well-known/http-message-signatures-directory
                       the public keys, with --signing-key; it needs no token

It prints its URL, and logs JSON lines to standard error. They name a fetch's origin, but
never its path or query, which can be a secret. It tunes Go's collector to its limits,
unless GOMEMLIMIT and GOGC are set.

On SIGTERM or an interrupt, calls in progress have 20 seconds, and are then cancelled and
answered. A second signal ends it at once. It exits 2 if log entries could not be stored.

On loopback it takes no call from a web page. Elsewhere it needs a bearer token, from
$` + tokenVariable + ` or --token-file.`,
		Example: `  nodionbot serve
  curl -d '{"url": "https://example.com/"}' http://127.0.0.1:8080/v1/fetch

  nodionbot serve --listen 0.0.0.0:8080 --token-file token.txt --redis redis://redis.internal`,
		Args: cobra.NoArgs,
		RunE: c.run,
	}
	c.bot.register(cmd)
	registerListen(cmd, &c.address)
	flags := cmd.Flags()
	flags.Var(&c.tokenFile, "token-file", "ask clients for the bearer token in `FILE` (default $"+tokenVariable+")")
	flags.IntVar(&c.requests.Total, "max-requests", admit.DefaultRequests.Total, "keep at most `N` requests in flight; each can take 4 MiB")
	flags.IntVar(&c.requests.PerOrigin, "max-per-origin", admit.DefaultRequests.PerOrigin, "keep at most `N` requests in flight to one origin")
	flags.TextVar(&c.logLevel, "log-level", slog.LevelInfo, "log from `LEVEL` up: info, warn or error")
	return cmd
}

func (c *serveCommand) run(cmd *cobra.Command, _ []string) error {
	config, err := c.config(cmd)
	if err != nil {
		return err
	}
	addr, err := listenAddress(c.address)
	if err != nil {
		return err
	}
	if err := checkExposure(addr, config.Token); err != nil {
		return err
	}
	c.bot.state.forServer(addr)
	if os.Getenv("GOMEMLIMIT") == "" {
		defer debug.SetMemoryLimit(debug.SetMemoryLimit(config.Limits.SoftMemory()))
	}
	if os.Getenv("GOGC") == "" {
		defer debug.SetGCPercent(debug.SetGCPercent(gcPercent))
	}
	return c.bot.open(cmd.Context(), &config.Fetch, func(s store.Store) error {
		listener, err := net.ListenTCP("tcp", addr)
		if err != nil {
			return err
		}
		defer listener.Close()
		config.Store = s
		service, err := server.New(config)
		if err != nil {
			return err
		}
		fmt.Fprintf(cmd.OutOrStdout(), "http://%s\n", listener.Addr())
		return service.Serve(cmd.Context(), listener)
	})
}

func (c *serveCommand) config(cmd *cobra.Command) (config server.Config, err error) {
	if min(c.requests.Total, c.requests.PerOrigin) < 1 || max(c.requests.Total, c.requests.PerOrigin) > mostRequests {
		return config, fmt.Errorf("--max-requests and --max-per-origin must be from 1 to %d", mostRequests)
	}
	config.Limits, config.Version = server.DefaultLimits, buildVersion()
	config.Limits.Requests = c.requests
	config.Logger = slog.New(slog.NewJSONHandler(cmd.ErrOrStderr(), &slog.HandlerOptions{Level: c.logLevel}))
	if config.Fetch, config.Warnings, err = c.bot.config(); err != nil {
		return config, err
	}
	config.Fetch.Logger = config.Logger
	config.Token, err = readToken(string(c.tokenFile))
	return config, err
}

const tokenVariable = "NODIONBOT_TOKEN"

// readToken returns the bearer token in the file at path or, with no path, in the
// environment. It is empty only if neither is given. No error quotes it.
func readToken(path string) (string, error) {
	source := "$" + tokenVariable
	token, given := os.LookupEnv(tokenVariable)
	if path != "" {
		text, err := readSavedText(path)
		if err != nil {
			return "", fmt.Errorf("--token-file: %w", err)
		}
		source, token, given = path, string(text), true
	}
	token = strings.TrimSpace(token)
	switch {
	case given && token == "":
		return "", fmt.Errorf("%s holds no token", source)
	case strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }):
		return "", fmt.Errorf("%s must hold the token alone: one word of printable ASCII", source)
	}
	return token, nil
}

func checkExposure(addr *net.TCPAddr, token string) error {
	if token == "" && !addr.IP.IsLoopback() {
		return fmt.Errorf("other hosts can reach %s, so it needs a bearer token: set $%s or give --token-file", addr, tokenVariable)
	}
	return nil
}
