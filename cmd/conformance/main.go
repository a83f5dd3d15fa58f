// Command conformance judges a fetcher against NodionBot's promises.
package main

import (
	"os"
	"runtime/debug"

	"github.com/nodionbot/conformance/reference/adapter"
	"github.com/nodionbot/conformance/spec/cli"
)

// A run allocates much and retains little, so the garbage collector runs seldom until memory nears softMemory.
const (
	gcPercent  = 400
	softMemory = 220 << 20
)

// This is the one place where the harness and the reference meet, and all that
// passes between them is an HTTP handler.
func main() {
	debug.SetGCPercent(gcPercent)
	debug.SetMemoryLimit(softMemory)
	os.Exit(cli.Main(os.Args, os.Stdout, os.Stderr, func(version string) cli.Adapter {
		return adapter.New(adapter.Config{Version: version})
	}))
}
