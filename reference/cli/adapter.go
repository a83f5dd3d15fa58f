package cli

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/spf13/cobra"

	"github.com/nodionbot/conformance/reference/adapter"
	"github.com/nodionbot/conformance/reference/internal/service/jsonhttp"
	"github.com/nodionbot/conformance/reference/internal/text/render/chromium"
	"github.com/nodionbot/conformance/reference/parts"
)

func newAdapterCommand() *cobra.Command {
	var address string
	var keyFiles signingKeys
	cmd := &cobra.Command{
		Use:   "adapter",
		Short: "Serve the fetcher to the conformance harness",
		Long: `Serve the fetcher by adapter protocol v1, so that "conformance run" can judge it.

It prints the URL to pass as --target, and runs until it is interrupted. It has no
authentication and connects to any proxy that a caller names: keep it off open networks.
It has the capability "render" if it finds Chromium.`,
		Example: `  nodionbot adapter --listen 127.0.0.1:8080
  conformance run --target http://127.0.0.1:8080`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			addr, err := listenAddress(address)
			if err != nil {
				return err
			}
			keys, err := keyFiles.load()
			if err != nil {
				return err
			}
			listener, err := net.ListenTCP("tcp", addr)
			if err != nil {
				return err
			}
			config := adapter.Config{Version: buildVersion(), Parts: parts.New(), SigningKeys: keys}
			if browser, err := chromium.Find(); err == nil { // it starts with the first page that needs it
				config.Parts.Browser = browser
				defer browser.Close()
			}
			handler := adapter.New(config)
			defer handler.Close()
			server := &http.Server{
				Handler:           withoutBrowsers(handler),
				ReadHeaderTimeout: 10 * time.Second,
				IdleTimeout:       time.Minute,
			}
			defer context.AfterFunc(cmd.Context(), func() { server.Close() })()

			fmt.Fprintf(cmd.OutOrStdout(), "http://%s\n", listener.Addr())
			if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
				return err
			}
			return nil
		},
	}
	registerListen(cmd, &address)
	keyFiles.register(cmd)
	return cmd
}

// withoutBrowsers turns away web pages, which reach loopback through the operator's browser. A page that has
// rebound its own name to loopback is of the same origin, so any Origin is refused: browsers send one with every POST.
func withoutBrowsers(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Origin") != "" {
			jsonhttp.Error(w, http.StatusForbidden, "the adapter takes no call from a web page")
			return
		}
		next.ServeHTTP(w, r)
	})
}
