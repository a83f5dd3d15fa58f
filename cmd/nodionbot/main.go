// Command nodionbot is the reference fetcher as a tool.
package main

import (
	"os"

	"github.com/nodionbot/conformance/reference/cli"
)

func main() {
	os.Exit(cli.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
