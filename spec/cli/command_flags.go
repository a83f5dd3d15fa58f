package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/nodionbot/conformance/spec/internal/drive/target"
)

// commandFlags name a target that has no adapter.
type commandFlags struct {
	exec, mcp    string
	mcpOptions   target.MCPOptions
	mcpArguments string
}

func (f *commandFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.exec, "exec", "", "run `COMMAND` for each fetch, with {url}, {proxy}, {ca_file} and {state} filled in; its output is the text")
	flags.StringVar(&f.mcp, "mcp", "", "judge the fetch tool of the MCP server that `COMMAND` starts, with {proxy}, {ca_file} and {state} filled in; or of the one at a URL")
	flags.StringVar(&f.mcpOptions.Tool, "mcp-tool", "", "the `NAME` of that tool (default: the one that takes a URL and has fetch in its name)")
	flags.StringVar(&f.mcpOptions.URLArgument, "mcp-url-arg", "", "the `NAME` of its argument for the URL (default: url, urls or uri)")
	flags.StringVar(&f.mcpArguments, "mcp-args", "", "its other arguments, as a `JSON` object")
}

func (f *commandFlags) validate(cmd *cobra.Command) error {
	if f.mcpArguments != "" && json.Unmarshal([]byte(f.mcpArguments), &f.mcpOptions.Arguments) != nil {
		return errors.New(`--mcp-args must be a JSON object such as {"raw": true}`)
	}
	return needsFlag(cmd, "mcp", "mcp-tool", "mcp-url-arg", "mcp-args")
}

func (f *commandFlags) open(from *configFlags, launcher *target.Launcher, timeout time.Duration, later *cleanups) (target.Target, error) {
	if f.exec != "" {
		command, err := target.NewExec(from.script("exec", f.exec), timeout)
		if err != nil {
			return nil, fmt.Errorf("--exec: %w", err)
		}
		command.Launcher = launcher
		return command, nil
	}
	f.mcpOptions.Timeout, f.mcpOptions.Launcher = timeout, launcher
	server, err := target.NewMCP(from.script("mcp", f.mcp), f.mcpOptions)
	if err != nil {
		return nil, fmt.Errorf("--mcp: %w", err)
	}
	later.add(server.Close)
	return server, nil
}
