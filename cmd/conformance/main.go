// Command conformance judges a fetcher against NodionBot's promises.
package main

import (
	"os"

	"github.com/nodionbot/conformance/reference/adapter"
	"github.com/nodionbot/conformance/spec/cli"
)

// This is the one place where the harness and the reference meet, and all that
// passes between them is an HTTP handler.
func main() {
	os.Exit(cli.Main(os.Args, os.Stdout, os.Stderr, func(version string) cli.Adapter {
		return adapter.New(adapter.Config{Version: version})
	}))
}
